package terminal

import (
	"fmt"

	"hone/budget"
	"hone/internal/phrase"
	"hone/run"
)

// Simulated says that no figure comes from a real model.
func (p *Printer) Simulated() {
	p.Say(Caution, "SIMULATED: no real model is called, no money is spent, and the examples are model-written and fictional. "+
		"These figures say nothing about any real model.")
}

// Summary writes what a run spent, in all and by role.
func (p *Printer) Summary(s run.Summary) {
	if len(s.ByRole) == 0 {
		return
	}
	heading := "Spent"
	if s.Simulated {
		heading = "Spent (simulated)"
	}
	p.Heading("%s: %s", heading, phrase.Spent(s))
	var rows [][]string
	for _, c := range s.ByRole {
		rows = append(rows, []string{string(c.Role), c.Model, phrase.Count(c.Calls), phrase.Count(c.Tokens), budget.Dollars(c.USD)})
	}
	rows = append(rows, []string{"all", "", phrase.Count(s.Spent.Calls), phrase.Count(s.Spent.Tokens), budget.Dollars(s.Spent.USD)})
	p.Table([]string{"role", "model", "calls", "tokens", "cost"}, rows)
	p.Notes(phrase.Unconfirmed(s)...)
}

// Status writes the state of a run, live or not.
func (p *Printer) Status(s run.Status) {
	if s.Simulated {
		p.Simulated()
	}
	fields := []Field{{"kind", s.Kind}, {"state", state(s)}}
	if s.Live {
		p.Fields(append(fields, liveFields(s, 0, 0)...)...)
		return
	}
	if !s.Stopped.Finished() {
		fields = append(fields, Field{"stage", stage(s.Activity)}, Field{"best", s.Activity.Best}, Field{"last error", s.Traffic.LastError})
	}
	p.Fields(append(fields, Field{"ran for", phrase.Clock(s.Spent.Time)})...)
	p.Summary(s.Summary)
}

// Restored says what a resume found.
func (p *Printer) Restored(s run.Status) {
	p.Line("Resuming with %s restored, at no further cost. Spent so far: %s.", phrase.Counted(s.Restored.Calls, "finished call"), phrase.Spent(s.Summary))
	if lost := s.Restored.Lost; lost.Calls > 0 {
		p.Notes(fmt.Sprintf("The last process died with %s in flight. The worst case is counted as spent: %s.", phrase.Counted(lost.Calls, "call"), phrase.Cost(lost)))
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
