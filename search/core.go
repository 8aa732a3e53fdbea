package search

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"hone/budget"
	"hone/evaluator"
	"hone/mutate"
)

// core is one target's search. It has a seeded generator, no clock and no I/O: it asks for steps,
// and is told their outcomes in the same order. Its exported fields are its checkpoint.
type core struct {
	*tariff
	rng *rand.Rand
	state
}

type state struct {
	Source       *rand.PCG
	Purse        purse
	Phase        phase
	Issued, Told int
	Pending      []step

	Grading   evaluator.Grading // of the search; empty until the check has chosen
	Agreement evaluator.Agreement

	Round     round
	Algorithm algorithm
	// Visits counts the trials of each training example; -1 marks one that overflows a context.
	Visits []int
	// Shown marks the training examples whose rubrics the writer has seen.
	Shown                []bool
	Evaluations, Missing int
	Rejected             map[mutate.Reason]int
	Candidates           []Candidate
	Progress             []Progress

	Confirmation confirmation
	// Confirmed is the last confirmation that ended, and Unsealed how many held-out examples all of them used.
	Confirmed confirmation
	Unsealed  int
}

type phase int

const (
	checking phase = iota
	searching
	confirming
	finished
)

// round is a search and its confirmation. Extending the budget starts another.
type round struct {
	From budget.Amount // what was spent before it
	// Caps are those that it last searched under.
	Caps budget.Amount
	// Retry marks a round paid for by the confirmation money of one in which a seed won.
	Retry bool
	// Converged says why the algorithm stopped before its money ran out, if it did.
	Converged string
}

// algorithm evolves prompts. It sees only training examples.
type algorithm interface {
	// ask returns the next step that fits in the core's allowance. It returns false when it must
	// hear of pending steps first, or, with none pending, when it has finished.
	// Asking again before the next tell must then change nothing.
	ask(c *core) (step, bool)
	tell(c *core, w work, o outcome)
	// lag is how many steps may be pending.
	lag(c *core) int
	// standing returns the leading candidate and the best seed.
	standing(c *core) (winner, baseline string)
	// reopen prepares a finished search for more money.
	reopen()
	describe(*Estimates)
	// writerEstimate returns what the writer is likely to cost beside this many evaluations.
	writerEstimate(c *core, evaluations int) budget.Amount
}

func newCore(t *tariff, stream uint64) *core {
	c := &core{tariff: t, state: state{
		Source: rand.NewPCG(t.Seed, stream), Grading: t.Grading,
		Visits: make([]int, len(t.training)), Shown: make([]bool, len(t.training)),
		Rejected: map[mutate.Reason]int{}, Algorithm: &directives{},
	}}
	if t.Algorithm == CAPO {
		c.Algorithm = &capo{}
	}
	for _, seed := range t.Seeds {
		c.Candidates = append(c.Candidates, Candidate{ID: seed.Name, Prompt: seed.Text, Operator: seedOperator})
	}
	c.rng = rand.New(c.Source)
	return c
}

// fund sets the caps, and what was spent outside steps.
// It plans to leave a little unspent: calls reserve their worst case, so the last money goes a few calls at a time.
func (c *core) fund(caps, overhead budget.Amount) {
	const mostLeft, hundredsLeft = 0.02, 5
	byShare, byCost := caps.Scale(mostLeft), c.hundred(account{Grading: evaluator.ByRubric}).Scale(hundredsLeft)
	caps = caps.Sub(budget.Amount{USD: min(byShare.USD, byCost.USD), Tokens: min(byShare.Tokens, byCost.Tokens)})
	c.Purse.Refused = c.Purse.Refused && caps == c.Purse.Caps
	c.Purse.Caps, c.Purse.Overhead = caps, overhead
}

// ask returns the next step, or false when the core must be told an outcome first or has finished.
func (c *core) ask() (step, bool) {
	for {
		var s step
		var ok bool
		switch c.Phase {
		case checking:
			s, ok = c.askCheck()
		case searching:
			if len(c.Pending) < c.Algorithm.lag(c) {
				s, ok = c.Algorithm.ask(c)
			}
		case confirming:
			s, ok = c.askPair()
		case finished:
		}
		if ok {
			s.Number = c.Issued
			c.Issued++
			c.Pending = append(c.Pending, s)
			c.Purse.start(s)
			return s, true
		}
		if len(c.Pending) > 0 || !c.advance() {
			return step{}, false
		}
	}
}

// advance moves on from a phase that has nothing more to ask or to hear.
func (c *core) advance() bool {
	switch c.Phase {
	case checking:
		c.Phase, c.Grading = searching, cmp.Or(c.Grading, c.Agreement.Grading())
	case searching:
		c.Round.Caps = c.Purse.Caps
		winner, baseline := c.Algorithm.standing(c)
		if winner == baseline && !c.Round.Retry && c.Round.Converged == "" && c.worthARound() {
			c.beginRound(true)
		} else {
			c.beginConfirmation(winner, baseline)
		}
	case confirming:
		c.endConfirmation()
	case finished:
		if c.Round.Caps == c.Purse.Caps || !c.worthARound() {
			return false
		}
		c.beginRound(false)
	}
	return true
}

func (c *core) beginRound(retry bool) {
	c.Round, c.Phase = round{From: c.Purse.committed(), Retry: retry}, searching
	c.Algorithm.reopen()
}

// tell applies the outcome of the oldest pending step.
func (c *core) tell(o outcome) {
	s := c.Pending[0]
	c.Pending = c.Pending[1:]
	c.Told++
	c.Purse.settle(s, o)
	switch w := s.Work.(type) {
	case gradingCheck:
		c.Visits[w.Example]++
		for _, e := range o.Evaluations {
			c.Agreement.Add(e.Grades[0], e.Grades[1])
		}
		return
	case pair:
		c.Confirmation.tell(w, o)
		return
	case trial:
		c.count(w, o.Marks)
	}
	c.Algorithm.tell(c, s.Work, o)
}

func (c *core) count(t trial, marks []mark) {
	for _, m := range marks {
		if m.graded() {
			c.Evaluations++
		} else {
			c.Missing++
		}
		// While nothing has been graded, the fault may be the server's and not the example's.
		if m.TooLong && c.Evaluations > 0 {
			c.Visits[t.Example] = -1
		}
	}
}

// usableExample returns a training example that no context has proved too small for, or -1.
func (c *core) usableExample() int {
	return slices.IndexFunc(c.Visits, func(visits int) bool { return visits >= 0 })
}

// trialOf returns the step that puts an example to the entrants.
func (c *core) trialOf(example int, entrants []entrant) step {
	if c.Visits[example] >= 0 {
		c.Visits[example]++
	}
	return step{Work: trial{example, entrants, c.Grading}, Account: c.trials(), Nominal: c.trialCost(example, len(entrants))}
}

func (c *core) trials() account { return account{Grading: c.Grading} }

func (c *core) trialCost(example, entrants int) budget.Amount {
	return c.evaluation(c.trials(), c.training[example]).Scale(float64(entrants))
}

// admit counts a rejected child, and reports whether it passed.
func (c *core) admit(child mutate.Child) bool {
	if child.Rejected != "" {
		c.Rejected[child.Rejected]++
	}
	return child.Rejected == ""
}
