package report

import (
	"cmp"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/report/internal/browse"
	"hone/search"
	"hone/strategies"
)

func errNoConversations(dir string) error {
	return fault.WithHint(fault.Misusef("the run in %s keeps no answers to set side by side", dir),
		"write its report without --examples")
}

// browse gives a private page its conversations. choose pairs the entrants whose answers are stored.
func (b *builder) browse(choose func(stored []entrant) ([]browse.Pairing, error)) error {
	if !b.Private {
		return nil
	}
	stored, err := strategies.ReadStored(nil, b.Dir)
	if err != nil {
		return err
	}
	defer stored.Close()
	pairings, err := choose(stored.Entrants())
	if err != nil {
		return err
	}
	if b.Browser, err = browse.Read(stored, pairings); err == nil && b.Browser == nil {
		return errNoConversations(b.Dir)
	}
	return err
}

// searchPairings pairs each target's baseline with its candidate.
func searchPairings(targets []search.TargetResult, stored []entrant) (pairings []browse.Pairing) {
	for _, t := range where(targets, func(t search.TargetResult) bool { return t.Holdout != nil }) {
		p := browse.Pairing{Judge: t.Holdout.Judge}
		own := where(stored, func(e entrant) bool { return e.Target == t.Target })
		// A search stores the candidate's answer first, and then one for each seed that it faced.
		for i, e := range slices.Backward(own) {
			if i == 0 || e.Prompt == t.Baseline || len(own) == 2 {
				name := cmp.Or(when(i == 0 && t.Candidate != "", "new prompt"), e.Prompt) +
					when(len(targets) > 1, " on "+e.Target)
				p.Entrants, p.Names = append(p.Entrants, e), append(p.Names, name)
			}
		}
		pairings = append(pairings, p)
	}
	return pairings
}

// pairings pairs the rows that are named, or else the best with its nearest rival.
func (c comparison) pairings(stored []entrant, names []string) ([]browse.Pairing, error) {
	var order []entrant
	for _, row := range c.rows(c.judge) {
		order = append(order, row.Entrant)
	}
	if order == nil {
		order = stored
	}
	p := browse.Pairing{Judge: c.judge}
	for _, name := range names {
		switch i := slices.IndexFunc(order, func(e entrant) bool { return c.name(e) == name }); {
		case i < 0:
			return nil, fault.WithHint(fault.Misusef("the comparison has no row named %q", name),
				"its rows are: "+strings.Join(c.names(order), ", "))
		case slices.Contains(p.Entrants, order[i]):
			return nil, fault.Misusef("%q is named twice", name)
		default:
			p.Entrants = append(p.Entrants, order[i])
		}
	}
	if p.Entrants == nil {
		p.Entrants = rivals(order)
	}
	for _, e := range p.Entrants {
		p.Names = append(p.Names, c.name(e))
	}
	return []browse.Pairing{p}, nil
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
