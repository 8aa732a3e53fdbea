package audit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hone/audit"
	"hone/audit/calibration"
	"hone/budget"
	"hone/llm"
	"hone/run"
)

// recorded copies a run folder of format 1, and returns the audit that wrote it.
func recorded(t *testing.T, name string) (dir string, c audit.Config, judge *script) {
	t.Helper()
	dir, judge = t.TempDir(), &script{garbles: 0.05}
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format-1", name))); err != nil {
		t.Fatal(err)
	}
	return dir, audit.Config{Records: each(madeUp(40)), Judges: judges(judge.judge("a", 1))}, judge
}

func TestFinishedAuditOfFormat1OpensWhole(t *testing.T) {
	dir, c, judge := recorded(t, "finished")
	var before audit.Result
	if err := run.ReadResult(dir, &before); err != nil {
		t.Fatal(err)
	}
	again, err := audit.Calibrate(t.Context(), dir, calibration.Options{})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "calibrated again", *again.Policies[0].Estimate, *before.Judges[0].Calibration[0].Estimate, 1e-12)
	if _, err := audit.LoadCalibration(dir, c.Judges[0]); err != nil {
		t.Error(err)
	}

	after := perform(t, dir, c, budget.Amount{})
	figures := func(r *audit.Result) []any { return []any{r.Data, r.Experts, r.Judges[0].Agreements, r.Spent.USD} }
	if diff := cmp.Diff(figures(&before), figures(after), cmpopts.EquateEmpty()); diff != "" || len(judge.seen) > 0 {
		t.Errorf("after %d calls (-before +after):\n%s", len(judge.seen), diff)
	}
	if n := after.Judges[0].FailuresByCause[llm.CauseUnusable]; n != 2 {
		t.Errorf("failures by cause: %v", after.Judges[0].FailuresByCause)
	}
	if strings.Contains(read(t, dir, audit.VerdictsFile), "no complete JSON") {
		t.Error("the words of an old error are still in the verdicts")
	}
}

func TestKilledAuditOfFormat1BuysOnlyWhatItLacks(t *testing.T) {
	dir, c, judge := recorded(t, "killed")
	r, err := run.Open(dir, run.Options{ReadOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := audit.PlanFor(r, c)
	if r.Close(); err != nil || plan.Done != 20 || plan.Bought != 40 || plan.Cost.Calls != 20 {
		t.Errorf("plan = %+v, %v", plan, err)
	}

	result := perform(t, dir, c, budget.Amount{})
	// Of the 20 records left, two have a reply that cannot be read, and are tried three times.
	if result.Stopped != run.Done || result.Data.Judged != 40 || len(judge.seen) != 24 {
		t.Errorf("stopped %q with %d records, after %d calls", result.Stopped, result.Data.Judged, len(judge.seen))
	}
}

func TestLabelledRecordsKeepTheHashOfFormat1(t *testing.T) {
	dir := gradedRun(t, 12, "An answer.")
	records := audit.ReadLabels(dir, fill(t, sampleRows(t, dir, 48, 0), "id,met", "ID,yes", "ID,no"))
	const want = "d07473f8f0568dfd2590e55fee32bf4c4d8f4a27a217afddf7e2d65f3bce1688"
	if got := perform(t, t.TempDir(), audit.Config{Records: records}, plenty).Data.Hash; got != want {
		t.Errorf("hash = %s, so such an audit would not resume", got)
	}
}
