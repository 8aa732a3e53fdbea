package calibration_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"hone/audit/calibration"
)

// Each trial draws new data from a world whose mean is known, so this relies on nothing that Splits does.
func TestIntervalsCoverWithFivePercentOfLabels(t *testing.T) {
	const trials = 500
	for _, w := range []world{lenientJudge, overconfidentJudge, skewedRatings} {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			truth, covered := w.truth(0), 0.0
			for trial := range uint64(trials) {
				policy := calibrate(t, w.sample(seeded(trial), "a", 800, 40, 0), quick).Policies[0]
				if policy.Estimate != nil && *policy.Low <= truth && truth <= *policy.High {
					covered++
				}
			}
			t.Logf("%.1f%% cover", 100*covered/trials)
			near(t, "coverage", covered/trials, 0.955, 0.025)
		})
	}
}

func TestBorrowedMapsIntervalIncludesTheMapsError(t *testing.T) {
	const trials = 300
	w := world{"the score says all", 2, func(rng *rand.Rand, mood float64) (float64, float64) {
		score := math.Round(5*logistic(mood+rng.NormFloat64())) / 5
		return score, logistic(3*score - 1 + rng.NormFloat64())
	}}
	truth := w.truth(0.4)
	var given, covered, failed float64
	for trial := range uint64(trials) {
		rng := seeded(trial)
		borrower := asProbes(w.sample(rng, "borrower", 500, 30, 0.4))
		for i := range borrower {
			borrower[i].Conversation += " of its own"
		}
		policy := calibrate(t, slices.Concat(borrower, w.sample(rng, "lender", 50, 50, 0)), quick).Policies[0]
		if policy.Probe.Failed {
			failed++
		} else if policy.Basis == calibration.Probed {
			if given++; *policy.Low <= truth && truth <= *policy.High {
				covered++
			}
		}
	}
	near(t, "coverage", covered/given, 0.96, 0.03)
	near(t, "sound maps that fail their probes", failed/trials, 0.04, 0.03)
}

func TestSweepNarrowsWithLabelsAndMeasuresItsCoverage(t *testing.T) {
	sweep := calibrate(t, lenientJudge.sample(seeded(1), "a", 1000, 1000, 0),
		calibration.Options{Splits: 500, Resamples: 200}).Policies[0].Sweep
	for i, share := range []float64{1, 0.5, 0.25, 0.1, 0.05} {
		point := sweep[i]
		near(t, "share of the labels", float64(point.Labels)/float64(sweep[0].Labels), share, share/6)
		if i > 0 && point.High-point.Low <= sweep[i-1].High-sweep[i-1].Low {
			t.Errorf("the interval at %v is no wider than the one before", share)
		}
	}
	coverage := sweep[4].Coverage
	near(t, "coverage", coverage.Covered, 0.95, 0.02)
	near(t, "half-width over error", coverage.HalfWidth/coverage.Error, 1.96, 0.2)
}

func TestIntervalsCoverWhenOneConversationHasMostRows(t *testing.T) {
	const trials = 200
	for _, w := range []world{lenientJudge, skewedRatings} {
		for _, largest := range []int{20, 80} {
			truth, covered := w.truth(0), 0
			for trial := range uint64(trials) {
				rng := seeded(trial)
				rows, mood := w.sample(rng, "a", 40, 30, 0), rng.NormFloat64()
				for range largest {
					score, label := w.draw(rng, mood)
					rows = append(rows, calibration.Row{Policy: "a", Conversation: "one", Score: score, Label: &label})
				}
				policy := calibrate(t, rows, quick).Policies[0]
				if policy.Estimate == nil || *policy.Low <= truth && truth <= *policy.High {
					covered++
				}
			}
			if t.Logf("%s, %d rows in one: %d of %d", w.name, largest, covered, trials); covered < trials*93/100 {
				t.Error("too few intervals cover")
			}
		}
	}
}
