package stats

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// The expected values come from SciPy 1.17.1 (ttest_1samp, pearsonr, spearmanr, rankdata, binomtest),
// statsmodels (OLS with clustered errors, multipletests) and scikit-learn (cohen_kappa_score).
var (
	x = []float64{0.61, 0.25, -0.4, 0.9, 0.25, 0.77, 0.1, 0.5, 1, 0.33, 0.25, 0.68}
	y = []float64{0.5, 0.3, -0.1, 0.7, 0, 0.8, 0.1, 0.2, 0.7, 0.3, 0.4, 0.35}
)

func defined(value float64, ok bool) any {
	if !ok {
		return nil
	}
	return value
}

func TestMatchesSciPy(t *testing.T) {
	differences := make([]float64, len(x))
	for i := range x {
		differences[i] = x[i] - y[i]
	}
	for name, c := range map[string]struct{ got, want any }{
		"mean": {Mean(x), Estimate{
			12, 0.4366666666666666, 0.18942355762432672, 0.6839097757090065,
			0.11233292869273405, 0.002531526400601882, 11,
		}},
		"paired": {Mean(differences), Estimate{
			12, 0.0825, -0.044375229076435804, 0.2093752290764358, 0.05764474535173755, 0.18017024397517928, 11,
		}},
		"clusters of one": {ClusteredMean(x, strings.Split("abcdefghijkl", "")), Mean(x)},
		"pearson":         {defined(Pearson(x, y)), 0.8695933547493708},
		"spearman":        {defined(Spearman(x, y)), 0.844528240650257},
		"ranks":           {ranks(x), []float64{8, 4, 1, 11, 4, 10, 2, 7, 12, 6, 4, 9}},
		"holm": {Holm([]float64{0.01, 0.04, 0.03, 0.005, 0.6, 0.04}),
			[]float64{0.05, 0.12, 0.12, 0.03, 0.6, 0.12}},
		"kappa":      {defined(Kappa(41, 9, 14, 36)), 0.54},
		"sign test":  {signTest(3, 12), 0.03515625},
		"detectable": {DetectableAt(Alpha, 462, 0.23), 0.03 * math.Sqrt(461.3397088300742/462)},
	} {
		if diff := cmp.Diff(c.want, c.got, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestTooLittleDataIsNoEvidence(t *testing.T) {
	for _, values := range [][]float64{nil, {0.4}, {0.1, 0.1}, {0.1, 0.1, 0.1, 0.1, 0.1}, make([]float64, 50)} {
		e := Mean(values)
		if _, err := json.Marshal(e); err != nil {
			t.Errorf("%v: %v", values, err)
		}
		if got := Decide(e.Mean, e.P); got != NoEvidence {
			t.Errorf("%v: verdict %q", values, got)
		}
	}
	if e := ClusteredMean(x, make([]string, len(x))); e.P != 1 {
		t.Errorf("one cluster gives p = %v", e.P)
	}
	if e := Mean([]float64{-0.1, -0.1, -0.1, -0.1, -0.1, -0.1}); Decide(e.Mean, e.P) != Worse {
		t.Errorf("six equal losses give %+v", e)
	}
}

func TestUndefinedAgreementSaysSo(t *testing.T) {
	for name, got := range map[string]any{
		"empty":     defined(Pearson(nil, nil)),
		"constant":  defined(Spearman([]float64{1, 1, 1}, []float64{1, 2, 3})),
		"unanimous": defined(Kappa(9, 0, 0, 0)),
	} {
		if got != nil {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWithhold(t *testing.T) {
	for _, c := range []struct {
		complete, a, b, both int
		want                 string
	}{
		{0, 0, 0, 0, ""},
		{80, 8, 8, 4, ""},
		{79, 8, 8, 5, "21 of 100 pairs are missing"},
		{97, 3, 0, 0, ""}, // may be chance
		{92, 0, 8, 0, "mostly on one side (8 against 0)"},
		{92, 8, 0, 0, "mostly on one side (8 against 0)"},
		{4990, 10, 0, 0, ""}, // no chance, but too few to matter
	} {
		p := Paired{complete: c.complete, Missing: Sides{c.a, c.b, c.both}}
		if got := p.Withheld(); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
