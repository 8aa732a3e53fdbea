package search

import (
	"math"
	"slices"

	"hone/budget"
	"hone/guard"
	"hone/internal/fault"
	"hone/internal/stats"
	"hone/search/internal/step"
)

// endedConfirmation is a confirmation that nothing changes any more.
type endedConfirmation struct {
	confirmation
	// Won says that its candidate was found better and recommended, so that later ones must beat it.
	Won bool `json:"won"`
	// Harmed says that it was seen to do harm, so that the same text gets no second chance on fewer examples.
	Harmed bool `json:"harmed"`
}

func (c *core) beginRound(retry bool) {
	c.Round, c.Phase = step.Round{Number: c.Round.Number + 1, From: c.Spending.Committed(), Retry: retry}, searching
	c.PricesAtStart, c.Uniform = step.Spending{Totals: slices.Clone(c.Spending.Totals)}, uniformity{}
	c.shareFor = [2]int{}
}

// incumbent returns the confirmation of the prompt that a new one must beat, or nil while no round has won.
func (c *core) incumbent() *confirmation {
	if c.Current == 0 || !c.Confirmations[c.Current-1].Won {
		return nil
	}
	return &c.Confirmations[c.Current-1].confirmation
}

// nextAlpha returns the two-sided level of the next confirmation: 5%, then 1.25%, 0.625% and so on.
//
// Half of each level is the chance of a false Better. That is 2.5% for the first round's verdict, 1.25% for a
// rival that it calls beaten, and 1.25% in all later rounds, so at most 5% in a run. As in a fixed-sequence test,
// a round that finds Better passes its level on.
func (c *core) nextAlpha() float64 {
	tries := 0
	for _, f := range c.Confirmations {
		tries += count(!f.onlyScores() && !f.Won)
	}
	if tries == 0 {
		return stats.Alpha
	}
	return stats.Alpha / math.Pow(2, float64(tries+1))
}

func (c *core) endConfirmation() {
	f := c.Confirmation
	c.Phase, c.Confirmation = finished, confirmation{}
	c.Unsealed += len(f.Order)
	if len(f.Pairs) == 0 {
		c.Unsealed -= len(f.Order) * count(f.Issued == 0)
		return
	}
	next := c.conclude(&f)
	won := next.Recommendation.Use == UseCandidate && next.Holdout.Verdict == Better
	if incumbent := c.incumbent(); incumbent != nil && f.References[0].Prompt != incumbent.Candidate.Prompt {
		won = false // format 1 confirmed an extension against a seed
	}
	c.Confirmations = append(c.Confirmations, endedConfirmation{f, won, next.showsHarm()})
	if won || c.Current == 0 || c.supersedes(next) {
		c.Current = len(c.Confirmations)
	}
}

// supersedes reports whether a round that did not win still says more than the current one.
func (c *core) supersedes(next TargetResult) bool {
	f := &c.Confirmations[c.Current-1]
	current := c.conclude(&f.confirmation)
	switch {
	case f.Won:
		return false
	case next.Candidate == current.Candidate:
		return next.Holdout.N >= current.Holdout.N || next.showsHarm()
	case current.Recommendation.Use == UseBaseline:
		return true
	}
	return next.Recommendation.Use == UseCandidate && next.Holdout.Low > current.Holdout.Low
}

// showsHarm reports whether a confirmation found more against its candidate than a lack of gain.
func (r *TargetResult) showsHarm() bool {
	isWorse := func(h Holdout) bool { return h.Verdict == Worse }
	return isWorse(*r.Holdout) || slices.ContainsFunc(r.OtherJudges, isWorse) || r.Holdout.FailsMore ||
		slices.ContainsFunc(r.Holdout.Guards, guard.Result.Doubtful)
}

// pairsToExtend returns the fewest pairs on which a further round is worth confirming.
// To replace a recommended candidate, it takes half of those behind it.
func (c *core) pairsToExtend() int {
	if c.Current > 0 {
		current := c.conclude(&c.Confirmations[c.Current-1].confirmation)
		if current.Recommendation.Use == UseCandidate {
			return max(stats.MinPairs, current.Holdout.N/2)
		}
	}
	if len(c.Confirmations) == 0 && c.fresh() < stats.MinPairs {
		return 0 // the run never could give a verdict
	}
	return stats.MinPairs
}

// whyNoRound says why the money left cannot pay for another round, or returns nil if it can.
func (c *core) whyNoRound() error {
	from, needed := c.Spending.Share(c.Spending.Committed()), c.pairsToExtend()
	const keep = "The run and its result stay as they are"
	if fresh := c.fresh(); fresh < needed {
		return fault.WithHint(
			fault.Misusef("%d held-out examples are unused, and confirming another prompt for %s takes %d. %s",
				fresh, c.Target.Name, needed, keep),
			"start a new search from this one's prompt, with --prompts and this run's folder, on more examples")
	}
	hint := "raise the budget to " + c.budgetFor(max(needed, step.LeastEvaluations)).String() + " or more"
	if pairs := c.planConfirmation(from).pairs; pairs < needed {
		return fault.WithHint(
			fault.Misusef("the budget left buys %d held-out pairs, and confirming another prompt for %s takes %d. %s",
				pairs, c.Target.Name, needed, keep), hint)
	}
	if c.Spending.Refused || c.PlannedFrom(from) < step.LeastEvaluations {
		return fault.WithHint(
			fault.Misusef("the budget left is too little to search further for %s. %s", c.Target.Name, keep), hint)
	}
	return nil
}

// raised reports whether caps allow more than the earlier ones did.
func raised(earlier, caps budget.Amount) bool {
	return caps.Share(earlier) > 1 || earlier.Share(caps) < 1
}
