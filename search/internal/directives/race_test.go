package directives

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hone/evaluator"
	"hone/search/internal/step"
)

// raceOf returns a race of entrants named a, b, …, which has been told each example's scores.
func raceOf(expected, priorSD []float64, examples ...[]step.Score) *race {
	var r race
	var problem step.Problem
	for i := range expected {
		name := string(rune('a' + i))
		problem.Seeds = append(problem.Seeds, step.Seed{Name: name, Text: name})
		r.enter(step.Entrant{Name: name, Prompt: name}, priorSD[i])
	}
	r.Expected = expected
	s := step.NewSearch(&problem, 1, 1)
	for _, scores := range examples {
		r.tell(s, step.Trial{Entrants: r.Entrants}, scores)
	}
	return &r
}

func graded(values ...float64) (scores []step.Score) {
	for _, value := range values {
		scores = append(scores, step.Score{Value: value})
	}
	return scores
}

func TestARaceWeighsItsExamplesAgainstThePrior(t *testing.T) {
	// The first entrant leads by 0.2 and by 0.4. The residual sum of squares is 0.01 on one degree of freedom,
	// so an answer's variance is (0.01 + 4 × 0.0225) / 5 = 0.02, and so is that of the mean lead of 0.3.
	two := [][]step.Score{graded(0.5, 0.3), graded(0.9, 0.5)}
	harder := [][]step.Score{graded(0.2, 0), graded(0.9, 0.5)}
	outage := []step.Score{{Value: 1}, {Failure: evaluator.Failure{Missing: "no reply"}}}
	for name, c := range map[string]struct {
		expected, priorSD []float64
		examples          [][]step.Score
		lead              float64
	}{
		"no example leaves the prior":    {[]float64{0.1, 0.3}, []float64{0.1, 0.1}, nil, -0.2},
		"equal variances meet half way":  {[]float64{0, 0}, []float64{0.1, 0.1}, two, 0.15},
		"the prior's lead counts too":    {[]float64{0, 0.1}, []float64{0.1, 0.1}, two, 0.1},
		"a narrow prior hardly moves":    {[]float64{0, 0}, []float64{0.01, 0.01}, two, 0.3 * 0.0002 / 0.0202},
		"one wide prior is enough":       {[]float64{0, 0}, []float64{0.3, 0.1}, two, 0.25},
		"an outage is evidence of none":  {[]float64{0, 0}, []float64{0.1, 0.1}, append(two[:2:2], outage), 0.15},
		"an example's level is left out": {[]float64{0, 0}, []float64{0.1, 0.1}, harder, 0.15},
	} {
		scores := raceOf(c.expected, c.priorSD, c.examples...).scores()
		if lead := scores[0] - scores[1]; !cmp.Equal(lead, c.lead, cmpopts.EquateApprox(0, 1e-6)) {
			t.Errorf("%s: the lead is %.5f, want %.5f", name, lead, c.lead)
		}
	}
}

func TestAPromptEntersARaceOnce(t *testing.T) {
	r := raceOf([]float64{0}, []float64{1})
	if r.enter(step.Entrant{Name: "other", Prompt: "a"}, 1) || len(r.Entrants) != 1 {
		t.Errorf("the entrants are %v", r.Entrants)
	}
}
