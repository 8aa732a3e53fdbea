package configs

import (
	"reflect"

	"github.com/spf13/pflag"
)

// flagHelp describes each setting that can be a flag. A `WORD` stands for its value.
var flagHelp = map[string]string{
	"task":             "the `TASK` to score: rubric (HealthBench, the default) or forecast",
	"data":             "the `DATA`: main (default), hard, consensus, a file, or - for standard input",
	"fields":           "where a file keeps a part of an example, as `PART=NAME`, such as prompt=query; repeat it",
	"rubric":           "a `FILE` of criteria and checks for every example",
	"prompts":          "built-in names, files, folders or earlier runs (default: built-in `PROMPTS`)",
	"variables":        "a `NAME=VALUE` for the prompt's {{NAME}}, where an example has no such field",
	"judge_variables":  "the `NAME` of a variable that the judge is shown, such as retrieved context",
	"targets":          "a `MODEL` that answers: provider/model, or a name from the config file",
	"judges":           "a `MODEL` that grades the answers",
	"grading":          "the `WAY` to grade: criterion (a call for each) or rubric (one call for all)",
	"instructions":     "the judge's `WORDING`: a built-in name or a file",
	"allow_self_judge": "let a model grade its own answers, and mark every result",
	"length_penalty":   "the `SCORE` that 500 characters cost in the length-adjusted score (default: by data set)",
	"audit":            "the `RUN` of hone audit that says how far to trust the judge",
	"examples":         "use a sample of `N` examples",
	"budget":           "a hard `CAP`: 10 (dollars), 500calls, 2Mtokens, 300evaluations or 2h; repeat it for several",
	"seed":             "the `NUMBER` that decides every random choice",
	"concurrency":      "keep at most `N` calls in flight",
	"batch":            "send calls in batches: half the price, in hours",
	"baseline":         "the `PROMPT` in use, as a file or a seed's name: the winner holds it whole",
	"edit":             "the `EDITS` to your own prompts: add (default), or any, which also drops and rewords",
	"guards":           "a `LIMIT` on the winner, such as length=1.5, fall=3 or theme:NAME=0; repeat it, or give none",
	"writer":           "the `MODEL` that edits prompts (default: the first judge)",
	"algorithm":        "the `ALGORITHM`: directives (default) or capo",
	"objective":        "the `FIGURE` to raise: score (default), length-adjusted, axis:NAME or theme:NAME",
	"test":             "confirm on this `DATA`, in place of a split of the other",
	"holdout":          "confirm on at most `N` examples (default 500); 0 skips confirmation",
	"holdout_share":    "the `SHARE` of the budget set aside for confirmation (default: 0.25 to 0.6, by the budget)",
	"max_words":        "keep prompts within `N` words (default 400, or more for long seeds)",
	"steer_by_mean":    "steer by the mean of all judges, not by the first",
	"spend_all":        "keep searching when more is unlikely to pay",
	"repeats":          "answer each example `N` times under each prompt (default 1)",
	"answers":          "the `ANSWERS` to grade: a run, a file, or - for standard input",
	"ideal":            "also grade the data's ideal answers, as a baseline",
	"reference":        "the `RUN` to check: a search or a comparison",
	"against":          "the stored `ANSWERS` to check against: a prompt, a target, or PROMPT on TARGET",
	"reuse":            "take finished calls from this `RUN`, at no charge; repeat it for several",
	"split_seed":       "the `NUMBER` that decides the held-out examples (default: the seed)",
	"records":          "audit a stratified sample of `N` records (default: all that the budget buys)",
	"confidence":       "also ask each judge for the probability that a criterion is met",
	"verdicts":         "a `FILE` of verdicts made elsewhere, which need no model and no budget",
	"labels":           "a `FILE` from hone label that your experts have filled in",
	"sampled_from":     "the `RUN` that hone label drew that file from",
}

// ChoicesAnnotation is the annotation under which [AddFlags] lists the values that a flag allows.
const ChoicesAnnotation = "choices"

// AddFlags defines a flag for each of the settings with the given keys.
func AddFlags(flags *pflag.FlagSet, keys ...string) {
	for _, key := range keys {
		s, help := settingNamed(key), flagHelp[key]
		switch s.field.Type.Kind() {
		case reflect.Bool:
			flags.Bool(s.flag(), false, help)
		case reflect.Slice, reflect.Struct, reflect.Map:
			flags.StringArray(s.flag(), nil, help)
		default:
			flags.String(s.flag(), "", help)
		}
		if choices := s.choices(); len(choices) > 0 {
			flags.Lookup(s.flag()).Annotations = map[string][]string{ChoicesAnnotation: choices}
		}
	}
}
