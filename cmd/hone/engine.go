package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"hone/budget"
	"hone/configs"
	"hone/internal/rundir"
	"hone/internal/terminal"
	"hone/run"
)

// engine is a command that makes a run. All of them share one flow: settings, plan, run folder,
// live view, signals, result and resume. An engine gives only its words and its steps.
type engine struct {
	use, short, long, example string

	settings []string       // the keys of those that it offers as flags
	argument string         // the key, among them, that its arguments set; "" when it takes none
	defaults configs.Config // what the file, variables and flags are read over
	// extends lets it start on the folder of another engine that extends, and go on there with new settings.
	extends bool
	steps   stepper
}

// steps are an engine's parts, over its own types of configuration, plan and result.
type steps[C, P, R any] struct {
	configure  func(*configs.Config, context.Context) (C, error)
	free       func(C) bool // optional: whether it will call no model, and so needs no budget
	plan       func(C, budget.Amount) (P, error)
	run        func(context.Context, *run.Run, C) (*R, error)
	showPlan   func(*terminal.Printer, P)
	showResult func(p *terminal.Printer, result *R, dir string) // the flow adds the spend and the files
}

// stepper is [steps] of any types.
type stepper interface {
	prepare(context.Context, *configs.Config) (job, error)
	readResult(dir string) (*shown, error)
}

// job is an engine that is configured and ready to run.
type job struct {
	free bool
	plan func(budget.Amount) (*shown, error)
	run  func(context.Context, *run.Run) (*shown, error) // it may return both
}

// shown is a value with the way to show it to a person.
type shown struct {
	value any
	show  func(*terminal.Printer)
}

func (s steps[C, P, R]) prepare(ctx context.Context, settings *configs.Config) (job, error) {
	config, err := s.configure(settings, ctx)
	if err != nil {
		return job{}, err
	}
	return job{
		free: s.free != nil && s.free(config),
		plan: func(caps budget.Amount) (*shown, error) {
			plan, err := s.plan(config, caps)
			return &shown{plan, func(p *terminal.Printer) { s.showPlan(p, plan) }}, err
		},
		run: func(ctx context.Context, r *run.Run) (*shown, error) {
			result, err := s.run(ctx, r, config)
			return s.shown(result, r.Dir()), err
		},
	}, nil
}

func (s steps[C, P, R]) readResult(dir string) (*shown, error) {
	result := new(R)
	return s.shown(result, dir), run.ReadResult(dir, result)
}

func (s steps[C, P, R]) shown(result *R, dir string) *shown {
	if result == nil {
		return nil
	}
	return &shown{result, func(p *terminal.Printer) { s.showResult(p, result, dir) }}
}

func (e engine) name() string { return strings.Fields(e.use)[0] }

func (e engine) command() *cobra.Command {
	cmd := &cobra.Command{Use: e.use, Short: e.short, Long: e.long, Example: e.example, RunE: e.start}
	if e.argument == "" {
		cmd.Args, cmd.ValidArgsFunction = noArguments, cobra.NoFileCompletions
	}
	configs.AddFlags(cmd.Flags(), e.settings...)
	file := "read settings from a YAML `FILE`"
	if e.defaults.Simulation == nil {
		file += " (default: ./" + configs.DefaultFile + ")"
	}
	cmd.Flags().String("config", "", file)
	cmd.Flags().String("run", "", "keep the run in this `FOLDER` (default: a new one under ./"+rundir.Parent+")")
	cmd.Flags().Bool("dry-run", false, "check everything and print the plan, but spend nothing")
	addJSONFlag(cmd)
	return cmd
}

// findEngine returns the engine that a run's saved settings name.
func findEngine(name string) (e engine, found bool) {
	for _, e := range engines() {
		if e.name() == name {
			return e, true
		}
	}
	return engine{}, false
}
