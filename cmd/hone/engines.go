package main

var demoCommand = engineCommand{
	use:   "demo",
	short: "Run a whole search offline, on simulated models",
	long: `Demo runs the real search on simulated models and on fictional, model-written examples.
It needs no key and no network, and spends no money. Its figures say nothing about any real model.`,
	example: `  hone demo
  hone demo --task forecast
  hone demo --target small --target large --budget 20`,
	settings: []string{
		"task", "targets", "judges", "budget", "prompts", "baseline", "edit", "guards", "algorithm", "holdout",
		"variables", "seed", "split_seed", "concurrency",
		"rubric",
	},
	noDefaultFile: true,
}

var searchCommand = engineCommand{
	use:   "search",
	short: "Find the best system prompt for a model",
	long: `Search evolves a system prompt for each target, as scored by a separate judge, and then confirms
the winner against your baseline, or the seed prompts, on examples that it never saw.

It never spends more than the budget. Stop it at any moment, and continue with hone resume.`,
	example: `  hone search --target {target} --judge {judge} --budget 10
  hone search --config hone.yaml --dry-run
  hone search --prompts mine.md --data hard --budget 25 --budget 2h --run runs/hard`,
	settings: []string{
		"targets", "judges", "budget", "data", "prompts", "baseline", "edit", "guards", "writer", "task", "algorithm",
		"objective", "length_penalty", "audit", "grading", "instructions", "steer_by_mean", "allow_self_judge",
		"holdout", "holdout_share", "max_words", "spend_all", "variables", "judge_variables", "seed", "split_seed",
		"reuse", "concurrency", "test", "fields", "rubric", "batch",
	},
}

var auditCommand = engineCommand{
	use:   "audit",
	short: "Measure how far a judge agrees with physicians, or with your own experts",
	long: `Audit puts records that experts have labelled to one or more judges, and says which judge to use
and on which criteria it is no better than chance. A budget that does not buy all records buys a stratified sample.

The records are HealthBench's meta set, a file in its form (--data), or a sample of your own run (see hone label).
Verdicts that were made elsewhere, or in that run, need no model and no budget.`,
	example: `  hone audit --judge {judge} --judge {other-judge} --confidence --budget 10
  hone audit --judge {judge} --instruction standard --instruction evidence --budget 5
  hone audit --verdicts verdicts.jsonl
  hone audit --labels sample.csv --sampled-from runs/first`,
	settings: []string{
		"judges", "budget", "data", "records", "confidence", "instructions", "verdicts", "labels", "sampled_from",
		"seed", "reuse", "concurrency",
		"batch",
	},
}

var compareCommand = engineCommand{
	use:   "compare",
	short: "Score prompts on targets under judges, on the same examples",
	long: `Compare has every target answer the same examples under every prompt, and every judge grade each
answer. It says which differences are more than noise, and whether they survive a change of judge.

Run it again on the same --run with another judge, prompt or target, or with more examples, and it
buys only what is new. The budget is then the run's total.`,
	example: `  hone compare --target {target} --judge {judge} --examples 100 --budget 20
  hone compare --prompts baseline --prompts mine.md --prompts runs/search --repeats 3 --dry-run
  hone compare --instruction standard --instruction evidence --examples 50`,
	settings: []string{
		"targets", "judges", "budget", "data", "prompts", "examples", "repeats", "ideal", "task", "variables",
		"judge_variables", "grading", "instructions", "allow_self_judge", "length_penalty", "audit", "seed", "reuse",
		"concurrency", "fields", "rubric", "batch",
	},
}

var generateCommand = engineCommand{
	use:   "generate",
	short: "Answer examples under each prompt, to be graded later",
	long: `Generate is the first half of compare. It buys the answers, calls no judge, and keeps them
in the run's evaluations.jsonl for hone grade.`,
	example: `  hone generate --target {target} --examples 200 --budget 2 --run runs/answers
  hone grade runs/answers --judge {judge} --budget 30`,
	settings: []string{
		"targets", "budget", "data", "prompts", "variables", "examples", "repeats", "task", "seed", "reuse",
		"concurrency", "fields", "rubric", "batch",
	},
}

var gradeCommand = engineCommand{
	use:   "grade [ANSWERS...]",
	short: "Grade stored answers, without calling a target",
	long: `Grade is the second half of compare. ANSWERS is a run, the reference harness's *_allresults.json,
a table with a prompt_id and a completion, or logs that end with the assistant's turn.

Grades that the answers already have are kept, and compared with the new judge's.
With no judge it only makes their tables, and needs no budget.`,
	example: `  hone grade runs/answers --judge {judge} --budget 30
  hone grade ours.jsonl theirs.csv --data hard --ideal --judge {other-judge} --budget 50
  hone grade logs.jsonl --rubric shared.yaml --judge {judge} --budget 5
  hone grade healthbench_allresults.json`,
	settings: []string{
		"answers", "judges", "budget", "data", "examples", "ideal", "task", "judge_variables",
		"grading", "instructions", "allow_self_judge", "length_penalty", "audit", "seed", "reuse", "concurrency",
		"fields", "rubric", "batch",
	},
	argument: "answers",
}

var checkCommand = engineCommand{
	use:   "check RUN",
	short: "Ask a run's examples again, and fail if the answers got worse",
	long: `Check asks the examples of a search or a comparison again, with today's model under the prompt that the
run recommends, and pairs the answers with the stored ones. It starts from that run's settings, and leaves it as it is.

It exits 0 when nothing got worse, 3 when the score is worse or a guard is broken, and 1 when it could not tell.
Its folder gets report.md and junit.xml.`,
	example: `  hone check runs/search --budget 5
  hone check runs/search --target {target} --budget 5
  hone check runs/grid --prompts new.md --against mine --guard length=1.2 --budget 5`,
	settings: []string{
		"reference", "budget", "targets", "prompts", "against", "guards", "examples", "judges", "grading",
		"allow_self_judge", "rubric", "data", "variables", "reuse", "batch", "concurrency",
	},
	argument: "reference",
}
