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
	unexplained := m.Squares
	shared := make([]float64, n+1)
	for t, topic := range m.Topics {
		fit := m.fit(t)
		if t > 0 {
			m.drawTopic(rng, space, t-1, fit)
		}
		unexplained -= floats.Dot(fit.effects, topic.Moment) + floats.Dot(fit.effects, fit.residual)
		floats.Add(shared, sharedColumns(fit.residual, n))
	}
	m.Priors.Noise = drawVariance(rng, startingNoise, spreadWeight, max(0, unexplained), m.Freedom)
	m.drawShared(rng, space, shared)
	m.drawPriors(rng, space)
	return m.belief(space)
}

// fit is one topic's effects by column, and each column's product with what they leave unexplained.
type fit struct {
	gram              Gram
	noise             float64
	effects, residual []float64
}

func (m *Model) fit(t int) fit {
	topic := m.Topics[t]
	f := fit{topic.Gram, m.Priors.Noise, make([]float64, len(topic.Moment)), append([]float64(nil), topic.Moment...)}
	f.move(lengthColumn, m.Length)
	for w, effect := range topic.Wording {
		f.move(wordingColumn(w), effect)
	}
	for j, general := range m.General {
		f.move(presenceColumn(j), general+topic.Side[j])
		f.move(jointColumn(j), topic.Joint[j])
	}
	if t > 0 {
		f.move(presenceColumn(t-1), topic.Own)
	}
	return f
}

func (f fit) move(column int, by float64) {
	f.effects[column] += by
	if by != 0 && column < len(f.gram) {
		row := f.gram[column]
		floats.AddScaled(f.residual[:len(row)], -by, row)
	}
}

// about returns what the data say of one effect on a column, with all others held.
func (f fit) about(column int, effect float64) evidence {
	weight := f.gram.at(column, column)
	return evidence{weight / f.noise, (f.residual[column] + weight*effect) / f.noise}
}

func (f fit) set(column int, effect *float64, to float64) {
	f.move(column, to-*effect)
	*effect = to
}

func (m *Model) drawTopic(rng *rand.Rand, space Space, i int, f fit) {
	topic, p, d := m.Topics[i+1], m.Priors, space.Directives[i]
	own := f.about(presenceColumn(i), topic.Own)
	own.add(m.General[i]-p.GeneralMean, p.Missed*d.Reach, p.GeneralVariance*m.Tail[i])
	f.set(presenceColumn(i), &topic.Own, own.draw(rng, normal{p.OwnMean * trust(d.Reach), math.Sqrt(p.OwnVariance)}))

	const least = 0.005 // keeps a prior open where the own effect is nil
	wording := normal{0, wordingShare*math.Abs(topic.Own) + least}
	for w := range d.Words {
		f.set(wordingColumn(w), &topic.Wording[w], f.about(wordingColumn(w), topic.Wording[w]).draw(rng, wording))
	}
	clash := normal{-clashShare * max(0, topic.Own), clashShare/2*math.Abs(topic.Own) + least}
	for j := range space.Directives {
		if j != i {
			f.set(presenceColumn(j), &topic.Side[j], f.about(presenceColumn(j), topic.Side[j]).drawSparse(rng, p.SideRate, sideEffect))
			f.set(jointColumn(j), &topic.Joint[j], f.about(jointColumn(j), topic.Joint[j]).drawSparse(rng, p.JointRate, clash))
		}
	}
}

// drawShared samples the cost of length and the general effects together, since each can stand in for the other.
func (m *Model) drawShared(rng *rand.Rand, space Space, residual []float64) {
	// The criteria of one answer rise and fall together, so they say less about the whole than their number suggests.
	noise := m.Priors.Noise * max(1, (m.AnswerSquares+1)/(m.Squares+1))
	current := append([]float64{m.Length}, m.General...)
	n := len(current)
	precision, shift := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
	for i := range n {
		e := evidence{m.Pooled.at(i, i) / noise, residual[i] / noise}
		for j := range n {
			e.shift += m.Pooled.at(i, j) * current[j] / noise
			if j > i {
				precision.SetSym(i, j, m.Pooled.at(i, j)/noise)
			}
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

func (m *Model) belief(space Space) Belief {
	b := newBelief(len(space.Directives))
	b.Length = space.Weight * m.Length
	for i, d := range space.Directives {
		topic, weight := m.Topics[i+1], space.Weight*d.Reach
		for w := range d.Words {
			b.Wording[i][w] = weight * topic.Wording[w]
		}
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
