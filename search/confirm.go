package search

import (
	"context"

	"hone/evaluator"
)

// winnerName is what the held-out answers call the prompt that the search chose.
const winnerName = "winner"

// pair puts one held-out example to the winner and the best seed, under every judge.
type pair struct {
	Example  int
	Entrants []entrant
	Grading  evaluator.Grading
}

func (p pair) do(ctx context.Context, w worker) (outcome, error) {
	// The comparison of targets asks for the same answers again, and must find them in the journal.
	w.repeat = 0
	evaluations, err := w.evaluate(ctx, w.heldOut[p.Example], p.Entrants, w.judges(p.Grading, true))
	return outcome{Evaluations: evaluations}, err
}

// confirmation compares the winner with the best seed on held-out examples that nothing has used.
// Its size is set by its money, never by its results.
type confirmation struct {
	Winner, Baseline string // candidates' ids
	Entrants         []entrant
	Grading          evaluator.Grading
	First, Issued    int // its examples are heldOut[First:First+Issued]
	// Limit is the share of the caps at which it ends, and Lag how many pairs may be pending.
	Limit float64
	Lag   int
	Pairs []gradedPair
}

// gradedPair holds an example's evaluations: the winner's, then the baseline's unless they are one prompt.
type gradedPair struct {
	Example     int
	Evaluations []evaluator.Evaluation
}

func (c *core) beginConfirmation(winner, baseline string) {
	grading, pairs, reserve := c.confirmationPlan(c.Purse.share(c.Round.From))
	entrants := []entrant{{Name: baseline, Prompt: c.candidate(baseline).Prompt}}
	if winner != baseline {
		name := winnerName
		if name == baseline {
			name = winner
		}
		entrants = []entrant{{Name: name, Prompt: c.candidate(winner).Prompt}, entrants[0]}
	}
	limit := 1.0
	if c.Round.Converged != "" {
		limit = min(1, c.Purse.share(c.Purse.committed())+reserve)
	}
	c.Phase, c.Confirmation = confirming, confirmation{
		Winner: winner, Baseline: baseline, Entrants: entrants, Grading: grading,
		First: c.Unsealed, Limit: limit, Lag: max(4, pairs/3),
	}
}

func (c *core) askPair() (step, bool) {
	f := &c.Confirmation
	next := f.First + f.Issued
	if f.Issued >= c.fresh() || len(c.Pending) >= f.Lag {
		return step{}, false
	}
	a := account{Grading: f.Grading, Confirming: true}
	nominal := c.evaluation(a, c.heldOut[next]).Scale(float64(len(f.Entrants)))
	if !c.Purse.affords(a, nominal, f.Limit) {
		return step{}, false
	}
	f.Issued++
	return step{Work: pair{next, f.Entrants, f.Grading}, Account: a, Nominal: nominal}, true
}

func (f *confirmation) tell(p pair, o outcome) {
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
