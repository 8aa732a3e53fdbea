package step

import (
	"slices"
	"strings"

	"hone/mutate"
)

// Bases returns the seeds, by index, on one of which every leader must be built: the baseline if one
// is named, and else the user's. It is empty when an algorithm may take all seeds apart.
func (p *Problem) Bases() (bases []int) {
	for i, seed := range p.Seeds {
		if p.Baseline != "" && seed.Name == p.Baseline {
			return []int{i}
		}
		if seed.Users && !isBlank(seed.Text) {
			bases = append(bases, i)
		}
	}
	return bases
}

// HoldsBase reports whether a prompt holds a base whole, word for word and in order, or needs none.
func (p *Problem) HoldsBase(prompt string) bool {
	bases := p.Bases()
	return bases == nil || slices.ContainsFunc(bases, func(i int) bool {
		return mutate.Holds(prompt, p.Seeds[i].Text)
	})
}

// MayLead reports whether a prompt can be the leader. Under EditAny it is for the algorithm to
// see that one which holds no base has the evidence for each change.
func (p *Problem) MayLead(prompt string) bool {
	return !isBlank(prompt) && (p.EditAny || p.HoldsBase(prompt))
}

// LeadingSeeds returns the indexes of those of the named seeds that can be the leader, in the order given.
// It returns at least one: an empty seed has to do when there is no other.
func (p *Problem) LeadingSeeds(names []string) (seeds []int) {
	bases := p.Bases()
	for _, name := range names {
		i := slices.IndexFunc(p.Seeds, func(seed Seed) bool { return seed.Name == name })
		if i >= 0 && !isBlank(p.Seeds[i].Text) && (bases == nil || slices.Contains(bases, i)) {
			seeds = append(seeds, i)
		}
	}
	if seeds == nil {
		return append(bases, 0)[:1]
	}
	return seeds
}

func isBlank(prompt string) bool { return strings.TrimSpace(prompt) == "" }

// FirstStanding is an algorithm's standing before it has learned anything itself.
func (s *Search) FirstStanding() Standing {
	standing := Standing{Seeds: s.SeedsAfter(s.Seeds[0].Name)}
	if s.Earlier != nil {
		standing = *s.Earlier
	}
	if standing.Leader == "" || !s.MayLead(s.Candidate(standing.Leader).Prompt) {
		standing.Leader = s.Seeds[s.LeadingSeeds(standing.Seeds)[0]].Name
	}
	return standing
}

// SeedsAfter returns the names of all seeds, this one first.
func (p *Problem) SeedsAfter(first string) []string {
	names := []string{first}
	for _, seed := range p.Seeds {
		if seed.Name != first {
			names = append(names, seed.Name)
		}
	}
	return names
}
