package wire

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hone/configs"
	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
	"hone/internal/fault"
	"hone/internal/worker"
	"hone/run"
)

func weightsOver(w configs.ForecastWeights, defaults forecast.Weights) forecast.Weights {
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

func (b *Builder) forecastTask() (evaluator.Task, error) {
	s, defaults := b.ForecastSettings, forecast.Defaults()
	task, err := forecast.New(forecast.Settings{
		Mode: cmp.Or(forecast.Mode(s.Mode), defaults.Mode), MaxTurns: cmp.Or(s.MaxTurns, defaults.MaxTurns),
		Servers: s.Servers, Weights: weightsOver(s.Weights, defaults.Weights),
	})
	if err != nil {
		return nil, err
	}
	b.closers = append(b.closers, task.Close)
	if len(s.Servers) > 0 {
		names := make([]string, len(s.Servers))
		for i, server := range s.Servers {
			names[i] = server.Name
			if len(server.Command) > 0 {
				b.willRun("tool server "+server.Name, worker.Command{Args: server.Command}, b.SavedIn())
			}
		}
		b.note("What the target passes to a tool may carry patient data. Tool servers: " +
			strings.Join(names, ", ") + ".")
	}
	return task, nil
}

func (b *Builder) forecastExamples(
	ctx context.Context, _ dataset.Reader, from configs.DataSource,
) ([]*dataset.Example, error) {
	if from == "" || from.Builtin() {
		return nil, fault.WithHint(fault.Misusef("the forecast task needs your own records"),
			"give --data a file of cases, a FHIR export or a folder of them; hone demo --task forecast needs none")
	}
	s := b.ForecastSettings
	selection := forecast.Selection{
		Cutoff: s.Cutoff, Cutoffs: string(s.Cutoffs), AtDiagnosis: s.AtDiagnosis, WindowDays: s.WindowDays,
	}
	examples, skipped, err := forecast.Load(ctx, string(from), selection)
	if slices.ContainsFunc(append(pathStrings(b.Answers), b.Dir), beganInFormat1) {
		today := dataset.Hash(examples)
		selection.Format1 = true
		examples, skipped, err = forecast.Load(ctx, string(from), selection)
		if err == nil && dataset.Hash(examples) != today {
			b.note("The records are read as when these answers began, which counted proposals as actions and " +
				"missed some notes. Start a new run for scores without those faults.")
		}
	}
	if err == nil && skipped != (forecast.Skipped{}) {
		b.note("Left out of the data: " + skipped.String() + ".")
	}
	return examples, err
}

func beganInFormat1(dir string) bool { return dir != "" && run.FirstFormat(dir) == 1 }

// inheritForecast leaves the run's tool servers behind: grading has no use for them, and the folder may be
// someone else's.
func (b *Builder) inheritForecast(from *configs.Config) {
	b.Data, b.ForecastSettings = cmp.Or(b.Data, from.Data), from.ForecastSettings
	b.Servers = nil
}
