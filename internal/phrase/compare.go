package phrase

import (
	"fmt"
	"slices"

	"hone/run"
	"hone/strategies"
)

// AmbiguousPreference explains the verdict [strategies.Ambiguous].
const AmbiguousPreference = "The two judges disagree about the targets, and it takes a third, of another family, to tell which one leans."

// Namer returns a function that names an entrant by what sets it apart in a comparison.
func Namer(r *strategies.Result) func(strategies.Entrant) string {
	prompts, targets := map[string]bool{}, map[string]bool{}
	for _, o := range r.Outputs {
		if o.Entrant != strategies.Ideal {
			prompts[o.Prompt], targets[o.Target] = true, true
		}
	}
	return func(e strategies.Entrant) string {
		switch {
		case e == strategies.Ideal, len(prompts) < 2:
			return e.Target
		case len(targets) < 2:
			return e.Prompt
		}
		return e.Prompt + " on " + e.Target
	}
}

// LeftOut says which examples a comparison leaves out, and why.
func LeftOut(s strategies.Sample) (notes []string) {
	add := func(n int, why string) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf("Left out for every row: %s %s.", Counted(n, "example"), why))
		}
	}
	add(s.Seen, "that a prompt was searched on")
	add(s.Unshared, "without an answer from every prompt and target")
	add(s.TooLong, "too long for a model's context")
	return notes
}

// Limits lists what limits a comparison's result.
func Limits(r *strategies.Result) []string {
	notes := LeftOut(r.Sample)
	if done := len(r.Sample.IDs) + r.Sample.TooLong; r.Stopped == run.Budget {
		notes = append(notes, fmt.Sprintf("The budget bought %s of %s. To go on, raise it with hone resume --budget.",
			Count(done), Counted(r.Sample.Planned, "example")))
	}
	var total strategies.Output
	for _, o := range r.Outputs {
		total.Unanswered, total.Refusals = total.Unanswered+o.Unanswered, total.Refusals+o.Refusals
		total.CutOff, total.ToolErrors = total.CutOff+o.CutOff, total.ToolErrors+o.ToolErrors
	}
	add := func(n int, noun, text string) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf(text, Counted(n, noun)))
		}
	}
	add(total.Refusals, "answer", "Refusals count as answers: %s.")
	add(total.CutOff, "answer", "Cut off at max_tokens, and kept as they stand: %s.")
	add(total.ToolErrors, "tool call", "Failed, which may have cost points: %s.")
	add(total.Unanswered, "answer", "Missing: %s.")
	if slices.ContainsFunc(r.Rows, func(row strategies.Row) bool { return row.Coverage < 1 }) {
		notes = append(notes, "An example that one row has no score for is left out of all that judge's rows. hone resume tries the missing calls again.")
	}
	name := Namer(r)
	for _, row := range r.Rows {
		if row.Withheld != "" {
			notes = append(notes, fmt.Sprintf("Not ranked by %s: %s, since %s.", row.Judge, name(row.Entrant), row.Withheld))
		}
	}
	if at := slices.IndexFunc(r.Rows, func(row strategies.Row) bool { return row.Calibrated != nil }); at >= 0 {
		s := r.Rows[at].Calibrated
		notes = append(notes, fmt.Sprintf("Calibrated to the experts' %s, on the criteria that the audit covers: %s of the points.", s.Endpoint, Percent(s.Covered)))
	}
	for _, relation := range r.Provenance.Related {
		notes = append(notes, relation.String())
	}
	return notes
}

// Ranking says whether two judges put the prompts, or the targets, in the same order.
func Ranking(a strategies.Agreement, what string, r strategies.Ranking, name func(strategies.Entrant) string) string {
	switch {
	case r.Swapped == 0:
		return fmt.Sprintf("%s and %s put the %s in the same order.", a.A, a.B, what)
	case len(r.Reversals) == 0:
		return fmt.Sprintf("%s and %s swap %d of %s of %s, which may be noise.", a.A, a.B, r.Swapped, Counted(r.Pairs, "pair"), what)
	}
	first := r.Reversals[0]
	return fmt.Sprintf("%s and %s swap %d of %s of %s, %d of them beyond chance: the first prefers %s, the second %s.",
		a.A, a.B, r.Swapped, Counted(r.Pairs, "pair"), what, len(r.Reversals), name(first.UnderA), name(first.UnderB))
}

// Contests returns a function that finds a judge's difference between two entrants, given in either order.
func Contests(r *strategies.Result) func(judge string, a, b strategies.Entrant) (strategies.Difference, bool) {
	type contest struct {
		judge string
		a, b  strategies.Entrant
	}
	differences := map[contest]strategies.Difference{}
	for _, d := range r.Differences {
		differences[contest{d.Judge, d.A, d.B}], differences[contest{d.Judge, d.B, d.A}] = d, d
	}
	return func(judge string, a, b strategies.Entrant) (strategies.Difference, bool) {
		d, found := differences[contest{judge, a, b}]
		return d, found
	}
}
