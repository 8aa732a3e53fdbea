package report

import (
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/search"
)

// pairing is the entrants whose answers a browser sets side by side: one alone, or the one before and the one after.
type pairing struct {
	entrants []entrant
	names    []string
	judge    string
}

func (p pairing) String() string { return strings.Join(p.names, " → ") }

// searchPairings pairs each target's best seed with its winner.
func searchPairings(targets []search.TargetResult, stored []entrant) (pairings []pairing) {
	for _, t := range where(targets, func(t search.TargetResult) bool { return t.Holdout != nil }) {
		p := pairing{judge: t.Holdout.Judge}
		// A search stores the winner's answer first.
		for _, e := range slices.Backward(where(stored, func(e entrant) bool { return e.Target == t.Target })) {
			name := e.Prompt
			if len(targets) > 1 {
				name += " on " + e.Target
			}
			p.entrants, p.names = append(p.entrants, e), append(p.names, name)
		}
		pairings = append(pairings, p)
	}
	return pairings
}

// pairings pairs the rows that are named, or else the runner-up with the best.
func (c comparison) pairings(stored []entrant, names []string) ([]pairing, error) {
	var order []entrant
	for _, row := range c.rows(c.judge()) {
		order = append(order, row.Entrant)
	}
	if order == nil {
		order = stored
	}
	p := pairing{judge: c.judge(), entrants: slices.Clone(order[:min(len(order), 2)])}
	slices.Reverse(p.entrants)
	if len(names) > 0 {
		p.entrants = nil
	}
	for _, name := range names {
		i := slices.IndexFunc(order, func(e entrant) bool { return c.name(e) == name })
		if i < 0 {
			return nil, fault.WithHint(fault.Misusef("the comparison has no row named %q", name), "its rows are: "+c.namesOf(order))
		}
		p.entrants = append(p.entrants, order[i])
	}
	for _, e := range p.entrants {
		p.names = append(p.names, c.name(e))
	}
	if len(names) > 0 && names[0] == names[1] {
		return nil, fault.Misusef("%q is named twice", names[0])
	}
	return []pairing{p}, nil
}

func (c comparison) namesOf(entrants []entrant) string {
	names := make([]string, len(entrants))
	for i, e := range entrants {
		names[i] = c.name(e)
	}
	return strings.Join(names, ", ")
}
