package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Pearson returns the correlation of x and y. It has none when either is constant.
func Pearson(x, y []float64) (r float64, ok bool) {
	if constant(x) || constant(y) {
		return 0, false
	}
	return max(-1, min(1, stat.Correlation(x, y, nil))), true
}

// Spearman returns the correlation of the ranks of x and y. It has none when either is constant.
func Spearman(x, y []float64) (rho float64, ok bool) { return Pearson(ranks(x), ranks(y)) }

func constant(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v-values[0]) > negligible })
}

// ranks returns the rank of each value, from 1 for the least. Equal values share the mean of their ranks.
func ranks(values []float64) []float64 {
	order := ascending(values)
	ranked := make([]float64, len(values))
	for from, to := 0, 0; from < len(order); from = to {
		for to = from + 1; to < len(order) && values[order[to]] == values[order[from]]; {
			to++
		}
		for _, i := range order[from:to] {
			ranked[i] = float64(from+1+to) / 2
		}
	}
	return ranked
}

// Kappa returns Cohen's kappa for two raters, from how often both said yes, only the first did,
// only the second did, and neither did. It has none when both always said the same one thing.
func Kappa[N int | float64](both, onlyA, onlyB, neither N) (kappa float64, ok bool) {
	yy, yn, ny, nn := float64(both), float64(onlyA), float64(onlyB), float64(neither)
	byChance := (yy+yn)*(yn+nn) + (yy+ny)*(ny+nn)
	if byChance == 0 {
		return 0, false
	}
	return 2 * (yy*nn - yn*ny) / byChance, true
}

// Optional returns a figure that may be undefined as a result holds it: nil unless ok.
func Optional(value float64, ok bool) *float64 {
	if !ok {
		return nil
	}
	return &value
}
