package directives

import (
	"math"
	"math/rand/v2"
	"slices"

	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// A directive that stops the target from answering has an effect far outside the model's priors, and each
// answer that it spoils can cost a whole cap of tokens. So it is found apart from the model, and sooner.

// failureRecord compares the answers with a directive and without it, within trials.
type failureRecord struct {
	// Excess is how many more answers with it failed than chance would give, and Variance is that count's:
	// the parts of a Cochran-Mantel-Haenszel test in which each trial is a stratum.
	Excess   float64 `json:"excess"`
	Variance float64 `json:"variance"`
	// Trials had answers on both sides. Sum and Squares are of the differences between their mean scores.
	Trials  float64 `json:"trials"`
	Sum     float64 `json:"sum"`
	Squares float64 `json:"squares"`
}

// answer is a prompt in a trial, with a score that counts.
type answer struct {
	step.Score
	choice effects.Choice
}

func (r *failureRecord) add(j int, answers []answer) {
	var with, failed, failedWith, sumWith, sumWithout float64
	for _, a := range answers {
		failure := 0.0
		if a.PromptAtFault() {
			failure = 1
		}
		if failed += failure; a.choice.Has(j) {
			with, failedWith, sumWith = with+1, failedWith+failure, sumWith+a.Value
		} else {
			sumWithout += a.Value
		}
	}
	n := float64(len(answers))
	if with == 0 || with == n {
		return
	}
	r.Excess += failedWith - with*failed/n
	r.Variance += with * (n - with) * failed * (n - failed) / (n * n * (n - 1))
	difference := sumWith/with - sumWithout/(n-with)
	r.Trials, r.Sum, r.Squares = r.Trials+1, r.Sum+difference, r.Squares+difference*difference
}

// effect estimates the directive's effect on the score from these trials alone.
func (r *failureRecord) effect() (mean, se float64) {
	mean = r.Sum / r.Trials
	return mean, math.Sqrt(max(0, r.Squares/r.Trials-mean*mean) / max(1, r.Trials-1))
}

func (r *failureRecord) drawEffect(rng *rand.Rand) float64 {
	mean, se := r.effect()
	return mean + rng.NormFloat64()*se
}

func (r *failureRecord) clearlyHelps() bool {
	mean, se := r.effect()
	return r.Trials >= leastTrials && mean > clearly*se
}

// barFailing counts a trial's failures, and bars the directive that is clearly to blame, if one is.
// It returns the answers that no barred directive had a part in.
func (a *algorithm) barFailing(answers []answer) []answer {
	pool := a.Pool.Directives
	unbarred := slices.DeleteFunc(slices.Clone(answers), func(answer answer) bool {
		return a.Pool.hasBarred(answer.choice)
	})
	worst, highest := none, barringScore
	for j := range pool {
		r := &pool[j].Failures
		if pool[j].Barred {
			r.add(j, answers)
			continue
		}
		if r.add(j, unbarred); r.Excess > highest*math.Sqrt(r.Variance) && r.Variance > 0 {
			worst, highest = j, r.Excess/math.Sqrt(r.Variance)
		}
	}
	if worst != none {
		// It explains the failures so far, so those that only stood beside it start afresh.
		for j := range pool {
			if pool[j].Barred = pool[j].Barred || j == worst; !pool[j].Barred {
				pool[j].Failures = failureRecord{}
			}
		}
		a.space, a.Review.Due = nil, 0
	}
	return unbarred
}

func (p *pool) hasBarred(choice effects.Choice) bool {
	for j := range choice {
		if choice.Has(j) && p.Directives[j].Barred {
			return true
		}
	}
	return false
}
