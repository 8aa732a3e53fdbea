package search

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/stats"
)

// extendRace queues the next block for every member that lacks it, or as much of it as all can finish.
func (a *capo) extendRace(c *core) bool {
	var cost budget.Amount
	from := a.Length
	for end := min(from+blockSize, len(a.Course)); a.Length < end; a.Length++ {
		var entrants []entrant
		for _, m := range a.Members {
			if len(m.Marks) <= a.Length {
				entrants = append(entrants, entrant{Name: m.ID, Prompt: c.candidate(m.ID).Prompt})
			}
		}
		if entrants == nil {
			continue
		}
		example := a.Course[a.Length]
		cost = cost.Add(c.trialCost(example, len(entrants)))
		// A cap in time cannot be planned for before anything has been timed.
		untimed := c.Purse.Caps.Time > 0 && c.Evaluations == 0 && len(a.Queue) > 0
		if untimed || !c.Purse.affords(c.trials(), cost, c.allowance()) {
			break
		}
		a.Queue = append(a.Queue, step{Work: trial{Example: example, Entrants: entrants}})
	}
	return a.Length > from
}

func (a *capo) record(c *core, t trial, o outcome) {
	for i, e := range t.Entrants {
		m := a.Members[slices.IndexFunc(a.Members, func(m *member) bool { return m.ID == e.Name })]
		result := mark{Failure: evaluator.Failure{Missing: "the budget ran out"}}
		if !o.Refused {
			result = mark{Failure: o.Marks[i].Failure, Value: o.Marks[i].Value}
		}
		m.Marks = append(m.Marks, result)
		if result.graded() {
			c.candidate(m.ID).score(result.Value)
		}
		if seed := slices.IndexFunc(a.Seeds, func(seed member) bool { return seed.ID == m.ID }); seed >= 0 {
			a.Seeds[seed].Marks = slices.Clone(m.Marks)
		}
	}
}

// margin estimates how far one member's score is above another's, on those of the first n examples that both have.
func margin(one, other *member, n int) stats.Estimate {
	var differences []float64
	for i := range min(n, len(one.Marks), len(other.Marks)) {
		if one.Marks[i].graded() && other.Marks[i].graded() {
			differences = append(differences, one.Marks[i].Value-other.Marks[i].Value)
		}
	}
	return stats.Mean(differences)
}

// lead is the margin in fitness: the score less the penalty for length.
func (a *capo) lead(one, other *member, n int) stats.Estimate {
	e := margin(one, other, n)
	e.Mean -= lengthPenalty * float64(one.Words-other.Words) / float64(a.Longest)
	return e
}

// eliminate drops each member that as many others as the population holds beat in a one-sided paired t-test.
func (a *capo) eliminate() {
	if a.Length < min(blockSize, len(a.Course)) {
		return
	}
	var survivors []*member
	for _, m := range a.Members {
		beatenBy := 0
		for _, other := range a.Members {
			e := a.lead(other, m, a.Length)
			if e.N > 1 && e.Mean > e.SE*(distuv.StudentsT{Sigma: 1, Nu: float64(e.N - 1)}).Quantile(1-raceLevel) {
				beatenBy++
			}
		}
		if beatenBy < populationSize {
			survivors = append(survivors, m)
		}
	}
	a.Members = survivors
}

// endRace keeps the fittest, and lets the lead change hands.
func (a *capo) endRace(c *core) {
	fitness := map[*member]float64{}
	for _, m := range a.Members {
		for _, other := range a.Members {
			fitness[m] += a.lead(m, other, a.Length).Mean
		}
	}
	slices.SortStableFunc(a.Members, func(x, y *member) int {
		return cmp.Or(cmp.Compare(min(len(y.Marks), blockSize), min(len(x.Marks), blockSize)), cmp.Compare(fitness[y], fitness[x]))
	})
	a.Members = a.Members[:min(len(a.Members), populationSize)]

	leader := bestOf(a.Members, a.lead)
	a.Leader = leader.ID
	c.noteProgress(margin(leader, a.bestSeed(), len(a.Course)).Mean)
}

// bestOf returns the best of the members that have run furthest, compared on the examples that they share.
func bestOf(members []*member, lead func(one, other *member, n int) stats.Estimate) *member {
	best := members[0]
	for _, m := range members[1:] {
		if len(m.Marks) > len(best.Marks) || len(m.Marks) == len(best.Marks) && lead(m, best, len(m.Marks)).Mean > 0 {
			best = m
		}
	}
	return best
}

func (a *capo) bestSeed() *member {
	seeds := make([]*member, len(a.Seeds))
	for i := range a.Seeds {
		seeds[i] = &a.Seeds[i]
	}
	return bestOf(seeds, margin)
}

func (a *capo) standing(c *core) (winner, baseline string) {
	if a.Leader == "" {
		return c.Seeds[0].Name, c.Seeds[0].Name
	}
	if c.candidate(a.Leader).Operator == seedOperator {
		return a.bestSeed().ID, a.bestSeed().ID
	}
	return a.Leader, a.bestSeed().ID
}
