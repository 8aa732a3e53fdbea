// Package stats holds the estimates and tests behind every figure that hone reports.
// No function returns NaN or an infinity, so every result can be written as JSON.
package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the share of intervals that miss the truth, and of runs that find a difference where there is none.
const Alpha = 0.05

// Z is the half-width of a normal interval at Alpha, in standard errors.
var Z = distuv.UnitNormal.Quantile(1 - Alpha/2)

// negligible is the size below which a mean or a spread is only rounding error.
const negligible = 1e-12

// Estimate is a mean with its t interval, which is the 95% one unless [Estimate.At] has changed it.
//
// One cluster, or several with equal means, give no interval: SE is 0, and Low and High equal Mean.
// So decide by P, and never by the bounds.
type Estimate struct {
	N    int     `json:"n"`
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	SE   float64 `json:"se"`
	P    float64 `json:"p"`            // two-sided, against a mean of 0
	DF   float64 `json:"df,omitempty"` // the effective degrees of freedom of SE
}

// At returns the estimate with the interval that misses the truth with probability alpha.
func (e Estimate) At(alpha float64) Estimate {
	if e.DF > 0 {
		margin := distuv.StudentsT{Sigma: e.SE, Nu: e.DF}.Quantile(1 - alpha/2)
		e.Low, e.High = e.Mean-margin, e.Mean+margin
	}
	return e
}

// Negated returns the estimate of the opposite difference.
func (e Estimate) Negated() Estimate {
	e.Mean, e.Low, e.High = 0-e.Mean, 0-e.High, 0-e.Low // unlike -x, 0-x is never a negative zero
	return e
}

// Average returns the mean of values, or 0 when there are none.
func Average(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(max(len(values), 1))
}

// Mean estimates the mean of independent values. Over paired differences it is the paired t-test.
func Mean(values []float64) Estimate {
	clusters := make([]cluster, len(values))
	for i, v := range values {
		clusters[i] = cluster{size: 1, sum: v}
	}
	return estimate(clusters)
}

// ClusteredMean is the estimate of a [Sample] in which clusters[i] names the cluster of values[i].
func ClusteredMean(values []float64, clusters []string) Estimate {
	var s Sample
	for i, v := range values {
		s.Add(clusters[i], v)
	}
	return s.Estimate()
}

// Sample accumulates values that are independent only between clusters, such as the examples of one patient.
// The zero value is empty.
type Sample struct {
	index    map[string]int
	clusters []cluster // in order of appearance, so that sums are reproducible
}

type cluster struct{ size, sum float64 }

// Add records a value of the named cluster.
func (s *Sample) Add(name string, value float64) {
	at, known := s.index[name]
	if !known {
		if s.index == nil {
			s.index = map[string]int{}
		}
		at, s.index[name] = len(s.clusters), len(s.clusters)
		s.clusters = append(s.clusters, cluster{})
	}
	s.clusters[at].size++
	s.clusters[at].sum += value
}

// Estimate returns the mean of the values, each with the same weight.
//
// Its variance is the delete-one-cluster jackknife (CR3), and its degrees of freedom are Satterthwaite's, so that
// the interval holds when clusters are few or uneven. With equal clusters this is the t-test on their means.
func (s *Sample) Estimate() Estimate { return estimate(s.clusters) }

func estimate(clusters []cluster) Estimate {
	var n, sum float64
	sizes := make([]float64, len(clusters))
	for i, c := range clusters {
		n, sum, sizes[i] = n+c.size, sum+c.sum, c.size
	}
	mean := sum / max(n, 1)
	e := Jackknife(mean, sizes, func(i int) float64 { return (clusters[i].sum - sizes[i]*mean) / (n - sizes[i]) })
	// The t-test would be certain after two equal values. The sign test is not.
	if len(clusters) > 1 && e.SE == 0 && math.Abs(mean) > negligible {
		e.P = signTest(len(clusters), 0)
	}
	return e
}

// Jackknife is the method of [Sample.Estimate] for any smooth statistic of clusters of these sizes.
// Shift returns how far the statistic moves when one cluster is left out.
func Jackknife(value float64, sizes []float64, shift func(cluster int) float64) Estimate {
	e := Estimate{N: int(floats.Sum(sizes)), Mean: value, Low: value, High: value, P: 1}
	if len(sizes) < 2 {
		return e
	}
	squares, count := 0.0, float64(len(sizes))
	for i := range sizes {
		moved := shift(i)
		squares += moved * moved
	}
	se := math.Sqrt(squares * (count - 1) / count)
	if se < negligible {
		return e
	}
	e.SE, e.DF = se, EffectiveDF(sizes)
	e.P = 2 * distuv.StudentsT{Sigma: 1, Nu: e.DF}.Survival(math.Abs(value)/se)
	return e.At(Alpha)
}

// EffectiveDF returns Satterthwaite's degrees of freedom for the jackknife variance, tr(M)² / tr(M²), where M is the
// covariance of the clusters' shifts. As in Bell and McCaffrey's method, M is that of independent values.
// It needs at least two clusters.
//
// With h a cluster's share of the values, M is proportional to (diag(h) - hh') scaled by 1/(1-h) on both sides.
func EffectiveDF(sizes []float64) float64 {
	var trace, squares, earlier float64
	n := floats.Sum(sizes)
	for _, size := range sizes {
		odds := size / (n - size) // h/(1-h): M has it on the diagonal, and minus the product of two off it
		trace += odds
		squares += odds * odds * (1 + 2*earlier)
		earlier += odds * odds
	}
	return trace * trace / squares
}

// signTest returns the two-sided probability that fair coins split as unevenly as a to b.
func signTest(a, b int) float64 {
	if a == b {
		return 1
	}
	return min(1, 2*distuv.Binomial{N: float64(a + b), P: 0.5}.CDF(float64(min(a, b))))
}
