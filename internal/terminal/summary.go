package terminal

import (
	"fmt"
	"strings"

	"hone/budget"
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
	p.Heading("%s: %s", heading, spentOf(s))
	var rows [][]string
	for _, c := range s.ByRole {
		rows = append(rows, []string{string(c.Role), c.Model, count(c.Calls), count(c.Tokens), budget.Dollars(c.USD)})
	}
	rows = append(rows, []string{"all", "", count(s.Spent.Calls), count(s.Spent.Tokens), budget.Dollars(s.Spent.USD)})
	p.Table([]string{"role", "model", "calls", "tokens", "cost"}, rows)
	if unconfirmed := s.Spent.Unconfirmed; unconfirmed.Calls > 0 {
		p.Notes(fmt.Sprintf("No bill arrived for %s, so the worst case is counted: %s.", counted(unconfirmed.Calls, "call"), cost(unconfirmed)))
	}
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
	p.Fields(append(fields, Field{"ran for", clock(s.Spent.Time)})...)
	p.Summary(s.Summary)
}

// Restored says what a resume found.
func (p *Printer) Restored(s run.Status) {
	p.Line("Resuming with %s restored, at no further cost. Spent so far: %s.", counted(s.Restored.Calls, "finished call"), spentOf(s.Summary))
	if lost := s.Restored.Lost; lost.Calls > 0 {
		p.Notes(fmt.Sprintf("The last process died with %s in flight. The worst case is counted as spent: %s.", counted(lost.Calls, "call"), cost(lost)))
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

// spentOf writes the spend in each unit that is capped: $4.20 of $10.00, 310 of 500 calls.
func spentOf(s run.Summary) string {
	var parts []string
	add := func(capped bool, spent, limit string) {
		if capped {
			parts = append(parts, spent+" of "+limit)
		}
	}
	spent, caps := s.Spent, s.Budget
	add(caps.USD > 0, budget.Dollars(spent.USD), budget.Dollars(caps.USD))
	add(caps.Tokens > 0, count(spent.Tokens), counted(caps.Tokens, "token"))
	add(caps.Calls > 0, count(spent.Calls), counted(caps.Calls, "call"))
	add(caps.Evaluations > 0, count(spent.Evaluations), counted(caps.Evaluations, "evaluation"))
	add(caps.Time > 0, clock(spent.Time), clock(caps.Time))
	if caps.USD == 0 && (spent.USD > 0 || parts == nil) {
		parts = append(parts, budget.Dollars(spent.USD))
	}
	return strings.Join(parts, ", ")
}

// cost writes what calls cost: dollars, or tokens where they are free.
func cost(a budget.Amount) string {
	if a.USD == 0 {
		return counted(a.Tokens, "token")
	}
	return budget.Dollars(a.USD)
}
