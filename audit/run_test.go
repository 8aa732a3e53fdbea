package audit_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"hone/audit"
	"hone/budget"
	"hone/evaluator"
	"hone/run"
)

func judges(judges ...evaluator.Judge) []evaluator.Judge { return judges }

func TestBudgetBuysAStratifiedSampleForEveryJudgeAlike(t *testing.T) {
	for _, caps := range []budget.Amount{{Calls: 203}, {USD: 0.2}, {Evaluations: 201}} {
		a, b := &script{}, &script{}
		c := audit.Config{Records: each(madeUp(1000)), Judges: judges(a.judge("a", 1), b.judge("b", 2))}
		plan, err := audit.NewPlan(c, caps)
		if err != nil {
			t.Fatal(err)
		}
		result := perform(t, t.TempDir(), c, caps)
		judged := result.Data.Judged
		if result.Stopped != run.Budget || result.Spent.Share(caps) > 1 || result.Spent.Share(caps) < 0.9 {
			t.Errorf("under %v: stopped %q after %v", caps, result.Stopped, result.Spent)
		}
		near(t, "records bought over records planned", float64(judged)/float64(plan.Bought), 1, 0.15)
		// Beside the probes, only the last few records may be half done: a call starts only if its worst case fits.
		if unfinished := len(a.seen) + len(b.seen) - 2 - 2*judged; unfinished > 6 {
			t.Errorf("under %v: %d verdicts were paid for and not used", caps, unfinished)
		}
		for _, criterion := range result.Criteria {
			share := map[string]float64{plain: 0.6, obscure: 0.38, rare: 0.02}[criterion.Category]
			near(t, criterion.Category, float64(criterion.Records), share*float64(judged), 2)
		}
	}
}

func TestPlanRefusesABudgetThatBuysNothing(t *testing.T) {
	s := &script{}
	c := audit.Config{Records: each(madeUp(100)), Judges: judges(s.judge("a", 1))}
	_, err := audit.NewPlan(c, budget.Amount{Calls: 12})
	refused(t, err, "buys 12 records")
	c.Judges[0].Model.Price = nil
	_, err = audit.NewPlan(c, plenty)
	refused(t, err, "price")
	if len(s.seen) > 0 {
		t.Error("a plan called a model")
	}
}

func TestResumeRepeatsNoCallAndEndsAlike(t *testing.T) {
	records, whole := each(madeUp(200)), &script{garbles: 0.03}
	want := perform(t, t.TempDir(), audit.Config{Records: records, Judges: judges(whole.judge("a", 1))}, plenty)

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	broken := &script{garbles: 0.03, onCall: func(calls int) {
		if calls == 50 {
			interrupt()
		}
	}}
	dir, c := t.TempDir(), audit.Config{Records: records, Judges: judges(broken.judge("a", 1))}
	if result, err := try(ctx, t, dir, c, plenty); !errors.Is(err, context.Canceled) ||
		result.Stopped != run.Interrupted || result.Data.Judged == 0 {
		t.Fatalf("interrupted: %v", err)
	}
	if result := perform(t, dir, c, budget.Amount{Calls: 130}); result.Stopped != run.Budget {
		t.Fatalf("stopped %q under a small budget", result.Stopped)
	}
	sameFigures(t, want, perform(t, dir, c, budget.Amount{Calls: 1000}))
	calls := len(broken.seen)
	// Only a record that was between two tries at a stop may be tried again.
	if extra := calls - len(whole.seen); extra < 0 || extra > 2*want.Judges[0].Failures {
		t.Errorf("%d calls, where an unbroken run made %d", calls, len(whole.seen))
	}
	if perform(t, dir, c, budget.Amount{}); len(broken.seen) != calls {
		t.Error("resuming a finished audit made calls")
	}
}

func TestResumeRefusesChangedRecords(t *testing.T) {
	records, dir := madeUp(40), t.TempDir()
	c := audit.Config{Records: each(records), Judges: judges(new(script).judge("a", 1))}
	perform(t, dir, c, plenty)
	records[7].Labels[0].Met = !records[7].Labels[0].Met
	_, err := try(t.Context(), t, dir, c, plenty)
	refused(t, err, "data")
}

func TestUnreadableVerdictsAreCountedAndLeftOutForEveryJudge(t *testing.T) {
	records := slices.DeleteFunc(madeUp(200), func(r audit.Record) bool { return r.Category != plain })
	c := audit.Config{Records: each(records), Judges: judges(
		new(script).judge("sound", 5), (&script{garbles: 0.15}).judge("shaky", 1),
		(&script{garbles: 0.7}).judge("broken", 1),
	)}
	result := perform(t, t.TempDir(), c, plenty)
	sound, shaky, broken := result.Judges[0], result.Judges[1], result.Judges[2]
	if shaky.Failures == 0 || result.Data.Compared != len(records)-shaky.Failures || shaky.Met != sound.Met {
		t.Errorf("%d of %d compared after %d failures; met rates %v and %v",
			result.Data.Compared, len(records), shaky.Failures, sound.Met, shaky.Met)
	}
	if broken.Withheld == "" || broken.MacroF1 != nil || broken.Calibration != nil || result.Choice.Judge != "sound" {
		t.Errorf("broken judge: %+v; choice: %+v", broken, result.Choice)
	}
}

func TestChoiceIsTheCheapestJudgeNotShownToBeWorse(t *testing.T) {
	records := slices.DeleteFunc(madeUp(300), func(r audit.Record) bool { return r.Category != plain })
	c := audit.Config{Records: each(records), Judges: judges(
		new(script).judge("dear", 10), (&script{errs: 0.01}).judge("fair", 2), (&script{errs: 0.25}).judge("cheap", 1),
	)}
	result := perform(t, t.TempDir(), c, plenty)
	if result.Choice.Judge != "fair" {
		t.Errorf("choice = %+v", result.Choice)
	}
	near(t, "ratio of costs", result.Judges[0].USDPerThousand.Value/result.Judges[2].USDPerThousand.Value, 10, 0.01)
}

func TestTwoInstructionsAreAnABTest(t *testing.T) {
	s := &script{}
	a := s.judge("a", 1)
	b := evaluator.Judge{
		Model: a.Model, Instruction: evaluator.Instruction{Name: "soft", Text: "Be lenient."}, Confidence: true,
	}
	dir := t.TempDir()
	result := perform(t, dir, audit.Config{Records: each(madeUp(400)), Judges: judges(a, b), Sample: 200}, plenty)
	pair := result.Pairs[0]
	if !pair.SameModel || pair.B != "a (soft)" || pair.ToMet < 40 || pair.ToNotMet != 0 || pair.Verdict != "worse" ||
		result.Data.Judged != 200 {
		t.Errorf("pair = %+v on %+v", pair, result.Data)
	}
	if cells := result.Judges[1].Calibration; len(cells) != 4 || cells[3].Format != "confidence" ||
		cells[3].Endpoint != "share" {
		t.Fatalf("%d calibrations, want both formats by both endpoints", len(cells))
	}
	near(t, "calibrated to the majority", *result.Judges[1].Calibration[2].Estimate, result.Experts.Majority, 1e-9)
	near(t, "calibrated to the share", *result.Judges[1].Calibration[3].Estimate, result.Experts.Share, 1e-9)

	if strings.Contains(read(t, dir, "result.json"), "Private") {
		t.Error("result.json holds a record's text")
	}
	if slices.ContainsFunc(s.seen, func(text string) bool {
		return strings.Contains(text, "] Private") || strings.Contains(text, "cluster:")
	}) {
		t.Error("a judge was shown points or a category")
	}
}
