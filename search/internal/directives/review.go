package directives

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

const (
	reviewDraws = 40
	finalDraws  = 300
)

const (
	recombination = "recombination"
	// The search stops when perfect knowledge of every directive would add less than leastGain to the score.
	leastGain = 0.004
	// It does not stop on fewer evaluations than this.
	leastEvidence = 400
)

// review is the search's reading of its model at one moment.
type review struct {
	Leader      string                   `json:"leader"`   // candidates' ids
	Baseline    string                   `json:"baseline"` // candidates' ids
	Directives  []step.DirectiveEstimate `json:"directives"`
	Clashes     []step.Clash             `json:"clashes"`
	Evaluations int                      `json:"evaluations"` // when it was made
	Due         float64                  `json:"due"`         // the progress at which the next is
}

func (a *algorithm) draws(n int) []effects.Belief {
	// Few answers leave the posterior near the prior, which few draws describe.
	draws := make([]effects.Belief, min(n, 40+a.search.Evaluations/2))
	for i := range draws {
		draws[i] = a.believe()
	}
	return draws
}

// review names a leader, queues edits of its directives, and stops the search if little is left to gain.
func (a *algorithm) review(n int) effects.Belief {
	space, draws := a.currentSpace(), a.draws(n)
	belief := effects.Mean(draws)
	leader, seed := belief.Best(space), a.bestSeeds(belief)[0]

	parents := []string{a.Review.Leader}
	if a.search.Candidate(a.Review.Leader).Operator == step.SeedOperator {
		parents = a.sourcesOf(leader)
	}
	a.Review.Leader, a.Review.Baseline = a.search.Identify(a.Pool.render(a.search, leader), recombination, parents...), a.search.Seeds[seed].Name
	a.Review.Evaluations = a.search.Evaluations
	a.explain(space, draws, leader)
	a.queueEdits(belief, space, leader)
	a.queueShortening(space)
	a.search.NoteProgress(belief.Score(space, leader) - belief.Score(space, a.Pool.Seeds[seed]))

	growing := a.Editor.Reflecting > 0 || a.Editor.EmptyReflections < maxEmptyReflections && a.poolHasRoom() && len(a.Editor.Failures) > 0
	if a.Stage == exploring && !a.search.SpendAll && !growing && a.search.Evaluations >= leastEvidence && a.search.Used() < 1-2*finalShare {
		if left := regret(space, draws, leader); left < leastGain {
			a.search.Round.Converged = fmt.Sprintf("more search was unlikely to pay: it could add about %.1f points at most", 100*left)
		}
	}
	return belief
}

// regret is how much better than the leader the best prompt is likely to be.
func regret(space effects.Space, draws []effects.Belief, leader effects.Choice) (mean float64) {
	for _, draw := range draws {
		mean += max(0, draw.Merit(space, draw.Best(space))-draw.Merit(space, leader)) / float64(len(draws))
	}
	return mean
}

// bestSeeds returns the seeds that may be the best, the likeliest first. Only confirmation needs a runner-up.
func (a *algorithm) bestSeeds(belief effects.Belief) []int {
	if len(a.Opening.Entrants) > 0 {
		return []int{a.Pool.Frame}
	}
	space, seeds := a.currentSpace(), make([]int, len(a.search.Seeds))
	for i := range seeds {
		seeds[i] = i
	}
	slices.SortStableFunc(seeds, func(x, y int) int {
		return cmp.Compare(belief.Score(space, a.Pool.Seeds[y]), belief.Score(space, a.Pool.Seeds[x]))
	})
	if a.search.SkipConfirmation {
		return seeds[:1]
	}
	return seeds[:min(2, len(seeds))]
}

// sourcesOf returns the frame, and the other seeds that a prompt has sentences of.
func (a *algorithm) sourcesOf(choice effects.Choice) (names []string) {
	for seed, own := range a.Pool.Seeds {
		shares := seed == a.Pool.Frame
		for j := range own {
			shares = shares || own.Has(j) && choice.Has(j)
		}
		if shares {
			names = append(names, a.search.Seeds[seed].Name)
		}
	}
	return names
}

// explain estimates what each directive does for the leader, and which of them hinder others.
func (a *algorithm) explain(space effects.Space, draws []effects.Belief, leader effects.Choice) {
	belief := effects.Mean(draws)
	over := func(value func(effects.Belief) float64) step.Interval {
		values := make([]float64, len(draws))
		for i, draw := range draws {
			values[i] = value(draw)
		}
		slices.Sort(values)
		return step.Interval{
			Mean: stat.Mean(values, nil),
			Low:  stat.Quantile(0.025, stat.Empirical, values, nil),
			High: stat.Quantile(0.975, stat.Empirical, values, nil),
		}
	}
	a.Review.Directives, a.Review.Clashes = nil, nil
	text := func(j int) string {
		return a.Pool.Directives[j].Wordings[cmp.Or(leader[j], belief.BestWording(space, j))-1].Text
	}
	for j, d := range a.Pool.Directives {
		if d.Retired && !leader.Has(j) {
			continue
		}
		w := cmp.Or(leader[j], belief.BestWording(space, j))
		estimate := step.DirectiveEstimate{
			Text: text(j), Kept: leader.Has(j), Reach: space.Directives[j].Reach, Origin: d.Wordings[0].Origin,
			Effect: over(func(draw effects.Belief) float64 { return draw.Effect(space, leader, j, w) }),
		}
		if w > 1 {
			estimate.Origin += ", in words from " + d.Wordings[w-1].Origin
		}
		for other, wording := range d.Wordings {
			if other != int(w-1) {
				estimate.OtherWordings = append(estimate.OtherWordings, wording.Text)
			}
		}
		a.Review.Directives = append(a.Review.Directives, estimate)

		for i := range a.Pool.Directives {
			if belief.Hindrance[j][i] < -leastGain/4 {
				if effect := over(func(draw effects.Belief) float64 { return draw.Hindrance[j][i] }); effect.High < 0 {
					a.Review.Clashes = append(a.Review.Clashes, step.Clash{Directive: text(j), Hinders: text(i), Effect: effect})
				}
			}
		}
	}
	slices.SortStableFunc(a.Review.Directives, func(x, y step.DirectiveEstimate) int { return cmp.Compare(y.Effect.Mean, x.Effect.Mean) })
}
