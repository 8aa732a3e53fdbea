package effects

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Draw advances the sampler by one sweep and returns the effects that it now holds, in points of score.
func (m *Model) Draw(rng *rand.Rand, space Space) Belief {
	n := len(space.Directives)
	m.resize(n)
	m.Sweeps++
	// left is each column's product with what the topics' own effects leave unexplained.
	left := make([]float64, presenceColumn(n))
	f := fit{noise: m.noise(), effects: make([]float64, len(left))}
	for t, topic := range m.Topics {
		floats.Add(left, topic.Moment)
		if t == 0 {
			continue
		}
		f.topic = topic
		topic.columns(t-1, f.effects)
		f.effects[lengthColumn] = m.Length
		for j, general := range m.General {
			f.effects[presenceColumn(j)] += general
		}
		m.drawTopic(rng, space, t-1, f)

		topic.columns(t-1, f.effects)
		for column, row := range topic.Gram {
			if effect := f.effects[column]; effect != 0 {
				floats.AddScaled(left[:len(row)], -effect, row)
			}
		}
	}
	m.drawShared(rng, space, sharedColumns(left, n))
	m.drawPriors(rng, space)
	return m.belief(space)
}

// Lengthen takes a draw of what each directive adds to the answers' length, given the usual length.
// The model keeps the mean of recent draws, since their own noise would hide what length earns.
func (m *Model) Lengthen(added []float64, usual float64) {
	m.resize(len(added))
	for j := range added {
		// A move of the prior's mean must not be taken for a deviation from it, which would inflate every spread.
		m.General[j] -= m.verbosityEffect(j)
		m.Lengthening[j] += (added[j]/usual - m.Lengthening[j]) / lengtheningWindow
		m.General[j] += m.verbosityEffect(j)
	}
}

// noise is the variance of one criterion's outcome. It takes in the effects too, which are small beside it.
func (m *Model) noise() float64 {
	return (m.Squares + startingNoise*spreadWeight) / (m.Freedom + spreadWeight)
}

// columns sets out, by column, the effects that belong to the topic of directive i alone.
func (t *Topic) columns(i int, effects []float64) {
	clear(effects)
	copy(effects[wordingColumn(0):], t.Wording[:])
	for j, joint := range t.Joint {
		effects[jointColumn(j)] = joint
	}
	effects[presenceColumn(i)] = t.Own
}

// fit is all the effects on one topic, by column.
type fit struct {
	topic   *Topic
	noise   float64
	effects []float64
}

// about returns what the data say of one effect on a column, with all others held.
func (f fit) about(column int, effect float64) evidence {
	weight := f.topic.Gram.at(column, column)
	if weight == 0 {
		return evidence{}
	}
	row := f.topic.Gram[column]
	unexplained := f.topic.Moment[column] - floats.Dot(row, f.effects[:len(row)]) + weight*effect
	return evidence{weight / f.noise, unexplained / f.noise}
}

func (f fit) set(column int, effect *float64, to float64) {
	f.effects[column] += to - *effect
	*effect = to
}

func (m *Model) drawTopic(rng *rand.Rand, space Space, i int, f fit) {
	topic, p, d := m.Topics[i+1], m.Priors, space.Directives[i]
	own := f.about(presenceColumn(i), topic.Own)
	own.add(m.missedEffect(i), p.Missed*d.Reach, p.GeneralVariance*m.Tail[i])
	f.set(presenceColumn(i), &topic.Own, own.draw(rng, normal{p.OwnMean, math.Sqrt(p.OwnVariance)}))

	wording := normal{0, wordingShare*math.Abs(topic.Own) + leastSpread}
	for w := range d.Words {
		f.set(wordingColumn(w), &topic.Wording[w], f.about(wordingColumn(w), topic.Wording[w]).draw(rng, wording))
	}
	clash := normal{-clashShare * max(0, topic.Own), clashShare/2*math.Abs(topic.Own) + leastSpread}
	for j := (m.Sweeps + i) % pairStride; j < len(space.Directives); j += pairStride {
		if j != i {
			joint := f.about(jointColumn(j), topic.Joint[j])
			f.set(jointColumn(j), &topic.Joint[j], joint.drawSpikeAndSlab(rng, p.JointRate, clash))
		}
	}
}

// drawShared samples the cost of length and the general effects together, since each can stand in for the other.
func (m *Model) drawShared(rng *rand.Rand, space Space, left []float64) {
	// The criteria of one answer rise and fall together, so they say less about the whole than their number suggests.
	noise := m.noise() * max(1, (m.AnswerSquares+1)/(m.Squares+1))
	m.drawVerbosity(rng, left, noise)
	m.drawTails(rng, space, left, noise)
	n := len(left)
	precision, shift := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	for i := range n {
		e := evidence{m.Pooled.at(i, i) / noise, left[i] / noise}
		for j := i + 1; j < n; j++ {
			precision.SetSym(i, j, m.Pooled.at(i, j)/noise)
		}
		if i == 0 {
			e.add(lengthCost.mean, 1, lengthCost.sd*lengthCost.sd)
		} else {
			e.add(m.expectedGeneral(space, i-1), 1, m.Priors.GeneralVariance*m.Tail[i-1])
		}
		precision.SetSym(i, i, e.precision)
		shift.SetVec(i, e.shift)
	}

	// With precision UᵀU and standard normal z, the solution for shift + Uᵀz is a draw from the posterior.
	var cholesky mat.Cholesky
	if !cholesky.Factorize(precision) {
		return
	}
	z := mat.NewVecDense(n, nil)
	for i := range n {
		z.SetVec(i, rng.NormFloat64())
	}
	var jitter, draw mat.VecDense
	jitter.MulVec(cholesky.RawU().T(), z)
	shift.AddVec(shift, &jitter)
	if cholesky.SolveVecTo(&draw, shift) == nil {
		m.Length = draw.AtVec(0)
		copy(m.General, draw.RawVector().Data[1:])
	}
}

// drawVerbosity samples what longer answers earn and what shorter ones lose, and moves the general effects with both.
// Lengths are far less noisy than verdicts, so this tells early which directives gain or lose on every criterion.
func (m *Model) drawVerbosity(rng *rand.Rand, left []float64, noise float64) {
	draw := func(slope *float64, rate float64, side func(x, y float64) float64) {
		x := make([]float64, len(left))
		for j, lengthening := range m.Lengthening {
			x[j+1] = side(0, lengthening)
		}
		along, was := m.Pooled.times(x), *slope
		weight := floats.Dot(along, x)
		unexplained := floats.Dot(left, x) - floats.Dot(along, append([]float64{m.Length}, m.General...))
		*slope = evidence{weight / noise, (unexplained + weight*was) / noise}.drawSpikeAndSlab(rng, rate, verbosity)
		floats.AddScaled(m.General, *slope-was, x[1:])
	}
	draw(&m.Priors.Longer, longerRate, math.Max)
	draw(&m.Priors.Shorter, shorterRate, math.Min)
}

// drawTails samples the scale of each general effect with that effect integrated out. Drawn in turn with it,
// a small scale and a small effect would keep each other so for hundreds of sweeps, whatever the data say.
func (m *Model) drawTails(rng *rand.Rand, space Space, left []float64, noise float64) {
	shared := append([]float64{m.Length}, m.General...)
	for j, row := range m.Pooled[min(1, len(m.Pooled)):] {
		if len(row) == 0 {
			continue
		}
		weight := m.Pooled.at(j+1, j+1)
		e := evidence{weight / noise, (left[j+1] - floats.Dot(row, shared[:len(row)]) + weight*shared[j+1]) / noise}
		usual := normal{m.expectedGeneral(space, j), math.Sqrt(m.Priors.GeneralVariance)}
		m.Tail[j] = e.drawScale(rng, usual)
		shared[j+1] = e.draw(rng, normal{usual.mean, usual.sd * math.Sqrt(m.Tail[j])})
	}
}

func (m *Model) belief(space Space) Belief {
	b := newBelief(len(space.Directives))
	b.Length = space.Weight * m.Length
	for i, d := range space.Directives {
		topic, weight := m.Topics[i+1], space.Weight*d.Reach
		for w := range d.Words {
			b.Wording[i][w] = weight * topic.Wording[w]
		}
		b.Alone[i] = space.Weight*m.General[i] + weight*topic.Own
		for j := range space.Directives {
			b.Pair[i][j] += weight * topic.Joint[j]
			b.Pair[j][i] += weight * topic.Joint[j]
			b.Hindrance[j][i] = weight * topic.Joint[j]
		}
	}
	return b
}
