package step

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/parallel"
	"hone/llm"
	"hone/mutate"
)

// Worker makes the calls of one step.
type Worker struct {
	*Problem
	Client *llm.Client
	// Repeat differs for every step of a run, so that no two steps share a reply.
	Repeat int
	// HeldOut is set only for a step that confirms.
	HeldOut []*dataset.Example
}

// Evaluator returns what answers and grades.
func (w Worker) Evaluator() evaluator.Evaluator {
	return evaluator.Evaluator{Client: w.Client, Task: w.Task}
}

// Editor returns the writer's operators.
func (w Worker) Editor() mutate.Writer {
	return mutate.Writer{
		Client: w.Client, Model: w.Writer, Filter: w.Filter, Brief: w.Task.Brief(),
		MaxWords: w.MaxWords, Pinned: w.Pinned, Repeat: w.Repeat,
	}
}

// Question puts an example to the target under an entrant's prompt.
func (w Worker) Question(example *dataset.Example, e Entrant) evaluator.Question {
	return evaluator.Question{
		Example: example, Target: w.Target, PromptName: e.Name, Prompt: e.Prompt, Repeat: w.Repeat,
	}
}

// Entrant is a prompt in a trial.
type Entrant struct {
	Name   string `json:"name"`
	Prompt string `json:"prompt"`
	// Choice is the algorithm's own encoding of the prompt, if it has one.
	Choice []uint8 `json:"choice"`
}

// Evaluate answers and grades one example under every entrant at once.
func (w Worker) Evaluate(
	ctx context.Context, example *dataset.Example, entrants []Entrant, judges []evaluator.Judge,
) ([]evaluator.Evaluation, error) {
	return parallel.Map(entrants, func(e Entrant) (evaluator.Evaluation, error) {
		return w.Evaluator().Evaluate(ctx, w.Question(example, e), judges...)
	})
}

// Trial puts one training example to several prompts.
type Trial struct {
	Example  int               `json:"example"`
	Entrants []Entrant         `json:"entrants"`
	Grading  evaluator.Grading `json:"grading"`
}

func init() { Register[Trial]() }

// Kind implements [Work].
func (Trial) Kind() string { return "trial" }

// Do implements [Work].
func (t Trial) Do(ctx context.Context, w Worker) (Outcome, error) {
	example := w.Training[t.Example]
	evaluations, err := w.Evaluate(ctx, example, t.Entrants, w.Judges(t.Grading, false))
	if err != nil {
		return Outcome{}, err
	}
	scores := make([]Score, len(evaluations))
	for i, evaluation := range evaluations {
		scores[i] = w.summarise(example, evaluation)
	}
	if i := slices.IndexFunc(scores, func(score Score) bool { return score.TooLong }); i >= 0 {
		scores = slices.Repeat(scores[i:i+1], len(scores))
	}
	scoreFailures(example, scores)
	return Outcome{Scores: scores}, nil
}

// scoreFailures gives each answer that failed through its prompt's fault the worst of every kind: no
// credit for what is wanted, every fault that another answer has, and a value no higher than 0 or any other.
func scoreFailures(example *dataset.Example, scores []Score) {
	var worst Score
	for _, score := range scores {
		if !score.Graded() {
			continue
		}
		worst.Value = min(worst.Value, score.Value)
		if worst.Credit == nil {
			worst.Credit = make([]float64, len(score.Credit))
		}
		for c, credit := range score.Credit[:min(len(score.Credit), len(worst.Credit))] {
			if example.Rubric[c].Points < 0 {
				worst.Credit[c] = max(worst.Credit[c], credit)
			}
		}
	}
	for i, score := range scores {
		if score.PromptAtFault() {
			scores[i].Value, scores[i].Credit = worst.Value, worst.Credit
		}
	}
}

// answerLength is how many characters of an answer the writer may be shown. It is a guess.
const answerLength = 500

// summarise averages the grades of the judges that steer.
func (w Worker) summarise(example *dataset.Example, e evaluator.Evaluation) Score {
	score := Score{Credit: make([]float64, len(e.Grades[0].Verdicts)), Remark: remark(example, e)}
	score.Answer = mutate.Excerpt(e.Text, answerLength)
	score.Characters, score.USD = utf8.RuneCountInString(e.Text), e.ServingUSD()
	share := 1 / float64(len(e.Grades))
	for _, grade := range e.Grades {
		value, ok := w.Objective.Value(example, e.Answer, grade)
		if !ok {
			failure := grade.Failure
			failure.Missing = cmp.Or(failure.Missing, "the grade has no score")
			return Score{Failure: failure}
		}
		score.Value += share * value
		for c, verdict := range grade.Verdicts {
			score.Credit[c] += share * verdict.Credit
		}
	}
	return score
}

// remark gives the writer something to go on where a task's verdicts do not account for the score.
func remark(example *dataset.Example, e evaluator.Evaluation) string {
	grade := e.Grades[0]
	byCriteria, _ := evaluator.Score(example.Rubric, grade.Verdicts)
	switch {
	case len(grade.Verdicts) == 0 && grade.Score < 1:
		return fmt.Sprintf("The answer scored %.2f out of 1.", grade.Score)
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

// UnlessMissing drops the error of an edit that failed alone: the search goes on without its children.
func UnlessMissing(err error) error {
	if llm.Missing(err) {
		return nil
	}
	return err
}
