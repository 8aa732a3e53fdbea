package phrase

import (
	"fmt"
	"strings"

	"hone/budget"
	"hone/evaluator"
	"hone/run"
)

// Spent writes the spend in each unit that is capped: $4.20 of $10.00, 310 of 500 calls.
func Spent(s run.Summary) string {
	var parts []string
	add := func(capped bool, spent, limit string) {
		if capped {
			parts = append(parts, spent+" of "+limit)
		}
	}
	spent, caps := s.Spent, s.Budget
	add(caps.USD > 0, budget.Dollars(spent.USD), budget.Dollars(caps.USD))
	add(caps.Tokens > 0, Count(spent.Tokens), Counted(caps.Tokens, "token"))
	add(caps.Calls > 0, Count(spent.Calls), Counted(caps.Calls, "call"))
	add(caps.Evaluations > 0, Count(spent.Evaluations), Counted(caps.Evaluations, "evaluation"))
	add(caps.Time > 0, Clock(spent.Time), Clock(caps.Time))
	if caps.USD == 0 && (spent.USD > 0 || parts == nil) {
		parts = append(parts, budget.Dollars(spent.USD))
	}
	return strings.Join(parts, ", ")
}

// Cost writes what calls cost: dollars, or tokens where they are free.
func Cost(a budget.Amount) string {
	if a.USD == 0 {
		return Counted(a.Tokens, "token")
	}
	return budget.Dollars(a.USD)
}

// Unconfirmed returns a note on the part of the spend that is a worst case, if there is one.
func Unconfirmed(s run.Summary) []string {
	unconfirmed := s.Spent.Unconfirmed
	if unconfirmed.Calls == 0 {
		return nil
	}
	return []string{fmt.Sprintf("No bill arrived for %s, so the worst case is counted: %s.", Counted(unconfirmed.Calls, "call"), Cost(unconfirmed))}
}

// Grading names a way of grading, or returns "" for a task that has no choice of them.
func Grading(way evaluator.Grading) string {
	if way == "" {
		return ""
	}
	return string(way) + " grading"
}

// WithGrading ends a clause with the [Grading], if there is one.
func WithGrading(way evaluator.Grading) string {
	if way == "" {
		return ""
	}
	return " with " + Grading(way)
}
