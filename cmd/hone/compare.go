package main

import (
	"context"

	"hone/budget"
	"hone/configs"
	"hone/internal/terminal"
	"hone/run"
	"hone/strategies"
)

func comparisonSteps(kind string, do func(context.Context, *run.Run, strategies.Config) (*strategies.Result, error)) stepper {
	return steps[strategies.Config, strategies.Plan, strategies.Result]{
		configure: func(c *configs.Config, ctx context.Context) (strategies.Config, error) {
			return c.Comparison(ctx, kind)
		},
		free: func(c strategies.Config) bool { return len(c.Targets)+len(c.Judges) == 0 },
		plan: func(c strategies.Config, caps budget.Amount) (strategies.Plan, error) {
			return strategies.NewPlan(kind, c, caps)
		},
		run:        do,
		showPlan:   (*terminal.Printer).ComparePlan,
		showResult: (*terminal.Printer).CompareResult,
	}
}

func compareEngine() engine {
	return engine{
		use:   "compare",
		short: "Score prompts on targets under judges, on the same examples",
		long: `Compare has every target answer the same examples under every prompt, and every judge grade each
answer. It says which differences are more than noise, and whether they survive a change of judge.

Run it again on the same --run with another judge, prompt or target, or with more examples, and it
buys only what is new. The budget is then the run's total.`,
		example: `  hone compare --target openai/gpt-4.1-mini --judge anthropic/claude-haiku-4-5 --examples 100 --budget 20
  hone compare --prompts baseline --prompts mine.md --prompts runs/search --repeats 3 --dry-run
  hone compare --instruction standard --instruction evidence --examples 50`,
		settings: []string{
			"targets", "judges", "budget", "data", "prompts", "examples", "repeats", "ideal", "task",
			"grading", "instructions", "allow_self_judge", "length_penalty", "audit", "seed", "concurrency",
		},
		extends: true,
		steps:   comparisonSteps(strategies.KindCompare, strategies.Compare),
	}
}

func generateEngine() engine {
	return engine{
		use:   "generate",
		short: "Answer examples under each prompt, to be graded later",
		long: `Generate is the first half of compare. It buys the answers, calls no judge, and keeps them
in the run's evaluations.jsonl for hone grade.`,
		example: `  hone generate --target openai/gpt-4.1-mini --examples 200 --budget 2 --run runs/answers
  hone grade runs/answers --judge anthropic/claude-haiku-4-5 --budget 30`,
		settings: []string{"targets", "budget", "data", "prompts", "examples", "repeats", "task", "seed", "concurrency"},
		extends:  true,
		steps:    comparisonSteps(strategies.KindGenerate, strategies.Generate),
	}
}

func gradeEngine() engine {
	return engine{
		use:   "grade [ANSWERS...]",
		short: "Grade stored answers, without calling a target",
		long: `Grade is the second half of compare. ANSWERS is a run, the reference harness's *_allresults.json,
or JSON Lines or CSV with a prompt_id and a completion.

Grades that the answers already have are kept, and compared with the new judge's.
With no judge it only makes their tables, and needs no budget.`,
		example: `  hone grade runs/answers --judge anthropic/claude-haiku-4-5 --budget 30
  hone grade ours.jsonl theirs.csv --data hard --ideal --judge openai/gpt-4.1 --budget 50
  hone grade gpt-4.1_allresults.json`,
		settings: []string{
			"answers", "judges", "budget", "data", "examples", "ideal", "task",
			"grading", "instructions", "allow_self_judge", "length_penalty", "audit", "seed", "concurrency",
		},
		argument: "answers",
		extends:  true,
		steps:    comparisonSteps(strategies.KindGrade, strategies.Grade),
	}
}
