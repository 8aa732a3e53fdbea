// Package stats holds the estimates and tests behind every figure that hone reports.
// No function returns NaN or an infinity, so every result can be written as JSON.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the share of intervals that miss the truth, and of tests that find a difference where there is none.
const Alpha = 0.05

// Z is the half-width of a normal interval at Alpha, in standard errors.
var Z = distuv.UnitNormal.Quantile(1 - Alpha/2)

// Estimate is a mean with its 95% t interval.
//
// One observation, or several equal ones, give no interval: SE is 0, and Low and High equal Mean.
// So decide by [Decide], which reads P, and never by the bounds.
type Estimate struct {
	N    int     `json:"n"`
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	SE   float64 `json:"se"`
	P    float64 `json:"p"` // two-sided, against a mean of 0
}

// Mean estimates the mean of independent values. Over paired differences it is the paired t-test.
func Mean(values []float64) Estimate {
	mean := Average(values)
	squares := 0.0
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	return estimate(len(values), len(values), mean, squares)
}

// ClusteredMean estimates the mean of values that are independent only between clusters, such as
// the examples of one patient. clusters[i] names the cluster of values[i].
// The variance is the cluster-robust one (CR1), with one degree of freedom less than there are clusters.
func ClusteredMean[C comparable](values []float64, clusters []C) Estimate {
	mean := Average(values)
	index := make(map[C]int, len(values))
	var residuals []float64 // in order of appearance, so that the sum is reproducible
	for i, v := range values {
		at, known := index[clusters[i]]
		if !known {
			at = len(residuals)
			index[clusters[i]] = at
			residuals = append(residuals, 0)
		}
		residuals[at] += v - mean
	}
	squares := 0.0
	for _, r := range residuals {
		squares += r * r
	}
	return estimate(len(values), len(residuals), mean, squares)
}

// Average returns the mean of values, or 0 when there are none.
func Average(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(max(len(values), 1))
}

// negligible is the size below which a mean or a spread is only rounding error.
const negligible = 1e-12

// estimate takes the sum of the squared residuals of the clusters.
func estimate(n, clusters int, mean, squares float64) Estimate {
	e := Estimate{N: n, Mean: mean, Low: mean, High: mean, P: 1}
	if clusters < 2 {
		return e
	}
	freedom := float64(clusters - 1)
	se := math.Sqrt(squares*float64(clusters)/freedom) / float64(n)
	if se < negligible {
		// The t-test would be certain after two equal values. The sign test is not.
		if math.Abs(mean) > negligible {
			e.P = signTest(clusters, 0)
		}
		return e
	}
	t := distuv.StudentsT{Sigma: 1, Nu: freedom}
	margin := t.Quantile(1-Alpha/2) * se
	e.SE, e.Low, e.High, e.P = se, mean-margin, mean+margin, 2*t.Survival(math.Abs(mean)/se)
	return e
}

// signTest returns the two-sided probability that fair coins split as unevenly as a to b.
func signTest(a, b int) float64 {
	if a == b {
		return 1
	}
	return min(1, 2*distuv.Binomial{N: float64(a + b), P: 0.5}.CDF(float64(min(a, b))))
}
