package launch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"hone/budget"
	"hone/cmd/hone/internal/view"
	"hone/configs"
	"hone/internal/fault"
	"hone/run"
	"hone/strategies"
)

// Resume continues a run with the settings that it keeps. For one that has finished, it prints the result.
func Resume(ctx context.Context, request Request) error {
	dir, file := request.Dir, request.ConfigFile
	status, err := run.ReadStatus(dir)
	if fault.IsMisuse(err) { // a status that is only damaged is written anew
		return err
	}
	saved, e, err := howStarted(dir)
	if err != nil {
		return err
	}
	settings, unheeded, err := saved.Resume(file, request.Flags)
	if err != nil {
		return err
	}
	stderr := view.New(request.Stderr)
	caps, before := budget.Amount(settings.Budget), budget.Amount(saved.Settings.Budget)
	if unheeded != (configs.Budget{}) {
		stderr.Notes(fmt.Sprintf("The budget is %v, not %v: on a resume only --budget changes it.",
			caps, budget.Amount(unheeded)))
	}
	if changed := caps.In(caps.Sub(before)); status.Spent.Share(changed) >= 1 {
		return fault.WithHint(
			fault.Misusef("the run has already spent %v, so a budget of %v buys nothing", status.Spent.In(changed),
				changed),
			"--budget is the new total, not an addition")
	}
	if status.Stopped.Finished() && !status.Live && caps == before && file == "" && !request.DryRun {
		result, err := e.steps.readResult(dir)
		if gaps, canTell := result.(incomplete); err == nil && (!canTell || !gaps.Incomplete()) {
			stderr.Line("This run has finished, and nothing more is spent. A larger --budget extends it.")
			stderr.Blank()
			return request.present(dir, result)
		}
	}
	s := session{
		engine: e, Request: request, command: saved.Command, settings: settings, earlier: saved,
		asBefore: caps == before,
	}
	return s.run(ctx)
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
	e, found := engines[saved.Command]
	if !found {
		return nil, e, fault.WithHint(
			fault.Misusef("%s was started by hone %s, which this version lacks", dir, saved.Command),
			"use the version of hone that made the run")
	}
	e.simulated = e.simulated || saved.Command == strategies.KindCheck && checksADemo(&saved.Settings)
	return saved, e, nil
}
