package strategies_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
	"hone/sim"
	"hone/strategies"
)

// The models here are simulated. Real ones come from the provider package, or from llm.FromLangChain.
func ExampleCompare() {
	dir, err := os.MkdirTemp("", "compare")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	r, err := run.Open(dir, run.Options{Budget: budget.Amount{USD: 1}})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer r.Close()

	world := sim.New(1)
	result, err := strategies.Compare(context.Background(), r, strategies.Config{
		Examples: world.Examples(20),
		Prompts: []strategies.Prompt{
			{Name: "plain", Text: "Be helpful."}, {Name: "polite", Text: "Please be helpful."},
		},
		Targets: []*llm.Model{world.Model("target")},
		Judges:  []evaluator.Judge{{Model: world.Model("judge"), Grading: evaluator.ByRubric}},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	difference := result.Differences[0]
	fmt.Printf("%d rows; on %d shared examples: %s\n", len(result.Rows), difference.N, difference.Verdict)
	// Output: 2 rows; on 20 shared examples: no evidence
}
