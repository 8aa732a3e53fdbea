package directives

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// How far a whole prompt's score may be from the model's, against the leader's.
const (
	variantSD = 0.004
	seedSD    = 0.025
	// The leaner and the fuller finalist are the best under a price per word higher and lower by this much.
	priceStep = 0.0001
)

// beginFinal enters the leader, a leaner and a fuller version of it, and the best seed.
func (a *algorithm) beginFinal() {
	belief := a.review(finalDraws)
	space := a.currentSpace()
	a.Final = race{Until: 1}
	if a.search.Round.Converged != "" {
		a.Final.Until = min(1, a.search.Used()*(1+2*finalShare))
	}
	for _, seed := range a.bestSeeds(belief) {
		a.Final.enter(step.Entrant{Name: a.search.Seeds[seed].Name, Prompt: a.search.Seeds[seed].Text, Choice: a.Pool.Seeds[seed]}, 0, seedSD)
	}
	leader := a.Review.Leader
	for _, variant := range []struct {
		operator string
		price    float64
	}{{recombination, 0}, {"leaner recombination", priceStep}, {"fuller recombination", -priceStep}} {
		priced := space
		priced.Price += variant.price
		choice := belief.Best(priced)
		prompt := a.Pool.render(a.search, choice)
		a.Final.enter(step.Entrant{Name: a.search.Identify(prompt, variant.operator, leader), Prompt: prompt, Choice: choice}, 0, variantSD)
	}
}

// decide ends the final race, with the model's last word on each finalist.
func (a *algorithm) decide() {
	space := a.currentSpace()
	draws := a.draws(finalDraws)
	belief := effects.Mean(draws)
	for i, e := range a.Final.Entrants {
		a.Final.Entrants[i].Choice = padded(e.Choice, len(space.Directives))
		a.Final.Expected[i] = belief.Merit(space, e.Choice)
	}
	scores := a.Final.scores()
	winner, baseline := floats.MaxIdx(scores), 0
	for i, e := range a.Final.Entrants {
		if a.search.Candidate(e.Name).Operator == step.SeedOperator && scores[i] > scores[baseline] {
			baseline = i
		}
	}
	a.Review.Leader, a.Review.Baseline = a.Final.Entrants[winner].Name, a.Final.Entrants[baseline].Name
	a.explain(space, draws, a.Final.Entrants[winner].Choice)
	a.search.NoteProgress(scores[winner] - scores[baseline])
}

func padded(choice effects.Choice, n int) effects.Choice {
	return append(slices.Clone(choice), make(effects.Choice, n-len(choice))...)
}
