package search

import (
	"context"

	"hone/evaluator"
	"hone/internal/parallel"
	"hone/search/internal/step"
)

// gradingCheck answers one training example, and grades the answer by criterion and by rubric.
type gradingCheck struct {
	Example int `json:"example"`
}

func (gradingCheck) Kind() string { return "grading check" }

func (g gradingCheck) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	example, seed := w.Training[g.Example], w.Seeds[g.Example%len(w.Seeds)]
	answer, err := w.Evaluator().Answer(ctx, w.Question(example, step.Entrant{Name: seed.Name, Prompt: seed.Text}))
	if err != nil {
		return step.Outcome{}, err
	}
	gradings := []evaluator.Grading{evaluator.ByCriterion, evaluator.ByRubric}
	grades, err := parallel.Map(gradings, func(grading evaluator.Grading) (evaluator.Grade, error) {
		return w.Evaluator().Grade(ctx, w.Judges(grading, false)[0], example, answer)
	})
	return step.Outcome{Evaluations: []evaluator.Evaluation{{Answer: answer, Grades: grades}}}, err
}

// askCheck returns the next answer to grade both ways, if the check is to be made and has money left.
func (c *core) askCheck() (step.Step, bool) {
	byCriterion, byRubric := step.Category{Grading: evaluator.ByCriterion}, step.Category{Grading: evaluator.ByRubric}
	if c.Grading != "" || !c.traits.ChoiceOfGrading || c.Issued >= min(checkAnswers, len(c.training)) ||
		c.CostPerHundred(byCriterion) == c.CostPerHundred(byRubric) {
		return step.Step{}, false
	}
	if c.Batched && c.Told > 0 { // what money is left over is not worth the wait
		return step.Step{}, false
	}
	example := c.training[c.Issued]
	nominal := c.EvaluationCost(byCriterion, example).Add(c.EvaluationCost(byRubric, example))
	limit := checkShare
	if c.Issued == 0 {
		limit = checkCeiling
	}
	// What an answer takes of a cap in time is not yet known, so such a cap gets only two.
	total, untimed := c.Spending.Total(byCriterion), c.Spending.Caps.Time > 0 && c.Issued > 1
	if c.Spending.Refused || untimed || c.Spending.Share(total.Real.Add(total.Pending).Add(nominal)) > limit {
		return step.Step{}, false
	}
	return step.Step{Work: gradingCheck{c.Issued}, Category: byCriterion, Nominal: nominal}, true
}
