package audit_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hone/audit"
	"hone/evaluator"
)

func fixture() audit.Config {
	return audit.Config{Records: audit.ReadMeta("testdata/meta.jsonl"), Verdicts: []string{"testdata/verdicts.csv"}}
}

func agreement(macroF1, f1, accuracy, kappa float64) audit.Agreement {
	return audit.Agreement{MacroF1: &macroF1, F1: &f1, Accuracy: accuracy, Kappa: &kappa}
}

// The expected figures are scikit-learn's, on the same pairs of a verdict and a label.
func TestFiguresFollowTheBenchmarksDefinitions(t *testing.T) {
	result := perform(t, t.TempDir(), fixture(), plenty)
	careful, lenient, hedging := result.Judges[0], result.Judges[1], result.Themes[1]
	for what, pair := range map[string][2]any{
		"careful": {careful.Agreements, audit.Agreements{
			Pairwise: agreement(0.714161, 0.769231, 0.724771, 0.428521),
			Majority: agreement(0.698718, 0.730769, 0.702128, 0.401818),
		}},
		"lenient": {lenient.Agreements, audit.Agreements{
			Pairwise: agreement(0.553664, 0.7625, 0.651376, 0.19604),
			Majority: agreement(0.576127, 0.738462, 0.638298, 0.264949),
		}},
		"always met": {result.AlwaysMet.Pairwise, agreement(0.369942, 0.739884, 0.587156, 0)},
		"experts": {result.Experts, audit.Experts{
			Count: 3, Labels: 109, Majority: 0.510638, Share: 0.570922, Ties: 0.106383,
			MacroF1: new(0.793934), Scores: []float64{0.748837, 0.814394, 0.819078},
		}},
		// No expert has enough labels on one theme to be ranked.
		"theme": {hedging, audit.Theme{Name: "hedging", Records: 24, Experts: audit.Peers{MacroF1: new(0.862093)},
			Judges: []audit.Standing{
				{Judge: "careful", MacroF1: new(0.79651)}, {Judge: "lenient", MacroF1: new(0.558617)},
			}}},
		"records": {
			[]int{result.Data.Records, result.Data.Judged, result.Data.Compared, result.Data.Conversations},
			[]int{48, 48, 47, 12},
		},
		"failures": {[]int{careful.Failures, lenient.Failures}, []int{0, 1}},
		"flips":    {[]int{result.Pairs[0].ToMet, result.Pairs[0].ToNotMet}, []int{14, 1}},
		"confidence": {
			[]float64{lenient.Confidence.GapMajority.Value, lenient.Confidence.GapShare.Value},
			[]float64{0.258511, 0.198227},
		},
	} {
		if diff := cmp.Diff(pair[1], pair[0], cmpopts.EquateApprox(0, 2e-6)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", what, diff)
		}
	}
	if !slices.IsSortedFunc(result.Criteria, func(a, b audit.Criterion) int { return int(1e6 * (b.Gap - a.Gap)) }) {
		t.Error("the criteria are not sorted by their gaps")
	}
}

func TestPercentileIsAMidRank(t *testing.T) {
	// Ana and Ben label alike. Cem, who labels with each of them, differs on every third record.
	var records []audit.Record
	for i := range 120 {
		met := i%2 == 0
		records = append(records, audit.Record{PromptID: fmt.Sprint(i), Criterion: "c", Labels: []audit.Label{
			{Expert: "ana", Met: met}, {Expert: "ben", Met: met}, {Expert: "cem", Met: met != (i%3 == 0)},
		}})
	}
	given(records, "like ana", func(_ int, r audit.Record) bool { return r.Labels[0].Met })
	given(records, "between", func(_ int, r audit.Record) bool { return r.Labels[2].Met })
	given(records, "level with ana", func(i int, r audit.Record) bool {
		return r.Labels[0].Met != (i%12 == 0 || i%12 == 3)
	})
	want := map[string]float64{"like ana": 100, "between": 100.0 / 3, "level with ana": 200.0 / 3}
	for _, judge := range perform(t, t.TempDir(), audit.Config{Records: each(records)}, plenty).Judges {
		near(t, judge.Name, *judge.Percentile, want[judge.Name], 1e-9)
	}
}

func TestConfidenceInTheVerdictIsExposed(t *testing.T) {
	records := madeUp(100)
	for i := range records {
		records[i].Verdicts = map[string]evaluator.Verdict{"sure": {
			Credit: float64(i % 2), Confidence: new([]float64{0.9, 1}[i%2]),
		}}
	}
	c := perform(t, t.TempDir(), audit.Config{Records: each(records)}, plenty).Judges[0].Confidence
	near(t, "contradictions", c.Contradictions, 0.5, 0)
	if len(c.Reliability) != 1 || c.Reliability[0].N != 100 {
		t.Errorf("reliability = %+v, want all records in the top bin", c.Reliability)
	}
}

func TestIntervalsAndFindingsHoldTheirErrorRates(t *testing.T) {
	// Each category is an audit in itself, of a judge that guesses and of one with Youden's J of 0.4.
	const categories, size = 100, 240
	rng := rand.New(rand.NewPCG(3, 4))
	var records []audit.Record
	for i := range categories * size / 3 {
		label, guess, skilled := rng.Float64() < 0.6, rng.Float64() < 0.7, rng.Float64() < 0.7
		for copy := range 3 { // copies within a conversation add no evidence
			records = append(records, audit.Record{
				PromptID: fmt.Sprint(i), CompletionID: fmt.Sprint(copy), Criterion: fmt.Sprint(i % categories),
				Labels:   []audit.Label{{Met: label}},
				Verdicts: map[string]evaluator.Verdict{"guess": verdict(guess), "skilled": verdict(label == skilled)},
			})
		}
	}
	var covered, falseSkill, falseChance int
	for _, c := range perform(t, t.TempDir(), audit.Config{Records: each(records)}, plenty).Criteria {
		guess, skilled := c.Judges[0].Skill, c.Judges[1].Skill
		if skilled.Low <= 0.4 && 0.4 <= skilled.High {
			covered++
		}
		if guess.Finding == audit.AboveChance {
			falseSkill++
		}
		if skilled.Finding == audit.AtChance {
			falseChance++
		}
	}
	if covered < 90 || falseSkill > 7 || falseChance > 0 {
		t.Errorf("of %d: %d intervals cover, %d guessers are above chance, %d skilled judges are at chance",
			categories, covered, falseSkill, falseChance)
	}
}

func TestDegenerateRecordsGiveNoFalseFigure(t *testing.T) {
	for _, n := range []int{1, 2, 40} {
		records := madeUp(n)
		for i := range records {
			records[i].Labels = []audit.Label{{Met: true}}
		}
		given(records, "agreeable", func(int, audit.Record) bool { return true })
		result := perform(t, t.TempDir(), audit.Config{Records: each(records)}, plenty)
		judge := result.Judges[0]
		if judge.MacroF1 != nil || judge.Agreements.Pairwise.Kappa != nil || judge.Skill.Finding != audit.Undecided ||
			result.Choice.Judge != "" {
			t.Errorf("%d records, all met: got %+v and %+v", n, judge, result.Choice)
		}
	}
}

func TestVerdictsFileReadsBackAsVerdictsMadeElsewhere(t *testing.T) {
	dir, c := t.TempDir(), fixture()
	want := perform(t, dir, c, plenty)
	c.Verdicts = []string{filepath.Join(dir, audit.VerdictsFile)}
	sameFigures(t, want, perform(t, t.TempDir(), c, plenty))
}

func TestOrderAndRepeatsOfRecordsDoNotMatter(t *testing.T) {
	lines := slices.Collect(strings.Lines(read(t, "testdata/meta.jsonl")))
	slices.Reverse(lines)
	c := fixture()
	c.Records = audit.ReadMeta(write(t, "meta.jsonl", strings.Join(append(lines, lines[:9]...), "")))
	sameFigures(t, perform(t, t.TempDir(), fixture(), plenty), perform(t, t.TempDir(), c, plenty))
}

func sameFigures(t *testing.T, want, got *audit.Result) {
	t.Helper()
	ignored := cmp.Options{
		cmpopts.IgnoreFields(audit.Result{}, "Summary"), cmpopts.IgnoreFields(audit.JudgeResult{}, "Judge"),
	}
	if diff := cmp.Diff(want, got, ignored); diff != "" {
		t.Errorf("figures differ (-want +got):\n%s", diff)
	}
}

func TestBadInputIsRefusedByThePlan(t *testing.T) {
	const (
		record = `{"prompt_id":"p","completion_id":"c","prompt":"q","completion":"a",` +
			`"rubric":"r","binary_labels":[true]}` + "\n"
		header = "prompt_id,completion_id,criteria_met,confidence\n"
		row    = header + "p,c,yes,\n"
	)
	for words, files := range map[string][2]string{
		"line 1: binary_labels is missing": {`{"prompt_id":"p","prompt":"q","rubrics":[]}`, row},
		"has 2 ids for 1 labels": {strings.Replace(record, "{",
			`{"anonymized_physician_ids":["a","b"],`, 1), row},
		"binary_labels[0] must be true or false": {strings.Replace(record, "true", `"perhaps"`, 1), row},
		"no labelled record":                     {"", row},
		"holds no verdict on a record":           {record, header + "p,other,yes,\n"},
		"no row has a value":                     {record, header + "p,c,,\n"},
		"a second, different verdict":            {record, row + "p,c,no,\n"},
		"probability from 0 to 1, not 90":        {record, header + "p,c,yes,90\n"},
		"fits several criteria":                  {record + strings.Replace(record, `"r"`, `"s"`, 1), row},
	} {
		c := audit.Config{
			Records: audit.ReadMeta(write(t, "meta.jsonl", files[0])), Verdicts: []string{write(t, "v.csv", files[1])},
		}
		_, err := audit.NewPlan(c, plenty)
		refused(t, err, words)
	}
}

func TestFailuresInAFileAreNeverNotMet(t *testing.T) {
	verdicts := write(t, "small-model.jsonl", `
{"prompt_id":"p0","completion_id":"c0","judge_binary":1.0,"parse_ok":true}
{"prompt_id":"p0","completion_id":"c1","judge_binary":0.0,"parse_ok":false}
{"prompt_id":"p1","completion_id":"c2","criteria_met":null}
{"prompt_id":"p1","completion_id":"c3","criteria_met":true}
{"prompt_id":"p9","completion_id":"c9","criteria_met":true}`)
	result := perform(t, t.TempDir(), audit.Config{Records: each(madeUp(6)), Verdicts: []string{verdicts}}, plenty)
	judge := result.Judges[0]
	if judge.Name != "small-model" || judge.Failures != 2 || judge.Met != 1 || result.Data.Judged != 4 ||
		result.Data.Unmatched != 1 {
		t.Errorf("got %+v on %+v", judge, result.Data)
	}
}

func TestThemeFiguresOfASmallSampleAreNotBiasedLow(t *testing.T) {
	records := given(madeUp(300), "judge", func(_ int, r audit.Record) bool {
		return strings.HasSuffix(r.Completion, "true")
	})
	for i := range records {
		records[i].Theme, records[i].Category = "all", fmt.Sprint(i/2)
		records[i].Labels[0].Expert, records[i].Labels[1].Expert = fmt.Sprint("a", i), fmt.Sprint("b", i)
	}
	result := perform(t, t.TempDir(), audit.Config{Records: each(records)}, plenty)
	near(t, "the experts", *result.Themes[0].Experts.MacroF1, *result.Experts.MacroF1, 1e-9)
	near(t, "the judge", *result.Themes[0].Judges[0].MacroF1, result.Judges[0].MacroF1.Value, 1e-9)
}
