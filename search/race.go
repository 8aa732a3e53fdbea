package search

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// race compares whole prompts on the same examples, and weighs the result with what was expected of each.
type race struct {
	Entrants []entrant
	// Expected is each entrant's score by the model, and Misfit how far off that may be.
	Expected, Misfit []float64
	// Sums holds each entrant's scores less their examples' means, and Squares the sum of all their squares.
	Sums     []float64
	Squares  float64
	Examples int
	Next     int
	// Until is the progress at which it ends.
	Until float64
}

// enter adds an entrant, unless its prompt is already in.
func (r *race) enter(e entrant, expected, misfit float64) {
	if !slices.ContainsFunc(r.Entrants, func(other entrant) bool { return other.Prompt == e.Prompt }) {
		r.Entrants, r.Expected, r.Misfit, r.Sums = append(r.Entrants, e), append(r.Expected, expected), append(r.Misfit, misfit), append(r.Sums, 0)
	}
}

// ask returns a trial of all entrants. It goes through the examples from the last, which the search has used least.
func (r *race) ask(c *core) (step, bool) {
	n, limit := len(c.training), c.shareAt(r.Until)
	for skipped := 0; skipped < n && len(r.Entrants) > 1; skipped++ {
		example := n - 1 - r.Next%n
		if c.Visits[example] < 0 {
			r.Next++
			continue
		}
		if !c.Purse.affords(c.trials(), c.trialCost(example, len(r.Entrants)), limit) {
			break
		}
		r.Next++
		return c.trialOf(example, r.Entrants), true
	}
	return step{}, false
}

// tell counts an example only if every entrant has a score on it.
func (r *race) tell(c *core, t trial, marks []mark) {
	if len(marks) == 0 || slices.ContainsFunc(marks, func(m mark) bool { return !m.graded() }) {
		return
	}
	values := make([]float64, len(marks))
	for i, m := range marks {
		values[i] = m.Value
		c.candidate(t.Entrants[i].Name).score(m.Value)
	}
	floats.AddConst(-floats.Sum(values)/float64(len(values)), values)
	floats.Add(r.Sums, values)
	r.Squares += floats.Dot(values, values)
	r.Examples++
}

// scores returns each entrant's posterior mean, up to a constant.
func (r *race) scores() []float64 {
	if r.Examples == 0 || len(r.Entrants) < 2 {
		return r.Expected
	}
	// One answer's score varies by about 0.15 from the next, until the race says otherwise.
	const usualVariance, usualWeight = 0.0225, 4
	n, k := float64(r.Examples), float64(len(r.Entrants))
	noise := (r.Squares - floats.Dot(r.Sums, r.Sums)/n + usualVariance*usualWeight) / ((n-1)*(k-1) + usualWeight) / n

	// The examples' own level is unknown, so only the surprises' differences count.
	surprises, weights := make([]float64, len(r.Sums)), make([]float64, len(r.Sums))
	for i, sum := range r.Sums {
		surprises[i], weights[i] = sum/n-r.Expected[i], 1/(r.Misfit[i]*r.Misfit[i]+noise)
	}
	level := floats.Dot(surprises, weights) / floats.Sum(weights)
	scores := slices.Clone(r.Expected)
	for i := range scores {
		scores[i] += (surprises[i] - level) * r.Misfit[i] * r.Misfit[i] * weights[i]
	}
	return scores
}

func (r *race) winner() int { return floats.MaxIdx(r.scores()) }
