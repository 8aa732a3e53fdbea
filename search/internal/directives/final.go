package directives

import (
	"math"
	"slices"

	"hone/search/internal/step"
)

// beginFinal enters the best seed or two, the leader, and a leaner and a fuller version of it.
func (a *algorithm) beginFinal() {
	s, p := a.search, a.sample(finalDraws)
	leader, space := a.review(p)
	a.Final, a.Finalists = race{Until: 1}, nil
	if s.Round.Converged != "" {
		a.Final.Until = min(1, s.Used()*(1+2*finalShare))
	}
	enter := func(id string, d draft, priorSD float64) {
		if a.Final.enter(step.Entrant{Name: id, Prompt: s.Candidate(id).Prompt}, priorSD) {
			a.Finalists = append(a.Finalists, d)
		}
	}

	seeds := a.seedsToBeat()
	if s.SkipConfirmation {
		seeds = seeds[:1] // only confirmation needs a runner-up
	}
	for _, i := range seeds[:min(2, len(seeds))] {
		enter(s.Seeds[i].Name, a.seedDraft(i), seedSD)
	}
	for _, variant := range []struct {
		operator string
		price    float64
	}{{recombination, 0}, {"leaner recombination", priceStep}, {"fuller recombination", -priceStep}} {
		priced := space
		priced.Price += variant.price
		choice := p.mean.Best(priced)
		if prompt := a.Pool.render(s, leader.Base, choice); s.MayLead(prompt) {
			enter(s.Identify(prompt, variant.operator, a.Review.Leader), draft{leader.Base, choice}, variantSD)
		}
	}
}

// decide ends the final race, with the model's last word on each finalist.
func (a *algorithm) decide() {
	s, space, p := a.search, a.currentSpace(), a.sample(finalDraws)
	for i, d := range a.Finalists {
		a.Finalists[i].Choice = d.Choice.Padded(len(space.Directives))
		a.Final.Expected[i] = p.mean.Merit(space, d.Choice)
	}
	scores := a.Final.scores()
	bestSeed := math.Inf(-1)
	for i, e := range a.Final.Entrants {
		if s.Candidate(e.Name).Operator == step.SeedOperator {
			bestSeed = max(bestSeed, scores[i])
		}
		if !s.MayLead(e.Prompt) {
			scores[i] = -math.MaxFloat64
		}
	}
	winner := slices.Index(scores, slices.Max(scores))
	a.Review.Leader, a.Review.Seeds = a.Final.Entrants[winner].Name, a.rankSeeds(p.mean)
	a.explain(p, a.Finalists[winner])
	s.NoteProgress(a.Final.scores()[winner] - bestSeed)
}
