package directives

import (
	"math"
	"math/rand/v2"
	"slices"

	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// draw keeps the chances current, by Thompson sampling: draw effects, and see which prompt they make best.
func (a *algorithm) draw(space effects.Space) {
	d, n := &a.Design, len(space.Directives)
	d.DrawsDue += min(4, max(0.125, drawsPerRound*float64(trialSize)/float64(a.Planned+1)))
	if len(d.Chance) < n {
		unknown := slices.Repeat([]float64{0.5}, n-len(d.Chance))
		d.Chance, d.Harm, d.DrawsDue = append(d.Chance, unknown...), append(d.Harm, unknown...), max(d.DrawsDue, 1)
	}
	for ; d.DrawsDue >= 1; d.DrawsDue-- {
		belief := a.believe()
		best := belief.Best(space)
		a.suspect(belief)
		d.Wordings = make(effects.Choice, n)
		for j := range n {
			d.Chance[j] += (float64(min(best[j], 1)) - d.Chance[j]) / chanceWindow
			d.Wordings[j] = belief.BestWording(space, j)
			if space.Required.Has(j) {
				harms := 0.5 - math.Copysign(0.5, belief.Effect(space, best, j, best[j]))
				d.Harm[j] += (harms - d.Harm[j]) / chanceWindow
			}
		}
	}
}

// recombine returns the distinct prompts of the opposed pairs that answer one example.
func (a *algorithm) recombine(example int) []step.Entrant {
	s, r, space := a.search, a.rubrics(), a.trialSpace()
	a.draw(space)
	linked := make([]bool, len(a.Pool.Directives))
	for i := range r.weights[example] {
		if j := a.Links.of(r, example, i); j != mutate.Unlinked {
			linked[j] = true
		}
	}
	entrants, least := a.anchors(example), a.leastChances(example)
	if a.isRare(example) {
		for _, choice := range a.Design.scatter(s.Rand, space) {
			entrants = append(entrants, step.Entrant{Prompt: a.Pool.render(s, a.Pool.Frame, choice), Choice: choice})
		}
	}
	for len(entrants) < trialSize {
		pair := a.Design.ablate(s.Rand, space, linked, s.EditAny)
		a.Design.oppose(s.Rand, space, linked, least, pair)
		for _, choice := range pair {
			entrants = append(entrants, step.Entrant{Prompt: a.Pool.render(s, a.Pool.Frame, choice), Choice: choice})
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(entrants, func(e step.Entrant) (repeated bool) {
		repeated, seen[e.Prompt] = seen[e.Prompt], true
		return repeated
	})
}

// ablate returns two copies of the user's prompt, each with a sentence or two left out or, if reword is set,
// in other words. It tests most those that may hurt and that bear on the example.
func (d *design) ablate(rng *rand.Rand, space effects.Space, linked []bool, reword bool) [2]effects.Choice {
	pair := [2]effects.Choice{space.Required.Padded(len(linked)), space.Required.Padded(len(linked))}
	var first, second []int
	for _, j := range rng.Perm(len(space.Required)) {
		switch chance := min(0.5, max(leastVaried, d.Harm[j])); {
		case !space.Required.Has(j):
		case space.Directives[j].Barred:
			pair[0][j], pair[1][j] = 0, 0
		case linked[j] && rng.Float64() < 2*chance:
			first = append(first, j)
		case rng.Float64() < unlinkedChange*chance:
			second = append(second, j)
		}
	}
	changed := slices.Concat(first, second)
	for i, j := range changed[:min(len(changed), 2*maxChanged)] {
		side, wordings := pair[i%2], len(space.Directives[j].Words)
		other := rival(rng, side[j], wordings)
		if side[j] = 0; reword && wordings > 1 && rng.IntN(2) == 0 && space.Admits(side, j, other) {
			side[j] = other
		}
	}
	return pair
}

// oppose adds to two prompts so that they differ where it is most useful: a directive whose place is in doubt
// is in one and not the other, and one that is sure of its place is in both, in two wordings.
func (d *design) oppose(rng *rand.Rand, space effects.Space, linked []bool, least []float64, pair [2]effects.Choice) {
	put := func(side, j int, wording uint8) {
		if space.Admits(pair[side], j, wording) {
			pair[side][j] = wording
		}
	}
	// Where room is short, it goes to the doubts that bear on the example, then the settled, then the other doubts.
	var settled, varied []int
	for _, j := range rng.Perm(len(linked)) {
		eagerness := float64(exploration)
		if linked[j] {
			eagerness = linkedExploration
		}
		switch {
		case space.Required.Has(j):
		case rng.Float64() >= max(least[j], eagerness*d.risk(j)):
			if d.Chance[j] > 0.5 {
				settled = append(settled, j)
			}
		case linked[j]:
			put(rng.IntN(2), j, d.Wordings[j])
		default:
			varied = append(varied, j)
		}
	}
	for _, j := range settled {
		side := rng.IntN(2)
		put(side, j, d.Wordings[j])
		put(1-side, j, rival(rng, d.Wordings[j], len(space.Directives[j].Words)))
	}
	for _, j := range varied {
		put(rng.IntN(2), j, d.Wordings[j])
	}
}

// scatter deals every directive to just one of a trial's prompts. A rare guard's few examples
// must tell of them all, and in fuller prompts those that do the same harm would hide each other's.
func (d *design) scatter(rng *rand.Rand, space effects.Space) []effects.Choice {
	prompts := make([]effects.Choice, trialSize)
	for i := range prompts {
		prompts[i] = space.Required.Padded(len(space.Directives))
	}
	for i, j := range rng.Perm(len(space.Directives)) {
		if prompt := prompts[i%trialSize]; !prompt.Has(j) && space.Admits(prompt, j, d.Wordings[j]) {
			prompt[j] = d.Wordings[j]
		}
	}
	return prompts
}

// rival returns another of n wordings, if there is one.
func rival(rng *rand.Rand, wording uint8, n int) uint8 {
	if n == 1 {
		return wording
	}
	return uint8((int(wording)+rng.IntN(n-1))%n + 1)
}
