package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"hone/budget"
	"hone/configs"
	"hone/internal/fault"
	"hone/internal/report"
	"hone/internal/rundir"
	"hone/internal/shell"
	"hone/internal/terminal"
	"hone/run"
)

// sitting is one process's turn at a run, from its settings to its result.
type sitting struct {
	engine
	cmd      *cobra.Command
	settings *configs.Config
	dir      string         // "" until a new run without --run is given one
	earlier  *configs.Saved // how the run was last started; nil for a new one
	resuming bool           // its plan was shown in an earlier sitting

	stderr *terminal.Printer
	piped  *configs.Piped
}

// hold checks all that can be checked for nothing, and only then touches the run's folder.
func (s *sitting) hold() (err error) {
	s.stderr = terminal.New(s.cmd.ErrOrStderr())
	s.piped, err = s.settings.CopyPiped()
	defer s.piped.Close()
	if err != nil {
		return err
	}
	defer s.settings.Close()
	work, err := s.prepare()
	if err != nil {
		return err
	}
	s.stderr.Notes(s.settings.Notes()...)
	caps, err := s.settings.Caps()
	if err != nil && !work.free {
		return err
	}
	if dry := isOn(s.cmd, "dry-run"); dry || !s.resuming && !work.free {
		plan, err := work.plan(caps)
		if err != nil {
			return s.piped.Explain(err)
		}
		if dry {
			return printResult(s.cmd, plan.value, s.labelled(plan.show))
		}
		s.labelled(plan.show)(s.stderr)
	}
	// An interrupt also ends the program that feeds a pipe, so what was read may be only a part.
	if err := s.cmd.Context().Err(); err != nil {
		return err
	}
	return s.open(work, caps)
}

func (s *sitting) prepare() (job, error) {
	progress, end := s.stderr.Download()
	defer end()
	s.settings.Progress, s.settings.Simulation = progress, s.defaults.Simulation
	work, err := s.steps.prepare(s.cmd.Context(), s.settings)
	if err == nil && !isOn(s.cmd, "dry-run") {
		err = s.settings.CheckKeys()
	}
	return work, s.piped.Explain(err)
}

// labelled marks a simulated plan as such.
func (s *sitting) labelled(show func(*terminal.Printer)) func(*terminal.Printer) {
	return func(p *terminal.Printer) {
		if s.settings.Simulation != nil {
			p.Simulated()
		}
		show(p)
	}
}

// open does the work in the run's folder, and leaves none behind for a new run that never got going.
func (s *sitting) open(work job, caps budget.Amount) error {
	runIsOpen.Store(true)
	folder, err := rundir.New(s.dir, s.name())
	if err != nil {
		return err
	}
	s.dir = folder.Dir
	r, err := run.Open(s.dir, run.Options{Budget: caps, Concurrency: s.settings.Concurrency, NoCalls: work.free})
	if err != nil {
		folder.RemoveIfEmpty()
		return err
	}
	defer r.Close()
	if s.earlier == nil { // another process may have come and gone while the data loaded
		if s.earlier, err = s.occupant(s.dir); err != nil {
			return err
		}
	}
	result, err := s.work(r, work)
	status, stopped := r.Status(), run.StopFor(err)
	switch {
	case s.earlier == nil && (stopped == run.Paused || stopped == run.Failed) && onlyProbed(status):
		// It froze the settings that are at fault, so it could be neither resumed nor started again.
		return neverBegan(errors.Join(err, r.Close(), folder.Undo()), status.Spent.USD)
	case s.earlier != nil && stopped == run.Failed && fault.IsMisuse(err):
		return errors.Join(err, saveSettings(r, s.earlier.Command, &s.earlier.Settings))
	}
	err = cmp.Or(err, r.Close())
	if result != nil {
		err = cmp.Or(err, present(s.cmd, s.dir, result))
	}
	return resumable(err, s.dir)
}

func (s *sitting) work(r *run.Run, work job) (result *shown, err error) {
	if s.piped.Any() {
		if err := s.piped.MoveTo(r); err != nil {
			return nil, err
		}
		if work, err = s.prepare(); err != nil { // an engine may read its input again while it runs
			return nil, err
		}
	}
	if err := saveSettings(r, s.name(), s.settings); err != nil {
		return nil, err
	}
	s.stderr.Blank()
	s.stderr.Verbatim("Run:", s.dir)
	if s.earlier != nil {
		s.stderr.Restored(r.Status())
	}
	defer s.stderr.Blank()
	defer s.stderr.Watch(s.cmd.Context(), r.Status, shell.Command("resume", s.dir))()
	return work.run(s.cmd.Context(), r)
}

func saveSettings(r *run.Run, command string, settings *configs.Config) error {
	return r.WriteFile(configs.SavedFile, func(w io.Writer) error { return settings.Save(w, command, r.Dir()) })
}

// onlyProbed reports whether no model has been heard from in a role more than once.
func onlyProbed(s run.Status) bool {
	return s.Spent.Evaluations == 0 && s.Traffic.Missing == 0 && s.Traffic.Answered <= int64(len(s.ByRole))
}

func neverBegan(err error, usd float64) error {
	if usd > 0 {
		err = fmt.Errorf("%w (trying the models cost up to %s)", err, budget.Dollars(usd))
	}
	return fault.WithHint(err, fault.Hint(err)+"\nthe run did not begin, so it has no folder: put that right, then run the same command again")
}

// resumable adds to an error's hint the command that continues the run. It returns nil for nil.
func resumable(err error, dir string) error {
	return fault.WithHint(err, fault.Hint(err)+"\neverything paid for is kept; continue with: "+shell.Command("resume", dir))
}

// present writes the report of the run in dir, finished or not, and prints its result.
func present(cmd *cobra.Command, dir string, result *shown) error {
	var summary run.Summary
	if err := run.ReadResult(dir, &summary); err != nil {
		return err
	}
	page, reportErr := report.Write(dir) // if it fails, the result is printed all the same
	err := printResult(cmd, result.value, func(p *terminal.Printer) {
		if summary.Simulated {
			p.Simulated()
		}
		result.show(p)
		p.Summary(summary)
		if reportErr == nil {
			p.Blank()
			p.Verbatim("Report:", page)
		}
	})
	return cmp.Or(err, reportErr)
}
