package main

import (
	"hone/audit"
	"hone/configs"
	"hone/internal/terminal"
)

func auditEngine() engine {
	return engine{
		use:   "audit",
		short: "Measure how far a judge agrees with physicians, or with your own experts",
		long: `Audit puts records that experts have labelled to one or more judges, and says which judge to use
and on which criteria it is no better than chance. A budget that does not buy all records buys a stratified sample.

The records are HealthBench's meta set, a file in its form (--data), or a sample of your own run (see hone label).
Verdicts that were made elsewhere, or in that run, need no model and no budget.`,
		example: `  hone audit --judge openai/gpt-4.1-mini --judge anthropic/claude-haiku-4-5 --confidence --budget 10
  hone audit --judge openai/gpt-4.1-mini --instruction standard --instruction evidence --budget 5
  hone audit --verdicts verdicts.jsonl
  hone audit --labels sample.csv --sampled-from runs/first`,
		settings: []string{
			"judges", "budget", "data", "records", "confidence", "instructions", "verdicts", "labels", "sampled_from", "seed", "concurrency",
		},
		steps: steps[audit.Config, audit.Plan, audit.Result]{
			configure:  (*configs.Config).Audit,
			free:       func(c audit.Config) bool { return len(c.Judges) == 0 },
			plan:       audit.NewPlan,
			run:        audit.Run,
			showPlan:   (*terminal.Printer).AuditPlan,
			showResult: (*terminal.Printer).AuditResult,
		},
	}
}
