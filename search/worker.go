package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/effects"
	"hone/internal/parallel"
	"hone/llm"
	"hone/mutate"
)

// worker makes the calls of one step.
type worker struct {
	*setup
	target *llm.Model
	client *llm.Client
	// repeat differs for every step of a run, so that no two steps share a reply.
	repeat int
}

func (w worker) evaluator() evaluator.Evaluator {
	return evaluator.Evaluator{Client: w.client, Task: w.Task}
}

func (w worker) writer() mutate.Writer {
	return mutate.Writer{
		Client: w.client, Model: w.Writer, Guard: w.guard, Brief: w.Task.Brief(),
		MaxWords: w.MaxWords, Pinned: w.pinned, Repeat: w.repeat,
	}
}

func (w worker) question(example *dataset.Example, e entrant) evaluator.Question {
	return evaluator.Question{Example: example, Target: w.target, PromptName: e.Name, Prompt: e.Prompt, Repeat: w.repeat}
}

// entrant is a prompt in a trial.
type entrant struct {
	Name, Prompt string
	Choice       effects.Choice // for the directives algorithm
}

// evaluate answers and grades one example under every entrant at once.
func (w worker) evaluate(ctx context.Context, example *dataset.Example, entrants []entrant, judges []evaluator.Judge) ([]evaluator.Evaluation, error) {
	return parallel.Map(entrants, func(e entrant) (evaluator.Evaluation, error) {
		return w.evaluator().Evaluate(ctx, w.question(example, e), judges...)
	})
}

// trial puts one training example to several prompts.
type trial struct {
	Example  int
	Entrants []entrant
	Grading  evaluator.Grading
}

func (t trial) do(ctx context.Context, w worker) (outcome, error) {
	example := w.training[t.Example]
	evaluations, err := w.evaluate(ctx, example, t.Entrants, w.judges(t.Grading, false))
	if err != nil {
		return outcome{}, err
	}
	marks := make([]mark, len(evaluations))
	for i, evaluation := range evaluations {
		marks[i] = w.mark(example, evaluation)
	}
	if i := slices.IndexFunc(marks, func(m mark) bool { return m.TooLong }); i >= 0 {
		marks = slices.Repeat(marks[i:i+1], len(marks))
	}
	return outcome{Marks: marks}, nil
}

// mark averages the grades of the judges that steer.
func (w worker) mark(example *dataset.Example, e evaluator.Evaluation) mark {
	m := mark{Credit: make([]float64, len(e.Grades[0].Verdicts)), Remark: remark(example, e)}
	share := 1 / float64(len(e.Grades))
	for _, grade := range e.Grades {
		value, ok := w.Objective.Value(example, e.Answer, grade)
		if !ok {
			return mark{Failure: evaluator.Failure{Missing: cmp.Or(grade.Missing, "the grade has no score"), TooLong: grade.TooLong}}
		}
		m.Value += share * value
		for c, verdict := range grade.Verdicts {
			m.Credit[c] += share * verdict.Credit
		}
	}
	return m
}

// remark gives the writer something to go on where a task's verdicts do not account for the score.
func remark(example *dataset.Example, e evaluator.Evaluation) string {
	grade := e.Grades[0]
	byCriteria, _ := evaluator.Score(example.Rubric, grade.Verdicts)
	switch {
	case len(grade.Verdicts) == 0 && grade.Score < 1:
		asked := example.Conversation[len(example.Conversation)-1].Text
		return fmt.Sprintf("Scored %.2f. Asked: %q. Answered: %q.", grade.Score, mutate.Excerpt(asked, 200), mutate.Excerpt(e.Text, 300))
	case grade.Score < byCriteria-0.05:
		var figures []string
		for _, name := range slices.Sorted(maps.Keys(grade.Measures)) {
			if value := grade.Measures[name]; value != 0 {
				figures = append(figures, fmt.Sprintf("%s %.2f", name, value))
			}
		}
		return "Lost score beyond its criteria. The task's figures: " + strings.Join(figures, ", ")
	}
	return ""
}

// unlessMissing drops the error of an edit that failed alone: the search goes on without its children.
func unlessMissing(err error) error {
	if llm.Missing(err) {
		return nil
	}
	return err
}
