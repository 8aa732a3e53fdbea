package directives

import (
	"cmp"
	"slices"

	"hone/guard"
	"hone/internal/stats"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// showTrade estimates what prompts with shorter and longer answers than the leader's would gain and cost,
// and what each guard costs.
func (a *algorithm) showTrade(p posterior, leader draft) {
	r, s, space := &a.Review, a.search, a.currentSpace()
	r.Trade, r.GuardCosts = nil, nil
	baseline, length := a.Pool.Seeds[a.baseline()].Choice, p.mean.Figures[lengthFigure]
	if length.At(baseline) <= 0 {
		return
	}
	if a.Pool.Bases != nil {
		space = a.spaceOn(leader.Base)
		space.Required = r.Required
	}
	p.width = intervalWidening * stats.Z // these few are not chosen for being extreme
	gain := func(choice, over effects.Choice) step.Interval {
		return p.interval(func(draw effects.Belief) float64 { return draw.Score(space, choice) - draw.Score(space, over) })
	}
	// bestWithout returns the best prompt under the guards that are not lifted, and these further limits.
	bestWithout := func(lifted func(guard.Guard) bool, limits ...effects.Linear) effects.Choice {
		belief := p.mean
		for i, g := range s.Guards {
			if !lifted(g) {
				limits = append(limits, belief.Limits[i])
			}
		}
		belief.Limits = limits
		return belief.Best(space)
	}

	offer := func(name, prompt string, choice effects.Choice) {
		r.Trade = append(r.Trade, step.Option{
			Name: name, Prompt: prompt, Words: mutate.Length(prompt), Gain: gain(choice, baseline),
			USDPerAnswer: max(0, p.mean.Figures[costFigure].At(choice)),
			Length: p.interval(func(draw effects.Belief) float64 {
				return valueOf(guard.Guard{Kind: guard.Length}, draw.Figures[lengthFigure], choice, baseline)
			}),
		})
	}
	chosen := length.At(leader.Choice)
	if shorter := bestWithout(isAmount, length.Over(chosen/tradeStep, chosen)); length.At(shorter) < chosen {
		offer("shorter", a.Pool.render(s, leader.Base, shorter), shorter)
	}
	offer("chosen", s.Candidate(r.Leader).Prompt, leader.Choice)
	longer := bestWithout(isAmount, length.Over(chosen*tradeStep, chosen))
	if length.At(longer) > chosen && gain(longer, leader.Choice).Mean > 0 {
		offer("longer", a.Pool.render(s, leader.Base, longer), longer)
	}

	within := p.mean.Best(space)
	for i, g := range s.Guards {
		free := bestWithout(func(other guard.Guard) bool { return other == g })
		if cost := gain(free, within); p.mean.Limits[i].At(free) > 0 && cost.Mean >= leastGuardCost {
			value := valueOf(g, p.mean.Figures[a.figureOf(g)], free, baseline)
			r.GuardCosts = append(r.GuardCosts, step.GuardCost{Guard: g, Gain: cost, Value: value})
		}
	}
	slices.SortStableFunc(r.GuardCosts, func(x, y step.GuardCost) int { return cmp.Compare(y.Gain.Mean, x.Gain.Mean) })
}

// valueOf returns a prompt's figure as the guard's kind has it.
func valueOf(g guard.Guard, figure effects.Linear, choice, baseline effects.Choice) float64 {
	switch g.Kind {
	case guard.Length:
		return figure.At(choice) / figure.At(baseline)
	case guard.Cost:
		return figure.At(choice)
	}
	return figure.At(choice) - figure.At(baseline)
}
