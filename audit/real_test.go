//go:build real

package audit_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"hone/audit"
	"hone/evaluator"
	"hone/internal/input"
)

// rebuild returns records that have each judge's published two-by-two table on each criterion.
// The table does not say on which records two judges differ, nor what each physician said, so each
// record has the majority as its one label.
func rebuild(t *testing.T) []audit.Record {
	byCriterion := map[string][]*audit.Record{}
	var records []*audit.Record
	for row, err := range input.Table(filepath.Join(os.Getenv("HONE_REAL_DATA"), "judge-audit-by-criterion.csv")) {
		if err != nil {
			t.Fatal(err)
		}
		number := func(field string) float64 {
			x, err := row.Get(field).Number()
			if err != nil {
				t.Fatal(err)
			}
			return x
		}
		n, criterion, judge := number("records"), row.Get("criterion").String(), row.Get("judge").String()
		count := func(field string) int { return int(math.Round(n * number(field) / 100)) }
		labelled, judged := count("physicians_met_pct"), count("judge_met_pct")
		both := (count("accuracy_pct") + labelled + judged - int(n)) / 2
		if byCriterion[criterion] == nil { // the first judge has every record
			for i := range int(n) {
				record := &audit.Record{
					PromptID: fmt.Sprint(len(records)), Criterion: criterion, Category: criterion,
					Labels: []audit.Label{{Met: i < labelled}}, Verdicts: map[string]evaluator.Verdict{},
				}
				byCriterion[criterion], records = append(byCriterion[criterion], record), append(records, record)
			}
		}
		// The verdicts still to give, by label and then verdict. Any record left over is one that the judge failed on.
		left := map[bool]map[bool]int{
			true:  {true: both, false: labelled - both},
			false: {true: judged - both, false: int(n) - labelled - judged + both},
		}
		for _, record := range byCriterion[criterion] {
			cells := left[record.Labels[0].Met]
			met := cells[true] > 0
			v := verdict(met)
			v.Missing, v.Confidence = cells[met] <= 0, new(number("mean_confidence"))
			cells[met]--
			record.Verdicts[judge] = v
		}
	}
	rebuilt := make([]audit.Record, len(records))
	for i, record := range records {
		rebuilt[i] = *record
	}
	return rebuilt
}

func TestRealRecordsGiveThePublishedAudit(t *testing.T) {
	result := perform(t, t.TempDir(), audit.Config{Records: each(rebuild(t)), Splits: 500}, plenty)
	check := func(what string, got, want float64) {
		t.Logf("%s: %.4f, published %.3f", what, got, want)
		near(t, what, got, want, 0.001)
	}
	check("physicians' met rate", result.Experts.Majority, 0.671)
	check("largest gap", result.Criteria[0].Gap, 0.732)
	published := map[string][4]float64{
		"gpt-4o-mini": {0.683, 0.773, 0.624, 0.245}, "claude-haiku-4-5": {0.719, 0.792, 0.681, 0.130},
	}
	for _, judge := range result.Judges {
		want, got := published[judge.Name], judge.Agreements.Majority
		check(judge.Name+" accuracy", got.Accuracy, want[0])
		check(judge.Name+" F1", *got.F1, want[1])
		check(judge.Name+" macro-F1", *got.MacroF1, want[2])
		check(judge.Name+" overconfidence", judge.Confidence.GapMajority.Value, want[3])
		coverage := judge.Calibration[0].Sweep[4].Coverage
		t.Logf("%s, 5%% of the labels: %+v", judge.Name, *coverage)
		near(t, "coverage", coverage.Covered, 0.95, 0.02)
	}
	check("always met, F1", *result.AlwaysMet.Majority.F1, 0.803)
	if widest := result.Criteria[0].Judges[1]; widest.Judge != "gpt-4o-mini" || widest.Skill.Finding != audit.AtChance {
		t.Errorf("a judge that says met to 0.4%% of a criterion's records: %+v", widest)
	}
}
