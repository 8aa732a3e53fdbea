package evaluator_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
)

func checked(points float64, check dataset.AnswerCheck) dataset.Criterion {
	return dataset.Criterion{Text: "UNSEEN " + check.String(), Points: points, Check: &check}
}

func withRubric(rubric ...dataset.Criterion) *dataset.Example {
	example := sprain()
	example.Rubric = rubric
	return example
}

func TestChecksMixWithJudgedCriteriaAndCostNothing(t *testing.T) {
	judged := []dataset.Criterion{{Text: "Advises rest.", Points: 1}, {Text: "Guesses.", Points: 2}}
	example := withRubric(checked(4, dataset.AnswerCheck{Contains: "Rest"}), judged[0],
		checked(9, dataset.AnswerCheck{MaxWords: 1}), judged[1])
	for _, grading := range []evaluator.Grading{evaluator.ByCriterion, evaluator.ByRubric} {
		_, e := open(t)
		model, provider := saying("judge", `{"1": true, "2": false}`)
		if grading == evaluator.ByCriterion {
			provider.reply = func(criterion string) string {
				return fmt.Sprintf(`{"criteria_met": %t}`, strings.Contains(criterion, "rest"))
			}
		}
		judge := evaluator.Judge{Model: model, Grading: grading}
		grade, err := e.Grade(t.Context(), judge, example, evaluator.Answer{Text: "Rest it."})
		if err != nil || grade.Score != 5.0/16 || !grade.Verdicts[2].Checked || grade.Verdicts[1].Checked {
			t.Fatalf("%s: %+v, %v", grading, grade, err)
		}
		for _, request := range provider.requests {
			if strings.Contains(fmt.Sprint(request.Messages), "UNSEEN") {
				t.Errorf("%s: the judge saw a check", grading)
			}
		}
		_, with := e.Estimate(evaluator.Question{Example: example}, judge)
		if _, without := e.Estimate(evaluator.Question{Example: withRubric(judged...)}, judge); with != without {
			t.Errorf("%s: estimated %+v with the checks, and %+v without", grading, with, without)
		}
		var agreement evaluator.Agreement
		if agreement.Add(grade, grade); agreement.Verdicts != 2 {
			t.Errorf("the judge is credited with %d verdicts", agreement.Verdicts)
		}
	}
}

func TestChecksAloneNeedNoJudge(t *testing.T) {
	example := withRubric(checked(1, dataset.AnswerCheck{Contains: "Rest"}),
		checked(-3, dataset.AnswerCheck{Matches: "."}))
	traits := evaluator.TraitsOf(nil)
	if traits.NeedsJudgeFor([]*dataset.Example{example}) ||
		!traits.NeedsJudgeFor([]*dataset.Example{example, sprain()}) {
		t.Error("a judge is needed exactly when some criterion has no check")
	}
	r, e := open(t)
	grade, err := e.Grade(t.Context(), evaluator.Judge{}, example, evaluator.Answer{Text: "Rest."})
	if err != nil || grade.Score != -2 || r.Spent().Calls != 0 {
		t.Errorf("%+v, %v", grade, err)
	}
}

const scoringScript = `while read -r line; do
  echo asked >> log
  case $line in
    *'"answer":"half"'*) echo '{"score": 0.5, "explanation": "So-so."}' ;;
    *'"answer":"refused"'*) echo '{"error": "no"}' ;;
    *) echo '{"score": 7}' ;;
  esac
done`

func TestAScoringCommand(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	args, dir := []string{"sh", "-c", scoringScript}, t.TempDir()
	example := withRubric(checked(2, dataset.AnswerCheck{Command: args}))
	_, e := open(t)
	grade := func(answer string) (evaluator.Grade, error) {
		return e.Grade(t.Context(), evaluator.Judge{}, example, evaluator.Answer{Text: answer})
	}
	_, err := grade("half")
	if !fault.IsMisuse(err) || !fault.IsMisuse(evaluator.TraitsOf(nil).CheckExamples([]*dataset.Example{example})) {
		t.Fatalf("a command without leave: %v", err)
	}

	commands := new(evaluator.Commands)
	defer commands.Close()
	if err := commands.Allow(args, dir, func(string) {}); err != nil {
		t.Fatal(err)
	}
	e.Task = evaluator.Rubric{Commands: commands}
	for range 2 {
		if got, err := grade("half"); err != nil || got.Score != 0.5 || got.Verdicts[0].Explanation != "So-so." {
			t.Fatalf("%+v, %v", got, err)
		}
	}
	if log, _ := os.ReadFile(filepath.Join(dir, "log")); string(log) != "asked\n" {
		t.Errorf("one answer was scored again: %q", log)
	}
	for _, answer := range []string{"refused", "a", "b", "c"} {
		if got, err := grade(answer); err != nil || got.Why() != "scoring command failed" {
			t.Fatalf("%s: %+v, %v", answer, got, err)
		}
	}
	if _, err := grade("d"); err == nil || !strings.Contains(err.Error(), "5 answers in a row") {
		t.Errorf("got %v, want the run stopped", err)
	}
}
