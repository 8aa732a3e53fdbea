package evaluator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"hone/dataset"
	"hone/internal/parallel"
	"hone/llm"
)

// Evaluator runs a Task through a run's client, which stores every answer and verdict.
// Its methods return an error only when the run must stop; a result that could not be had is a [Failure].
type Evaluator struct {
	Client *llm.Client
	Task   Task // default: Rubric
}

// OrDefault returns task, or [Rubric] when it is nil.
func OrDefault(task Task) Task {
	if task == nil {
		return Rubric{}
	}
	return task
}

// Answer asks the target.
func (e Evaluator) Answer(ctx context.Context, q Question) (Answer, error) {
	ctx, meter := llm.WithMeter(ctx)
	answer, err := OrDefault(e.Task).Answer(ctx, e.Client, q)
	if answer.Failure, err = asFailure(err); err != nil {
		return Answer{}, fmt.Errorf("answer example %s: %w", q.Example.ID, err)
	}
	answer.ExampleID, answer.Prompt, answer.Target, answer.Repeat = q.Example.ID, q.PromptName, q.Target.Name, q.Repeat
	answer.Cost = meter.Total()
	return answer, nil
}

// Grade asks the judge, and takes one evaluation from the budget. A missing answer costs nothing and has a missing grade.
func (e Evaluator) Grade(ctx context.Context, judge Judge, example *dataset.Example, answer Answer) (Grade, error) {
	judge.Grading = cmp.Or(judge.Grading, ByCriterion)
	if answer.Missing != "" {
		return Grade{Judge: judge.Name(), Grading: judge.Grading, Failure: answer.Failure}, nil
	}
	ctx, meter := llm.WithMeter(ctx)
	if err := e.Client.CountEvaluation(ctx, evaluationKey(judge, example, answer)); err != nil {
		return Grade{}, err
	}
	grade, err := OrDefault(e.Task).Grade(ctx, e.Client, judge, example, answer)
	if grade.Failure, err = asFailure(err); err != nil {
		return Grade{}, fmt.Errorf("judge example %s: %w", example.ID, err)
	}
	grade.Judge, grade.Grading, grade.Cost = judge.Name(), judge.Grading, meter.Total()
	return grade, nil
}

// Evaluate answers once and grades under every judge.
func (e Evaluator) Evaluate(ctx context.Context, q Question, judges ...Judge) (Evaluation, error) {
	answer, err := e.Answer(ctx, q)
	if err != nil {
		return Evaluation{}, err
	}
	grades, err := parallel.Map(judges, func(judge Judge) (Grade, error) { return e.Grade(ctx, judge, q.Example, answer) })
	return Evaluation{answer, grades}, err
}

func evaluationKey(judge Judge, example *dataset.Example, a Answer) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %d %s",
		judge.Name(), judge.Grading, example.ID, a.Prompt, a.Target, a.Repeat, a.Text)))
}

// asFailure separates the errors that lose one result from those that stop the run.
func asFailure(err error) (Failure, error) {
	var failed *llm.Error
	if !llm.Missing(err) || !errors.As(err, &failed) {
		return Failure{}, err
	}
	return Failure{Missing: failed.Error(), TooLong: failed.Class == llm.TooLong}, nil
}
