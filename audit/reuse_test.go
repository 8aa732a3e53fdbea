package audit_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/audit"
	"hone/audit/calibration"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
)

func named(name string) evaluator.Judge { return evaluator.Judge{Model: &llm.Model{Name: name}} }

// seesOnlyPlain audits a judge that is right on plain criteria, and says met two times in three on the others.
func seesOnlyPlain(t *testing.T, records []audit.Record) string {
	dir := t.TempDir()
	perform(t, dir, audit.Config{Records: each(given(records, "judge", func(i int, r audit.Record) bool {
		if r.Category == plain {
			return strings.HasSuffix(r.Completion, "true")
		}
		return i%3 > 0
	}))}, plenty)
	return dir
}

func TestOnlyCriteriaShownToBeAtChanceAreExcluded(t *testing.T) {
	shared := madeUp(1500)
	for i := range shared {
		shared[i].Criterion = "One wording for all"
	}
	for name, test := range map[string]struct {
		records []audit.Record
		want    []string
	}{
		"the rare one has too few records": {madeUp(1500), []string{"Private wording of hedging_obscure", obscure}},
		"all have too few":                 {madeUp(60), nil},
		"a shared text stays":              {shared, []string{obscure}},
	} {
		got, err := audit.Exclusions(seesOnlyPlain(t, test.records), named("judge"))
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, test.want)
		}
	}
}

func TestAuditOfAnotherJudgeIsRefused(t *testing.T) {
	dir, judge := t.TempDir(), new(script).judge("mine", 1)
	judge.Model.ID = "gpt-4.1-mini"
	perform(t, dir, audit.Config{Records: each(madeUp(60)), Judges: judges(judge)}, plenty)

	alias := evaluator.Judge{
		Model: &llm.Model{Name: "openai/gpt-4.1-mini", ID: "gpt-4.1-mini"}, Instruction: evaluator.Instructions()[0],
	}
	if _, err := audit.LoadCalibration(dir, alias); err != nil {
		t.Errorf("the same model and instruction under other names: %v", err)
	}
	for _, other := range []evaluator.Judge{
		named("gpt-4.1"),
		{Model: &llm.Model{Name: "mine", ID: "gpt-4o"}},
		{Model: judge.Model, Instruction: evaluator.Instructions()[1]},
	} {
		_, err := audit.Exclusions(dir, other)
		refused(t, err, "says nothing about judge")
		_, err = audit.LoadCalibration(dir, other)
		refused(t, err, "says nothing about judge")
	}
}

func TestCalibratingARunRepeatsTheAuditsOwnFigures(t *testing.T) {
	dir, c := t.TempDir(), fixture()
	c.Splits = 20
	result := perform(t, dir, c, plenty)
	again, err := audit.Calibrate(t.Context(), dir, calibration.Options{Splits: c.Splits})
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(slices.Concat(result.Judges[0].Calibration, result.Judges[1].Calibration),
		again.Policies); diff != "" || len(again.Policies) != 8 {
		t.Errorf("%d cells (-audit +again):\n%s", len(again.Policies), diff)
	}
}

func tallyOf(
	t *testing.T, dir string, examples, repeats int, rubric []dataset.Criterion, met ...bool,
) audit.CalibratedScore {
	t.Helper()
	c, err := audit.LoadCalibration(dir, named("judge"))
	if err != nil {
		t.Fatal(err)
	}
	var grade evaluator.Grade
	for _, m := range met {
		grade.Verdicts = append(grade.Verdicts, verdict(m))
	}
	tally := c.NewTally(nil)
	for i := range examples * repeats {
		example := &dataset.Example{ID: fmt.Sprint(i % examples), Rubric: rubric}
		tally.Add(example, grade)
		tally.Add(example, evaluator.Grade{Missing: "lost"})
	}
	return tally.Result()
}

func TestCalibratedScoreUsesEachCriterionsMapAndLeavesOthersAlone(t *testing.T) {
	dir := seesOnlyPlain(t, madeUp(3000))
	score := tallyOf(t, dir, 20, 2, []dataset.Criterion{
		{Text: "reworded", Points: 5, Tags: []string{"axis:accuracy", plain}},
		{Text: "Private wording of hedging_obscure", Points: 5},
		{Text: "never audited", Points: -2},
	}, true, false, true)
	// Experts agree with a true verdict 95% of the time, and say met to 59% of the records that the judge guesses at.
	near(t, "score", score.Score, (5*0.95+5*0.59-2)/10, 0.02)
	near(t, "covered", score.Covered, 10.0/12, 1e-9)
	if score.N != 40 || score.Endpoint != "share" {
		t.Errorf("got %+v", score)
	}
}

func TestCalibratedIntervalShowsTheMapsOwnError(t *testing.T) {
	// Every example gets the same verdict, so the whole interval comes from the map.
	const audits, truth = 40, 0.85
	rng, covered := rand.New(rand.NewPCG(5, 6)), 0
	for range audits {
		var records []audit.Record
		for i := range 80 {
			records = append(records, audit.Record{
				PromptID: fmt.Sprint(i), Criterion: "c",
				Labels:   []audit.Label{{Met: rng.Float64() < []float64{0.3, truth}[i%2]}},
				Verdicts: map[string]evaluator.Verdict{"judge": verdict(i%2 == 1)},
			})
		}
		dir := t.TempDir()
		perform(t, dir, audit.Config{Records: each(records)}, plenty)
		score := tallyOf(t, dir, 500, 1, []dataset.Criterion{{Text: "c", Points: 1}}, true)
		if score.Low <= truth && truth <= score.High && score.High-score.Low < 0.35 {
			covered++
		}
	}
	if covered < 35 {
		t.Errorf("%d of %d intervals cover", covered, audits)
	}
}

func TestCalibrationNeedsVerdictsOfBothKinds(t *testing.T) {
	dir := t.TempDir()
	perform(t, dir, audit.Config{Records: each(given(madeUp(100), "judge", func(i int, _ audit.Record) bool {
		return i > 3
	}))}, plenty)
	_, err := audit.LoadCalibration(dir, named("judge"))
	refused(t, err, "4 of not met")
}

func TestCalibratedScoreCountsAClusterOnce(t *testing.T) {
	c, err := audit.LoadCalibration(seesOnlyPlain(t, madeUp(3000)), named("judge"))
	if err != nil {
		t.Fatal(err)
	}
	clusters := dataset.Clusters{}
	apart, joined := c.NewTally(nil), c.NewTally(clusters)
	for i := range 100 {
		example := &dataset.Example{ID: fmt.Sprint(i), Rubric: []dataset.Criterion{{Text: "new", Points: 1}}}
		clusters[example.ID] = fmt.Sprint(i % 10)
		grade := evaluator.Grade{Verdicts: []evaluator.Verdict{verdict(i%2 == 0)}}
		apart.Add(example, grade)
		joined.Add(example, grade)
	}
	if a, j := apart.Result(), joined.Result(); j.High-j.Low < 2*(a.High-a.Low) {
		t.Errorf("100 examples give %+v, and 10 clusters of copies %+v", a, j)
	}
}
