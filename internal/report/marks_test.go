package report

import (
	"slices"
	"testing"

	"hone/budget"
	"hone/internal/phrase"
)

func TestAScaleHoldsItsMarksAndNamesRoundValues(t *testing.T) {
	for _, test := range []struct {
		low, high float64
		zero      bool
		form      func(float64) string
		ticks     []string
		at        string // of low
	}{
		{0.02, 0.08, true, phrase.Gain, []string{"0", "+2", "+4", "+6", "+8"}, "25.00%"},
		{-0.03, 0.01, true, phrase.Gain, []string{"−3", "−2", "−1", "0", "+1"}, "0.00%"},
		{0.38, 0.61, false, phrase.Points, []string{"40", "45", "50", "55", "60"}, "0.00%"},
		{0, 1.6, true, budget.Dollars, []string{"$0", "$0.50", "$1", "$1.50"}, "0.00%"},
		{0.5, 0.5, false, phrase.Decimal, []string{"0.5", "0.505", "0.51"}, "0.00%"},
	} {
		s := fit(interval(plain, test.low, test.low, test.high), test.zero, test.form)
		var ticks []string
		for _, tick := range s.Ticks {
			ticks = append(ticks, tick.Label)
		}
		if !slices.Equal(ticks, test.ticks) || s.At(test.low) != test.at {
			t.Errorf("%v to %v has the ticks %q and starts at %s, want %q and %s", test.low, test.high, ticks, s.At(test.low), test.ticks, test.at)
		}
	}
}
