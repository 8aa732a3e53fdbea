package directives

import (
	"math/rand/v2"
	"slices"
	"strings"

	"hone/internal/stats"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// earlier is what a search found before the model's evidence was lost, as in a migrated run.
type earlier struct {
	Evaluations int             `json:"evaluations"`
	Leader      effects.Choice  `json:"leader"`
	Effects     []earlierEffect `json:"effects"`
}

// earlierEffect is what one directive, in its best wording, added to that leader.
type earlierEffect struct {
	Directive int     `json:"directive"`
	Wording   uint8   `json:"wording"`
	Mean      float64 `json:"mean"`
	SD        float64 `json:"sd"`
}

// recall puts an earlier search's directives in the pool, and keeps their estimates as evidence.
func (a *algorithm) recall(estimates []step.DirectiveEstimate) {
	e := &a.Earlier
	e.Evaluations, a.Review.Evaluations = a.search.Evaluations, a.search.Evaluations
	for _, estimate := range estimates {
		j, w := a.recallWordings(estimate)
		if w == 0 || slices.ContainsFunc(e.Effects, func(other earlierEffect) bool { return other.Directive == j }) {
			continue
		}
		sd := (estimate.Effect.High - estimate.Effect.Low) / (2 * stats.Z)
		a.Pool.Directives[j].Trials = leastTrials
		e.Effects = append(e.Effects, earlierEffect{j, w, estimate.Effect.Mean, sd})
		if e.Leader = e.Leader.Padded(j + 1); estimate.Kept {
			e.Leader[j] = w
		}
	}
}

// recallWordings returns the directive that now has an estimate's wordings, and the number of the best, or 0.
func (a *algorithm) recallWordings(estimate step.DirectiveEstimate) (j int, best uint8) {
	p := &a.Pool
	texts := append([]string{estimate.Text}, estimate.OtherWordings...)
	// The earlier search may have let through a name that is now caught.
	texts = slices.DeleteFunc(texts, func(text string) bool { return a.search.Filter.TakesParticulars(text, "") })
	j = none
	for _, text := range texts {
		if j == none {
			j, _ = p.find(text)
		}
	}
	if j == none {
		if len(texts) == 0 || strings.HasPrefix(estimate.Origin, step.SeedOperator) || len(p.Directives) == poolSize {
			return none, 0
		}
		origin, _, _ := strings.Cut(estimate.Origin, ",")
		j, a.search.WriterUsable = p.add(texts[0], origin), true
	}
	for i, text := range texts {
		found, w := p.find(text)
		if found != j {
			w = p.Directives[j].add(newWording(text, string(rewording)))
		}
		if i == 0 {
			best = w
		}
	}
	return j, best
}

// blend pools a draw with one from the earlier estimates, each weighted by the evaluations behind it.
// That is inverse-variance weighting, since a variance falls with their number.
func (e *earlier) blend(rng *rand.Rand, belief effects.Belief, space effects.Space, evaluations int) {
	weight := float64(e.Evaluations+1) / float64(evaluations+1)
	for _, old := range e.Effects {
		j := old.Directive
		// Of the other wordings it is known only that they did no better.
		for w := range space.Directives[j].Words {
			if own, best := &belief.Wording[j][w], belief.Wording[j][old.Wording-1]; w != int(old.Wording-1) {
				*own += weight * (best - old.SD/2 - *own)
			}
		}
		then, now := old.Mean+old.SD*rng.NormFloat64(), belief.Effect(space, e.Leader, j, old.Wording)
		belief.Alone[j] += weight * (then - now)
	}
}
