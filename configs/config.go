// Package configs loads and checks hone's settings.
//
// A flag beats a HONE_* variable, which beats the file. Reading is strict: an unknown key or a value
// of the wrong kind is an error that says where it stands and what was probably meant.
package configs

import (
	"embed"
	"slices"

	"hone/llm/provider"
)

// Config holds every setting. One file serves all commands, and each takes the settings that it needs.
// A zero value leaves the choice to the engine.
//
// The tags of a field define its setting:
//
//	yaml   its key, which also names its variable and its flag
//	flag   the flag's name, where that differs
//	help   the flag's description; a 'WORD' in it stands for the value
//	oneof  the values allowed
//	check  "positive", or "share" for a number between 0 and 1; no number may be negative
type Config struct {
	Task    string         `yaml:"task,omitempty" oneof:"rubric,forecast" help:"the 'TASK' to score: rubric (HealthBench, the default) or forecast"`
	Data    DataSource     `yaml:"data,omitempty" help:"the 'DATA': main (default), hard, consensus, a file, or - for standard input"`
	Prompts []PromptSource `yaml:"prompts,omitempty" help:"built-in names, files, folders or earlier runs (default: all built-in 'PROMPTS')"`

	Targets []string        `yaml:"targets,omitempty" flag:"target" help:"a 'MODEL' that answers: provider/model, or a name from the config file"`
	Judges  []string        `yaml:"judges,omitempty" flag:"judge" help:"a 'MODEL' that grades the answers"`
	Models  []provider.Spec `yaml:"models,omitempty"`

	Grading        string              `yaml:"grading,omitempty" oneof:"criterion,rubric" help:"the 'WAY' to grade: criterion (a call for each) or rubric (one call for all)"`
	Instructions   []InstructionSource `yaml:"instructions,omitempty" flag:"instruction" help:"the judge's 'WORDING': a built-in name or a file"`
	AllowSelfJudge bool                `yaml:"allow_self_judge,omitempty" help:"let a model grade its own answers, and mark every result"`
	LengthPenalty  *float64            `yaml:"length_penalty,omitempty" help:"the 'SCORE' that 500 characters cost in the length-adjusted score (default: by data set)"`
	AuditRun       Path                `yaml:"audit,omitempty" help:"the 'RUN' of hone audit that says how far to trust the judge"`
	Examples       int                 `yaml:"examples,omitempty" check:"positive" help:"use a sample of 'N' examples"`

	Budget      Budget `yaml:"budget,omitempty" help:"a hard 'CAP': 10 (dollars), 500calls, 2Mtokens, 300evaluations or 2h; repeat it for several"`
	Seed        uint64 `yaml:"seed,omitempty" help:"the 'NUMBER' that decides every random choice"`
	Concurrency int    `yaml:"concurrency,omitempty" check:"positive" help:"keep at most 'N' calls in flight"`

	SearchSettings   `yaml:",inline"`
	CompareSettings  `yaml:",inline"`
	AuditSettings    `yaml:",inline"`
	ForecastSettings `yaml:"forecast,omitempty"`

	overridden []string // the keys that a flag or a variable set
}

// Overridden reports whether a flag or a variable gave the setting with this key.
func (c *Config) Overridden(key string) bool { return slices.Contains(c.overridden, key) }

// Examples holds sample config files, as examples/NAME.yaml.
//
//go:embed examples/*.yaml
var Examples embed.FS
