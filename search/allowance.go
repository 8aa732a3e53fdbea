package search

import (
	"hone/evaluator"
	"hone/search/internal/step"
)

// criterionPairs is how many pairs the confirmation's money must buy for it to grade as the benchmark does.
const criterionPairs = 300

// All shares here are fractions of the target's caps.

// worthARound reports whether what is left buys another search.
func (c *core) worthARound() bool {
	return !c.Spending.Refused && c.PlannedFrom(c.Spending.Share(c.Spending.Committed())) >= step.LeastEvaluations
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
		return c.Search.Grading, 0, 0
	}
	buys := func(grading evaluator.Grading) int {
		a := step.Category{Grading: grading, Confirming: true}
		return c.Spending.Buys(a, c.CostPerHundred(a), most) / 2
	}
	grading = c.Search.Grading
	if c.Config.Grading == "" && buys(evaluator.ByCriterion) >= min(criterionPairs, fresh) {
		grading = evaluator.ByCriterion
	}
	pairs = buys(grading)
	// The margin covers examples that cost more than the typical one.
	const margin = 1.05
	return grading, min(pairs, fresh), most * min(1, margin*float64(fresh)/float64(max(pairs, 1)))
}
