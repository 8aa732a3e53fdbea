package main

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"hone/budget"
	"hone/configs"
	"hone/internal/fault"
	"hone/internal/terminal"
	"hone/run"
)

func newResumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Continue a run, or extend it with a larger budget",
		Long: `Resume continues a run with the settings that it keeps, and pays for no finished call again.
For a run that has finished it prints the result.

--budget is the new total, not an addition. Concurrency may change too, and through --config so
may each model's address, key variable and rate limits. Any other change is refused.`,
		Example: `  hone resume runs/first
  hone resume runs/first --budget 20
  hone resume runs/first --config new-server.yaml --concurrency 16`,
		Args:              oneRun,
		ValidArgsFunction: completeRun,
		RunE:              resume,
	}
	configs.AddFlags(cmd.Flags(), "budget", "concurrency", "data")
	cmd.Flag("data").Usage = "the `FILE` to which the run's data has moved"
	cmd.Flags().String("config", "", "read changed settings from a YAML `FILE`")
	cmd.Flags().String("run", "", "the run's `FOLDER`, in place of the argument")
	cmd.Flags().Bool("dry-run", false, "check the settings and print the plan for the whole budget, but spend nothing")
	addJSONFlag(cmd)
	return cmd
}

func resume(cmd *cobra.Command, args []string) error {
	dir := runFolder(cmd, args)
	status, err := run.ReadStatus(dir)
	if fault.IsMisuse(err) { // a status that is only damaged is written anew
		return err
	}
	saved, e, err := howStarted(dir)
	if err != nil {
		return err
	}
	file := valueOf(cmd, "config")
	settings, unheeded, err := saved.Resume(file, cmd.Flags())
	if err != nil {
		return err
	}
	stderr := terminal.New(cmd.ErrOrStderr())
	caps, before := budget.Amount(settings.Budget), budget.Amount(saved.Settings.Budget)
	if unheeded != (configs.Budget{}) {
		stderr.Notes("The budget is " + caps.String() + ", not " + budget.Amount(unheeded).String() + ": on a resume only --budget changes it.")
	}
	if changed := caps.In(caps.Sub(before)); status.Spent.Share(changed) >= 1 {
		return fault.WithHint(fault.Misusef("the run has already spent %v, so a budget of %v buys nothing", status.Spent.In(changed), changed),
			"--budget is the new total, not an addition")
	}
	if status.Stopped.Finished() && !status.Live && caps == before && file == "" && !isOn(cmd, "dry-run") {
		result, err := e.steps.readResult(dir)
		if gaps, canTell := result.value.(incomplete); err == nil && (!canTell || !gaps.Incomplete()) {
			stderr.Line("This run has finished, and nothing more is spent. A larger --budget extends it.")
			stderr.Blank()
			return present(cmd, dir, result)
		}
	}
	s := sitting{engine: e, cmd: cmd, settings: settings, dir: dir, earlier: saved, resuming: true}
	return s.hold()
}

// incomplete is a result that may lack calls which failed, and which a resume tries again.
type incomplete interface{ Incomplete() bool }

func howStarted(dir string) (*configs.Saved, engine, error) {
	saved, err := configs.ReadSaved(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, engine{}, fault.WithHint(fault.Misusef("%s has no %s to resume from", dir, configs.SavedFile),
			"it was stopped before it began, or made by a program of yours: run that command again")
	} else if err != nil {
		return nil, engine{}, err
	}
	e, found := findEngine(saved.Command)
	if !found {
		return nil, e, fault.WithHint(fault.Misusef("%s was started by hone %s, which this version lacks", dir, saved.Command),
			"use the version of hone that made the run")
	}
	return saved, e, nil
}

func runFolder(cmd *cobra.Command, args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	return valueOf(cmd, "run")
}
