package race_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"hone/search/internal/directives/race"
)

func own(name string, sd float64) race.Trait { return race.Trait{Name: name, SD: sd} }

func TestARaceWeighsItsExamplesAgainstThePrior(t *testing.T) {
	// The first entrant leads by 0.2 and by 0.4. The residual sum of squares is 0.01 on one degree of freedom,
	// so an answer's variance is (0.01 + 4 × 0.0225) / 5 = 0.02, and so is that of the mean lead of 0.3.
	two, harder := [][]float64{{0.5, 0.3}, {0.9, 0.5}}, [][]float64{{0.2, 0}, {0.9, 0.5}}
	for name, c := range map[string]struct {
		expected, priorSD [2]float64
		examples          [][]float64
		lead, variance    float64
	}{
		"no example leaves the prior":    {[2]float64{0.1, 0.3}, [2]float64{0.1, 0.1}, nil, -0.2, 0.02},
		"equal variances meet half way":  {[2]float64{}, [2]float64{0.1, 0.1}, two, 0.15, 0.01},
		"the prior's lead counts too":    {[2]float64{0, 0.1}, [2]float64{0.1, 0.1}, two, 0.1, 0.01},
		"a narrow prior hardly moves":    {[2]float64{}, [2]float64{0.01, 0.01}, two, 0.3 / 101, 0.02 / 101},
		"one wide prior is enough":       {[2]float64{}, [2]float64{0.3, 0.1}, two, 0.25, 0.1 / 6},
		"an example's level is left out": {[2]float64{}, [2]float64{0.1, 0.1}, harder, 0.15, 0.01},
	} {
		r := race.Race{Variance: 0.0225}
		r.Enter(c.expected[0], own("a", c.priorSD[0]))
		r.Enter(c.expected[1], own("b", c.priorSD[1]))
		for _, values := range c.examples {
			r.Add([]int{0, 1}, values, 1)
		}
		if lead, sd := r.Posterior().Lead(0, 1); math.Abs(lead-c.lead) > 1e-6 || math.Abs(sd*sd-c.variance) > 1e-6 {
			t.Errorf("%s: a lead of %.5f with variance %.5f, want %.5f and %.5f", name, lead, sd*sd, c.lead, c.variance)
		}
	}
}

func TestALateEntrantStartsFromWhatItsRelativesShowed(t *testing.T) {
	r := race.Race{Variance: 0.0001}
	r.Enter(0, own("list", 0.001))
	r.Enter(0, own("outline", 0.1), own("first", 0.1))
	for range 50 {
		r.Add([]int{0, 1}, []float64{0.1, 0.3}, 1)
	}
	r.Enter(0, own("outline", 0.1), own("second", 0.1))
	r.Enter(0, own("stranger", 0.1))
	p := r.Posterior()
	relative, _ := p.Lead(2, 0)
	stranger, _ := p.Lead(3, 0)
	if math.Abs(relative-0.1) > 0.001 || math.Abs(stranger) > 0.001 || r.Ran(2) || !r.Ran(1) {
		t.Errorf("the relative leads by %.4f and the stranger by %.4f; want half of 0.2, and 0", relative, stranger)
	}
}

func TestIntervalsCoverTheTruthInUnevenHeats(t *testing.T) {
	const races, entrants, priorSD, noiseSD = 3000, 6, 0.05, 0.15
	rng, covered := rand.New(rand.NewPCG(1, 2)), 0
	for range races {
		r, truth := race.Race{Variance: 0.01}, make([]float64, entrants)
		for i := range truth {
			truth[i] = priorSD * rng.NormFloat64()
			r.Enter(0, own(string(rune('a'+i)), priorSD))
		}
		for range 40 {
			heat, level, weight := rng.Perm(entrants)[:2+rng.IntN(3)], rng.Float64(), float64(1+rng.IntN(4))
			var values []float64
			for _, i := range heat {
				values = append(values, level+truth[i]+noiseSD*rng.NormFloat64()/math.Sqrt(weight))
			}
			r.Add(heat, values, weight)
		}
		if lead, sd := r.Posterior().Lead(0, 1); math.Abs(lead-truth[0]+truth[1]) < 1.96*sd {
			covered++
		}
	}
	if share := float64(covered) / races; share < 0.93 || share > 0.965 {
		t.Errorf("%.1f%% of the 95%% intervals hold the truth", 100*share)
	}
}
