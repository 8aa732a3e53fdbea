package capo

import (
	"cmp"
	"slices"

	"hone/internal/stats"
	"hone/mutate"
	"hone/search/internal/step"
)

func (a *algorithm) Standing() step.Standing {
	if a.Leader == "" {
		return a.search.FirstStanding()
	}
	return step.Standing{Leader: a.Leader, Seeds: a.Ranking}
}

// chooseLeader ranks the seeds, and names the best prompt that may lead.
func (a *algorithm) chooseLeader() {
	s, incumbent := a.search, a.Standing().Leader
	a.Ranking = nil
	for left := slices.Clone(a.Seeds); len(left) > 0; {
		best := bestOf(left, margin)
		a.Ranking, left = append(a.Ranking, best.ID), slices.DeleteFunc(left, func(m *member) bool { return m == best })
	}
	seed := a.Seeds[s.LeadingSeeds(a.Ranking)[0]]

	eligible := slices.DeleteFunc(slices.Clone(a.Members), func(m *member) bool {
		prompt := s.Candidate(m.ID).Prompt
		// Changing the user's words takes evidence at the usual level, not at the race's.
		return !s.MayLead(prompt) || !s.HoldsBase(prompt) && !beats(m, seed) || !a.keepsGuards(m)
	})
	leader := seed
	if len(eligible) > 0 {
		leader = bestOf(eligible, a.lead)
	}
	// An earlier search's leader has results that this race lacks. It keeps its place until the race has as many.
	if i := slices.IndexFunc(a.Members, func(m *member) bool { return m.ID == incumbent }); i >= 0 {
		if m := a.Members[i]; s.Candidate(m.ID).N > 2*len(m.Scores) && !beats(leader, m) {
			leader = m
		}
	}
	if s.Candidate(leader.ID).Operator == step.SeedOperator {
		leader = seed
	}
	a.Leader = leader.ID
	if s.Baseline == "" {
		seed = bestOf(a.Seeds, margin)
	}
	s.NoteProgress(margin(leader, seed, len(a.Examples)).Mean)
}

// beats reports whether one member scores higher than another in a paired t-test at the 5% level.
func beats(one, other *member) bool {
	e := margin(one, other, len(one.Scores))
	return e.N >= stats.MinPairs && e.Mean > 0 && (e.P < stats.Alpha || e.SE == 0)
}

// bestOf returns the best of the members that have run furthest, compared on the examples that they share.
func bestOf(members []*member, lead func(one, other *member, n int) stats.Estimate) *member {
	best := members[0]
	for _, m := range members[1:] {
		if n := len(m.Scores); n > len(best.Scores) || n == len(best.Scores) && lead(m, best, n).Mean > 0 {
			best = m
		}
	}
	return best
}

// recall fills the population up to size with an earlier search's prompts: its leader, in any case,
// then those that ran furthest and scored best.
func (a *algorithm) recall(size int) {
	s, leader := a.search, a.Standing().Leader
	earlier := slices.DeleteFunc(slices.Clone(s.Candidates), func(c step.Candidate) bool {
		return c.Operator == step.SeedOperator || c.N == 0 && c.ID != leader || !s.MayLead(c.Prompt)
	})
	slices.SortStableFunc(earlier, func(x, y step.Candidate) int {
		return cmp.Or(y.N-x.N, cmp.Compare(y.Score, x.Score))
	})
	for _, c := range earlier {
		if len(a.Members) < size || c.ID == leader {
			a.Members = append(a.Members, &member{
				ID: c.ID, Instruction: mutate.WithoutShots(c.Prompt), Words: mutate.Length(c.Prompt),
			})
		}
	}
}
