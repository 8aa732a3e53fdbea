package main

import (
	"strings"

	"hone/configs"
	"hone/dataset"
	"hone/forecast"
	"hone/internal/sim"
	"hone/llm"
)

const demoExamples = 1500

func demoEngine() engine {
	return engine{
		use:   "demo",
		short: "Run a whole search offline, on simulated models",
		long: `Demo runs the real search on simulated models and on fictional, model-written examples.
It needs no key and no network, and spends no money. Its figures say nothing about any real model.`,
		example: `  hone demo
  hone demo --task forecast
  hone demo --target small --target large --budget 20`,
		settings: []string{"task", "targets", "judges", "budget", "prompts", "algorithm", "holdout", "seed", "concurrency"},
		defaults: configs.Config{
			Targets: []string{"target"}, Judges: []string{"judge"}, Budget: configs.Budget{USD: 5},
			ForecastSettings: configs.ForecastSettings{Mode: "agent"},
			Simulation:       simulation{sim.New(1)},
		},
		steps: searchSteps,
	}
}

// simulation is the demo's world.
type simulation struct{ world *sim.World }

// Model marks every name, so that no simulated figure stands beside a real model's.
func (s simulation) Model(name string) *llm.Model {
	const mark = "simulated-"
	return s.world.Model(mark + strings.TrimPrefix(name, mark))
}

func (s simulation) Examples(task string) ([]*dataset.Example, error) {
	if task == forecast.Name {
		return s.world.ForecastExamples(demoExamples)
	}
	return s.world.Examples(demoExamples), nil
}
