package capo

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"hone/budget"
	"hone/internal/stats"
	"hone/search/internal/step"
)

// extendRace queues the next block for every member that lacks it, or as much of it as all can finish.
func (a *algorithm) extendRace() bool {
	var cost budget.Amount
	from, end := a.Length, (a.Length/blockSize+1)*blockSize
	if from < screenSize {
		end = screenSize
	}
	for end = min(end, len(a.Examples)); a.Length < end; a.Length++ {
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
		result := step.Score{Missing: "the budget ran out"}
		if !o.Refused {
			result = o.Scores[i]
			result.Remark, result.Answer = "", ""
		}
		m.Scores = append(m.Scores, result)
		if result.Counts() {
			a.search.Candidate(m.ID).Add(result.Value)
		}
		if seed := slices.IndexFunc(a.Seeds, func(seed *member) bool { return seed.ID == m.ID }); seed >= 0 {
			a.Seeds[seed].Scores = slices.Clone(m.Scores)
		}
	}
}

// margin estimates how far one member's score is above another's, on those of the first n examples that both have.
func margin(one, other *member, n int) stats.Estimate {
	var differences []float64
	for i := range min(n, len(one.Scores), len(other.Scores)) {
		x, y := one.Scores[i], other.Scores[i]
		if !x.Counts() || !y.Counts() {
			continue
		}
		// An answer that failed is no better than the other, which may have come in another trial.
		difference := x.Value - y.Value
		if x.PromptAtFault() {
			difference = min(difference, 0)
		}
		if y.PromptAtFault() {
			difference = max(difference, 0)
		}
		differences = append(differences, difference)
	}
	return stats.Mean(differences)
}

// lead is the margin in fitness: the score less the penalty for length.
func (a *algorithm) lead(one, other *member, n int) stats.Estimate {
	e := margin(one, other, n)
	e.Mean -= lengthPenalty * float64(one.Words-other.Words) / float64(a.Longest)
	return e
}

// dropFailing drops the members that fail to answer far more often than another does. Such answers
// cost the most, and a population that is not full would otherwise keep them.
func (a *algorithm) dropFailing() {
	failures, fewest := map[*member]int{}, a.Length
	for _, m := range a.Members {
		for _, score := range m.Scores[:min(a.Length, len(m.Scores))] {
			if score.PromptAtFault() {
				failures[m]++
			}
		}
		fewest = min(fewest, failures[m])
	}
	a.Members = slices.DeleteFunc(a.Members, func(m *member) bool {
		return float64(failures[m]-fewest) >= max(excessFailures, excessFailureShare*float64(a.Length))
	})
}

// keepsGuards reports whether a member is within the guards, on the examples that the baseline has too.
func (a *algorithm) keepsGuards(m *member) bool {
	s, baseline := a.search, bestOf(a.Seeds, margin)
	if i := slices.IndexFunc(a.Seeds, func(seed *member) bool { return seed.ID == s.Baseline }); i >= 0 {
		baseline = a.Seeds[i]
	}
	var record step.GuardRecord
	for i := range min(len(m.Scores), len(baseline.Scores)) {
		record.Add(s, a.Examples[i], m.Scores[i], baseline.Scores[i])
	}
	return s.Candidate(m.ID).Operator == step.SeedOperator || record.Holds(s)
}

// dropUnguarded drops the members that break a guard, so that they do not breed. It leaves at least one.
func (a *algorithm) dropUnguarded() {
	if a.Length >= min(blockSize, len(a.Examples)) && slices.ContainsFunc(a.Members, a.keepsGuards) {
		a.Members = slices.DeleteFunc(a.Members, func(m *member) bool { return !a.keepsGuards(m) })
	}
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
		further := min(len(y.Scores), blockSize) - min(len(x.Scores), blockSize)
		return cmp.Or(further, cmp.Compare(fitness[y], fitness[x]))
	})
	a.Members = a.Members[:min(len(a.Members), populationSize)]
	a.chooseLeader()
}
