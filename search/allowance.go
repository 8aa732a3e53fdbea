package search

import (
	"math"

	"hone/budget"
	"hone/evaluator"
	"hone/search/internal/step"
)

// All shares here are fractions of the target's caps.

// confirmationPlan is how a round will confirm.
type confirmationPlan struct {
	grading    evaluator.Grading
	references int
	// pairs is the number that it gets if no reference leaves early, and answers all that it pays for.
	pairs, answers int
	// reserve is the share that the search must leave for it.
	reserve float64
}

// fresh returns how many held-out examples the next confirmation may use.
func (c *core) fresh() int { return min(c.config.Holdout, c.confirmable-c.Unsealed) }

// planConfirmation plans for a round that starts at the share from.
//
// The answers are those that the confirmation's share bought at the prices known when the round began. If answers
// have grown dearer since, the reserve grows at the search's expense, so that the plan's pairs are still had.
func (c *core) planConfirmation(from float64) confirmationPlan {
	p := confirmationPlan{grading: c.Grading, references: 1}
	share, fresh := c.config.HoldoutShare*(1-from), c.fresh()
	if fresh <= 0 {
		return p
	}
	buys := func(prices step.Spending, grading evaluator.Grading) int {
		category := step.Category{Grading: grading, Confirming: true}
		prices.Caps = c.Spending.Caps
		return prices.Buys(category, c.CostPerHundred(category), share)
	}
	if c.config.Grading == "" && c.traits.ChoiceOfGrading {
		needed := min(criterionPairs, fresh) * min(1+c.contenderCount(), 3)
		if buys(c.Spending, evaluator.ByCriterion) >= needed {
			p.grading = evaluator.ByCriterion
		}
	}
	answers := max(buys(c.Spending, p.grading), buys(c.PricesAtStart, p.grading))
	if contenders := c.contenderCount(); contenders > 1 && answers >= 3*min(secondSeedPairs, fresh) {
		p.references = min(contenders, max(2, answers/min(seedPairs, fresh)-1))
	}
	// Most references but the closest are gone by the last interim look.
	p.answers = min(answers, 2*fresh+(p.references-1)*min(fresh, interimLooks[len(interimLooks)-1]))

	cost := c.Spending.Share(c.confirmationCost(p.grading, p.answers))
	if cost == 0 { // under a cap in time, before anything has been timed
		p.reserve = share
		return p
	}
	p.reserve = min(max(cost, min(share, costMargin*cost)), (1-from)-leastSearchShare*(1-from-share))
	p.answers = min(p.answers, int(float64(p.answers)*p.reserve/cost+step.Tolerance))
	p.pairs = min(fresh, p.answers/(1+p.references))
	return p
}

// contenderCount is the length of [core.contenders], without asking the algorithm.
func (c *core) contenderCount() int {
	if c.baseline != nil || c.Current > 0 && c.Confirmations[c.Current-1].Won {
		return 1
	}
	return len(c.Seeds)
}

// confirmationCost returns the likely cost of this many held-out answers with their grades.
func (c *core) confirmationCost(grading evaluator.Grading, answers int) budget.Amount {
	category := step.Category{Grading: grading, Confirming: true}
	cost := c.Spending.ExpectLately(category, c.CostPerHundred(category))
	whole := cost.Scale(float64(answers) / 100)
	whole.Evaluations = cost.Evaluations * int64(answers) / 100 // exactly
	return whole
}

// budgetFor returns the run's budget that pays for a further round, in which this many pairs are confirmed.
func (c *core) budgetFor(pairs int) budget.Amount {
	const roundUp = 1.05
	references := min(c.contenderCount(), 2)
	if pairs >= seedPairs {
		references = c.contenderCount()
	}
	answers := pairs * (1 + references)
	round := c.confirmationCost(c.Grading, answers).Scale(1 / c.config.HoldoutShare)
	total := c.Spending.Committed().Add(round).Scale(roundUp / c.targetShare())
	total.USD = math.Ceil(100*total.USD) / 100
	return total.In(c.Spending.Caps)
}
