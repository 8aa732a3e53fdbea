package effects

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Priors are the hyperparameters, which are drawn with the effects. Each effect shrinks towards what the others show.
type Priors struct {
	OwnMean         float64 `json:"own_mean"`
	OwnVariance     float64 `json:"own_variance"`
	GeneralMean     float64 `json:"general_mean"`
	GeneralVariance float64 `json:"general_variance"`
	// Missed is how much a directive does on criteria that should have been linked to it,
	// as a share of what it does on those that were.
	Missed float64 `json:"missed"`
	// Longer and Shorter are the general effect for each unit of Model.Lengthening, above zero and below it.
	Longer    float64 `json:"longer"`
	Shorter   float64 `json:"shorter"`
	JointRate float64 `json:"joint_rate"`
}

func initialPriors() Priors {
	return Priors{
		OwnMean: ownMean.mean, OwnVariance: ownSpread * ownSpread,
		GeneralMean: generalMean.mean, GeneralVariance: generalSpread * generalSpread,
		Missed: missedShare.mean, JointRate: slabRate,
	}
}

type normal struct{ mean, sd float64 }

// evidence is a Gaussian likelihood in natural form: exp(shift × x − precision × x² / 2).
type evidence struct{ precision, shift float64 }

// add counts an observation y of slope × x.
func (e *evidence) add(y, slope, variance float64) {
	e.precision += slope * slope / variance
	e.shift += slope * y / variance
}

// draw samples the posterior under a normal prior.
func (e evidence) draw(rng *rand.Rand, prior normal) float64 {
	e.add(prior.mean, 1, prior.sd*prior.sd)
	return e.shift/e.precision + rng.NormFloat64()/math.Sqrt(e.precision)
}

// logMarginal is the logarithm of the Bayes factor of a normal prior against a value of zero.
func (e evidence) logMarginal(prior normal) float64 {
	e.add(prior.mean, 1, prior.sd*prior.sd)
	return (e.shift*e.shift/e.precision - square(prior.mean/prior.sd) - math.Log(square(prior.sd)*e.precision)) / 2
}

// drawSpikeAndSlab samples the posterior under a spike-and-slab prior: zero, but for a share rate that is slab.
func (e evidence) drawSpikeAndSlab(rng *rand.Rand, rate float64, slab normal) float64 {
	if odds := rate / (1 - rate) * math.Exp(e.logMarginal(slab)); rng.Float64() < 1/(1+odds) {
		return 0
	}
	return e.draw(rng, slab)
}

// drawScale samples what multiplies the variance of a prior that is a mixture of two normals: usual, or far wider.
func (e evidence) drawScale(rng *rand.Rand, usual normal) float64 {
	bayesFactor := math.Exp(e.logMarginal(normal{usual.mean, wideFactor * usual.sd}) - e.logMarginal(usual))
	if odds := wideRate / (1 - wideRate) * bayesFactor; rng.Float64() < 1/(1+odds) {
		return 1
	}
	return wideFactor * wideFactor
}

// drawVariance samples a variance given count residuals, from a start that counts for weight of them.
func drawVariance(rng *rand.Rand, start, weight, squares, count float64) float64 {
	return (start*weight + squares) / distuv.ChiSquared{K: weight + count, Src: rng}.Rand()
}

func drawRate(rng *rand.Rand, found, of float64) float64 {
	inSlab, inSpike := slabRate*slabRateWeight+found, (1-slabRate)*slabRateWeight+of-found
	return distuv.Beta{Alpha: inSlab, Beta: inSpike, Src: rng}.Rand()
}

// drawPriors samples the priors given the effects.
func (m *Model) drawPriors(rng *rand.Rand, space Space) {
	p, n := &m.Priors, float64(len(space.Directives))
	var own, general, missed evidence
	for j := range space.Directives {
		own.add(m.Topics[j+1].Own, 1, p.OwnVariance)
		general.add(m.General[j]-m.expectedGeneral(space, j)+p.GeneralMean, 1, p.GeneralVariance*m.Tail[j])
	}
	scale := 1.0
	if space.Whole {
		scale = wholeSpread * math.Sqrt(m.noise()) / generalSpread
	}
	p.OwnMean = own.draw(rng, ownMean)
	p.GeneralMean = general.draw(rng, normal{generalMean.mean, scale * generalMean.sd})
	for j := range space.Directives {
		missed.add(m.missedEffect(j), m.linkedEffect(space, j), p.GeneralVariance*m.Tail[j])
	}
	p.Missed = missed.draw(rng, missedShare)

	var ownSquares, generalSquares, joints float64
	for j := range space.Directives {
		topic := m.Topics[j+1]
		offOwn, offGeneral := topic.Own-p.OwnMean, m.General[j]-m.expectedGeneral(space, j)
		ownSquares += offOwn * offOwn
		generalSquares += offGeneral * offGeneral / m.Tail[j]
		joints += nonzero(topic.Joint)
	}
	p.OwnVariance = drawVariance(rng, ownSpread*ownSpread, spreadWeight, ownSquares, n)
	p.GeneralVariance = drawVariance(rng, square(scale*generalSpread), spreadWeight, generalSquares, n)
	p.JointRate = drawRate(rng, joints, n*(n-1))
}

// linkedEffect is directive j's own effect, spread over all criteria.
func (m *Model) linkedEffect(space Space, j int) float64 {
	return m.Topics[j+1].Own * space.Directives[j].Reach
}

func (m *Model) expectedGeneral(space Space, j int) float64 {
	return m.Priors.GeneralMean + m.Priors.Missed*m.linkedEffect(space, j) + m.verbosityEffect(j)
}

func (m *Model) verbosityEffect(j int) float64 {
	return m.Priors.Longer*max(0, m.Lengthening[j]) + m.Priors.Shorter*min(0, m.Lengthening[j])
}

// missedEffect is what is left of directive j's general effect for the links that were missed to explain.
func (m *Model) missedEffect(j int) float64 {
	return m.General[j] - m.Priors.GeneralMean - m.verbosityEffect(j)
}

func nonzero(values []float64) (count float64) {
	for _, v := range values {
		if v != 0 {
			count++
		}
	}
	return count
}

func square(x float64) float64 { return x * x }
