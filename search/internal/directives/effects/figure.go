package effects

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Linear is a sum over the directives in a prompt, whatever their wordings.
type Linear struct {
	Constant float64
	Each     []float64
}

// At returns the sum for one prompt.
func (l Linear) At(choice Choice) float64 {
	sum := l.Constant
	for j, each := range l.Each {
		if choice.Has(j) {
			sum += each
		}
	}
	return sum
}

// Over returns how far l is above a value, in some unit. A negative unit turns that round.
func (l Linear) Over(value, unit float64) Linear {
	return Linear{(l.Constant - value) / unit, floats.ScaleTo(make([]float64, len(l.Each)), 1/unit, l.Each)}
}

// Figure is a Bayesian regression of one figure of an answer, such as its length or its score on a tag,
// on the directives in its prompt. Each example has a fixed effect. Directive j adds
//
//	common x[j] + small[j] + large[j]
//
// where x[j] is the size that the prior expects, small is normal, and large is spike-and-slab: zero for most.
// The zero Figure has no evidence.
type Figure struct {
	Gram    Gram    `json:"gram"`
	Moment  vector  `json:"moment"`
	Squares float64 `json:"squares"`
	Freedom float64 `json:"freedom"`
	// Answers counts the answers, Sum adds their figures, and Present counts those under each directive.
	Answers float64 `json:"answers"`
	Sum     float64 `json:"sum"`
	Present vector  `json:"present"`

	Common float64 `json:"common"`
	Small  vector  `json:"small"`
	Large  vector  `json:"large"`
}

func (f *Figure) resize(n int) {
	f.Moment, f.Present, f.Small, f.Large = grow(f.Moment, n), grow(f.Present, n), grow(f.Small, n), grow(f.Large, n)
}

// Observe adds the figures of answers to one example, under prompts made of n directives.
// The weight is in inverse proportion to the variance of such a figure on that example.
func (f *Figure) Observe(n int, prompts []Choice, values []float64, weight float64) {
	if len(prompts) == 0 {
		return
	}
	f.resize(n)
	k, sum := float64(len(prompts)), floats.Sum(values)
	columns, present := make([][]float64, len(prompts)), make([]float64, n)
	for p, choice := range prompts {
		columns[p] = make([]float64, n)
		for j, wording := range choice {
			columns[p][j] = float64(min(wording, 1))
		}
		floats.Add(present, columns[p])
	}
	for p, x := range columns {
		floats.AddScaled(x, -1/k, present)
		floats.AddScaled(f.Moment, weight*(values[p]-sum/k), x)
		f.Squares += weight * square(values[p]-sum/k)
	}
	f.Gram.add(weight, columns)
	floats.Add(f.Present, present)
	f.Freedom, f.Answers, f.Sum = f.Freedom+k-1, f.Answers+k, f.Sum+sum
}

// Mean returns the mean of the figures observed.
func (f *Figure) Mean() float64 { return f.Sum / max(1, f.Answers) }

// figurePrior is the prior of a [Figure].
type figurePrior struct {
	size          []float64 // x in Figure's equation
	common, large normal
	spread        float64   // the standard deviation of small, as a multiple of size
	rate          []float64 // the chance of a large effect
	noise         float64   // a standard deviation
}

// DrawAmount advances the sampler of a positive amount, such as a length, and returns that amount for any prompt.
func (f *Figure) DrawAmount(rng *rand.Rand, n int) Linear {
	usual := f.Mean()
	if usual <= 0 {
		return Linear{Each: make([]float64, n)}
	}
	return f.draw(rng, figurePrior{
		size: slices.Repeat([]float64{usual}, n), common: amountCommon, spread: amountSpread,
		large: normal{usual * amountLarge.mean, usual * amountLarge.sd}, rate: slices.Repeat([]float64{amountRate}, n),
		noise: amountNoise * usual,
	})
}

// DrawScore is like DrawAmount for the score on a part of the criteria. It expects a directive to do there much
// what it does alone for the whole score. The more criteria one bears on, the likelier is a harm.
func (f *Figure) DrawScore(rng *rand.Rand, space Space, alone []float64) Linear {
	p := figurePrior{common: partCommon, spread: partSpread, large: partLarge, noise: partNoise}
	for j, d := range space.Directives {
		p.size = append(p.size, math.Copysign(max(math.Abs(alone[j]), leastSize), alone[j]))
		p.rate = append(p.rate, min(mostRate, max(leastRate, partRate*max(d.Reach, alone[j]))))
	}
	return f.draw(rng, p)
}

// draw is one sweep of a Gibbs sampler.
func (f *Figure) draw(rng *rand.Rand, p figurePrior) Linear {
	n := len(p.size)
	f.resize(n)
	effects := floats.AddTo(make([]float64, n), f.Small, f.Large)
	floats.AddScaled(effects, f.Common, p.size)
	left := floats.SubTo(make([]float64, n), f.Moment, f.Gram.times(effects))
	residual := max(0, f.Squares-floats.Dot(effects, f.Moment)-floats.Dot(effects, left))
	noise := (residual + spreadWeight*square(p.noise)) / (f.Freedom + spreadWeight)

	along := f.Gram.times(p.size)
	weight := floats.Dot(along, p.size)
	common := evidence{weight / noise, (floats.Dot(left, p.size) + weight*f.Common) / noise}
	moved := common.draw(rng, p.common) - f.Common
	f.Common += moved
	floats.AddScaled(left, -moved, along)

	for j, size := range p.size {
		weight, was, small := f.Gram.at(j, j), f.Small[j]+f.Large[j], normal{0, p.spread * math.Abs(size)}
		both := evidence{weight / noise, (left[j] + weight*was) / noise}
		// The small effect is integrated out first, or it would keep what belongs to the large one.
		blur := 1 + both.precision*square(small.sd)
		f.Large[j] = evidence{both.precision / blur, both.shift / blur}.drawSpikeAndSlab(rng, p.rate[j], p.large)
		f.Small[j] = evidence{both.precision, both.shift - both.precision*f.Large[j]}.draw(rng, small)
		effects[j] = f.Common*size + f.Small[j] + f.Large[j]
		if weight > 0 {
			floats.AddScaled(left[:len(f.Gram[j])], was-f.Small[j]-f.Large[j], f.Gram[j])
		}
	}
	return Linear{f.Mean() - floats.Dot(effects, f.Present)/max(1, f.Answers), effects}
}
