package configs

import (
	"cmp"
	"context"
	"strings"

	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
	"hone/internal/fault"
)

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

func (w ForecastWeights) over(defaults forecast.Weights) forecast.Weights {
	return forecast.Weights{
		Meaning:     *cmp.Or(w.Meaning, &defaults.Meaning),
		Keywords:    *cmp.Or(w.Keywords, &defaults.Keywords),
		Timing:      *cmp.Or(w.Timing, &defaults.Timing),
		Missing:     *cmp.Or(w.Missing, &defaults.Missing),
		Extra:       *cmp.Or(w.Extra, &defaults.Extra),
		OnTimeDays:  *cmp.Or(w.OnTimeDays, &defaults.OnTimeDays),
		OffTimeDays: *cmp.Or(w.OffTimeDays, &defaults.OffTimeDays),
	}
}

func (c *Config) forecastTask() (evaluator.Task, error) {
	s, defaults := c.ForecastSettings, forecast.Defaults()
	task, err := forecast.New(forecast.Settings{
		Mode: cmp.Or(forecast.Mode(s.Mode), defaults.Mode), MaxTurns: cmp.Or(s.MaxTurns, defaults.MaxTurns),
		Servers: s.Servers, Weights: s.Weights.over(defaults.Weights),
	})
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, task.Close)
	if len(s.Servers) > 0 {
		names := make([]string, len(s.Servers))
		for i, server := range s.Servers {
			names[i] = server.Name
		}
		c.note("What the target passes to a tool may carry patient data. Tool servers: " + strings.Join(names, ", ") + ".")
	}
	return task, nil
}

func (c *Config) forecastExamples(ctx context.Context) ([]*dataset.Example, error) {
	if c.Data == "" || c.Data.builtin() {
		return nil, fault.WithHint(fault.Misusef("the forecast task needs your own records"),
			"give --data a file of cases, a FHIR export or a folder of them; hone demo --task forecast needs none")
	}
	s := c.ForecastSettings
	examples, skipped, err := forecast.Load(ctx, string(c.Data),
		forecast.Selection{Cutoff: s.Cutoff, Cutoffs: string(s.Cutoffs), AtDiagnosis: s.AtDiagnosis, WindowDays: s.WindowDays})
	if err == nil && skipped != (forecast.Skipped{}) {
		c.note("Left out of the data: " + skipped.String() + ".")
	}
	return examples, err
}
