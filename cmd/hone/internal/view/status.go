package view

import (
	"fmt"

	"hone/budget"
	"hone/internal/phrase"
	"hone/internal/shell"
	"hone/internal/terminal"
	"hone/llm"
	"hone/report"
	"hone/run"
)

// Simulated says that no figure comes from a real model.
func (p *Printer) Simulated() { p.Banner("Simulated", phrase.Simulated) }

// Status writes the state of a run, live or not.
func (p *Printer) Status(s run.Status) {
	if s.Simulated {
		p.Simulated()
	}
	fields := []terminal.Field{field("kind", s.Kind), field("state", state(s))}
	if s.Live {
		p.Fields(append(fields, liveFields(s, 0, 0)...)...)
		p.Notes(s.Notes...)
		return
	}
	if !s.Stopped.Finished() {
		fields = append(fields,
			field("stage", stage(s.Activity)), field("best", s.Activity.Best), field("last error", s.Traffic.LastError))
	}
	p.Fields(append(fields, field("ran for", phrase.Clock(s.Spent.Time)))...)
	p.Notes(s.Notes...)
	if spend, err := report.Of(s.Summary); err == nil {
		_ = spend.WriteText(p) // the printer keeps the error
	}
}

// Batches describes the batches that are running, or is "" with none.
func Batches(b llm.Batches) string {
	if b.Running == 0 {
		return ""
	}
	count := "1 batch"
	if b.Running > 1 {
		count = phrase.Count(b.Running) + " batches"
	}
	return fmt.Sprintf("%s of %s, holding %s", count, phrase.Counted(b.Calls, "call"), b.Held.Of(budget.Amount{}))
}

// LeftAtProviders says what a run that is not live still has with its providers, if anything.
func (p *Printer) LeftAtProviders(b llm.Batches, dir string) {
	switch {
	case b.Running > 0:
		p.Notes("Still running at the provider: " + Batches(b) + " of the budget. A resume collects the results.")
		p.Verbatim("To cancel instead:", shell.Command("cancel", dir))
	case b.Undeleted > 0:
		p.Notes("The provider still stores conversations from this run's batches, as deleting them failed.")
		p.Verbatim("Try again with:", shell.Command("cancel", dir))
	}
}

// Restored says what a resume found.
func (p *Printer) Restored(s run.Status) {
	p.Line("Resuming with %s restored, at no further cost. Spent so far: %s.",
		phrase.Counted(s.Restored.Calls, "finished call"), s.Spent.Of(s.Budget))
	if lost := s.Restored.Lost; lost.Calls > 0 {
		p.Notes(fmt.Sprintf("The last process died with %s in flight. The worst case is counted as spent: %s.",
			phrase.Counted(lost.Calls, "call"), lost.Of(budget.Amount{})))
	}
}

func state(s run.Status) string {
	switch {
	case s.Live:
		return fmt.Sprintf("running, as process %d", s.PID)
	case s.Killed:
		return "interrupted: its process was killed"
	case s.Stopped == run.Budget:
		return "done: the budget is spent"
	case s.Stopped == run.Converged:
		return "done: more search was unlikely to pay"
	}
	return string(s.Stopped)
}
