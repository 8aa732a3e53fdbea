package search

import (
	"cmp"
	"fmt"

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
	// share is the last answer of [core.bestShare], and shareFor what it depended on.
	share    float64
	shareFor [2]int
}

// state is a core's checkpoint.
type state struct {
	*step.Search `json:"search"`
	Algorithm    step.Algorithm      `json:"algorithm"`
	Phase        phase               `json:"phase"`
	Agreement    evaluator.Agreement `json:"agreement"`

	Uniform uniformity `json:"uniform"`
	// Probed holds what the estimates knew of each model, since a replay must ask for the same steps.
	Probed []llm.Probed `json:"probed"`
	// Caps are the target's part of the run's, and PricesAtStart what was known of costs when the round began.
	Caps          budget.Amount `json:"caps"`
	PricesAtStart step.Spending `json:"prices_at_start"`

	// Confirmation is the one under way. Current is the number, from 1, of the ended one that the result describes.
	Confirmation  confirmation        `json:"confirmation"`
	Confirmations []endedConfirmation `json:"confirmations"`
	Current       int                 `json:"current"`
	// Unsealed is how many held-out examples the ended ones used.
	Unsealed int `json:"unsealed"`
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
	search := step.NewSearch(s.problem(target), s.config.Seed, stream)
	algorithm := algorithms[s.config.Algorithm](search)
	c := &core{setup: s, Search: search, Algorithm: algorithm, Phase: checking}
	search.Grading = s.config.Grading
	search.Reserve = c.reserve
	return c
}

// fund sets the caps, and what was spent outside steps.
// It plans to leave a little unspent: calls reserve their worst case, so the last money goes a few calls at a time.
func (c *core) fund(caps, overhead budget.Amount) {
	const mostLeft, evaluationsLeft = 0.02, 500
	c.Caps = caps
	byShare := caps.Scale(mostLeft)
	byCost := c.CostPerHundred(step.Category{Grading: evaluator.ByRubric}).Scale(evaluationsLeft / 100)
	usd := max(min(byShare.USD, byCost.USD), caps.USD*llm.BatchHeadroom(c.config.evaluating()...))
	caps = caps.Sub(budget.Amount{USD: usd, Tokens: min(byShare.Tokens, byCost.Tokens)})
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
			if !c.Round.CannotLearn {
				s, ok = c.Algorithm.Ask()
			}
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
		c.Phase, c.Grading = searching, cmp.Or(c.Grading, c.Agreement.Grading())
	case searching:
		c.endSearch()
	case confirming:
		c.endConfirmation()
	case finished:
		extends := raised(c.Round.Caps, c.Caps) && c.whyNoRound() == nil
		if c.Round.Caps = c.Caps; !extends {
			return false
		}
		c.beginRound(false)
	}
	return true
}

// endSearch has a new leader confirmed. With none, the confirmation's money pays for one more round,
// and a seed that wins that too is only scored.
func (c *core) endSearch() {
	c.Round.Caps = c.Caps
	if c.Round.Converged == "" && c.limitedByExamples() {
		c.Round.Converged = fmt.Sprintf("more answers to the same %d examples were unlikely to pay", len(c.training))
	}
	switch candidate, isNew := c.candidate(); {
	case isNew:
		c.beginConfirmation(candidate)
	case !c.Round.Retry && c.Round.Converged == "" && c.whyNoRound() == nil:
		c.beginRound(true)
	case c.Current == 0 && !c.Round.CannotLearn:
		c.beginScoring(c.leadingSeed())
	default:
		c.Phase = finished
	}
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
		c.tellPair(w, o)
	default:
		c.watchJudge(o.Scores)
		c.Algorithm.Tell(w, o)
	}
}
