package search

import (
	"context"

	"hone/evaluator"
	"hone/search/internal/step"
)

// winnerName is what the held-out answers call the prompt that the search chose.
const winnerName = "winner"

// pair puts one held-out example to the winner and the best seed, under every judge.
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

// confirmation compares the winner with the best seed on held-out examples that nothing has used.
// Its size is set by its money, never by its results.
type confirmation struct {
	Winner   string            `json:"winner"`   // candidates' ids
	Baseline string            `json:"baseline"` // candidates' ids
	Entrants []step.Entrant    `json:"entrants"`
	Grading  evaluator.Grading `json:"grading"`
	First    int               `json:"first"`  // its examples are heldOut[First:First+Issued]
	Issued   int               `json:"issued"` // its examples are heldOut[First:First+Issued]
	// Limit is the share of the caps at which it ends, and Lag how many pairs may be pending.
	Limit float64      `json:"limit"`
	Lag   int          `json:"lag"`
	Pairs []gradedPair `json:"pairs"`
}

// gradedPair holds an example's evaluations: the winner's, then the baseline's unless they are one prompt.
type gradedPair struct {
	Example     int                    `json:"example"`
	Evaluations []evaluator.Evaluation `json:"evaluations"`
}

func (c *core) beginConfirmation(winner, baseline string) {
	grading, pairs, reserve := c.confirmationPlan(c.Spending.Share(c.Round.From))
	entrants := []step.Entrant{{Name: baseline, Prompt: c.Candidate(baseline).Prompt}}
	if winner != baseline {
		name := winnerName
		if name == baseline {
			name = winner
		}
		entrants = []step.Entrant{{Name: name, Prompt: c.Candidate(winner).Prompt}, entrants[0]}
	}
	limit := 1.0
	if c.Round.Converged != "" {
		limit = min(1, c.Spending.Share(c.Spending.Committed())+reserve)
	}
	c.Phase, c.Confirmation = confirming, confirmation{
		Winner: winner, Baseline: baseline, Entrants: entrants, Grading: grading,
		First: c.Unsealed, Limit: limit, Lag: max(4, pairs/3),
	}
}

func (c *core) askPair() (step.Step, bool) {
	f := &c.Confirmation
	next := f.First + f.Issued
	if f.Issued >= c.fresh() || len(c.Pending) >= f.Lag {
		return step.Step{}, false
	}
	a := step.Category{Grading: f.Grading, Confirming: true}
	nominal := c.EvaluationCost(a, c.heldOut[next]).Scale(float64(len(f.Entrants)))
	if !c.Spending.Affords(a, nominal, f.Limit) {
		return step.Step{}, false
	}
	f.Issued++
	return step.Step{Work: pair{next, f.Entrants, f.Grading}, Category: a, Nominal: nominal}, true
}

func (f *confirmation) tell(p pair, o step.Outcome) {
	if !o.Refused {
		f.Pairs = append(f.Pairs, gradedPair{p.Example, o.Evaluations})
	}
}

func (c *core) endConfirmation() {
	c.Unsealed += c.Confirmation.Issued
	if len(c.Confirmation.Pairs) > 0 {
		c.Confirmed = c.Confirmation
	}
	c.Phase, c.Confirmation.Pairs = finished, nil
}
