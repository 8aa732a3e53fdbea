package export_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"hone/budget"
	"hone/evaluator"
	"hone/export"
	"hone/llm"
	"hone/run"
	"hone/sim"
	"hone/strategies"
)

func Example() {
	dir, err := os.MkdirTemp("", "export")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := compareSimulatedModels(dir); err != nil {
		fmt.Println(err)
		return
	}

	exported, err := export.Open(dir, export.Selection{})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer exported.Close()
	for _, file := range exported.Files {
		fmt.Println(file.Name) // file.Write gives its content
	}
	// Output:
	// scores.csv
	// tags.csv
	// outputs.csv
	// spend.csv
	// evaluations.jsonl
	// grades.csv
	// verdicts.csv
	// plain,target,judge_allresults.json
}

func compareSimulatedModels(dir string) error {
	r, err := run.Open(dir, run.Options{Budget: budget.Amount{USD: 1}})
	if err != nil {
		return err
	}
	defer r.Close()
	world := sim.New(1)
	_, err = strategies.Compare(context.Background(), r, strategies.Config{
		Examples: world.Examples(3),
		Prompts:  []strategies.Prompt{{Name: "plain", Text: "Be helpful."}},
		Targets:  []*llm.Model{world.Model("target")},
		Judges:   []evaluator.Judge{{Model: world.Model("judge")}},
	})
	return err
}
