package calibration_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"hone/audit/calibration"
	"hone/internal/fault"
)

var quick = calibration.Options{Resamples: 100}

func square(x float64) float64 { return x * x }

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s = %.4f, want %.4f ± %g", what, got, want, within)
	}
}

func TestMapPoolsViolatorsAndInterpolates(t *testing.T) {
	var rows []calibration.Row
	for i := range 20 {
		score, label := []float64{0, 0.2, 0.4, 1}[i%4], []float64{0.1, 0.6, 0.2, 1}[i%4]
		rows = append(rows,
			calibration.Row{Policy: "labelled", Conversation: fmt.Sprint("a", i), Score: score, Label: &label},
			calibration.Row{Policy: "between", Conversation: fmt.Sprint("b", i), Score: 0.55})
	}
	result := calibrate(t, rows, quick)
	for i, want := range []float64{0.1, 0.4, 0.4, 1} {
		near(t, fmt.Sprint("knot ", i), result.Map[i].Value, want, 1e-12)
	}
	near(t, "a quarter of the way from 0.4 to 1", *result.Policies[1].Estimate, 0.55, 1e-12)
}

func TestAnyRowsGiveARisingMapThatKeepsTheMean(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		values := rapid.OneOf(rapid.Float64Range(-3, 100), rapid.SampledFrom([]float64{0, 1}))
		rows, mean := make([]calibration.Row, rapid.IntRange(20, 200).Draw(rt, "rows")), 0.0
		for i := range rows {
			rows[i] = calibration.Row{
				Conversation: fmt.Sprint(i / 2), Score: values.Draw(rt, "score"), Label: new(values.Draw(rt, "label")),
			}
			mean += *rows[i].Label / float64(len(rows))
		}
		result := calibrate(t, rows, quick)
		mapped, policy := 0.0, result.Policies[0]
		for i, knot := range result.Map {
			if mapped += knot.Value * float64(knot.Labels) / float64(len(rows)); i > 0 &&
				knot.Value < result.Map[i-1].Value {
				rt.Fatalf("the map falls: %v", result.Map)
			}
		}
		if math.Abs(mapped-mean) > 1e-9 || math.Abs(*policy.Estimate-mean) > 1e-9 || *policy.Low > *policy.Estimate ||
			*policy.High < *policy.Estimate {
			rt.Fatalf("labels average %v, the map %v, the estimate %v [%v, %v]",
				mean, mapped, *policy.Estimate, *policy.Low, *policy.High)
		}
		if _, err := json.Marshal(result); err != nil {
			rt.Fatal(err)
		}
	})
}

func TestOrderOfRowsDoesNotMatter(t *testing.T) {
	rows := overconfidentJudge.sample(seeded(1), "a", 300, 100, 0)
	want := calibrate(t, rows, calibration.Options{Splits: 20})
	slices.Reverse(rows)
	if diff := cmp.Diff(want, calibrate(t, rows, calibration.Options{Splits: 20})); diff != "" {
		t.Error(diff)
	}
}

func TestUnsupportedEstimatesAreWithheld(t *testing.T) {
	rng := seeded(2)
	base := skewedRatings.sample(rng, "base", 600, 300, 0)
	fooling := asProbes(skewedRatings.sample(rng, "other", 600, 40, 0))
	spare := skewedRatings.sample(rng, "other", 600, 8, 0)
	for i := range 40 {
		*fooling[i].Probe /= 2
		if i < 8 {
			*spare[i].Label /= 4
		}
	}
	picked := skewedRatings.sample(rng, "other", 600, 600, 0)
	for i := range picked {
		if picked[i].Score < 0.8 {
			picked[i].Label = nil
		}
	}
	for _, test := range []struct {
		words string
		rows  []calibration.Row
	}{
		{"does not carry over: its 40 probe labels", slices.Concat(fooling, base)},
		{"does not carry over: its 8 probe labels", slices.Concat(spare, base)},
		{"outside the labelled range", slices.Concat(skewedRatings.sample(rng, "other", 600, 0, -3), base)},
		{"outside the labelled range", picked},
		{"it has only 3 conversations", slices.Concat(skewedRatings.sample(rng, "other", 3, 0, 0), base)},
		{"need an oracle label, and the data has 9", skewedRatings.sample(rng, "other", 600, 9, 0)},
	} {
		result := calibrate(t, test.rows, quick)
		data, _ := json.Marshal(result.Policies[0])
		if other := result.Policies[0]; !strings.Contains(other.Withheld, test.words) || other.Sweep != nil ||
			!strings.Contains(string(data), `"estimate":null,"low":null,"high":null`) {
			t.Errorf("want %q, got %s", test.words, data)
		}
		if len(result.Policies) > 1 && result.Policies[1].Basis != calibration.OwnLabels {
			t.Errorf("%s: the labelled policy is %+v", test.words, result.Policies[1])
		}
	}
}

func TestOwnLabelsCorrectAJudgeThatFavoursOnePolicy(t *testing.T) {
	rng := seeded(3)
	fair, favoured := skewedRatings.sample(rng, "fair", 2000, 300, 0),
		skewedRatings.sample(rng, "favoured", 2000, 300, 0)
	for i := range favoured {
		favoured[i].Score = math.Sqrt(favoured[i].Score)
	}
	truth := skewedRatings.truth(0)
	for _, policy := range calibrate(t, slices.Concat(fair, favoured), quick).Policies {
		near(t, policy.Policy, *policy.Estimate, truth, 0.02)
	}
}

func TestLabelsThatAllAgreeAreNotCertain(t *testing.T) {
	oneRowEach := world{rows: 1, draw: lenientJudge.draw}
	rows := oneRowEach.sample(seeded(4), "a", 100, 20, 0)
	for _, row := range rows {
		if row.Label != nil {
			*row.Label = 1
		}
	}
	near(t, "lower bound after 20 of 20", *calibrate(t, rows, quick).Policies[0].Low, 0.839, 0.001)
}

func TestLabelsNeededGiveThePrecisionWanted(t *testing.T) {
	opts := calibration.Options{Precisions: []float64{0.012, 0.001}}
	needs := calibrate(t, skewedRatings.sample(seeded(5), "a", 5000, 250, 0), opts).Policies[0].Needed
	policy := calibrate(t, skewedRatings.sample(seeded(6), "a", 5000, *needs[0].Labels, 0), opts).Policies[0]
	near(t, "half-width", (*policy.High-*policy.Low)/2, 0.012, 0.002)
	if needs[1].Labels != nil {
		t.Errorf("%d labels are said to give what 5,000 conversations cannot", *needs[1].Labels)
	}
}

func TestPoolingBeatsOneMapAndSeparateMaps(t *testing.T) {
	rng := seeded(7)
	var rows []calibration.Row
	var rates []float64
	for criterion := range 60 {
		rates = append(rates, logistic(0.8+0.6*rng.NormFloat64()))
		for i := range 12 {
			rows = append(rows, calibration.Row{
				Conversation: fmt.Sprint(criterion, i), Criterion: fmt.Sprint(criterion), Score: 1,
				Label: new(coin(rng, rates[criterion])),
			})
		}
	}
	maps, err := calibration.Pool(rows, 0)
	if err != nil {
		t.Fatal(err)
	}
	var pooled, overall, separate float64
	for criterion, rate := range rates {
		own := 0.0
		for _, row := range rows[12*criterion:][:12] {
			own += *row.Label / 12
		}
		pooled += square(maps.At(fmt.Sprint(criterion), 1) - rate)
		overall += square(maps.At("unseen", 1) - rate)
		separate += square(own - rate)
	}
	if pooled > 0.8*min(overall, separate) {
		t.Errorf("squared errors: pooled %.3f, one map %.3f, separate maps %.3f", pooled, overall, separate)
	}
	if p := calibrate(t, rows, quick).Pooling; p.PooledError >= p.OverallError || len(p.Criteria) != 60 {
		t.Errorf("pooling = %+v", p)
	} else {
		near(t, "the first criterion", p.Criteria[0].Pooled, maps.At("0", 1), 1e-12)
	}
}

func readText(t *testing.T, text string) ([]calibration.Row, error) {
	path := filepath.Join(t.TempDir(), "scores")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return calibration.Read(path)
}

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	want := []calibration.Row{
		{Policy: "a", Conversation: "1", Score: 0.5, Label: new(0.0)},
		{Policy: "b", Conversation: "1", Score: 0.25, Probe: new(1.0)},
	}
	for _, text := range []string{
		"policy,prompt_id,judge_score,oracle_label,probe_label\na,1,0.5,0,\nb,1,0.25,,1\n",
		"\ufeffScores;;\r\nPolicy;Prompt ID;Judge Score;Oracle Label;Probe Label\r\n" +
			"a;1;0,5;no;NA\r\n;;;;\r\nb;1;25%;#N/A;yes",
		`{"policy":"a","prompt_id":1,"judge_score":0.5,"oracle_label":false}` + "\n" +
			`{"policy":"b","prompt_id":"1","judge_score":"0.25","oracle_label":null,"probe_label":1}`,
	} {
		if got, err := readText(t, text); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%q: %v\n%s", text, err, cmp.Diff(want, got))
		}
	}
}

func TestBadInputIsRefused(t *testing.T) {
	const header = "policy,prompt_id,judge_score,oracle_label\n"
	for words, text := range map[string]string{
		"holds no rows":                 header,
		"no column judge_score":         "policy,prompt_id,score,oracle_label\na,1,1,1\n",
		"judge_score is missing":        header + "a,1,,1\n",
		"oracle_label must be a number": header + "a,1,1,good\n",
		"no row has an oracle label":    header + "a,1,1,\n",
		`is "Base.", but "base"`:        header + "base,1,1,1\nBase.,2,1,1\n",
		"not a finite number":           header + "a,1,1,1e300\n",
	} {
		rows, err := readText(t, text)
		if err == nil {
			_, err = calibration.Calibrate(t.Context(), rows, quick)
		}
		if !fault.IsMisuse(err) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want misuse that says %q", err, words)
		}
	}
	for _, opts := range []calibration.Options{
		{Resamples: 2}, {Splits: -1}, {Splits: 1e9}, {Precisions: []float64{math.NaN()}},
	} {
		if !fault.IsMisuse(opts.Check()) {
			t.Errorf("%+v is accepted", opts)
		}
	}
}

func BenchmarkCalibrate(b *testing.B) {
	for _, conversations := range []int{2_000, 20_000} {
		rows := overconfidentJudge.sample(seeded(1), "a", conversations, conversations/2, 0)
		b.Run(fmt.Sprint(conversations), func(b *testing.B) {
			for b.Loop() {
				calibrate(b, rows, calibration.Options{})
			}
		})
	}
}
