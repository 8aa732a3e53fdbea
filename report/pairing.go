package report

import (
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/search"
)

// pairing is the entrants whose answers a browser sets side by side: one alone, or one before and one after.
type pairing struct {
	entrants []entrant
	names    []string
	judge    string
}

func (p pairing) String() string { return strings.Join(p.names, " → ") }

// searchPairings pairs each target's baseline with its candidate.
func searchPairings(targets []search.TargetResult, stored []entrant) (pairings []pairing) {
	for _, t := range where(targets, func(t search.TargetResult) bool { return t.Holdout != nil }) {
		p := pairing{judge: t.Holdout.Judge}
		own := where(stored, func(e entrant) bool { return e.Target == t.Target })
		// A search stores the candidate's answer first, and then one for each seed that it faced.
		for i, e := range slices.Backward(own) {
			if i == 0 || e.Prompt == t.Baseline || len(own) == 2 {
				name := e.Prompt + when(len(targets) > 1, " on "+e.Target)
				p.entrants, p.names = append(p.entrants, e), append(p.names, name)
			}
		}
		pairings = append(pairings, p)
	}
	return pairings
}

// pairings pairs the rows that are named, or else the best with its nearest rival.
func (c comparison) pairings(stored []entrant, names []string) ([]pairing, error) {
	var order []entrant
	for _, row := range c.rows(c.judge) {
		order = append(order, row.Entrant)
	}
	if order == nil {
		order = stored
	}
	p := pairing{judge: c.judge}
	for _, name := range names {
		switch i := slices.IndexFunc(order, func(e entrant) bool { return c.name(e) == name }); {
		case i < 0:
			return nil, fault.WithHint(fault.Misusef("the comparison has no row named %q", name),
				"its rows are: "+c.namesOf(order))
		case slices.Contains(p.entrants, order[i]):
			return nil, fault.Misusef("%q is named twice", name)
		default:
			p.entrants = append(p.entrants, order[i])
		}
	}
	if p.entrants == nil {
		p.entrants = rivals(order)
	}
	for _, e := range p.entrants {
		p.names = append(p.names, c.name(e))
	}
	return []pairing{p}, nil
}

// rivals returns the next best entrant, on the same target if there is one, and then the best.
func rivals(bestFirst []entrant) []entrant {
	if len(bestFirst) < 2 {
		return bestFirst
	}
	best, rest := bestFirst[0], bestFirst[1:]
	next := max(slices.IndexFunc(rest, func(e entrant) bool { return e.Target == best.Target }), 0)
	return []entrant{rest[next], best}
}

func (c comparison) namesOf(entrants []entrant) string {
	names := make([]string, len(entrants))
	for i, e := range entrants {
		names[i] = c.name(e)
	}
	return strings.Join(names, ", ")
}
