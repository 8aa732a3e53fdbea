package search

import (
	"slices"

	"hone/internal/effects"
	"hone/mutate"
)

// trialSize is how many prompts answer each example. They share the cost of its links and of its cached prefix.
const trialSize = 4

var (
	// A round draws from the posterior about this often, however many trials it has.
	drawsPerRound = effects.T("draws", 600)
	// memory is about how many draws the chance of being in the best prompt is taken over.
	memory = effects.T("memory", 40)
	// A directive is varied in a trial with this many times the chance that the leaning on it is wrong,
	// and more so when it is linked to the example. Even a settled one is varied now and then.
	curiosity       = effects.T("curiosity", 3)
	linkedCuriosity = effects.T("linkedCuriosity", 10)
	doubt           = effects.T("doubt", 0.08)
	// linkAhead is how many examples are linked for each that is tried, so that there is a choice.
	linkAhead = effects.T("linkAhead", 1.5)
	// examplesCompared is how many examples are looked at to choose one.
	examplesCompared = int(effects.T("compared", 24))
	revisit          = effects.T("revisit", 1)
	baseInterest     = effects.T("baseInterest", 0.1)
)

// design decides which example each trial puts to which prompts.
type design struct {
	// Chance is each directive's chance of being in the best prompt, over the last draws.
	Chance []float64
	// Best is the best prompt under the last draw, and Wordings each directive's best wording under it.
	Best, Wordings effects.Choice
	Owed           float64 // draws
	// Linked counts the examples asked for links, which go in turn, and Trials the examples tried.
	Linked  int
	Trials  int
	Untried []int // examples that are linked and not yet tried
}

// nextLinks returns a request for the links that the coming trials need, if there are any.
func (a *directives) nextLinks(c *core) (linking, bool) {
	d, r, n := &a.Design, a.rubrics(c), len(c.training)
	request := linking{}
	settled := a.Editor.Reflecting == 0 && c.Told > 3*trialSize && (a.Editor.Fruitless > 0 || c.progress() > effects.T("settle", 0.15))
	ahead := 1.0
	if settled {
		ahead = linkAhead
	}
	behind := func() bool { return float64(d.Linked) < ahead*float64(d.Trials)+1 }
	sharedDue := settled && len(r.shared) > 0 && c.progress() < lastEdit &&
		(a.Links.SharedNext < len(r.shared) || isStale(a.Links.SharedAsked, len(a.Pool.Directives)))
	if !sharedDue && !behind() {
		return request, false
	}
	request.Directives, request.PoolSize = a.Pool.listing(), len(a.Pool.Directives)
	if sharedDue {
		a.Links.addShared(r, &request)
	}
	for batch := 0; !sharedDue && len(request.Criteria) < linkBatch && (batch < linkBatch/4 || behind()); batch++ {
		example := d.Linked % n
		c.Shown[example] = true
		if d.Linked++; d.Linked <= n {
			d.Untried = append(d.Untried, example)
		}
		if isStale(a.Links.OwnAsked[example], request.PoolSize) {
			a.Links.addExample(c, r, &request, example)
		}
	}
	return request, len(request.Criteria) > 0 && request.PoolSize > 0
}

// nextExample returns, of some linked examples, the one that bears most on open decisions for its cost.
func (a *directives) nextExample(c *core) int {
	d := &a.Design
	best, most := -1, 0.0
	for i := range examplesCompared {
		example := c.rng.IntN(min(d.Linked, len(c.training)))
		if i%4 != 0 && len(d.Untried) > 0 {
			example = d.Untried[c.rng.IntN(len(d.Untried))]
		}
		if interest := a.interest(c, example); interest > most {
			best, most = example, interest
		}
	}
	if best < 0 {
		best = c.usableExample()
	}
	d.Trials++
	d.Untried = slices.DeleteFunc(d.Untried, func(example int) bool { return example == best })
	return best
}

func (a *directives) interest(c *core, example int) float64 {
	if c.Visits[example] < 0 {
		return 0
	}
	r, interest := a.rubrics(c), baseInterest
	for i, weight := range r.weights[example] {
		if weight == 0 {
			continue
		}
		interest += baseInterest
		if j := a.Links.of(c, r, example, i); j != mutate.Unlinked && j < len(a.Design.Chance) {
			interest += min(1, linkedCuriosity*a.Design.risk(j)) * 0.3
		}
	}
	cost := c.trialCost(example, 1)
	share := c.Purse.share(cost)
	if share == 0 {
		share = float64(cost.Tokens + 1)
	}
	return interest / share / (1 + revisit*float64(c.Visits[example]))
}

// risk is the chance that the leaning on a directive is wrong.
func (d *design) risk(j int) float64 { return min(d.Chance[j], 1-d.Chance[j]) }

// draw keeps the chances current, by Thompson sampling: draw effects, and see which prompt they make best.
func (a *directives) draw(c *core) {
	d, space := &a.Design, a.currentSpace(c)
	n := len(space.Directives)
	d.Owed += min(4, max(0.125, drawsPerRound*float64(trialSize)/float64(a.Planned+1)))
	if len(d.Chance) < n {
		d.Chance = append(d.Chance, slices.Repeat([]float64{0.5}, n-len(d.Chance))...)
		d.Owed = max(d.Owed, 1)
	}
	for ; d.Owed >= 1; d.Owed-- {
		belief := a.Model.Draw(c.rng, space)
		d.Best, d.Wordings = belief.Best(space), make(effects.Choice, n)
		for j := range n {
			d.Chance[j] += (float64(min(d.Best[j], 1)) - d.Chance[j]) / memory
			d.Wordings[j] = belief.BestWording(space, j)
		}
	}
}

// recombine returns the prompts for one example, in opposed pairs: a directive whose place is in doubt
// is in one of a pair and not the other, and one that is sure of its place has two wordings.
func (a *directives) recombine(c *core, example int) []entrant {
	a.draw(c)
	d, space, r := &a.Design, a.currentSpace(c), a.rubrics(c)
	n := len(space.Directives)
	linked := make([]bool, n)
	for i := range r.weights[example] {
		if j := a.Links.of(c, r, example, i); j != mutate.Unlinked {
			linked[j] = true
		}
	}
	var entrants []entrant
	for range trialSize / 2 {
		pair := [2]effects.Choice{make(effects.Choice, n), make(effects.Choice, n)}
		put := func(side, j int, wording uint8) {
			if space.Admits(pair[side], j, wording) {
				pair[side][j] = wording
			}
		}
		var varied []int
		for _, j := range c.rng.Perm(n) {
			eagerness := curiosity
			if linked[j] {
				eagerness = linkedCuriosity
			}
			switch side := c.rng.IntN(2); {
			case c.rng.Float64() < max(doubt, eagerness*d.risk(j)):
				varied = append(varied, j)
			case d.Chance[j] > 0.5:
				put(side, j, d.Wordings[j])
				put(1-side, j, rival(c, d.Wordings[j], len(space.Directives[j].Words)))
			}
		}
		for _, j := range varied {
			put(c.rng.IntN(2), j, d.Wordings[j])
		}
		for _, choice := range pair {
			prompt := a.Pool.render(c.setup, choice)
			if !slices.ContainsFunc(entrants, func(e entrant) bool { return e.Prompt == prompt }) {
				entrants = append(entrants, entrant{Prompt: prompt, Choice: choice})
			}
		}
	}
	return entrants
}

// rival returns another of n wordings, if there is one.
func rival(c *core, wording uint8, n int) uint8 {
	if n == 1 {
		return wording
	}
	return uint8((int(wording)+c.rng.IntN(n-1))%n + 1)
}
