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
	var fade evidence
	for t, topic := range m.Topics {
		floats.Add(left, topic.Moment)
		if t == 0 {
			continue
		}
		f.topic = topic
		topic.columns(t-1, m.Fade, f.effects)
		f.effects[lengthColumn] = m.Length
		for j, general := range m.General {
			f.effects[presenceColumn(j)] += general
		}
		m.drawTopic(rng, space, t-1, f)
		faded := f.about(fadeColumn, f.effects[fadeColumn])
		fade.precision += faded.precision * topic.Own * topic.Own
		fade.shift -= faded.shift * topic.Own

		topic.columns(t-1, m.Fade, f.effects)
		for column, row := range topic.Gram {
			if effect := f.effects[column]; effect != 0 {
				floats.AddScaled(left[:len(row)], -effect, row)
			}
		}
	}
	m.drawShared(rng, space, sharedColumns(left, n))
	m.Fade = max(0, fade.draw(rng, fading))
	m.drawPriors(rng, space)
	return m.belief(space)
}

// Lengthen takes a draw of what each directive adds to the answers' length, given the usual length.
// The model keeps the mean of recent draws, since their own noise would hide what length earns.
// It leaves out cuts, which lose content and so say nothing of what more words earn.
func (m *Model) Lengthen(added []float64, usual float64) {
	m.resize(len(added))
	for j := range added {
		change := (max(0, added[j]/usual) - m.Lengthening[j]) / lengtheningWindow
		m.Lengthening[j] += change
		// A move of the prior's mean must not be taken for a deviation from it, which would inflate every spread.
		m.General[j] += m.Priors.Verbosity * change
	}
}

// noise is the variance of one criterion's outcome. It takes in the effects too, which are small beside it.
func (m *Model) noise() float64 {
	return (m.Squares + startingNoise*spreadWeight) / (m.Freedom + spreadWeight)
}

// columns sets out, by column, the effects that belong to the topic of directive i alone.
func (t *Topic) columns(i int, fade float64, effects []float64) {
	effects[lengthColumn], effects[fadeColumn] = 0, -fade*t.Own
	copy(effects[wordingColumn(0):], t.Wording[:])
	for j := range t.Side {
		effects[presenceColumn(j)], effects[jointColumn(j)] = t.Side[j], t.Joint[j]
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

// aboutOwn is like about for the topic's own effect, which acts on two columns.
func (f fit) aboutOwn(presence int, fade float64) evidence {
	whole, faded, gram := f.about(presence, 0), f.about(fadeColumn, 0), f.topic.Gram
	precision := whole.precision - 2*fade*gram.at(presence, fadeColumn)/f.noise + fade*fade*faded.precision
	return evidence{precision, whole.shift - fade*faded.shift + precision*f.topic.Own}
}

func (f fit) set(column int, effect *float64, to float64) {
	f.effects[column] += to - *effect
	*effect = to
}

func (m *Model) drawTopic(rng *rand.Rand, space Space, i int, f fit) {
	topic, p, d := m.Topics[i+1], m.Priors, space.Directives[i]
	own := f.aboutOwn(presenceColumn(i), m.Fade)
	own.add(m.missedEffect(i), p.Missed*d.Reach, p.GeneralVariance*m.Tail[i])
	f.set(presenceColumn(i), &topic.Own, own.draw(rng, normal{p.OwnMean * trust(d.Reach), math.Sqrt(p.OwnVariance)}))
	f.effects[fadeColumn] = -m.Fade * topic.Own

	for w := range d.Words {
		wording := normal{p.Fullness * topic.Own * d.stretch(w), topic.wordingSpread()}
		f.set(wordingColumn(w), &topic.Wording[w], f.about(wordingColumn(w), topic.Wording[w]).draw(rng, wording))
	}
	clash := normal{-clashShare * max(0, topic.Own), clashShare/2*math.Abs(topic.Own) + leastSpread}
	for j := (m.Sweeps + i) % pairStride; j < len(space.Directives); j += pairStride {
		if j != i {
			side := f.about(presenceColumn(j), topic.Side[j])
			f.set(presenceColumn(j), &topic.Side[j], side.drawSpikeAndSlab(rng, p.SideRate, sideEffect))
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

// drawVerbosity samples what length earns, and moves the general effects with it. Lengths are far
// less noisy than verdicts, so this tells early which directives gain or lose on every criterion.
func (m *Model) drawVerbosity(rng *rand.Rand, left []float64, noise float64) {
	lengthening := append([]float64{0}, m.Lengthening...)
	along, was := m.Pooled.times(lengthening), m.Priors.Verbosity
	weight := floats.Dot(along, lengthening)
	unexplained := floats.Dot(left, lengthening) - floats.Dot(along, append([]float64{m.Length}, m.General...))
	e := evidence{weight / noise, (unexplained + weight*was) / noise}
	m.Priors.Verbosity = e.drawSpikeAndSlab(rng, verbosityRate, verbosity)
	floats.AddScaled(m.General, m.Priors.Verbosity-was, m.Lengthening)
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
		b.Fading[i] = -m.Fade * weight * topic.Own
		b.Alone[i] += space.Weight*m.General[i] + weight*topic.Own
		for j := range space.Directives {
			b.Alone[j] += weight * topic.Side[j]
			b.Pair[i][j] += weight * topic.Joint[j]
			b.Pair[j][i] += weight * topic.Joint[j]
			b.Hindrance[j][i] = weight * (topic.Side[j] + topic.Joint[j])
		}
	}
	return b
}
