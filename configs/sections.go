package configs

import "hone/forecast"

// SearchSettings are the settings that only a search reads.
type SearchSettings struct {
	Baseline     BaselineSource `yaml:"baseline,omitempty" help:"the 'PROMPT' in use, as a file or a seed's name: the winner holds it whole"`
	Edit         string         `yaml:"edit,omitempty" oneof:"add,any" help:"the 'EDITS' allowed to your own prompts: add (default), or any, which also drops and rewords"`
	Writer       string         `yaml:"writer,omitempty" help:"the 'MODEL' that edits prompts (default: the first judge)"`
	Algorithm    string         `yaml:"algorithm,omitempty" oneof:"directives,capo" help:"the 'ALGORITHM': directives (default) or capo"`
	Objective    string         `yaml:"objective,omitempty" help:"the 'FIGURE' to raise: score (default), length-adjusted, axis:NAME or theme:NAME"`
	Holdout      *int           `yaml:"holdout,omitempty" help:"confirm on at most 'N' examples (default 500); 0 skips confirmation"`
	HoldoutShare float64        `yaml:"holdout_share,omitempty" check:"share" help:"the 'SHARE' of the budget set aside for confirmation (default 0.4)"`
	MaxWords     int            `yaml:"max_words,omitempty" check:"positive" help:"keep prompts within 'N' words (default 400, or more for long seeds)"`
	SteerByMean  bool           `yaml:"steer_by_mean,omitempty" help:"steer by the mean of all judges, not by the first"`
	SpendAll     bool           `yaml:"spend_all,omitempty" help:"keep searching when more is unlikely to pay"`
}

// CompareSettings are the settings that only compare, generate and grade read.
type CompareSettings struct {
	Repeats int    `yaml:"repeats,omitempty" check:"positive" help:"answer each example 'N' times under each prompt (default 1)"`
	Answers []Path `yaml:"answers,omitempty" help:"the 'ANSWERS' to grade: a run, a file, or - for standard input"`
	Ideal   bool   `yaml:"ideal,omitempty" help:"also grade the data's ideal answers, as a baseline"`
}

// AuditSettings are the settings that only an audit reads.
type AuditSettings struct {
	Records     int    `yaml:"records,omitempty" check:"positive" help:"audit a stratified sample of 'N' records (default: all that the budget buys)"`
	Confidence  bool   `yaml:"confidence,omitempty" help:"also ask each judge for the probability that a criterion is met"`
	Verdicts    []Path `yaml:"verdicts,omitempty" help:"a 'FILE' of verdicts made elsewhere, which need no model and no budget"`
	Labels      []Path `yaml:"labels,omitempty" help:"a 'FILE' from hone label that your experts have filled in"`
	SampledFrom Path   `yaml:"sampled_from,omitempty" help:"the 'RUN' that hone label drew that file from"`
}

// ForecastSettings are the settings of the forecast task, under the key forecast.
type ForecastSettings struct {
	Cutoff      string `yaml:"cutoff,omitempty" help:"one 'DATE' at which to cut every record that states no cutoff"`
	Cutoffs     Path   `yaml:"cutoffs,omitempty" help:"a 'TABLE' of patient and cutoff, for records that state none"`
	AtDiagnosis string `yaml:"at_diagnosis,omitempty" help:"cut such records where a diagnosis with these 'WORDS' is first known"`
	WindowDays  int    `yaml:"window_days,omitempty" check:"positive" help:"forecast 'N' days ahead (default 30)"`

	Mode     string            `yaml:"mode,omitempty" oneof:"prompt,agent" help:"the 'WAY' in which the target gets the record: prompt (default) or agent"`
	MaxTurns int               `yaml:"max_turns,omitempty" check:"positive" help:"let an agent take at most 'N' turns (default 6)"`
	Servers  []forecast.Server `yaml:"servers,omitempty"`
	Weights  ForecastWeights   `yaml:"weights,omitempty"`
}

// ForecastWeights are changes to the default [forecast.Weights].
type ForecastWeights struct {
	Meaning     *float64 `yaml:"meaning,omitempty"`
	Keywords    *float64 `yaml:"keywords,omitempty"`
	Timing      *float64 `yaml:"timing,omitempty"`
	Missing     *float64 `yaml:"missing,omitempty"`
	Extra       *float64 `yaml:"extra,omitempty"`
	OnTimeDays  *float64 `yaml:"on_time_days,omitempty"`
	OffTimeDays *float64 `yaml:"off_time_days,omitempty"`
}
