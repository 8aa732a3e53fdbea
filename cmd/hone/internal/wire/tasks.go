package wire

import (
	"cmp"
	"context"

	"hone/configs"
	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
	"hone/llm"
)

// task is all that the command knows of one value of the task setting.
type task struct {
	build    func(*Builder) (evaluator.Task, error)
	examples func(*Builder, context.Context) ([]*dataset.Example, error)
	// simulate returns n fictional examples for the demo.
	simulate func(b *Builder, n int) ([]*dataset.Example, error)
	// inherit takes what grading needs from the settings of the run that made the answers. It is optional.
	inherit func(b *Builder, from *configs.Config)
	yesOrNo bool // it asks a judge nothing but whether criteria are met
}

const (
	defaultTask       = "rubric"
	simulatedExamples = 1500
)

// tasks has an entry for each name that [configs.Config.Task] allows.
var tasks = map[string]task{
	defaultTask: {
		yesOrNo: true,
		build:   func(*Builder) (evaluator.Task, error) { return evaluator.Rubric{}, nil },
		examples: func(b *Builder, ctx context.Context) ([]*dataset.Example, error) {
			return dataset.Load(ctx, string(cmp.Or(b.Data, "main")), b.Progress)
		},
		simulate: func(b *Builder, n int) ([]*dataset.Example, error) {
			if beganInFormat1(b.Dir) {
				return b.world.Format1Examples(n), nil
			}
			return b.world.Examples(n), nil
		},
	},
	forecast.Name: {
		build:    (*Builder).forecastTask,
		examples: (*Builder).forecastExamples,
		simulate: func(b *Builder, n int) ([]*dataset.Example, error) { return b.world.ForecastExamples(n) },
		inherit:  (*Builder).inheritForecast,
	},
}

func (b *Builder) task() task { return tasks[cmp.Or(b.Task, defaultTask)] }

func (b *Builder) loadTask() (evaluator.Task, error) {
	for _, made := range b.made {
		if err := llm.CheckWrites(made.model, "judge the task "+b.Task); err != nil && !b.task().yesOrNo {
			return nil, err
		}
	}
	return b.task().build(b)
}

// loadExamples returns all of the task's examples. It downloads an official set on first use.
func (b *Builder) loadExamples(ctx context.Context) (examples []*dataset.Example, err error) {
	if b.world != nil {
		examples, err = b.task().simulate(b, simulatedExamples)
	} else {
		examples, err = b.task().examples(b, ctx)
	}
	b.applyDefaults(examples)
	return examples, err
}

// inheritTask takes the task from the run that is to be graded, unless one is set.
func (b *Builder) inheritTask() {
	for _, path := range b.Answers {
		saved, err := configs.ReadSaved(string(path))
		if err != nil || b.Task != "" {
			continue
		}
		if inherit := tasks[saved.Settings.Task].inherit; inherit != nil {
			b.Task = saved.Settings.Task
			inherit(b, &saved.Settings)
		}
	}
}
