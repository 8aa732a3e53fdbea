package search

import (
	"context"
	"fmt"
	"slices"

	"hone/dataset"
	"hone/evaluator"
	"hone/guard"
	"hone/internal/stats"
	"hone/llm"
	"hone/search/internal/sample"
	"hone/search/internal/step"
)

// winnerName is what the held-out answers call the candidate.
const winnerName = "winner"

// pair puts one held-out example to the candidate and its references, under every judge.
type pair struct {
	Example  int               `json:"example"`
	Repeat   int               `json:"repeat"`
	Entrants []step.Entrant    `json:"entrants"`
	Grading  evaluator.Grading `json:"grading"`
}

func (pair) Kind() string { return "pair" }

func (p pair) Do(ctx context.Context, w step.Worker) (step.Outcome, error) {
	// The comparison of targets asks for the same answers again, and must find them in the journal.
	w.Repeat, ctx = p.Repeat, llm.LimitReuse(ctx, nil) // another run's answers may have chosen a seed
	evaluations, err := w.Evaluate(ctx, w.HeldOut[p.Example], p.Entrants, w.Judges(p.Grading, true))
	return step.Outcome{Evaluations: evaluations}, err
}

// confirmation tests a candidate against its references, on held-out examples that nothing has used.
//
// The first reference stays to the end, and the guards are tested against it. The others are rivals to it, and leave
// at an interim look once the candidate is ahead of them. The candidate is better only if it beats each that stays:
// an intersection-union test, which needs no correction for their number.
type confirmation struct {
	Candidate  step.Entrant      `json:"candidate"`
	References []reference       `json:"references"`
	Untested   []string          `json:"untested"`
	Guards     []guard.Guard     `json:"guards"`
	Grading    evaluator.Grading `json:"grading"`
	// Alpha is its level, and RivalAlpha the level at which a rival leaves.
	Alpha      float64 `json:"alpha"`
	RivalAlpha float64 `json:"rival_alpha"`

	// It goes through heldOut[First:] in this Order, again and again if there are few, for at most Most pairs.
	First  int          `json:"first"`
	Order  sample.Order `json:"order"`
	Most   int          `json:"most"`
	Issued int          `json:"issued"`
	// Limit is the share of the caps at which it ends, and Lag how many pairs may be pending.
	Limit float64      `json:"limit"`
	Lag   int          `json:"lag"`
	Pairs []gradedPair `json:"pairs"`

	// StopLooks counts the looks at which it might have stopped. After one that seems Clear, it waits for
	// the pending pairs, and has StoppedEarly if the answer still is.
	StopLooks    int  `json:"stop_looks"`
	Clear        bool `json:"clear"`
	StoppedEarly bool `json:"stopped_early"`
}

// reference is a prompt that the candidate must beat.
type reference struct {
	step.Entrant
	// Left says that it left at an interim look, and Beaten that it had then been shown to be worse.
	Left   bool `json:"left"`
	Beaten bool `json:"beaten"`
}

// level returns the level of the last test, such that all of them together keep Alpha: the Haybittle-Peto
// boundary. An interval at this level is a repeated confidence interval, which covers wherever the test stops.
func (f *confirmation) level() float64 {
	each := f.Alpha * stopShare
	if f.StoppedEarly {
		return each
	}
	return f.Alpha - each*float64(f.StopLooks)
}

// weights returns the weight of each pair among these, which are the first of the confirmation's.
func (f *confirmation) weights(pairs []gradedPair) []float64 {
	weights := make([]float64, len(pairs))
	for i, p := range pairs {
		weights[i] = f.Order.Weight(p.Draw, pairs[len(pairs)-1].Draw+1)
	}
	return weights
}

// onlyScores reports whether the candidate is its own reference, so that there is a score and nothing to test.
func (f *confirmation) onlyScores() bool { return f.Candidate.Name == f.References[0].Name }

// entrants returns the candidate, and the references that are still in.
func (f *confirmation) entrants() []step.Entrant {
	entrants := []step.Entrant{f.Candidate}
	for _, r := range f.References {
		if !r.Left && !f.onlyScores() {
			entrants = append(entrants, r.Entrant)
		}
	}
	return entrants
}

// gradedPair holds an example's evaluations: the candidate's first.
type gradedPair struct {
	Example     int                    `json:"example"`
	Draw        int                    `json:"draw"` // how many were asked for before it
	Evaluations []evaluator.Evaluation `json:"evaluations"`
}

// pairsWith returns the pairs in which a reference took part.
func (f *confirmation) pairsWith(r reference) []gradedPair {
	pairs, _ := partition(f.Pairs, func(p gradedPair) bool {
		_, faced := p.of(r.Name)
		return faced
	})
	return pairs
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
	if f := c.incumbent(); f != nil {
		return []step.Entrant{{Name: fmt.Sprint("round-", c.Current), Prompt: f.Candidate.Prompt}}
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
	harmed := slices.ContainsFunc(c.Confirmations, func(f endedConfirmation) bool {
		return f.Harmed && same(f.Candidate)
	})
	return entrant, isNew && !harmed && !c.Round.CannotLearn
}

func (c *core) beginConfirmation(candidate step.Entrant) {
	plan := c.planConfirmation(c.Spending.Share(c.Round.From))
	f := confirmation{
		Candidate: candidate, Guards: c.guardsLeft(), Grading: plan.grading,
		Alpha: c.nextAlpha(), RivalAlpha: aheadAlpha,
		First: c.Unsealed, Order: c.drawOrder(plan), Limit: 1, Lag: max(4, plan.pairs/3),
	}
	f.Most = min(len(f.Order), c.config.Holdout) * plan.repeats
	if plan.pairs >= amplePairs {
		f.RivalAlpha = beatenAlpha
	}
	if c.Batched { // all pairs go at once, with whatever the search has left over
		f.Most = min(f.Most, plan.pairs+plan.pairs/4)
		f.Lag = max(f.Most, 1)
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

// drawOrder unseals the examples that a confirmation may draw from, and orders them. Those that it does not draw
// are no fair sample of anything, so it takes only what it can use, and leaves half for a later round if it can.
func (c *core) drawOrder(plan confirmationPlan) sample.Order {
	left := c.heldOut[c.Unsealed:c.confirmable]
	pool := max(min(plan.answers/2, c.config.Holdout), min(poolPerPair*plan.pairs, len(left)/2))
	if plan.answers == 0 {
		pool = c.fresh()
	}
	category := step.Category{Grading: plan.grading, Confirming: true}
	items := convert(left[:min(pool, len(left))], func(example *dataset.Example) sample.Item {
		item := sample.Item{Example: example, Cost: c.Spending.Share(c.EvaluationCost(category, example))}
		if c.traits.PerCriterion {
			item.Weights, _ = c.Objective.Weights(example)
		}
		return item
	})
	return sample.New(items, c.guards, *c.config.SplitSeed)
}

// guardsLeft returns the guards against the next confirmation's first reference. Where that is an earlier round's
// prompt, they allow only what it has not used up, so that rounds cannot creep past a limit.
func (c *core) guardsLeft() []guard.Guard {
	if c.incumbent() == nil {
		return c.guards
	}
	return convert(c.conclude(c.incumbent()).Holdout.Guards, guard.Result.Remaining)
}

func (c *core) beginScoring(seed step.Entrant) {
	c.beginConfirmation(seed)
	f := &c.Confirmation
	f.References, f.Untested, f.Guards = []reference{{Entrant: seed}}, nil, nil
}

// leadingSeed returns the contender that leads the search, or else the strongest.
func (c *core) leadingSeed() step.Entrant {
	contenders, leader := c.contenders(), c.Algorithm.Standing().Leader
	return contenders[max(0, slices.IndexFunc(contenders, func(e step.Entrant) bool { return e.Name == leader }))]
}

func (c *core) askPair() (step.Step, bool) {
	f := &c.Confirmation
	entrants, lag := f.entrants(), f.Lag
	if len(entrants) > 2 && !c.Batched {
		lag = min(lag, max(rivalLag, len(f.Pairs)/4)) // or a rival would be paid for long after it has left
	}
	if f.Clear && len(c.Pending) == 0 {
		f.Clear, f.StoppedEarly = false, c.isClear(f)
	}
	if f.Clear || f.StoppedEarly || f.Issued >= f.Most || len(c.Pending) >= lag {
		return step.Step{}, false
	}
	next := pair{f.First + f.Order[f.Issued%len(f.Order)].Index, f.Issued / len(f.Order), entrants, f.Grading}
	category := step.Category{Grading: f.Grading, Confirming: true}
	nominal := c.EvaluationCost(category, c.heldOut[next.Example]).Scale(float64(len(entrants)))
	if !c.Spending.Affords(category, nominal, f.Limit) {
		return step.Step{}, false
	}
	f.Issued++
	return step.Step{Work: next, Category: category, Nominal: nominal}, true
}

func (c *core) tellPair(p pair, o step.Outcome) {
	f := &c.Confirmation
	if c.Batched {
		f.Most = f.Issued
	}
	if o.Refused {
		return
	}
	f.Pairs = append(f.Pairs, gradedPair{p.Example, f.Issued - len(c.Pending) - 1, o.Evaluations})
	if f.onlyScores() || f.Issued >= f.Most || !slices.Contains(interimLooks, len(f.Pairs)) {
		return
	}
	for i := 1; i < len(f.References); i++ {
		if r := &f.References[i]; !r.Left {
			t := c.tally(f, *r, 0)
			r.Left = t.test(f.RivalAlpha).Verdict == stats.Better
			r.Beaten = f.Alpha == stats.Alpha && t.test(beatenAlpha).Verdict == stats.Better
		}
	}
	if len(f.Pairs) >= leastPairsToStop && !c.SpendAll && !f.Clear {
		f.StopLooks++
		f.Clear = c.isClear(f)
	}
}

// isClear reports whether more pairs could change nothing: the candidate is clearly worse,
// or clearly better under every judge, with every guard held.
func (c *core) isClear(f *confirmation) bool {
	stopped := *f
	stopped.StoppedEarly = true
	r := c.conclude(&stopped)
	h, underAll := r.Holdout, r.HoldsUnderAll == nil || *r.HoldsUnderAll
	open := slices.ContainsFunc(h.Guards, func(g guard.Result) bool { return g.Finding != guard.Held })
	return h.Verdict == Worse || h.Verdict == Better && underAll && !open
}

// closest returns the index of the reference that decides a judge's verdict. Of those that stayed, it is
// the one over which the candidate gains least, and one that it has not beaten if there is any.
func (c *core) closest(f *confirmation, judge int) int {
	closest, least := -1, stats.Test{}
	for i, r := range f.References {
		if r.Left {
			continue
		}
		t := c.tally(f, r, judge).test(f.level())
		beaten, leastBeaten := t.Verdict == stats.Better, least.Verdict == stats.Better
		if closest < 0 || leastBeaten && !beaten || beaten == leastBeaten && t.Mean < least.Mean {
			closest, least = i, t
		}
	}
	return closest
}
