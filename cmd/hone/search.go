package main

import (
	"hone/configs"
	"hone/internal/terminal"
	"hone/search"
)

var searchSteps = steps[search.Config, search.Plan, search.Result]{
	configure:  (*configs.Config).Search,
	plan:       search.NewPlan,
	run:        search.Run,
	showPlan:   (*terminal.Printer).SearchPlan,
	showResult: (*terminal.Printer).SearchResult,
}

func searchEngine() engine {
	return engine{
		use:   "search",
		short: "Find the best system prompt for a model",
		long: `Search evolves a system prompt for each target, as scored by a separate judge, and then confirms
the winner against the best seed prompt on examples that it never saw.

It never spends more than the budget. Stop it at any moment, and continue with hone resume.`,
		example: `  hone search --target openai/gpt-4.1-mini --judge anthropic/claude-haiku-4-5 --budget 10
  hone search --config hone.yaml --dry-run
  hone search --prompts mine.md --data hard --budget 25 --budget 2h --run runs/hard`,
		settings: []string{
			"targets", "judges", "budget", "data", "prompts", "writer", "task", "algorithm", "objective", "length_penalty", "audit",
			"grading", "instructions", "steer_by_mean", "allow_self_judge", "holdout", "holdout_share", "max_words", "spend_all",
			"seed", "concurrency",
		},
		steps: searchSteps,
	}
}
