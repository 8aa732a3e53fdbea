package search

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"hone/internal/effects"
)

// How far a whole prompt's score may be from the model's, against the leader's.
const (
	variantMisfit = 0.004
	seedMisfit    = 0.025
	// The leaner and the fuller finalist are the best under a price per word higher and lower by this much.
	priceStep = 0.0001
)

// beginFinal enters the leader, a leaner and a fuller version of it, and the best seed.
func (a *directives) beginFinal(c *core) {
	belief := a.review(c, finalDraws)
	space := a.currentSpace(c)
	a.Final = race{Until: 1}
	if c.Round.Converged != "" {
		a.Final.Until = min(1, c.progress()*(1+2*finalShare))
	}
	for _, seed := range a.bestSeeds(c, belief) {
		a.Final.enter(entrant{c.Seeds[seed].Name, c.Seeds[seed].Text, a.Pool.Seeds[seed]}, 0, seedMisfit)
	}
	leader := a.Review.Leader
	for _, variant := range []struct {
		operator string
		price    float64
	}{{recombination, 0}, {"leaner recombination", priceStep}, {"fuller recombination", -priceStep}} {
		priced := space
		priced.Price += variant.price
		choice := belief.Best(priced)
		prompt := a.Pool.render(c.setup, choice)
		a.Final.enter(entrant{c.identify(prompt, variant.operator, leader), prompt, choice}, 0, variantMisfit)
	}
}

// decide ends the final race, with the model's last word on each finalist.
func (a *directives) decide(c *core) {
	space := a.currentSpace(c)
	draws := a.draws(c, finalDraws)
	belief := effects.Mean(draws)
	for i, e := range a.Final.Entrants {
		a.Final.Entrants[i].Choice = padded(e.Choice, len(space.Directives))
		a.Final.Expected[i] = belief.Merit(space, e.Choice)
	}
	scores := a.Final.scores()
	winner, baseline := floats.MaxIdx(scores), 0
	for i, e := range a.Final.Entrants {
		if c.candidate(e.Name).Operator == seedOperator && scores[i] > scores[baseline] {
			baseline = i
		}
	}
	a.Review.Leader, a.Review.Baseline = a.Final.Entrants[winner].Name, a.Final.Entrants[baseline].Name
	a.explain(space, draws, a.Final.Entrants[winner].Choice)
	c.noteProgress(scores[winner] - scores[baseline])
}

func padded(choice effects.Choice, n int) effects.Choice {
	return append(slices.Clone(choice), make(effects.Choice, n-len(choice))...)
}
