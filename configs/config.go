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
// A zero value leaves the choice to the engine. The manual's page on settings says what each means.
//
// The tags of a field define its setting:
//
//	yaml   its key, which also names its variable and its flag
//	flag   the flag's name, where that differs
//	oneof  the values allowed
//	check  "positive", or "share" for a number between 0 and 1; no number may be negative
type Config struct {
	Task    string         `yaml:"task,omitempty" oneof:"rubric,forecast"`
	Data    DataSource     `yaml:"data,omitempty"`
	Fields  Fields         `yaml:"fields,omitempty" flag:"field"`
	Rubric  Path           `yaml:"rubric,omitempty"`
	Prompts []PromptSource `yaml:"prompts,omitempty"`

	Variables      Variables `yaml:"variables,omitempty" flag:"variable"`
	JudgeVariables []string  `yaml:"judge_variables,omitempty" flag:"judge-variable"`

	Targets []string        `yaml:"targets,omitempty" flag:"target"`
	Judges  []string        `yaml:"judges,omitempty" flag:"judge"`
	Models  []provider.Spec `yaml:"models,omitempty"`

	Grading        string              `yaml:"grading,omitempty" oneof:"criterion,rubric"`
	Instructions   []InstructionSource `yaml:"instructions,omitempty" flag:"instruction"`
	AllowSelfJudge bool                `yaml:"allow_self_judge,omitempty"`
	LengthPenalty  *float64            `yaml:"length_penalty,omitempty"`
	AuditRun       Path                `yaml:"audit,omitempty"`
	Examples       int                 `yaml:"examples,omitempty" check:"positive"`

	Budget      Budget `yaml:"budget,omitempty"`
	Seed        uint64 `yaml:"seed,omitempty"`
	Reuse       []Path `yaml:"reuse,omitempty"`
	Concurrency int    `yaml:"concurrency,omitempty" check:"positive"`
	Batch       bool   `yaml:"batch,omitempty"`

	SearchSettings   `yaml:",inline"`
	CompareSettings  `yaml:",inline"`
	CheckSettings    `yaml:",inline"`
	AuditSettings    `yaml:",inline"`
	ForecastSettings `yaml:"forecast,omitempty"`

	overridden []string // the keys that a flag or a variable set
	savedIn    string   // the run's folder that they were read from, if any
	ownModels  []string // the entries of Models that a config file gave
}

// Overridden reports whether a flag or a variable gave the setting with this key.
func (c *Config) Overridden(key string) bool { return slices.Contains(c.overridden, key) }

// SavedIn returns the folder of the run whose settings these are, or "". Such a folder may be someone else's.
func (c *Config) SavedIn() string { return c.savedIn }

// Examples holds sample config files, as examples/NAME.yaml.
//
//go:embed examples/*.yaml
var Examples embed.FS
