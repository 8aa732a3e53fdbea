// Package stats holds the estimates and tests behind every figure that hone reports.
// No function returns NaN or an infinity, so every result can be written as JSON.
package stats

import (
	"cmp"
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
		clusters[i] = cluster{size: 1, sum: v, weight: 1, weighted: v}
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

type cluster struct {
	size, sum float64
	squares   float64 // around its own mean
	// weight is the sum of its values' weights, and weighted that of each value times its weight.
	weight, weighted float64
}

// Add records a value of the named cluster.
func (s *Sample) Add(name string, value float64) { s.AddWeighted(name, value, 1) }

// AddWeighted is [Sample.Add] for a value that was sampled with a chance in proportion to 1/weight.
func (s *Sample) AddWeighted(name string, value, weight float64) {
	at, known := s.index[name]
	if !known {
		if s.index == nil {
			s.index = map[string]int{}
		}
		at, s.index[name] = len(s.clusters), len(s.clusters)
		s.clusters = append(s.clusters, cluster{})
	}
	c := &s.clusters[at]
	deviation := value - c.sum/max(c.size, 1)
	c.squares += deviation * deviation * c.size / (c.size + 1) // Welford's update
	c.size, c.sum = c.size+1, c.sum+value
	c.weight, c.weighted = c.weight+weight, c.weighted+weight*value
}

// Estimate returns the weighted mean of the values, which is Hájek's estimator.
//
// Its variance is the delete-one-cluster jackknife (CR3), and its degrees of freedom are Satterthwaite's, so that
// the interval holds when clusters are few or uneven. With equal clusters this is the t-test on their means.
func (s *Sample) Estimate() Estimate { return estimate(s.clusters) }

func estimate(clusters []cluster) Estimate {
	var n, sum, weight, weighted float64
	sizes := make([]float64, len(clusters))
	for i, c := range clusters {
		n, sum, sizes[i] = n+c.size, sum+c.sum, c.size
		weight, weighted = weight+c.weight, weighted+c.weighted
	}
	mean := weighted / cmp.Or(weight, 1)
	shift := func(i int) float64 {
		return (clusters[i].weighted - clusters[i].weight*mean) / (weight - clusters[i].weight)
	}
	e := jackknife(mean, sizes, shift, correlation(clusters, n, sum/max(n, 1)))
	// The t-test would be certain after two equal values. The sign test is not.
	if len(clusters) > 1 && e.SE == 0 && math.Abs(mean) > negligible {
		e.P = signTest(len(clusters), 0)
	}
	return e
}

// Jackknife is the method of [Sample.Estimate] for any smooth statistic of clusters of these sizes.
// Shift returns how far the statistic moves when one cluster is left out.
func Jackknife(value float64, sizes []float64, shift func(cluster int) float64) Estimate {
	return jackknife(value, sizes, shift, assumedCorrelation)
}

func jackknife(value float64, sizes []float64, shift func(cluster int) float64, rho float64) Estimate {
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
	e.SE, e.DF = se, effectiveDF(sizes, rho)
	e.P = 2 * distuv.StudentsT{Sigma: 1, Nu: e.DF}.Survival(math.Abs(value)/se)
	return e.At(Alpha)
}

// correlation returns the intraclass correlation of n values by one-way analysis of variance, within [0, 1].
// It is NaN when there is no spread, and so no interval that needs it.
func correlation(clusters []cluster, n, mean float64) float64 {
	count := float64(len(clusters))
	var between, within, size float64 // two mean squares, and the size that unequal clusters amount to
	for _, c := range clusters {
		residual := c.sum - c.size*mean
		between += residual * residual / c.size / (count - 1)
		within += c.squares / max(n-count, 1)
		size += c.size * (1 - c.size/n) / (count - 1)
	}
	return max(0, min(1, (between-within)/(between+(size-1)*within)))
}

// EffectiveDF returns the degrees of freedom of [Jackknife]. It needs at least two clusters.
func EffectiveDF(sizes []float64) float64 { return effectiveDF(sizes, assumedCorrelation) }

// effectiveDF returns Satterthwaite's degrees of freedom for the jackknife variance: tr(M)² / tr(M²), where M is the
// covariance of the clusters' shifts. As in Imbens and Kolesár's method, M is that of a random-effects model with the
// intraclass correlation rho.
//
// Let a cluster have the share h of the values, and its sum the variance v. The residual sums then have the covariance
// diag(v) + hw' + wh', with w = h·sum(v)/2 - v, so both traces take one pass.
func effectiveDF(sizes []float64, rho float64) float64 {
	variance := func(size float64) float64 { return size * (1 + (size-1)*rho) }
	var n, total float64
	for _, size := range sizes {
		n, total = n+size, total+variance(size)
	}
	var trace, diagonal, hh, hw, ww float64
	for _, size := range sizes {
		v, h, scale := variance(size), size/n, 1/((n-size)*(n-size))
		w := h*total/2 - v
		trace += scale * (v + 2*h*w)
		diagonal += scale * scale * v * (v + 4*h*w)
		hh, hw, ww = hh+scale*h*h, hw+scale*h*w, ww+scale*w*w
	}
	return max(1, trace*trace/(diagonal+2*hh*ww+2*hw*hw))
}

// signTest returns the two-sided probability that fair coins split as unevenly as a to b.
func signTest(a, b int) float64 {
	if a == b {
		return 1
	}
	return min(1, 2*distuv.Binomial{N: float64(a + b), P: 0.5}.CDF(float64(min(a, b))))
}
