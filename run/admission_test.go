package run

import (
	"testing"

	"hone/budget"
)

func TestAdmissionAllowsForWhatFailedAttemptsWillCost(t *testing.T) {
	jobs := []*Job{{Estimate: budget.Amount{Calls: 20}}}
	for wasted, want := range map[int64]bool{0: true, 10: true, 40: false} {
		spent := func() (_, _ budget.Amount) { return budget.Amount{Calls: 75}, budget.Amount{Calls: wasted} }
		if got := newAdmission(budget.Amount{Calls: 100}, spent, 1).admit(jobs, jobs); got != want {
			t.Errorf("with %d of 75 calls wasted, 20 more are admitted: %v", wasted, got)
		}
	}
}
