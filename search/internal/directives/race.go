package directives

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"hone/search/internal/step"
)

// race compares whole prompts on the same examples, and shrinks the result towards what was expected of each.
type race struct {
	Entrants []step.Entrant `json:"entrants"`
	// Expected is each entrant's score by the model, and PriorSD how far off that may be.
	Expected []float64 `json:"expected"`
	PriorSD  []float64 `json:"prior_sd"`
	// Sums holds each entrant's scores less their examples' means, and Squares the sum of all their squares.
	Sums     []float64 `json:"sums"`
	Squares  float64   `json:"squares"`
	Examples int       `json:"examples"`
	Next     int       `json:"next"`
	// Until is how much of the allowance is used when it ends.
	Until float64 `json:"until"`
}

// enter adds an entrant, and reports false if its prompt is already in.
func (r *race) enter(e step.Entrant, priorSD float64) bool {
	if slices.ContainsFunc(r.Entrants, func(other step.Entrant) bool { return other.Prompt == e.Prompt }) {
		return false
	}
	r.Entrants, r.PriorSD = append(r.Entrants, e), append(r.PriorSD, priorSD)
	r.Expected, r.Sums = append(r.Expected, 0), append(r.Sums, 0)
	return true
}

// ask returns a trial of all entrants. It goes through the examples from the last, which the search has used least.
func (r *race) ask(s *step.Search) (step.Step, bool) {
	n, limit := len(s.Training), s.ShareAt(r.Until)
	for skipped := 0; skipped < n && len(r.Entrants) > 1; skipped++ {
		example := n - 1 - r.Next%n
		if s.Visits[example] < 0 {
			r.Next++
			continue
		}
		if !s.Spending.Affords(s.Trials(), s.TrialCost(example, len(r.Entrants)), limit) {
			break
		}
		r.Next++
		return s.Trial(example, r.Entrants), true
	}
	return step.Step{}, false
}

// tell counts an example only if every entrant has a score on it.
func (r *race) tell(s *step.Search, t step.Trial, scores []step.Score) {
	if len(scores) == 0 || slices.ContainsFunc(scores, func(m step.Score) bool { return !m.Counts() }) {
		return
	}
	values := make([]float64, len(scores))
	for i, m := range scores {
		values[i] = m.Value
		s.Candidate(t.Entrants[i].Name).Add(m.Value)
	}
	floats.AddConst(-floats.Sum(values)/float64(len(values)), values)
	floats.Add(r.Sums, values)
	r.Squares += floats.Dot(values, values)
	r.Examples++
}

// scores returns each entrant's posterior mean, up to a constant, in a normal model with an effect for each example.
func (r *race) scores() []float64 {
	if r.Examples == 0 || len(r.Entrants) < 2 {
		return slices.Clone(r.Expected)
	}
	n, k := float64(r.Examples), float64(len(r.Entrants))
	residual, freedom := r.Squares-floats.Dot(r.Sums, r.Sums)/n, (n-1)*(k-1)
	noise := (residual + answerVariance*answerVarianceWeight) / (freedom + answerVarianceWeight) / n

	// The examples' own level is unknown, so only the surprises' differences count.
	surprises, weights := make([]float64, len(r.Sums)), make([]float64, len(r.Sums))
	for i, sum := range r.Sums {
		surprises[i], weights[i] = sum/n-r.Expected[i], 1/(r.PriorSD[i]*r.PriorSD[i]+noise)
	}
	level := floats.Dot(surprises, weights) / floats.Sum(weights)
	scores := slices.Clone(r.Expected)
	for i := range scores {
		scores[i] += (surprises[i] - level) * r.PriorSD[i] * r.PriorSD[i] * weights[i]
	}
	return scores
}

// byPrompt returns the scores by the entrants' prompts.
func (r *race) byPrompt() map[string]float64 {
	scores := map[string]float64{}
	for i, score := range r.scores() {
		scores[r.Entrants[i].Prompt] = score
	}
	return scores
}
