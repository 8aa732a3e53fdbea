package evaluator

import "gonum.org/v1/gonum/stat/distuv"

// Grading the same answer twice changes about 6% of verdicts. Grading by rubric is given up only
// when it changes more than tolerableChanges, by more than chance explains.
const (
	tolerableChanges = 0.2
	checkLevel       = 0.025
)

// Agreement counts how grading by rubric differs from grading by criterion on the same answers.
type Agreement struct {
	Answers    int `json:"answers"`    // graded by criterion
	Unreadable int `json:"unreadable"` // of them, those that got no grade by rubric
	Verdicts   int `json:"verdicts"`   // given both ways
	Changed    int `json:"changed"`
}

// Add counts one answer's two grades.
func (a *Agreement) Add(byCriterion, byRubric Grade) {
	if byCriterion.Missing != "" {
		return
	}
	a.Answers++
	if byRubric.Missing != "" {
		a.Unreadable++
		return
	}
	for i, verdict := range byCriterion.Verdicts {
		a.Verdicts++
		if verdict.Met() != byRubric.Verdicts[i].Met() {
			a.Changed++
		}
	}
}

// Grading returns the cheaper ByRubric unless the two clearly disagree or the judge mostly fails at it.
func (a Agreement) Grading() Grading {
	if 2*a.Unreadable > a.Answers {
		return ByCriterion
	}
	if a.Changed > 0 && (distuv.Binomial{N: float64(a.Verdicts), P: tolerableChanges}).Survival(float64(a.Changed-1)) < checkLevel {
		return ByCriterion
	}
	return ByRubric
}
