package strategies

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/run"
)

// BenchmarkTables reads a run's stored answers, makes their tables and writes a new run.
// Answers have 2,200 characters, and each verdict an explanation of 300.
func BenchmarkTables(b *testing.B) {
	const prompts, targets = 10, 2
	for _, answers := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(answers), func(b *testing.B) {
			g := newRig(b)
			storeAnswers(b, g.dir, g.world.Examples(answers/prompts/targets), prompts, targets)
			source := g.dir
			for b.Loop() {
				g.next()
				result := g.must(Grade, Config{Stored: storedAt(b, nil, source)}, budget.Amount{})
				same(b, "answers", len(result.Rows)*result.Rows[0].N, answers)
			}
		})
	}
}

func storeAnswers(b *testing.B, dir string, examples []*dataset.Example, prompts, targets int) {
	r, err := run.Open(dir, run.Options{NoCalls: true})
	if err != nil {
		b.Fatal(err)
	}
	defer r.Close()
	rng := rand.New(rand.NewPCG(1, 1))
	text, explanation := strings.Repeat("Some general advice.\n\n", 100), strings.Repeat("It is so, and why. ", 16)
	err = evaluator.WriteEvaluations(r, examples, func(yield func(evaluator.Evaluation) bool) {
		for _, example := range examples {
			for e := range prompts * targets {
				grade := evaluator.Grade{Judge: "judge"}
				for range example.Rubric {
					grade.Verdicts = append(grade.Verdicts,
						evaluator.Verdict{Credit: float64(rng.IntN(2)), Explanation: explanation})
				}
				grade.Score, _ = evaluator.Score(example.Rubric, grade.Verdicts)
				answer := evaluator.Answer{
					ExampleID: example.ID, Prompt: fmt.Sprint("p", e/targets), Target: fmt.Sprint("t",
						e%targets), Text: text,
				}
				if !yield(evaluator.Evaluation{Answer: answer, Grades: []evaluator.Grade{grade}}) {
					return
				}
			}
		}
	})
	if err == nil {
		err = r.Publish(Result{Provenance: evaluator.Describe(nil, examples, nil, nil)})
	}
	if err != nil {
		b.Fatal(err)
	}
}
