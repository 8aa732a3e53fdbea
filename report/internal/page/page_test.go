package page

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"testing"

	"hone/budget"
	"hone/internal/phrase"
	"hone/report/internal/doc"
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
		s := fit(doc.Interval(doc.Plain, test.low, test.low, test.high), test.zero, test.form)
		var ticks []string
		for _, tick := range s.Ticks {
			ticks = append(ticks, tick.Label)
		}
		if !slices.Equal(ticks, test.ticks) || s.At(test.low) != test.at {
			t.Errorf("%v to %v has the ticks %q and starts at %s, want %q and %s",
				test.low, test.high, ticks, s.At(test.low), test.ticks, test.at)
		}
	}
}

func TestOwnScriptsWriteNoHTML(t *testing.T) {
	names, _ := fs.Glob(assets, "assets/*.js")
	if len(names) == 0 {
		t.Fatal("no scripts")
	}
	writes := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write`)
	for _, name := range names {
		if found := writes.FindString(asset(path.Base(name))); found != "" {
			t.Errorf("%s uses %s", name, found)
		}
	}
}

func TestOnlyAFigureGetsAMinusSign(t *testing.T) {
	if got := minus("-1.0 to -0.2 (-3%) on gpt-4"); got != "−1.0 to −0.2 (−3%) on gpt-4" {
		t.Error(got)
	}
}
