package evaluator

import "gonum.org/v1/gonum/stat/distuv"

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
		if verdict.Checked {
			continue
		}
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
	// A one-sided binomial test.
	changes := distuv.Binomial{N: float64(a.Verdicts), P: tolerableChanges}
	if a.Changed > 0 && changes.Survival(float64(a.Changed-1)) < checkLevel {
		return ByCriterion
	}
	return ByRubric
}
