package search

import (
	"hone/evaluator"
)

const (
	// leastEvaluations is the smallest search that is worth starting.
	leastEvaluations = 16
	// criterionPairs is how many pairs the confirmation's money must buy for it to grade as the benchmark does.
	criterionPairs = 300
)

// All shares here are fractions of the target's caps.

// allowance returns the share at which the round's search must end, to leave enough for confirmation.
func (c *core) allowance() float64 {
	_, _, reserve := c.confirmationPlan(c.Purse.share(c.Round.From))
	return 1 - reserve
}

// progress returns how much of the round's allowance is committed, from 0 to 1.
func (c *core) progress() float64 {
	from := c.Purse.share(c.Round.From)
	return (c.Purse.share(c.Purse.committed()) - from) / max(c.allowance()-from, tolerance)
}

// planned returns how many evaluations the round's allowance buys in all.
func (c *core) planned() int { return c.plannedFrom(c.Purse.share(c.Round.From)) }

func (c *core) plannedFrom(from float64) int {
	_, _, reserve := c.confirmationPlan(from)
	return c.Purse.buys(c.trials(), c.hundred(c.trials()), 1-reserve-from)
}

// worthARound reports whether what is left buys another search.
func (c *core) worthARound() bool {
	return !c.Purse.Refused && c.plannedFrom(c.Purse.share(c.Purse.committed())) >= leastEvaluations
}

// fresh returns how many held-out examples the next confirmation may use. What earlier ones left counts only if it can give a verdict.
func (c *core) fresh() int {
	left := len(c.heldOut) - c.Unsealed
	if c.Unsealed > 0 && left < leastPairs {
		return 0
	}
	return min(c.Holdout, left)
}

// confirmationPlan returns how a round that starts at the share from will confirm, and the share that this takes.
func (c *core) confirmationPlan(from float64) (grading evaluator.Grading, pairs int, reserve float64) {
	most, fresh := c.HoldoutShare*(1-from), c.fresh()
	if fresh == 0 {
		return c.Grading, 0, 0
	}
	buys := func(grading evaluator.Grading) int {
		a := account{Grading: grading, Confirming: true}
		return c.Purse.buys(a, c.hundred(a), most) / 2
	}
	grading = c.Grading
	if c.Config.Grading == "" && buys(evaluator.ByCriterion) >= min(criterionPairs, fresh) {
		grading = evaluator.ByCriterion
	}
	pairs = buys(grading)
	// The margin covers examples that cost more than the typical one.
	const margin = 1.05
	return grading, min(pairs, fresh), most * min(1, margin*float64(fresh)/float64(max(pairs, 1)))
}

// shareAt returns the share of the caps at which the round reaches this progress.
func (c *core) shareAt(progress float64) float64 {
	from := c.Purse.share(c.Round.From)
	return from + progress*(c.allowance()-from)
}
