package search

import (
	"context"

	"hone/evaluator"
	"hone/internal/parallel"
)

// The grading check ends after checkAnswers, or at checkShare of the caps. Its first answer may take up to checkCeiling.
const (
	checkAnswers = 10
	checkShare   = 0.025
	checkCeiling = 0.05
)

// gradingCheck answers one training example, and grades the answer by criterion and by rubric.
type gradingCheck struct{ Example int }

func (g gradingCheck) do(ctx context.Context, w worker) (outcome, error) {
	example, seed := w.training[g.Example], w.Seeds[g.Example%len(w.Seeds)]
	answer, err := w.evaluator().Answer(ctx, w.question(example, entrant{Name: seed.Name, Prompt: seed.Text}))
	if err != nil {
		return outcome{}, err
	}
	grades, err := parallel.Map([]evaluator.Grading{evaluator.ByCriterion, evaluator.ByRubric}, func(grading evaluator.Grading) (evaluator.Grade, error) {
		return w.evaluator().Grade(ctx, w.judges(grading, false)[0], example, answer)
	})
	return outcome{Evaluations: []evaluator.Evaluation{{Answer: answer, Grades: grades}}}, err
}

// askCheck returns the next answer to grade both ways, if the check is to be made and has money left.
func (c *core) askCheck() (step, bool) {
	byCriterion, byRubric := account{Grading: evaluator.ByCriterion}, account{Grading: evaluator.ByRubric}
	if c.Grading != "" || c.Issued >= min(checkAnswers, len(c.training)) || c.hundred(byCriterion) == c.hundred(byRubric) {
		return step{}, false
	}
	example := c.training[c.Issued]
	nominal := c.evaluation(byCriterion, example).Add(c.evaluation(byRubric, example))
	limit := checkShare
	if c.Issued == 0 {
		limit = checkCeiling
	}
	// What an answer takes of a cap in time is not yet known, so such a cap gets only two.
	book, untimed := c.Purse.book(byCriterion), c.Purse.Caps.Time > 0 && c.Issued > 1
	if c.Purse.Refused || untimed || c.Purse.share(book.Real.Add(book.Pending).Add(nominal)) > limit {
		return step{}, false
	}
	return step{Work: gradingCheck{c.Issued}, Account: byCriterion, Nominal: nominal}, true
}
