package directives

import (
	"math/rand/v2"
	"slices"

	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// draw keeps the chances current, by Thompson sampling: draw effects, and see which prompt they make best.
func (a *algorithm) draw() {
	d, space := &a.Design, a.currentSpace()
	n := len(space.Directives)
	d.DrawsDue += min(4, max(0.125, drawsPerRound*float64(trialSize)/float64(a.Planned+1)))
	if len(d.Chance) < n {
		d.Chance = append(d.Chance, slices.Repeat([]float64{0.5}, n-len(d.Chance))...)
		d.DrawsDue = max(d.DrawsDue, 1)
	}
	for ; d.DrawsDue >= 1; d.DrawsDue-- {
		belief := a.believe()
		best := belief.Best(space)
		d.Wordings = make(effects.Choice, n)
		for j := range n {
			d.Chance[j] += (float64(min(best[j], 1)) - d.Chance[j]) / memory
			d.Wordings[j] = belief.BestWording(space, j)
		}
	}
}

// recombine returns the distinct prompts of the opposed pairs that answer one example.
func (a *algorithm) recombine(example int) (entrants []step.Entrant) {
	a.draw()
	r := a.rubrics()
	linked := make([]bool, len(a.Pool.Directives))
	for i := range r.weights[example] {
		if j := a.Links.of(r, example, i); j != mutate.Unlinked {
			linked[j] = true
		}
	}
	for range trialSize / 2 {
		for _, choice := range a.Design.oppose(a.search.Rand, a.currentSpace(), linked) {
			prompt := a.Pool.render(a.search, choice)
			if !slices.ContainsFunc(entrants, func(e step.Entrant) bool { return e.Prompt == prompt }) {
				entrants = append(entrants, step.Entrant{Prompt: prompt, Choice: choice})
			}
		}
	}
	return entrants
}

// oppose returns two prompts that differ where it is most useful: a directive whose place is in doubt
// is in one and not the other, and one that is sure of its place is in both, in two wordings.
func (d *design) oppose(rng *rand.Rand, space effects.Space, linked []bool) [2]effects.Choice {
	pair := [2]effects.Choice{make(effects.Choice, len(linked)), make(effects.Choice, len(linked))}
	put := func(side, j int, wording uint8) {
		if space.Admits(pair[side], j, wording) {
			pair[side][j] = wording
		}
	}
	var varied []int // they come last, so that they cannot crowd out the others
	for _, j := range rng.Perm(len(linked)) {
		eagerness := float64(curiosity)
		if linked[j] {
			eagerness = linkedCuriosity
		}
		switch side := rng.IntN(2); {
		case rng.Float64() < max(doubt, eagerness*d.risk(j)):
			varied = append(varied, j)
		case d.Chance[j] > 0.5:
			put(side, j, d.Wordings[j])
			put(1-side, j, rival(rng, d.Wordings[j], len(space.Directives[j].Words)))
		}
	}
	for _, j := range varied {
		put(rng.IntN(2), j, d.Wordings[j])
	}
	return pair
}

// rival returns another of n wordings, if there is one.
func rival(rng *rand.Rand, wording uint8, n int) uint8 {
	if n == 1 {
		return wording
	}
	return uint8((int(wording)+rng.IntN(n-1))%n + 1)
}
