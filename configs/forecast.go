package configs

import (
	"context"

	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
)

// ForecastSettings are the settings of the forecast task, under the key forecast.
type ForecastSettings struct{}

func (c *Config) forecastTask() (evaluator.Task, error) {
	task, err := forecast.New(forecast.Defaults())
	if err != nil {
		return nil, err
	}
	c.closers = append(c.closers, task.Close)
	return task, nil
}

func (c *Config) forecastExamples(ctx context.Context) ([]*dataset.Example, error) {
	examples, _, err := forecast.Load(ctx, string(c.Data), forecast.Selection{})
	return examples, err
}
