package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// The verdicts on a difference.
const (
	Better     = "better"
	Worse      = "worse"
	NoEvidence = "no evidence"
	Withheld   = "withheld" // see Withhold
)

// Decide returns the verdict on a difference with this p-value.
func Decide(difference, p float64) string {
	switch {
	case p >= Alpha:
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

const (
	// mostMissing is the largest share of pairs that a verdict can do without.
	mostMissing = 0.2
	// mostLopsided is the share of pairs by which one side may miss more than the other, even beyond chance.
	mostLopsided = 0.02
)

// Withhold says why no verdict may be given on paired results, or returns "".
// It takes the number of complete pairs, and of those that lack one side, the other, or both.
// Results seldom go missing at random: dropping the hard cases of one side would flatter it.
func Withhold(complete, missingA, missingB, missingBoth int) string {
	missing := missingA + missingB + missingBoth
	pairs := float64(complete + missing)
	more, fewer := max(missingA, missingB), min(missingA, missingB)
	switch {
	case float64(missing) > mostMissing*pairs:
		return fmt.Sprintf("%d of %d pairs are missing", missing, complete+missing)
	case float64(more-fewer) > mostLopsided*pairs && signTest(more, fewer) < Alpha:
		return fmt.Sprintf("missing results fall mostly on one side (%d against %d)", more, fewer)
	}
	return ""
}

// Detectable returns the least true gain that this many pairs show four times in five,
// when sd is the standard deviation of one pair's difference.
func Detectable(pairs int, sd float64) float64 { return DetectableAmong(1, pairs, sd) }

// DetectableAmong is [Detectable] for one of several tests that are corrected together.
func DetectableAmong(tests, pairs int, sd float64) float64 {
	const power = 0.8
	z := distuv.UnitNormal.Quantile(1-Alpha/2/float64(tests)) + distuv.UnitNormal.Quantile(power)
	return z * sd / math.Sqrt(float64(max(pairs, 1)))
}
