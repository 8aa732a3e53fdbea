package search

import (
	"cmp"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/search/internal/capo"
	"hone/search/internal/directives"
	"hone/search/internal/step"
)

// algorithms holds the constructor of each algorithm.
var algorithms = map[Algorithm]func(*step.Search) step.Algorithm{Directives: directives.New, CAPO: capo.New}

// core is one target's search. It has a seeded generator, no clock and no I/O: it asks for steps,
// and is told their outcomes in the same order.
type core struct {
	*setup
	state
}

// state is a core's checkpoint.
type state struct {
	*step.Search `json:"search"`
	Algorithm    step.Algorithm      `json:"algorithm"`
	Phase        phase               `json:"phase"`
	Agreement    evaluator.Agreement `json:"agreement"`

	Confirmation confirmation `json:"confirmation"`
	// Confirmed is the last confirmation that ended, and Unsealed how many held-out examples all of them used.
	Confirmed confirmation `json:"confirmed"`
	Unsealed  int          `json:"unsealed"`
}

type phase string

const (
	checking   phase = "checking"
	searching  phase = "searching"
	confirming phase = "confirming"
	finished   phase = "finished"
)

func init() {
	step.Register[gradingCheck]()
	step.Register[pair]()
}

func newCore(s *setup, target *llm.Model, stream uint64) *core {
	search := step.NewSearch(s.problem(target), s.Seed, stream)
	c := &core{s, state{Search: search, Algorithm: algorithms[s.Algorithm](search), Phase: checking}}
	search.Grading = s.Grading
	search.Reserve = func(from float64) float64 {
		_, _, reserve := c.confirmationPlan(from)
		return reserve
	}
	return c
}

// standing returns the leading candidate and the best seed.
func (c *core) standing() (winner, baseline string) {
	standing := c.Algorithm.Standing()
	return standing.Leader, standing.Seeds[0]
}

// fund sets the caps, and what was spent outside steps.
// It plans to leave a little unspent: calls reserve their worst case, so the last money goes a few calls at a time.
func (c *core) fund(caps, overhead budget.Amount) {
	const mostLeft, evaluationsLeft = 0.02, 500
	byShare, byCost := caps.Scale(mostLeft), c.CostPerHundred(step.Category{Grading: evaluator.ByRubric}).Scale(evaluationsLeft/100)
	caps = caps.Sub(budget.Amount{USD: min(byShare.USD, byCost.USD), Tokens: min(byShare.Tokens, byCost.Tokens)})
	c.Spending.Refused = c.Spending.Refused && caps == c.Spending.Caps
	c.Spending.Caps, c.Spending.Overhead = caps, overhead
}

// ask returns the next step, or false when the core must be told an outcome first or has finished.
func (c *core) ask() (step.Step, bool) {
	for {
		var s step.Step
		var ok bool
		switch c.Phase {
		case checking:
			s, ok = c.askCheck()
		case searching:
			s, ok = c.Algorithm.Ask()
		case confirming:
			s, ok = c.askPair()
		case finished:
		}
		if ok {
			return c.Start(s), true
		}
		if len(c.Pending) > 0 || !c.advance() {
			return step.Step{}, false
		}
	}
}

// advance moves on from a phase that has nothing more to ask or to hear.
func (c *core) advance() bool {
	switch c.Phase {
	case checking:
		c.Phase, c.Search.Grading = searching, cmp.Or(c.Search.Grading, c.Agreement.Grading())
	case searching:
		c.Round.Caps = c.Spending.Caps
		winner, baseline := c.standing()
		if winner == baseline && !c.Round.Retry && c.Round.Converged == "" && c.worthARound() {
			c.beginRound(true)
		} else {
			c.beginConfirmation(winner, baseline)
		}
	case confirming:
		c.endConfirmation()
	case finished:
		if c.Round.Caps == c.Spending.Caps || !c.worthARound() {
			return false
		}
		c.beginRound(false)
	}
	return true
}

func (c *core) beginRound(retry bool) {
	c.Round, c.Phase = step.Round{Number: c.Round.Number + 1, From: c.Spending.Committed(), Retry: retry}, searching
}

// tell applies the outcome of the oldest pending step.
func (c *core) tell(o step.Outcome) {
	switch w := c.Finish(o).(type) {
	case gradingCheck:
		c.Visits[w.Example]++
		for _, e := range o.Evaluations {
			c.Agreement.Add(e.Grades[0], e.Grades[1])
		}
	case pair:
		c.Confirmation.tell(w, o)
	default:
		c.Algorithm.Tell(w, o)
	}
}
