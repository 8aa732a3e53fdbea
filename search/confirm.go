package search

import (
	"context"
	"fmt"
	"slices"

	"hone/evaluator"
	"hone/internal/stats"
	"hone/search/internal/step"
)

// winnerName is what the held-out answers call the candidate.
const winnerName = "winner"

// pair puts one held-out example to the candidate and its references, under every judge.
type pair struct {
	Example  int               `json:"example"`
	Entrants []step.Entrant    `json:"entrants"`
	Grading  evaluator.Grading `json:"grading"`
}

func (pair) Kind() string { return "pair" }

func (p pair) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	// The comparison of targets asks for the same answers again, and must find them in the journal.
	w.Repeat = 0
	evaluations, err := w.Evaluate(ctx, w.HeldOut[p.Example], p.Entrants, w.Judges(p.Grading, true))
	return step.Outcome{Evaluations: evaluations}, err
}

// confirmation tests a candidate against its references, on held-out examples that nothing has used.
//
// With several references it is an intersection-union test: the candidate is better only if it beats each,
// so no correction for their number is needed. A reference that is clearly beaten at an interim look leaves,
// and its money goes to the closer ones. The closest stays to the end, which only the money sets.
type confirmation struct {
	Candidate  step.Entrant      `json:"candidate"`
	References []reference       `json:"references"`
	Untested   []string          `json:"untested"`
	Grading    evaluator.Grading `json:"grading"`
	Alpha      float64           `json:"alpha"`
	// Its examples are heldOut[First:First+Issued].
	First  int `json:"first"`
	Issued int `json:"issued"`
	// Limit is the share of the caps at which it ends, and Lag how many pairs may be pending.
	Limit float64      `json:"limit"`
	Lag   int          `json:"lag"`
	Pairs []gradedPair `json:"pairs"`
}

// reference is a prompt that the candidate must beat.
type reference struct {
	step.Entrant
	Beaten bool `json:"beaten"` // at an interim look
}

// onlyScores reports whether the candidate is its own reference, so that there is a score and nothing to test.
func (f *confirmation) onlyScores() bool { return f.Candidate.Name == f.References[0].Name }

// entrants returns the candidate, and the references that are still in.
func (f *confirmation) entrants() []step.Entrant {
	entrants := []step.Entrant{f.Candidate}
	for _, r := range f.References {
		if !r.Beaten && !f.onlyScores() {
			entrants = append(entrants, r.Entrant)
		}
	}
	return entrants
}

// gradedPair holds an example's evaluations: the candidate's first.
type gradedPair struct {
	Example     int                    `json:"example"`
	Evaluations []evaluator.Evaluation `json:"evaluations"`
}

// of returns the evaluation of the prompt with this name, if it was still in.
func (p gradedPair) of(name string) (evaluator.Evaluation, bool) {
	for _, e := range p.Evaluations {
		if e.Prompt == name {
			return e, true
		}
	}
	return evaluator.Evaluation{}, false
}

// contenders returns the prompts that a candidate would have to beat to be called the best, the strongest first.
func (c *core) contenders() []step.Entrant {
	if c.Current > 0 && c.Confirmations[c.Current-1].Won {
		incumbent := c.Confirmations[c.Current-1].Candidate
		return []step.Entrant{{Name: fmt.Sprint("round-", c.Current), Prompt: incumbent.Prompt}}
	}
	if c.baseline != nil {
		return []step.Entrant{*c.baseline}
	}
	return convert(c.Algorithm.Standing().Seeds, func(name string) step.Entrant {
		return step.Entrant{Name: name, Prompt: c.Candidate(name).Prompt}
	})
}

// candidate returns the search's leader, unless that is nothing new to test or to offer.
func (c *core) candidate() (step.Entrant, bool) {
	leader := c.Candidate(c.Algorithm.Standing().Leader)
	entrant := step.Entrant{Name: winnerName, Prompt: leader.Prompt}
	if slices.ContainsFunc(c.Seeds, func(seed step.Seed) bool { return seed.Name == winnerName }) {
		entrant.Name = leader.ID
	}
	same := func(other step.Entrant) bool { return sameText(other.Prompt, leader.Prompt) }
	isNew := !sameText(leader.Prompt, "") && !slices.ContainsFunc(c.contenders(), same)
	return entrant, isNew && !c.Round.CannotLearn
}

func (c *core) beginConfirmation(candidate step.Entrant) {
	plan := c.planConfirmation(c.Spending.Share(c.Round.From))
	f := confirmation{
		Candidate: candidate, Grading: plan.grading, Alpha: c.nextAlpha(),
		First: c.Unsealed, Limit: 1, Lag: max(4, plan.pairs/3),
	}
	for i, contender := range c.contenders() {
		if i < plan.references {
			f.References = append(f.References, reference{Entrant: contender})
		} else {
			f.Untested = append(f.Untested, contender.Name)
		}
	}
	if c.Round.Converged != "" {
		f.Limit = min(1, c.Spending.Share(c.Spending.Committed())+plan.reserve)
	}
	c.Phase, c.Confirmation = confirming, f
}

func (c *core) beginScoring(seed step.Entrant) {
	c.beginConfirmation(seed)
	c.Confirmation.References, c.Confirmation.Untested = []reference{{Entrant: seed}}, nil
}

// leadingSeed returns the contender that leads the search, or else the strongest.
func (c *core) leadingSeed() step.Entrant {
	contenders, leader := c.contenders(), c.Algorithm.Standing().Leader
	return contenders[max(0, slices.IndexFunc(contenders, func(e step.Entrant) bool { return e.Name == leader }))]
}

func (c *core) askPair() (step.Step, bool) {
	f := &c.Confirmation
	entrants, lag := f.entrants(), f.Lag
	if len(entrants) > 2 {
		lag = min(lag, interimLooks[0]) // or a reference would be paid for long after it has left
	}
	if f.Issued >= c.fresh() || len(c.Pending) >= lag {
		return step.Step{}, false
	}
	next, category := f.First+f.Issued, step.Category{Grading: f.Grading, Confirming: true}
	nominal := c.EvaluationCost(category, c.heldOut[next]).Scale(float64(len(entrants)))
	if !c.Spending.Affords(category, nominal, f.Limit) {
		return step.Step{}, false
	}
	f.Issued++
	return step.Step{Work: pair{next, entrants, f.Grading}, Category: category, Nominal: nominal}, true
}

func (c *core) tellPair(p pair, o step.Outcome) {
	f := &c.Confirmation
	if o.Refused {
		return
	}
	f.Pairs = append(f.Pairs, gradedPair{p.Example, o.Evaluations})
	if f.Alpha < stats.Alpha || !slices.Contains(interimLooks, len(f.Pairs)) {
		return
	}
	closest := c.closest(f)
	for i, r := range f.References {
		if i != closest && !r.Beaten {
			f.References[i].Beaten = c.tally(f, r, 0).test(interimAlpha).Verdict == stats.Better
		}
	}
}

// closest returns the index of the reference that decides the verdict: of those that are not beaten,
// if there are any, the one over which the candidate gains least.
func (c *core) closest(f *confirmation) int {
	closest, least := -1, stats.Test{}
	for i, r := range f.References {
		if r.Beaten {
			continue
		}
		t := c.tally(f, r, 0).test(f.Alpha)
		beaten, leastBeaten := t.Verdict == stats.Better, least.Verdict == stats.Better
		if closest < 0 || leastBeaten && !beaten || beaten == leastBeaten && t.Mean < least.Mean {
			closest, least = i, t
		}
	}
	return closest
}
