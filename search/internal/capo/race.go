package capo

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/search/internal/step"
)

// extendRace queues the next block for every member that lacks it, or as much of it as all can finish.
func (a *algorithm) extendRace() bool {
	var cost budget.Amount
	from := a.Length
	for end := min(from+blockSize, len(a.Examples)); a.Length < end; a.Length++ {
		var entrants []step.Entrant
		for _, m := range a.Members {
			if len(m.Scores) <= a.Length {
				entrants = append(entrants, step.Entrant{Name: m.ID, Prompt: a.search.Candidate(m.ID).Prompt})
			}
		}
		if entrants == nil {
			continue
		}
		example := a.Examples[a.Length]
		cost = cost.Add(a.search.TrialCost(example, len(entrants)))
		// A cap in time cannot be planned for before anything has been timed.
		untimed := a.search.Spending.Caps.Time > 0 && a.search.Evaluations == 0 && len(a.Queue) > 0
		if untimed || !a.search.Spending.Affords(a.search.Trials(), cost, a.search.Allowance()) {
			break
		}
		a.Queue = append(a.Queue, step.Step{Work: step.Trial{Example: example, Entrants: entrants}})
	}
	return a.Length > from
}

func (a *algorithm) record(t step.Trial, o step.Outcome) {
	for i, e := range t.Entrants {
		m := a.Members[slices.IndexFunc(a.Members, func(m *member) bool { return m.ID == e.Name })]
		result := step.Score{Failure: evaluator.Failure{Missing: "the budget ran out"}}
		if !o.Refused {
			result = step.Score{Failure: o.Scores[i].Failure, Value: o.Scores[i].Value}
		}
		m.Scores = append(m.Scores, result)
		if result.Graded() {
			a.search.Candidate(m.ID).Add(result.Value)
		}
		if seed := slices.IndexFunc(a.Seeds, func(seed member) bool { return seed.ID == m.ID }); seed >= 0 {
			a.Seeds[seed].Scores = slices.Clone(m.Scores)
		}
	}
}

// margin estimates how far one member's score is above another's, on those of the first n examples that both have.
func margin(one, other *member, n int) stats.Estimate {
	var differences []float64
	for i := range min(n, len(one.Scores), len(other.Scores)) {
		if one.Scores[i].Graded() && other.Scores[i].Graded() {
			differences = append(differences, one.Scores[i].Value-other.Scores[i].Value)
		}
	}
	return stats.Mean(differences)
}

// lead is the margin in fitness: the score less the penalty for length.
func (a *algorithm) lead(one, other *member, n int) stats.Estimate {
	e := margin(one, other, n)
	e.Mean -= lengthPenalty * float64(one.Words-other.Words) / float64(a.Longest)
	return e
}

// eliminate drops each member that as many others as the population holds beat in a one-sided paired t-test.
func (a *algorithm) eliminate() {
	if a.Length < min(blockSize, len(a.Examples)) {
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
func (a *algorithm) endRace() {
	fitness := map[*member]float64{}
	for _, m := range a.Members {
		for _, other := range a.Members {
			fitness[m] += a.lead(m, other, a.Length).Mean
		}
	}
	slices.SortStableFunc(a.Members, func(x, y *member) int {
		return cmp.Or(cmp.Compare(min(len(y.Scores), blockSize), min(len(x.Scores), blockSize)), cmp.Compare(fitness[y], fitness[x]))
	})
	a.Members = a.Members[:min(len(a.Members), populationSize)]

	leader := bestOf(a.Members, a.lead)
	a.Leader = leader.ID
	a.search.NoteProgress(margin(leader, a.bestSeed(), len(a.Examples)).Mean)
}

// bestOf returns the best of the members that have run furthest, compared on the examples that they share.
func bestOf(members []*member, lead func(one, other *member, n int) stats.Estimate) *member {
	best := members[0]
	for _, m := range members[1:] {
		if len(m.Scores) > len(best.Scores) || len(m.Scores) == len(best.Scores) && lead(m, best, len(m.Scores)).Mean > 0 {
			best = m
		}
	}
	return best
}

func (a *algorithm) bestSeed() *member {
	seeds := make([]*member, len(a.Seeds))
	for i := range a.Seeds {
		seeds[i] = &a.Seeds[i]
	}
	return bestOf(seeds, margin)
}

func (a *algorithm) Standing() step.Standing {
	leader, best := a.search.Seeds[0].Name, a.search.Seeds[0].Name
	if a.Leader != "" {
		leader, best = a.Leader, a.bestSeed().ID
	}
	if a.search.Candidate(leader).Operator == step.SeedOperator {
		leader = best
	}
	return step.Standing{Leader: leader, Seeds: a.search.SeedsAfter(best)}
}
