//go:build real

package calibration_test

import (
	"os"
	"path/filepath"
	"testing"

	"hone/audit/calibration"
)

func TestRealScoresAgreeWithCJEAndFlagTheUnhelpfulPolicy(t *testing.T) {
	rows, err := calibration.Read(filepath.Join(os.Getenv("HONE_REAL_DATA"), "judge-and-oracle-scores.csv"))
	if err != nil {
		t.Fatal(err)
	}
	policies := calibrate(t, rows, calibration.Options{Splits: 5000}).Policies
	for i, cje := range []float64{0.754, 0.764, 0.765} {
		t.Logf("%s: %.4f [%.4f, %.4f]", policies[i].Policy, *policies[i].Estimate, *policies[i].Low, *policies[i].High)
		near(t, policies[i].Policy, *policies[i].Estimate, cje, 0.01)
	}
	base, unhelpful := policies[0], policies[3]
	near(t, "base, low", *base.Low, 0.734, 0.01)
	near(t, "base, high", *base.High, 0.775, 0.01)
	t.Logf("coverage with %d labels: %+v", base.Sweep[4].Labels, base.Sweep[4].Coverage)
	near(t, "coverage with 5% of the labels", base.Sweep[4].Coverage.Covered, 0.95, 0.02)
	if unhelpful.Estimate != nil || !unhelpful.Probe.Failed {
		t.Errorf("unhelpful = %+v", unhelpful)
	}
}
