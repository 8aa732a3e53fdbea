package stats

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// The verdicts on a difference.
const (
	Better     = "better"
	Worse      = "worse"
	NoEvidence = "no evidence"
	Withheld   = "withheld" // see Paired.Withheld
)

// Tuning constants. Each is a guess unless it says otherwise.
const (
	// MinPairs is the fewest pairs on which a t interval is trusted.
	MinPairs = 10
	// mostMissing is the largest share of pairs that a verdict can do without.
	mostMissing = 0.2
	// mostLopsided is the share of pairs by which one side may lose more than the other, even beyond chance.
	mostLopsided = 0.02
	// firstLookShare is the share of Alpha that a run's first look spends. Most runs take no other.
	firstLookShare = 0.8
	// assumedCorrelation is the intraclass correlation where the data cannot give it. It was fitted on simulated
	// layouts of clusters, to keep false verdicts near Alpha whatever the true one is.
	assumedCorrelation = 0.1
	// power, by convention, is how often a planned sample shows a true difference of the planned size.
	power = 0.8
)

// LookAlpha is the alpha-spending function for data that is tested again as it grows. It returns the level of a look,
// counted from 1: 4%, then 0.5%, 0.17%, 0.08% and so on. The levels sum to Alpha, so by Bonferroni's inequality that
// bounds the chance of a false verdict at any look, however many there are and however they depend on each other.
func LookAlpha(look int) float64 {
	if look <= 1 {
		return firstLookShare * Alpha
	}
	return (1 - firstLookShare) * Alpha / float64(look*(look-1))
}

// Decide is [DecideAt] at Alpha.
func Decide(difference, p float64) string { return DecideAt(Alpha, difference, p) }

// DecideAt returns the verdict, at the level alpha, on a difference with this p-value.
func DecideAt(alpha, difference, p float64) string {
	switch {
	case p >= alpha:
		return NoEvidence
	case difference > 0:
		return Better
	}
	return Worse
}

// Holm corrects p-values for being tested together, so that the chance of any false finding
// among them is at most Alpha, however they depend on each other.
func Holm(p []float64) []float64 {
	adjusted := make([]float64, len(p))
	highest := 0.0
	for rank, i := range ascending(p) {
		highest = max(highest, min(1, p[i]*float64(len(p)-rank)))
		adjusted[i] = highest
	}
	return adjusted
}

// ascending returns the indexes of values, from the least value to the greatest.
func ascending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}

// DetectableAt returns the least true gain that this many pairs show four times in five at the level alpha,
// when sd is the standard deviation of one pair's difference.
func DetectableAt(alpha float64, pairs int, sd float64) float64 {
	z := distuv.UnitNormal.Quantile(1-alpha/2) + distuv.UnitNormal.Quantile(power)
	return z * sd / math.Sqrt(float64(max(pairs, 1)))
}

// Detectable is [DetectableAt] for an estimate with this standard error and these degrees of freedom.
func (e Estimate) Detectable(alpha float64) float64 {
	t := distuv.StudentsT{Sigma: 1, Nu: max(e.DF, 1)}
	return e.SE * (t.Quantile(1-alpha/2) + t.Quantile(power))
}

// PairsFor is the inverse of [DetectableAt]: the pairs that it takes to show a gain, which must not be 0.
func PairsFor(alpha, gain, sd float64) int {
	ratio := DetectableAt(alpha, 1, sd) / gain
	return int(min(math.Ceil(ratio*ratio), math.MaxInt32))
}
