package wire

import (
	"cmp"
	"context"

	"hone/configs"
	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
	"hone/internal/fault"
	"hone/llm"
)

// task is all that the command knows of one value of the task setting.
type task struct {
	build    func(*Builder) (evaluator.Task, error)
	examples func(*Builder, context.Context, dataset.Reader, configs.DataSource) ([]*dataset.Example, error)
	// holds reports whether the data at a path looks like the task's own. It is optional.
	holds func(path string) bool
	// sharesRubric says that the setting rubric applies.
	sharesRubric bool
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
		build:   (*Builder).rubricTask, examples: (*Builder).rubricExamples, sharesRubric: true,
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
		holds:    forecast.HoldsRecords,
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
	if b.Rubric != "" && !b.task().sharesRubric {
		return nil, fault.WithHint(fault.Misusef("the task %s takes no shared rubric", b.Task),
			"leave out the setting rubric")
	}
	return b.task().build(b)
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
