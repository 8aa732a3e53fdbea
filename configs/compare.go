package configs

import (
	"cmp"
	"context"

	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
	"hone/strategies"
)

// CompareSettings are the settings that only compare, generate and grade read.
type CompareSettings struct {
	Repeats int    `yaml:"repeats,omitempty" check:"positive" help:"answer each example 'N' times under each prompt (default 1)"`
	Answers []Path `yaml:"answers,omitempty" help:"the 'ANSWERS' to grade: a run, a file, or - for standard input"`
	Ideal   bool   `yaml:"ideal,omitempty" help:"also grade the data's ideal answers, as a baseline"`
}

// Comparison returns the run of compare, generate or grade that the settings describe.
// Call [Config.Close] when done with it.
func (c *Config) Comparison(ctx context.Context, kind string) (config strategies.Config, err error) {
	config = strategies.Config{
		Sample: c.Examples, Seed: c.Seed, Repeats: c.Repeats, Ideal: c.Ideal,
		AllowSelfJudge: c.AllowSelfJudge, Audit: string(c.AuditRun),
	}
	if c.LengthPenalty != nil || c.Data.builtin() {
		config.LengthPenalty = new(c.penalty())
	}
	if kind != strategies.KindGrade {
		if config.Targets, err = c.loadTargets(); err != nil {
			return config, err
		}
		if config.Prompts, err = c.loadPrompts(); err != nil {
			return config, err
		}
	}
	if kind == strategies.KindCompare || kind == strategies.KindGrade && len(c.Judges) > 0 {
		if config.Judges, err = c.panel(evaluator.Judge{Grading: evaluator.Grading(c.Grading)}); err != nil {
			return config, err
		}
	}
	if kind == strategies.KindGrade {
		c.inheritTask()
	}
	if config.Task, err = c.loadTask(); err != nil {
		return config, err
	}
	// The data comes last, since it may download.
	switch {
	case kind == strategies.KindGrade && len(c.Answers) > 0:
		config.Stored, err = c.storedAnswers(ctx)
	case kind != strategies.KindGrade || c.Ideal:
		config.Examples, err = c.loadExamples(ctx)
	}
	return config, err
}

// inheritTask takes the task and its data from the run that is to be graded, unless they are set.
// Its tool servers stay behind: grading has no use for them, and a run's folder may be someone else's.
func (c *Config) inheritTask() {
	for _, path := range c.Answers {
		if saved, err := ReadSaved(string(path)); err == nil && c.Task == "" && saved.Settings.Task == forecast.Name {
			c.Task, c.Data, c.ForecastSettings = saved.Settings.Task, cmp.Or(c.Data, saved.Settings.Data), saved.Settings.ForecastSettings
			c.Servers = nil
		}
	}
}

func (c *Config) storedAnswers(ctx context.Context) (*strategies.Stored, error) {
	stored, err := strategies.ReadStored(func() ([]*dataset.Example, error) { return c.loadExamples(ctx) }, pathStrings(c.Answers)...)
	if err == nil {
		c.closers = append(c.closers, func() { _ = stored.Close() }) // it only reads
	}
	return stored, err
}
