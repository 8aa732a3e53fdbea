package phrase

import (
	"cmp"
	"slices"

	"hone/forecast"
)

// Forecasts returns the first judge's summaries, best first, and a function that names one by what sets it apart.
func Forecasts(all []forecast.Summary) (ranked []forecast.Summary, name func(forecast.Summary) string) {
	ranked = slices.DeleteFunc(slices.Clone(all), func(s forecast.Summary) bool { return s.Judge != all[0].Judge })
	slices.SortStableFunc(ranked, func(a, b forecast.Summary) int { return cmp.Compare(b.Score, a.Score) })
	return ranked, func(s forecast.Summary) string {
		if slices.ContainsFunc(ranked, func(other forecast.Summary) bool { return other.Target != s.Target }) {
			return s.Prompt + " on " + s.Target
		}
		return s.Prompt
	}
}
