// Package launch starts, extends and resumes runs.
//
// Every engine goes the same way: settings, plan, run folder, live view, result. An engine gives only its steps.
package launch

import (
	"context"

	"hone/budget"
	"hone/cmd/hone/internal/wire"
	"hone/configs"
	"hone/run"
)

// engine is what stands behind a command that makes a run.
type engine struct {
	defaults  configs.Config // what the file, variables and flags are read over
	simulated bool
	// extends lets it start on the folder of another engine that extends, and go on there with new settings.
	extends bool
	steps   anySteps
}

// steps are an engine's parts, over its own types of configuration, plan and result.
type steps[C, P, R any] struct {
	configure func(*wire.Builder, context.Context) (C, error)
	free      func(C) bool // optional: whether it will call no model, and so needs no budget
	plan      func(C, budget.Amount) (P, error)
	planFor   func(*run.Run, C) (P, error) // plans what is left of a run that exists
	estimate  func(P) budget.Amount
	run       func(context.Context, *run.Run, C) (*R, error)
	read      func(dir string) (*R, error)
}

// anySteps is [steps] of any types.
type anySteps interface {
	prepare(context.Context, *wire.Builder) (job, error)
	readResult(dir string) (any, error)
}

// job is an engine that is configured and ready to run.
type job struct {
	free     bool
	plan     func(budget.Amount) (any, error)
	planFor  func(*run.Run) (any, error)
	estimate func(plan any) budget.Amount
	run      func(context.Context, *run.Run) (any, error) // it may return both
}

func (s steps[C, P, R]) prepare(ctx context.Context, inputs *wire.Builder) (job, error) {
	config, err := s.configure(inputs, ctx)
	if err != nil {
		return job{}, err
	}
	return job{
		free:     s.free != nil && s.free(config),
		plan:     func(caps budget.Amount) (any, error) { return s.plan(config, caps) },
		planFor:  func(r *run.Run) (any, error) { return s.planFor(r, config) },
		estimate: func(plan any) budget.Amount { return s.estimate(plan.(P)) },
		run: func(ctx context.Context, r *run.Run) (any, error) {
			result, err := s.run(ctx, r, config)
			if result == nil {
				return nil, err // and not a nil *R, which an any would not show as nil
			}
			return result, err
		},
	}, nil
}

func (s steps[C, P, R]) readResult(dir string) (any, error) { return s.read(dir) }

// readResult reads a result that is the same in every format of the folder.
func readResult[R any](dir string) (*R, error) {
	result := new(R)
	return result, run.ReadResult(dir, result)
}
