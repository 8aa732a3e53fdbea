package evaluator

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"hone/budget"
	"hone/dataset"
	"hone/internal/fault"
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

// Answer asks the target, with the prompt's placeholders filled from the example's variables.
func (e Evaluator) Answer(ctx context.Context, q Question) (Answer, error) {
	ctx, meter := llm.WithMeter(ctx)
	answer, err := OrDefault(e.Task).Answer(ctx, e.Client, e.filled(q))
	if answer.Failure, err = asFailure(llm.Target, answer.Failure, err); err != nil {
		return Answer{}, fmt.Errorf("answer example %s: %w", q.Example.ID, err)
	}
	answer.ExampleID, answer.Prompt, answer.Target, answer.Repeat = q.Example.ID, q.PromptName, q.Target.Name, q.Repeat
	answer.Cost, answer.Served = meter.Total(), strings.Join(meter.Served(llm.Target), servedSeparator)
	answer.ReusedFrom = strings.Join(meter.Origins(), servedSeparator)
	if q.Target.Batched() && q.Target.Price != nil {
		answer.UnbatchedUSD = q.Target.Price.Cost(meter.Usage()).USD
	}
	return answer, nil
}

// Grade asks the judge, and takes one evaluation from the budget.
// A missing answer costs nothing and has a missing grade.
func (e Evaluator) Grade(ctx context.Context, judge Judge, example *dataset.Example, answer Answer) (Grade, error) {
	judge.Grading = cmp.Or(judge.Grading, ByCriterion)
	if answer.Missing != "" {
		return Grade{Judge: judge.Name(), Grading: judge.Grading, Failure: answer.Failure}, nil
	}
	ctx, meter := llm.WithMeter(ctx)
	if err := e.Client.CountEvaluation(ctx, evaluationKey(judge, example, answer)); err != nil {
		return Grade{}, err
	}
	grade, err := e.grade(ctx, judge, example, answer)
	if grade.Failure, err = asFailure(llm.Judge, grade.Failure, err); err != nil {
		return Grade{}, fmt.Errorf("judge example %s: %w", example.ID, err)
	}
	grade.Judge, grade.Grading, grade.Cost = judge.Name(), judge.Grading, meter.Total()
	grade.Served = strings.Join(meter.Served(llm.Judge), servedSeparator)
	grade.ReusedFrom = strings.Join(meter.Origins(), servedSeparator)
	return validated(grade, example, TraitsOf(e.Task)), nil
}

// grade calls the task. One that states no need of a judge may have one all the same, and finds it nil.
func (e Evaluator) grade(
	ctx context.Context, judge Judge, example *dataset.Example, answer Answer,
) (grade Grade, err error) {
	task := OrDefault(e.Task)
	if judge.Model == nil {
		defer func() {
			if cause := recover(); cause != nil {
				err = errNoJudge(task, cause)
			}
		}()
	}
	return task.Grade(ctx, e.Client, judge, example, answer)
}

func errNoJudge(task Task, cause any) error {
	return fault.WithHint(fault.Misusef("the task %s failed without a judge: %v", task.Name(), cause),
		"name a judge, and set NeedsJudge in the task's Traits")
}

// validated makes a task's grade safe to store and to index: its numbers are finite, and it has a
// verdict for each criterion or none at all. A grade that cannot be trusted becomes a missing one.
func validated(grade Grade, example *dataset.Example, traits Traits) Grade {
	problem := ""
	if len(grade.Verdicts) != len(example.Rubric) {
		if traits.PerCriterion {
			problem = fmt.Sprintf("%d verdicts on %d criteria", len(grade.Verdicts), len(example.Rubric))
		}
		grade.Verdicts = nil
	}
	if !finite(grade.Score) || slices.ContainsFunc(grade.Verdicts, func(v Verdict) bool {
		return !finite(v.Credit) || v.Confidence != nil && !finite(*v.Confidence)
	}) {
		problem, grade.Score, grade.Verdicts = "a number that is not finite", 0, nil
	}
	if problem != "" && grade.Missing == "" {
		grade.Score = 0
		grade.Failure = Failure{Missing: "the task gave " + problem, Cause: causeInvalid, Role: llm.Judge}
	}
	grade.Measures = maps.Clone(grade.Measures)
	maps.DeleteFunc(grade.Measures, func(_ string, value float64) bool { return !finite(value) })
	return grade
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Estimate returns the task's estimate of answering q and of grading that answer. It needs no Client.
// Unlike [Task.Estimate] it is safe with any task, also one that takes a nil model for a real one.
func (e Evaluator) Estimate(q Question, judge Judge) (answer, grade budget.Amount) {
	task, answered, judged := OrDefault(e.Task), q.Target != nil, judge.Model != nil
	graded := judged || !TraitsOf(task).NeedsJudgeFor([]*dataset.Example{q.Example})
	q.Target = cmp.Or(q.Target, &llm.Model{})
	if graded {
		judge.Model = cmp.Or(judge.Model, &llm.Model{})
	}
	answer, grade = task.Estimate(e.filled(q), judge)
	if !answered {
		answer = budget.Amount{}
	}
	if !judged {
		grade = budget.Amount{}
	}
	if graded {
		grade.Evaluations = 1
	}
	for _, usd := range []*float64{&answer.USD, &grade.USD} {
		if !finite(*usd) || *usd < 0 {
			*usd = 0
		}
	}
	return answer, grade
}

// Evaluate answers once and grades under every judge.
func (e Evaluator) Evaluate(ctx context.Context, q Question, judges ...Judge) (Evaluation, error) {
	answer, err := e.Answer(ctx, q)
	if err != nil {
		return Evaluation{}, err
	}
	grades, err := parallel.Map(judges, func(judge Judge) (Grade, error) {
		return e.Grade(ctx, judge, q.Example, answer)
	})
	return Evaluation{Answer: answer, Grades: grades}, err
}

func evaluationKey(judge Judge, example *dataset.Example, a Answer) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %d %s%s",
		judge.Name(), judge.Grading, example.ID, a.Prompt, a.Target, a.Repeat, a.Text, a.Run)))
}
