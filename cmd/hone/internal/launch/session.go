package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"hone/budget"
	"hone/cmd/hone/internal/view"
	"hone/cmd/hone/internal/wire"
	"hone/configs"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/report"
	"hone/run"
)

// session is one process's work on a run, from its settings to its result.
type session struct {
	engine
	Request  // its Dir is "" until a new run without one is given a folder
	command  string
	settings *configs.Config
	earlier  *configs.Saved // how the run was last started; nil for a new one
	asBefore bool           // it goes on with a plan that an earlier session showed

	stderr *view.Printer
	inputs *wire.Builder
	piped  *pipedInputs
}

// run checks all that can be checked for nothing, and only then touches the run's folder.
func (s *session) run(ctx context.Context) (err error) {
	s.stderr = view.New(s.Stderr)
	s.piped, err = copyPiped(s.settings)
	defer s.piped.remove()
	if err != nil {
		return err
	}
	s.inputs = wire.New(s.settings, s.simulated)
	s.inputs.Dir, s.inputs.Report = s.Dir, s.stderr.Aside
	defer s.inputs.Close()
	work, err := s.prepare(ctx)
	if err != nil {
		return err
	}
	s.stderr.Notes(s.inputs.Notes()...)
	if err := s.consent(ctx); err != nil {
		return err
	}
	caps, err := s.settings.Caps()
	if err != nil && !work.free {
		return err
	}
	if s.DryRun || !s.asBefore && !work.free {
		plan, err := s.plan(work, caps)
		if err != nil {
			return s.piped.explain(err)
		}
		if err := s.showPlan(plan, s.savings(work, caps, plan)); err != nil || s.DryRun {
			return err
		}
	}
	// An interrupt also ends the program that feeds a pipe, so what was read may be only a part.
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.open(ctx, work, caps)
}

func (s *session) prepare(ctx context.Context) (job, error) {
	progress, end := s.stderr.Download()
	defer end()
	s.inputs.Progress = progress
	work, err := s.steps.prepare(ctx, s.inputs)
	if err == nil && !s.DryRun {
		err = s.inputs.CheckKeys()
	}
	return work, s.piped.explain(err)
}

// plan allows for what an existing run has done. That run is only read, so that neither a dry run nor an extension
// that the engine refuses changes it.
func (s *session) plan(work job, caps budget.Amount) (any, error) {
	if s.earlier == nil {
		return work.plan(caps)
	}
	options := s.options(work, caps)
	options.ReadOnly = true
	r, err := run.Open(s.Dir, options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return work.planFor(r)
}

func (s *session) options(work job, caps budget.Amount) run.Options {
	return run.Options{Budget: caps, Concurrency: s.settings.Concurrency, NoCalls: work.free}
}

// showPlan prints a plan: as the result of a dry run, and otherwise as a first word on standard error.
func (s *session) showPlan(plan any, savings []saving) error {
	page, err := report.Of(plan)
	if err != nil {
		return err
	}
	show := func(p *view.Printer) {
		if s.simulated {
			p.Simulated()
		}
		_ = page.WriteText(p) // the printer keeps the error
		p.Notes(s.inputs.BatchNotes()...)
		for _, saving := range savings {
			p.Notes(saving.String())
		}
	}
	if s.DryRun {
		if s.JSON {
			s.stderr.Notes(s.inputs.BatchNotes()...)
		}
		if plan, err = withSavings(plan, savings); err != nil {
			return err
		}
		return s.Print(plan, show)
	}
	show(s.stderr)
	return nil
}

// open does the work in the run's folder, and leaves none behind for a new run that never got going.
func (s *session) open(ctx context.Context, work job, caps budget.Amount) error {
	s.OnOpen()
	folder, err := claimFolder(s.Dir, s.command)
	if err != nil {
		return err
	}
	s.Dir = folder.dir
	r, err := run.Open(s.Dir, s.options(work, caps))
	if err != nil {
		folder.removeIfEmpty()
		return err
	}
	defer r.Close()
	if s.earlier == nil { // another process may have come and gone while the data loaded
		if s.earlier, err = s.occupant(s.Dir); err != nil {
			return err
		}
	}
	result, err := s.work(ctx, r, work)
	status, stopped := r.Status(), run.StopFor(err)
	switch {
	case s.earlier == nil && (stopped == run.Paused || stopped == run.Failed) && onlyProbed(status):
		// It froze the settings that are at fault, so it could be neither resumed nor started again.
		return neverBegan(errors.Join(err, r.Close(), folder.undo()), status.Spent.USD)
	case s.earlier != nil && stopped == run.Failed && fault.IsMisuse(err):
		return errors.Join(err, saveSettings(r, s.earlier.Command, &s.earlier.Settings))
	}
	err = cmp.Or(err, r.Close())
	if result != nil {
		err = cmp.Or(err, s.present(s.Dir, result))
	}
	s.stderr.LeftAtProviders(r.Client().Batches(), s.Dir)
	return resumable(err, s.Dir)
}

func (s *session) work(ctx context.Context, r *run.Run, work job) (result any, err error) {
	if !s.piped.isEmpty() {
		if err := s.piped.moveTo(r); err != nil {
			return nil, err
		}
		if work, err = s.prepare(ctx); err != nil { // an engine may read its input again while it runs
			return nil, err
		}
	}
	if err := saveSettings(r, s.command, s.settings); err != nil {
		return nil, err
	}
	s.recordConsent()
	s.stderr.Blank()
	s.stderr.Verbatim("Run:", s.Dir)
	if s.earlier != nil {
		s.stderr.Restored(r.Status())
	}
	defer s.stderr.Blank()
	refresh, stop := s.stderr.Watch(ctx, r.Status, shell.Command("resume", s.Dir))
	defer stop()
	r.Client().AfterProbe(refresh)
	return work.run(ctx, r)
}

func saveSettings(r *run.Run, command string, settings *configs.Config) error {
	return r.WriteFile(configs.SavedFile, func(w io.Writer) error { return settings.Save(w, command, r.Dir()) })
}

// onlyProbed reports whether no model has been heard from in a role more than once.
func onlyProbed(s run.Status) bool {
	return s.Spent.Evaluations == 0 && s.Traffic.Missing == 0 && s.Traffic.Answered <= int64(len(s.ByRole)) &&
		s.Traffic.Batches.Models == nil
}

func neverBegan(err error, usd float64) error {
	if usd > 0 {
		err = fmt.Errorf("%w (trying the models cost up to %s)", err, budget.Dollars(usd))
	}
	return fault.WithHint(err,
		fault.Hint(err)+"\nthe run did not begin, so it has no folder: put that right, then run the same command again")
}

// resumable adds to an error's hint the command that continues the run. It returns nil for nil.
func resumable(err error, dir string) error {
	return fault.WithHint(err,
		fault.Hint(err)+"\neverything paid for is kept; continue with: "+shell.Command("resume", dir))
}
