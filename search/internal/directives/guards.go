package directives

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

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
)

// measured returns what each of the figures measures.
func (a *algorithm) measured() []guard.Guard {
	scores := slices.DeleteFunc(slices.Clone(a.search.Guards), isAmount)
	return append([]guard.Guard{lengthFigure: {Kind: guard.Length}, costFigure: {Kind: guard.Cost}}, scores...)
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
	return slices.Index(a.rubrics().measured, g)
}

func (a *algorithm) figure(i int) *effects.Figure {
	for len(a.Figures) <= i {
		a.Figures = append(a.Figures, &effects.Figure{})
	}
	return a.Figures[i]
}

func (a *algorithm) learnFigures(example int, answers []answer) {
	for i, g := range a.rubrics().measured {
		var choices []effects.Choice
		var values []float64
		for _, answer := range answers {
			if value, known := answer.Figure(g, a.search.Training[example]); known {
				choices, values = append(choices, answer.choice), append(values, value)
			}
		}
		a.figure(i).Observe(len(a.Pool.Directives), choices, values)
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

// drawLength draws what each directive adds to the answers' length, and notes it in the space.
func (a *algorithm) drawLength(space effects.Space) effects.Linear {
	figure := a.figure(lengthFigure)
	length := figure.DrawAmount(a.search.Rand, len(space.Directives))
	for j, added := range length.Each {
		space.Directives[j].Lengthening = added / max(1, figure.Mean())
	}
	return length
}

// drawFigures adds a draw of the other figures to a belief, and the guards as limits on them.
func (a *algorithm) drawFigures(belief *effects.Belief, length effects.Linear) {
	rng := a.search.Rand
	belief.Figures = []effects.Linear{length, a.figure(costFigure).DrawAmount(rng, len(length.Each))}
	for i := len(belief.Figures); i < len(a.rubrics().measured); i++ {
		belief.Figures = append(belief.Figures, a.figure(i).DrawScore(rng, belief.Alone))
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
	return figure.Over(figure.At(baseline)-g.Limit, -fallUnit)
}

// keepMargins sets the limits of the posterior mean, each tighter by what is not known of it at the best prompt.
func (a *algorithm) keepMargins(p posterior) {
	if len(a.search.Guards) == 0 {
		return
	}
	likely, length := a.likelyBaselines(p), p.mean.Figures[lengthFigure]
	tersest := slices.MinFunc(likely, func(i, j int) int {
		return cmp.Compare(length.At(a.Pool.Seeds[i].Choice), length.At(a.Pool.Seeds[j].Choice))
	})
	best := p.mean.Best(a.trialSpace())
	for i, g := range a.search.Guards {
		seed, margin := likely[0], fallMargin
		if isAmount(g) {
			seed, margin = tersest, step.GuardMargin
		}
		sd := stat.StdDev(p.values(func(draw effects.Belief) float64 { return a.limit(draw, g, seed).At(best) }), nil)
		p.mean.Limits[i] = a.limit(p.mean, g, seed)
		p.mean.Limits[i].Constant += margin * sd
	}
}

// likelyBaselines returns the strongest seed under the posterior mean, and any other that may well prove so.
func (a *algorithm) likelyBaselines(p posterior) []int {
	space, seeds := a.currentSpace(), a.baselines()
	strongest := func(belief effects.Belief) int {
		return slices.MaxFunc(seeds, func(i, j int) int {
			return cmp.Compare(belief.Merit(space, a.Pool.Seeds[i].Choice), belief.Merit(space, a.Pool.Seeds[j].Choice))
		})
	}
	likely, wins := []int{strongest(p.mean)}, make([]int, len(a.Pool.Seeds))
	for _, draw := range p.draws {
		wins[strongest(draw)]++
	}
	for seed, won := range wins {
		if float64(won) > likelyBaseline*float64(len(p.draws)) {
			likely = append(likely, seed)
		}
	}
	return likely
}

// anchors returns the baseline and the best prompt of the last draw, in one trial of anchorEvery.
// Other trials stay far from the baseline, and would leave what the guards compare with to extrapolation.
func (a *algorithm) anchors() []step.Entrant {
	s, seed := a.search, a.baseline()
	if len(s.Guards) == 0 || a.Design.Trials%anchorEvery != 0 {
		return nil
	}
	return []step.Entrant{
		{Prompt: s.Seeds[seed].Text, Choice: slices.Clone(a.Pool.Seeds[seed].Choice)},
		{Prompt: a.Pool.render(s, a.Pool.Frame, a.Design.Best), Choice: a.Design.Best},
	}
}

// leastChances returns each directive's least chance of being varied on an example. A guarded score is
// noisy, so a harm to it shows only if a directive is still varied long after its gain is plain.
func (a *algorithm) leastChances(example int) []float64 {
	r, chances := a.rubrics(), slices.Repeat([]float64{leastVaried}, len(a.Pool.Directives))
	isRare := slices.ContainsFunc(r.rare, func(g rareGuard) bool { return slices.Contains(g.examples, example) })
	for j, gain := range a.Design.Gains {
		if isRare {
			chances[j] = mostVaried
		} else if len(r.measured) > costFigure+1 {
			chances[j] = max(leastVaried, mostVaried*min(1, gain/watchedGain))
		}
	}
	return chances
}

// rareGuard is a guarded tag or criterion that too few examples have to be met often enough by chance.
type rareGuard struct {
	figure   int
	examples []int
}

func findRareGuards(s *step.Search, measured []guard.Guard) (rare []rareGuard) {
	for i, g := range measured {
		var covered []int
		for example := range s.Training {
			if g.Covers(s.Training[example]) {
				covered = append(covered, example)
			}
		}
		if len(covered) > 0 && float64(len(covered)) < rareShare*float64(len(s.Training)) {
			rare = append(rare, rareGuard{i, covered})
		}
	}
	return rare
}

// nextRareExample returns an example of the rare guard that has had the fewest answers, if it is short of its share.
func (a *algorithm) nextRareExample() (int, bool) {
	d, rare, visits := &a.Design, a.rubrics().rare, a.search.Visits
	if len(rare) == 0 || float64(d.RareTrials) >= min(rareShare*float64(len(rare)), mostRareShare)*float64(d.Trials) {
		return none, false
	}
	usable := func(example int) bool { return visits[example] >= 0 && visits[example] < mostRareVisits }
	for turn := range rare {
		examples := slices.DeleteFunc(slices.Clone(rare[(d.RareTrials+turn)%len(rare)].examples), func(example int) bool {
			return !usable(example)
		})
		if len(examples) > 0 {
			d.RareTrials++
			return slices.MinFunc(examples, func(x, y int) int { return visits[x] - visits[y] }), true
		}
	}
	return none, false
}
