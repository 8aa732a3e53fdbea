package directives

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"hone/guard"
	"hone/internal/stats"
	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// posterior is a sample of draws of every effect.
type posterior struct {
	draws []effects.Belief
	mean  effects.Belief
	// width is half an interval's, in standard deviations.
	width float64
}

func (a *algorithm) sample(n int) posterior {
	// Few answers leave the posterior near the prior, which few draws describe.
	draws := make([]effects.Belief, min(n, reviewDraws+a.search.Evaluations/2))
	for i := range draws {
		draws[i] = a.believe()
	}
	// Readers look at the extremes of a sorted list, so the intervals are widened for
	// the number of directives: Bonferroni's correction.
	tail := stats.Alpha / 2 / float64(max(1, len(a.Pool.listing().Indexes)))
	p := posterior{draws, effects.Mean(draws), distuv.UnitNormal.Quantile(1 - tail)}
	a.keepMargins(p)
	return p
}

func (p posterior) values(value func(effects.Belief) float64) []float64 {
	values := make([]float64, len(p.draws))
	for i, draw := range p.draws {
		values[i] = value(draw)
	}
	return values
}

// interval takes the posterior of a value for normal, since the draws are too few to show tails so far out.
func (p posterior) interval(value func(effects.Belief) float64) step.Interval {
	mean, sd := stat.MeanStdDev(p.values(value), nil)
	return step.Interval{Mean: mean, Low: mean - p.width*sd, High: mean + p.width*sd}
}

// effect estimates what directive j, in this wording, adds to the rest of a prompt.
func (p posterior) effect(space effects.Space, choice effects.Choice, j int, wording uint8) step.Interval {
	return p.interval(func(draw effects.Belief) float64 { return draw.Effect(space, choice, j, wording) })
}

// explain estimates what each directive does for the leader, which of them hinder others,
// and which of the user's sentences seem to hurt.
func (a *algorithm) explain(p posterior, leader draft) {
	r, space := &a.Review, a.currentSpace()
	wordingOf := func(j int) uint8 { return cmp.Or(leader.Choice.Wording(j), p.mean.BestWording(space, j)) }
	r.Directives, r.Clashes, a.Design.Leader = nil, nil, leader
	for j, d := range a.Pool.Directives {
		if d.Retired && !leader.Choice.Has(j) {
			continue
		}
		w := wordingOf(j)
		estimate := step.DirectiveEstimate{
			Text: a.Pool.text(j, w), Kept: leader.Choice.Has(j), Effect: p.effect(space, leader.Choice, j, w),
			Reach: space.Directives[j].Reach, Origin: d.Wordings[0].Origin,
			Failure: a.Editor.shortfall(j).Failure, Cases: slices.Clone(a.Editor.shortfall(j).Criteria),
		}
		if w > 1 {
			estimate.Origin += ", in words from " + d.Wordings[w-1].Origin
		}
		for other, wording := range d.Wordings {
			if other != int(w-1) {
				estimate.OtherWordings = append(estimate.OtherWordings, wording.Text)
			}
		}
		r.Directives = append(r.Directives, estimate)

		for i := range a.Pool.Directives {
			if effect, found := p.hindrance(j, i); found {
				clash := step.Clash{Directive: estimate.Text, Hinders: a.Pool.text(i, wordingOf(i)), Effect: effect}
				r.Clashes = append(r.Clashes, clash)
			}
		}
	}
	slices.SortStableFunc(r.Directives, func(x, y step.DirectiveEstimate) int { return byEffect(y, x) })
	r.Suggestions = a.suggestions(p, leader)
	a.showTrade(p, leader)
}

func byEffect(x, y step.DirectiveEstimate) int { return cmp.Compare(x.Effect.Mean, y.Effect.Mean) }

// hindrance estimates what directive j costs on the criteria of directive i, and reports whether that is clear.
// Its spike-and-slab prior already allows for the number of pairs, so the interval is the posterior's own.
func (p posterior) hindrance(j, i int) (step.Interval, bool) {
	mean := p.mean.Hindrance[j][i]
	if mean >= -leastGain/4 {
		return step.Interval{}, false
	}
	values := p.values(func(draw effects.Belief) float64 { return draw.Hindrance[j][i] })
	slices.Sort(values)
	low := stat.Quantile(stats.Alpha/2, stat.Empirical, values, nil)
	high := stat.Quantile(1-stats.Alpha/2, stat.Empirical, values, nil)
	return step.Interval{Mean: mean, Low: low, High: high}, high < 0
}

// suggestions returns the user's sentences in the leader that hurt with a posterior chance of 97.5% or more.
// That is less than it takes to drop one, so an interval may still reach past zero.
func (a *algorithm) suggestions(p posterior, leader draft) (found []step.DirectiveEstimate) {
	if a.Pool.Bases == nil {
		return nil
	}
	space, own := a.currentSpace(), a.Pool.Seeds[leader.Base]
	for place, part := range a.Pool.outline(a.search, leader.Base).Parts() {
		j := a.Pool.current(own.Parts[place])
		if j == none || part.Role || leader.Choice.Wording(j) != own.Choice.Wording(j) {
			continue
		}
		effect := p.effect(space, leader.Choice, j, own.Choice[j])
		if sd := (effect.High - effect.Mean) / p.width; effect.Mean+stats.Z*sd < 0 {
			found = append(found, step.DirectiveEstimate{
				Text: part.Text, Kept: true, Effect: effect, Reach: space.Directives[j].Reach,
				Origin: seedOrigin(a.search, leader.Base),
			})
		}
	}
	slices.SortStableFunc(found, byEffect)
	return found
}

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
	p.width = stats.Z // these few are not chosen for being extreme
	gain := func(choice, over effects.Choice) step.Interval {
		return p.interval(func(draw effects.Belief) float64 {
			return draw.Score(space, choice) - draw.Score(space, over)
		})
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
