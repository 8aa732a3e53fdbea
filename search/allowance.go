package search

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/search/internal/step"
)

// All shares here are fractions of the target's caps.

// confirmationPlan is how a round will confirm.
type confirmationPlan struct {
	grading    evaluator.Grading
	references int
	// pairs is the number that it gets if no rival leaves, repeats included, and answers all that it pays for.
	pairs, repeats, answers int
	// reserve is the share that the search must leave for it.
	reserve float64
}

// fresh returns how many held-out examples the next confirmation may use.
func (c *core) fresh() int { return min(c.config.Holdout, c.confirmable-c.Unsealed) }

// buys returns how many evaluations of a category a share pays for, at these prices.
func (c *core) buys(prices step.Spending, category step.Category, share float64) int {
	prices.Caps = c.Spending.Caps
	return prices.Buys(category, c.CostPerHundred(category), share)
}

// reserve returns the share that the search of a round which starts at the share from must leave unspent.
func (c *core) reserve(from float64) float64 {
	return max(c.planConfirmation(from).reserve, 1-from-c.worthSearching())
}

// worthSearching returns the most that a round's search should spend on so many training examples.
func (c *core) worthSearching() float64 {
	whole := c.buys(c.Spending, c.Trials(), 1)
	if c.SpendAll || whole == 0 {
		return 1
	}
	return float64(answersPerExample*len(c.training)) / float64(whole)
}

// limitedByExamples reports whether the examples, and not the money, end the round's search.
func (c *core) limitedByExamples() bool {
	from := c.Spending.Share(c.Round.From)
	return c.reserve(from) > c.planConfirmation(from).reserve
}

// planConfirmation plans for a round that starts at the share from.
//
// The answers are those that the confirmation's share bought at the prices known when the round began. If answers
// have grown dearer since, the reserve grows at the search's expense, so that the plan's pairs are still had.
func (c *core) planConfirmation(from float64) confirmationPlan {
	p, fresh := confirmationPlan{grading: c.Grading, references: 1, repeats: 1}, c.fresh()
	if fresh <= 0 {
		return p
	}
	share, columns := cmp.Or(c.config.HoldoutShare, usualHoldoutShare)*(1-from), min(1+c.contenderCount(), 3)
	category := step.Category{Grading: evaluator.ByCriterion, Confirming: true}
	if c.config.Grading == "" && c.traits.ChoiceOfGrading &&
		c.buys(c.Spending, category, share) >= min(criterionPairs, fresh)*columns {
		p.grading = evaluator.ByCriterion
	} else if category.Grading = p.grading; c.config.HoldoutShare == 0 {
		share = c.bestShare(category, 1-from) * (1 - from)
	}
	answers := max(c.buys(c.Spending, category, share), c.buys(c.PricesAtStart, category, share))
	p.references = c.referencesFor(answers)
	if fresh < c.config.Holdout {
		p.repeats = max(1, min(answers/(fresh*(1+p.references)), mostRepeats, c.config.Holdout/fresh))
	}
	most := fresh * p.repeats
	p.answers = min(answers, 2*most+(p.references-1)*min(most, 2*rivalPairs))

	cost := c.Spending.Share(c.confirmationCost(p.grading, p.answers))
	if cost == 0 { // under a cap in time, before anything has been timed
		p.reserve = share
		return p
	}
	p.reserve = min(max(cost, min(share, costMargin*cost)), (1-from)-leastSearchShare*(1-from-share))
	p.answers = min(p.answers, int(float64(p.answers)*p.reserve/cost+step.Tolerance))
	p.pairs = min(most, p.answers/(1+p.references))
	return p
}

// referencesFor returns how many prompts a candidate faces in a confirmation of this many answers.
func (c *core) referencesFor(answers int) int {
	if answers < 3*min(secondSeedPairs, c.fresh()) {
		return 1
	}
	return min(c.contenderCount(), max(2, answers/min(answersPerSeed, max(c.fresh(), 1))-1))
}

// bestShare returns the part of what is left that confirmation should get, by what each side can still add:
// more search raises the gain a little, and more pairs the chance of showing it.
func (c *core) bestShare(confirming step.Category, left float64) float64 {
	whole := [2]int{c.buys(c.PricesAtStart, c.Trials(), left), c.buys(c.PricesAtStart, confirming, left)}
	if whole[0] == 0 || c.traits.PairSD == 0 {
		return usualHoldoutShare
	}
	if c.shareFor == whole {
		return c.share
	}
	best := 0.0
	for percent := leastHoldoutPercent; percent <= mostHoldoutPercent; percent += 5 {
		share := float64(percent) / 100
		answers := int(share * float64(whole[1]))
		rivals := c.referencesFor(answers) - 1
		pairs := min(c.fresh()*mostRepeats, c.config.Holdout, max(answers/(2+rivals), (answers-rivals*rivalPairs)/2))
		gain := max(gainAt400/5, gainAt400+gainPerLog*math.Log((1-share)*float64(whole[0])/400))
		power := distuv.UnitNormal.CDF(modestGain*gain*math.Sqrt(float64(pairs))/c.traits.PairSD - stats.Z)
		if worth := gain * (1 + shownWorth*power); worth > best {
			best, c.share, c.shareFor = worth, share, whole
		}
	}
	return c.share
}

// contenderCount is the length of [core.contenders], without asking the algorithm.
func (c *core) contenderCount() int {
	if c.baseline != nil || c.incumbent() != nil {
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
	const rise = 1.05
	trial, spent := *c, c.Spending.Committed()
	search := *c.Search
	trial.Search, trial.PricesAtStart = &search, c.Spending
	more := c.confirmationCost(c.Grading, 2*pairs)
	for range 100 {
		search.Spending.Caps = spent.Add(more).In(c.Spending.Caps)
		if trial.planConfirmation(search.Spending.Share(spent)).pairs >= pairs {
			break
		}
		more = more.Scale(rise).Add(budget.Amount{Calls: 1, Evaluations: 1})
	}
	total := spent.Add(more.Scale(rise)).Scale(rise / c.targetShare())
	total.USD = math.Ceil(100*total.USD) / 100
	return total.In(c.Spending.Caps)
}
