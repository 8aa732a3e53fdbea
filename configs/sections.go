package configs

import "hone/forecast"

// SearchSettings are the settings that only a search reads.
type SearchSettings struct {
	Baseline     BaselineSource `yaml:"baseline,omitempty"`
	Edit         string         `yaml:"edit,omitempty" oneof:"add,any"`
	Guards       Guards         `yaml:"guards,omitempty" flag:"guard"`
	Writer       string         `yaml:"writer,omitempty"`
	Algorithm    string         `yaml:"algorithm,omitempty" oneof:"directives,capo"`
	Objective    string         `yaml:"objective,omitempty"`
	Test         DataSource     `yaml:"test,omitempty"`
	Holdout      *int           `yaml:"holdout,omitempty"`
	HoldoutShare float64        `yaml:"holdout_share,omitempty" check:"share"`
	MaxWords     int            `yaml:"max_words,omitempty" check:"positive"`
	SteerByMean  bool           `yaml:"steer_by_mean,omitempty"`
	SpendAll     bool           `yaml:"spend_all,omitempty"`
	SplitSeed    *uint64        `yaml:"split_seed,omitempty"`
}

// CompareSettings are the settings that only compare, generate and grade read.
type CompareSettings struct {
	Repeats int    `yaml:"repeats,omitempty" check:"positive"`
	Answers []Path `yaml:"answers,omitempty"`
	Ideal   bool   `yaml:"ideal,omitempty"`
}

// CheckSettings are the settings that only a check reads.
type CheckSettings struct {
	Reference Path   `yaml:"reference,omitempty"`
	Against   string `yaml:"against,omitempty"`
}

// AuditSettings are the settings that only an audit reads.
type AuditSettings struct {
	Records     int    `yaml:"records,omitempty" check:"positive"`
	Confidence  bool   `yaml:"confidence,omitempty"`
	Verdicts    []Path `yaml:"verdicts,omitempty"`
	Labels      []Path `yaml:"labels,omitempty"`
	SampledFrom Path   `yaml:"sampled_from,omitempty"`
}

// ForecastSettings are the settings of the forecast task, under the key forecast.
type ForecastSettings struct {
	Cutoff      string `yaml:"cutoff,omitempty"`
	Cutoffs     Path   `yaml:"cutoffs,omitempty"`
	AtDiagnosis string `yaml:"at_diagnosis,omitempty"`
	WindowDays  int    `yaml:"window_days,omitempty" check:"positive"`

	Mode     string            `yaml:"mode,omitempty" oneof:"prompt,agent"`
	MaxTurns int               `yaml:"max_turns,omitempty" check:"positive"`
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
