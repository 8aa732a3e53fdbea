package report_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"hone/budget"
	"hone/llm"
	"hone/report"
	"hone/run"
	"hone/sim"
	"hone/strategies"
	"hone/strategies/prompts"
)

func Example() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	answerOnSimulatedModel(dir)

	r, err := report.Read(dir)
	if err != nil {
		log.Panic(err)
	}
	path, err := r.Save() // or r.WriteHTML(w), or r.WriteText(os.Stdout)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(filepath.Base(path))
	// Output: report.html
}

func ExampleOf() {
	r, err := report.Of(run.Summary{
		Budget: budget.Amount{USD: 10},
		Spent:  run.Spending{Amount: budget.Amount{USD: 4.2, Calls: 300, Tokens: 900_000}},
		ByRole: []run.RoleCost{
			{Role: llm.Target, Model: "small", Calls: 100, Tokens: 100_000, USD: 0.2},
			{Role: llm.Judge, Model: "large", Calls: 200, Tokens: 800_000, USD: 4},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := r.WriteText(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Spent: $4.20 of $10.00
	//   Role    Model  Calls   Tokens   Cost
	//   judge   large    200  800,000  $4.00
	//   target  small    100  100,000  $0.20
	//   all              300  900,000  $4.20
}

func answerOnSimulatedModel(dir string) {
	r, err := run.Open(dir, run.Options{Budget: budget.Amount{USD: 1}})
	if err != nil {
		log.Panic(err)
	}
	defer r.Close()
	world := sim.New(1)
	if _, err := strategies.Generate(context.Background(), r, strategies.Config{
		Examples: world.Examples(10), Prompts: prompts.Builtin(), Targets: []*llm.Model{world.Model("small")},
	}); err != nil {
		log.Panic(err)
	}
}
