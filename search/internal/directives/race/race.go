// Package race estimates the scores of whole prompts that answer the same examples, a few prompts at a time.
//
// It is a normal model with a fixed effect for each example. An entrant's score is what was expected of it plus
// a random effect for each of its traits, so entrants that share a trait, such as their form, share evidence,
// and a late entrant starts from what its relatives have shown. A Race's JSON form is its checkpoint.
package race

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// varianceWeight is how many observations the prior variance counts for. It is a guess.
const varianceWeight = 4

// Trait is something that entrants may share, with the prior standard deviation of its effect.
type Trait struct {
	Name string  `json:"name"`
	SD   float64 `json:"sd"`
}

// Race holds the entrants, by number from 0, and the evidence on them.
type Race struct {
	// Variance is the prior for that of one value of weight 1.
	Variance float64   `json:"variance"`
	Expected []float64 `json:"expected"`
	Traits   [][]Trait `json:"traits"`

	// These are the sufficient statistics of the values, each less its example's mean.
	Gram    [][]float64 `json:"gram"`
	Sums    []float64   `json:"sums"`
	Squares float64     `json:"squares"`
	Freedom float64     `json:"freedom"`
}

// Enter adds an entrant.
func (r *Race) Enter(expected float64, traits ...Trait) {
	r.Expected, r.Traits, r.Sums = append(r.Expected, expected), append(r.Traits, traits), append(r.Sums, 0)
	for i := range r.Gram {
		r.Gram[i] = append(r.Gram[i], 0)
	}
	r.Gram = append(r.Gram, make([]float64, len(r.Sums)))
}

// Add records some entrants' values on one example. A value that is the mean of n observations has the weight n.
func (r *Race) Add(entrants []int, values []float64, weight float64) {
	k := float64(len(entrants))
	if k < 2 || weight == 0 {
		return
	}
	mean := floats.Sum(values) / k
	for place, i := range entrants {
		centred := values[place] - mean
		r.Sums[i] += weight * centred
		r.Squares += weight * centred * centred
		r.Gram[i][i] += weight
		for _, j := range entrants {
			r.Gram[i][j] -= weight / k
		}
	}
	r.Freedom += k - 1
}

// Ran reports whether an entrant has been compared with another.
func (r *Race) Ran(i int) bool { return r.Gram[i][i] > 0 }

// Posterior is what a race shows.
type Posterior struct {
	// Scores holds each entrant's mean. The examples' level is unknown, so only differences count.
	Scores     []float64
	covariance mat.Dense
}

// Lead returns how far entrant i's score is above j's.
func (p *Posterior) Lead(i, j int) (mean, sd float64) {
	variance := p.covariance.At(i, i) + p.covariance.At(j, j) - 2*p.covariance.At(i, j)
	return p.Scores[i] - p.Scores[j], math.Sqrt(max(0, variance))
}

// Posterior weighs the evidence against what was expected.
func (r *Race) Posterior() *Posterior {
	p, n := &Posterior{Scores: slices.Clone(r.Expected)}, len(r.Expected)
	if n == 0 {
		return p
	}
	prior, gram, noise := r.prior(), mat.NewDense(n, n, slices.Concat(r.Gram...)), r.noise()

	// With K the prior covariance and G the Gram matrix, the posterior's is (I + KG / noise)⁻¹ K.
	var system mat.Dense
	system.Mul(prior, gram)
	system.Scale(1/noise, &system)
	solveWithRidge(&p.covariance, &system, prior, 1)

	surprises := make([]float64, n)
	for i, row := range r.Gram {
		surprises[i] = (r.Sums[i] - floats.Dot(row, r.Expected)) / noise
	}
	for i := range p.Scores {
		p.Scores[i] += floats.Dot(p.covariance.RawRowView(i), surprises)
	}
	return p
}

func (r *Race) prior() *mat.Dense {
	prior := mat.NewDense(len(r.Traits), len(r.Traits), nil)
	prior.Apply(func(i, j int, _ float64) (covariance float64) {
		for _, trait := range r.Traits[i] {
			if slices.Contains(r.Traits[j], trait) {
				covariance += trait.SD * trait.SD
			}
		}
		return covariance
	}, prior)
	return prior
}

// noise estimates the variance of one value, from its prior and the residuals of a least-squares fit.
func (r *Race) noise() float64 {
	const ridge = 1e-8 // only differences are identified
	n, fitted := len(r.Sums), -1.0
	var fit mat.Dense
	solveWithRidge(&fit, mat.NewDense(n, n, slices.Concat(r.Gram...)), mat.NewDense(n, 1, r.Sums), ridge)
	residual := r.Squares
	for i, sum := range r.Sums {
		if residual -= sum * fit.At(i, 0); r.Ran(i) {
			fitted++
		}
	}
	return (max(0, residual) + r.Variance*varianceWeight) / (max(0, r.Freedom-max(0, fitted)) + varianceWeight)
}

// solveWithRidge sets x to the solution of (a + ridge I) x = b, and changes a. No eigenvalue of a may be negative.
func solveWithRidge(x, a, b *mat.Dense, ridge float64) {
	for i := range a.RawMatrix().Rows {
		a.Set(i, i, a.At(i, i)+ridge)
	}
	_ = x.Solve(a, b) // the ridge rules out a singular matrix, and an ill-conditioned one still has a solution
}
