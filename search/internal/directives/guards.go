package directives

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"hone/dataset"
	"hone/guard"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// The search learns what each directive does to every figure that a guard limits. Each draw from the posterior
// then has its best prompt within the limits, so trials go to the directives that earn their length.

// The first two figures are learned with or without a guard, to show the trade.
const (
	lengthFigure = iota
	costFigure
	firstScore
)

// measure is what one figure measures.
type measure struct {
	guard.Guard
	// swing is how far the figure is from its worst to its best, on average over the examples that it covers.
	swing float64
	// rare lists those examples, if they are too few to be met often enough by chance.
	rare []int
	// gravest narrows a rare tag to the criteria that weigh most in each example. A harm to those
	// shows on far fewer answers than it would among the noise of the rest.
	gravest bool
}

// weights returns what meeting each criterion adds to the figure.
func (m measure) weights(example *dataset.Example) []float64 {
	weights := m.Weights(example)
	if m.gravest {
		most := floats.Norm(weights, math.Inf(1))
		for i, weight := range weights {
			if math.Abs(weight) < most {
				weights[i] = 0
			}
		}
	}
	return weights
}

// over fills in what follows from the training examples.
func (m measure) over(examples []*dataset.Example) measure {
	for i, example := range examples {
		if m.Covers(example) {
			m.rare, m.swing = append(m.rare, i), m.swing+floats.Norm(m.weights(example), 1)
		}
	}
	if m.swing /= float64(max(1, len(m.rare))); float64(len(m.rare)) >= rareShare*float64(len(examples)) {
		m.rare = nil
	}
	return m
}

func measures(s *step.Search) []measure {
	found := []measure{lengthFigure: {Kind: guard.Length}, costFigure: {Kind: guard.Cost}}
	for _, g := range slices.DeleteFunc(slices.Clone(s.Guards), isAmount) {
		m := measure{Guard: g}.over(s.Training)
		if found = append(found, m); m.rare != nil && m.swing > 0 && g.Kind == guard.Tag {
			found = append(found, measure{Guard: g, gravest: true}.over(s.Training))
		}
	}
	return found
}

func isAmount(g guard.Guard) bool { return g.Kind == guard.Length || g.Kind == guard.Cost }

// figureOf returns the index of the figure that a guard limits.
func (a *algorithm) figureOf(g guard.Guard) int {
	switch g.Kind {
	case guard.Length:
		return lengthFigure
	case guard.Cost:
		return costFigure
	}
	return slices.IndexFunc(a.rubrics().measured, func(m measure) bool { return m.Guard == g })
}

func (a *algorithm) figure(i int) *effects.Figure {
	for len(a.Figures) <= i {
		a.Figures = append(a.Figures, &effects.Figure{})
	}
	return a.Figures[i]
}

// learnFigures gives each figure the answers that say something of it.
//
// A tag's score swings wildly on an example where a few criteria, mostly faults, make it up. So each
// is brought to the tag's usual swing, and counts by its effective number of criteria.
func (a *algorithm) learnFigures(example int, answers []answer) {
	for i, g := range a.rubrics().measured {
		var choices []effects.Choice
		var values []float64
		weight, weights := 1.0, g.weights(a.search.Training[example])
		for _, answer := range answers {
			value, known := answer.Figure(g.Guard, a.search.Training[example])
			if g.gravest {
				if known = known && len(answer.Credit) == len(weights); known {
					value = floats.Dot(weights, answer.Credit)
				}
			}
			if known {
				choices, values = append(choices, answer.choice), append(values, value)
			}
		}
		if swing := floats.Norm(weights, 1); swing > 0 {
			floats.Scale(g.swing/swing, values)
			weight = swing * swing / floats.Dot(weights, weights)
		}
		a.figure(i).Observe(len(a.Pool.Directives), choices, values, weight)
	}
}

// baselines returns the seeds that the guards may compare with, the strongest first.
func (a *algorithm) baselines() (seeds []int) {
	s := a.search
	if !a.Pool.Dissolved {
		return []int{a.Pool.Frame}
	}
	names := a.Review.Seeds
	if s.Baseline != "" {
		names = []string{s.Baseline}
	}
	for _, name := range names {
		seeds = append(seeds, slices.IndexFunc(s.Seeds, func(seed step.Seed) bool { return seed.Name == name }))
	}
	return seeds
}

// baseline returns the seed that the guards would compare with now.
func (a *algorithm) baseline() int { return a.baselines()[0] }

// drawLength draws what each directive adds to the answers' length, and tells the model of the score.
func (a *algorithm) drawLength() effects.Linear {
	figure := a.figure(lengthFigure)
	length := figure.DrawAmount(a.search.Rand, len(a.Pool.Directives))
	a.Model.Lengthen(length.Each, max(1, figure.Mean()))
	return length
}

// drawFigures adds a draw of the other figures to a belief, and the guards as limits on them.
func (a *algorithm) drawFigures(belief *effects.Belief, length effects.Linear) {
	rng := a.search.Rand
	belief.Figures = []effects.Linear{length, a.figure(costFigure).DrawAmount(rng, len(length.Each))}
	for i := firstScore; i < len(a.rubrics().measured); i++ {
		belief.Figures = append(belief.Figures, a.figure(i).DrawScore(rng, a.currentSpace(), belief.Alone))
	}
	for _, g := range a.search.Guards {
		belief.Limits = append(belief.Limits, a.limit(*belief, g, a.baseline()))
	}
}

// limit returns how far a prompt is past a guard, in units that make different guards' comparable.
func (a *algorithm) limit(belief effects.Belief, g guard.Guard, seed int) effects.Linear {
	figure, baseline := belief.Figures[a.figureOf(g)], a.Pool.Seeds[seed].Choice
	unit := cmp.Or(a.figure(a.figureOf(g)).Mean(), 1)
	switch g.Kind {
	case guard.Length:
		return figure.Over(g.Limit*figure.At(baseline), unit)
	case guard.Cost:
		return figure.Over(g.Limit, unit)
	}
	return figure.Over(figure.At(baseline)-max(g.Limit, leastFall), -fallUnit)
}

// keepMargins sets the limits of the posterior mean, against the seed that it makes the strongest.
// Those on amounts are tighter by what is not known of them at the best prompt.
func (a *algorithm) keepMargins(p posterior) {
	if len(a.search.Guards) == 0 {
		return
	}
	space, open := a.currentSpace(), a.trialSpace()
	if list := a.Design.Shortlist; list != nil && a.Pool.Bases != nil {
		open = a.spaceOn(list.Base)
	}
	best := p.mean.Best(a.shortlisted(open))
	seed := slices.MaxFunc(a.baselines(), func(i, j int) int {
		return cmp.Compare(p.mean.Merit(space, a.Pool.Seeds[i].Choice), p.mean.Merit(space, a.Pool.Seeds[j].Choice))
	})
	if a.Stage == finishing || a.Design.Shortlist != nil {
		seed = a.baseline() // to which the finalists were fitted
	}
	for i, g := range a.search.Guards {
		limit := a.limit(p.mean, g, seed)
		p.mean.Limits[i] = limit
		if isAmount(g) {
			values := p.values(func(draw effects.Belief) float64 { return a.limit(draw, g, seed).At(best) })
			p.mean.Limits[i].Constant += step.GuardMargin * stat.StdDev(values, nil)
			continue
		}
		// Gains elsewhere on a tag are hoped for more than seen, so they do not make up for a harm that is.
		for k, m := range a.rubrics().measured {
			for j, effect := range p.mean.Figures[k].Each {
				if m.Guard == g && isHarm(g, effect) && !a.Pool.Seeds[seed].Choice.Has(j) {
					limit.Each[j] = max(limit.Each[j], prohibitive)
				}
			}
		}
	}
}

// closeChoice fixes, late in a round, the directives that a leader may have if a limit on an amount binds it.
// A choice that stayed open would go on picking those whose length is underrated, and the trials that hold the
// leader would never have measured the last one.
func (a *algorithm) closeChoice(p posterior, leader draft, space effects.Space) {
	if a.Design.Shortlist != nil || a.search.Used() < shortlistFrom {
		return
	}
	loose, binds := p.mean, false
	loose.Limits = slices.Clone(loose.Limits)
	for i, g := range a.search.Guards {
		if isAmount(g) {
			binds = binds || loose.Limits[i].At(leader.Choice) > -shortlistSlack
			loose.Limits[i].Constant -= shortlistSlack
		}
	}
	if binds {
		shortlist := draft{leader.Base, loose.Best(space)}
		for j, wording := range leader.Choice {
			shortlist.Choice[j] = max(shortlist.Choice[j], wording)
		}
		a.Design.Shortlist = &shortlist
	}
}

// shortlisted bars from a space what the shortlist lacks.
func (a *algorithm) shortlisted(space effects.Space) effects.Space {
	if list := a.Design.Shortlist; list != nil {
		space.Directives = slices.Clone(space.Directives)
		for j := range space.Directives {
			space.Directives[j].Barred = space.Directives[j].Barred || !list.Choice.Has(j)
		}
	}
	return space
}

// prohibitive is an excess that nothing makes up for.
const prohibitive = 10

// isHarm reports whether one directive's effect on a guarded score would break the guard by itself.
func isHarm(g guard.Guard, effect float64) bool { return effect < -max(g.Limit, leastHarm) }

// anchors returns the baseline and the leader for some trials, and for most towards the end. Other prompts
// stay far from the baseline, and would leave the comparison that the guards make to extrapolation.
func (a *algorithm) anchors(example int) []step.Entrant {
	s, seed, leader := a.search, a.baseline(), a.Design.Leader
	due := s.Used() >= lastEdit || a.Design.Trials%anchorEvery == 0
	if len(s.Guards) == 0 || leader.Choice == nil || !due || a.isRare(example) {
		return nil
	}
	return []step.Entrant{
		{Prompt: s.Seeds[seed].Text, Choice: slices.Clone(a.Pool.Seeds[seed].Choice)},
		{Prompt: a.Pool.render(s, leader.Base, leader.Choice), Choice: leader.Choice},
	}
}

// suspect keeps current, with one more draw, each directive's chance of harming each guarded score.
func (a *algorithm) suspect(belief effects.Belief) {
	d, measured := &a.Design, a.rubrics().measured
	d.Suspicion = append(d.Suspicion, make([][]float64, len(measured)-len(d.Suspicion))...)
	for i := firstScore; i < len(measured); i++ {
		for j, effect := range belief.Figures[i].Each {
			if j == len(d.Suspicion[i]) {
				d.Suspicion[i] = append(d.Suspicion[i], 0)
			}
			if d.Suspicion[i][j] *= 1 - 1.0/chanceWindow; isHarm(measured[i].Guard, effect) {
				d.Suspicion[i][j] += 1.0 / chanceWindow
			}
		}
	}
}

// leastChances returns each directive's least chance of being varied on an example. A guarded score is
// noisy, so a harm to it shows only if a directive is still varied long after its gain is plain.
func (a *algorithm) leastChances(example int) []float64 {
	chances := slices.Repeat([]float64{leastVaried}, len(a.Pool.Directives))
	for i, suspicions := range a.Design.Suspicion {
		if a.rubrics().measured[i].Covers(a.search.Training[example]) {
			for j, suspicion := range suspicions {
				chances[j] = max(chances[j], linkedExploration*min(suspicion, 1-suspicion))
			}
		}
	}
	return chances
}

func (a *algorithm) isRare(example int) bool {
	return slices.ContainsFunc(a.rubrics().measured, func(m measure) bool { return slices.Contains(m.rare, example) })
}

// nextRareExample returns the least tried example of the rare guard whose turn it is, if they are short of trials.
func (a *algorithm) nextRareExample() (int, bool) {
	d, visits := &a.Design, a.search.Visits
	var leastTried []int // of each rare guard
	for _, m := range a.rubrics().measured {
		usable := slices.DeleteFunc(slices.Clone(m.rare), func(i int) bool {
			return visits[i] < 0 || visits[i] >= mostRareVisits
		})
		if len(usable) > 0 {
			leastTried = append(leastTried, slices.MinFunc(usable, func(i, j int) int { return visits[i] - visits[j] }))
		}
	}
	if leastTried == nil || float64(d.RareTrials) >= rareTrials*float64(d.Trials) {
		return none, false
	}
	d.RareTrials++
	return leastTried[d.RareTrials%len(leastTried)], true
}
