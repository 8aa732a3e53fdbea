package forecast_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"hone/budget"
	"hone/evaluator"
	"hone/forecast"
	"hone/run"
	"hone/sim"
)

func ExampleCase_Example() {
	on := func(text string) forecast.Date {
		date, _ := forecast.ParseDate(text)
		return date
	}
	example, err := forecast.Case{Patient: "p1", Cutoff: on("2024-03-10"), Events: []forecast.Event{
		{Date: on("2024-02-12"), Type: forecast.Diagnosis, Description: "Lung adenocarcinoma"},
		{
			Date: on("2024-03-04"), Type: forecast.Lab, Description: "Tumour sequencing",
			Updates: []forecast.Update{{Date: on("2024-03-12"), Text: "EGFR exon 19 deletion"}},
		},
		{Date: on("2024-03-17"), Type: forecast.Treatment, Description: "Osimertinib"},
	}}.Example()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(example.Conversation[0].Text)
	fmt.Println(example.Rubric[0].Text)
	// Output:
	// Today is 2024-03-10.
	// 2024-02-12 diagnosis: Lung adenocarcinoma
	// 2024-03-04 lab: Tumour sequencing
	// Predicts this treatment action for about day 7: Osimertinib
}

// A simulated target forecasts one fictional case as an agent, and a simulated judge rates the forecast.
func Example() {
	dir, _ := os.MkdirTemp("", "hone-")
	defer os.RemoveAll(dir)
	r, err := run.Open(dir, run.Options{Budget: budget.Amount{USD: 1}})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer r.Close()

	settings := forecast.Defaults()
	settings.Mode = forecast.AsAgent
	task, _ := forecast.New(settings)
	defer task.Close()

	world := sim.New(1)
	example, _ := world.Cases(1)[0].Example()
	evaluation, err := evaluator.Evaluator{Client: r.Client(), Task: task}.Evaluate(context.Background(),
		evaluator.Question{Example: example, Target: world.Model("target"), Prompt: "Name every drug of a regimen."},
		evaluator.Judge{Model: world.Model("judge")})
	if err != nil {
		fmt.Println(err)
		return
	}
	grade := evaluation.Grades[0]
	lost := grade.Measures["loss:incorrect"] + grade.Measures["loss:missing"] + grade.Measures["loss:extra"]
	fmt.Printf("used tools: %v, score and losses: %.2f\n", evaluation.ToolCalls > 0, grade.Score+lost)
	// Output: used tools: true, score and losses: 1.00
}
