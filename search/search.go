// Package search finds the best system prompt for a model within a budget, and says how much
// better it is on examples that the search never saw.
//
// [NewPlan] says what a budget buys, and [Run] spends it. Run is also how a search resumes: called
// again on the same folder with the same Config, it repeats no finished call, and with a larger
// budget it searches further.
package search

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

// Kind is what a search's run folder and result call themselves.
const Kind = "search"

// Run starts, resumes or extends the search in r. A spent budget is a normal finish.
// When the run is paused or interrupted, Run returns the result so far with the error.
// It refuses, before any call, an extension that is too small to confirm another prompt.
func Run(ctx context.Context, r *run.Run, config Config) (*Result, error) {
	j, err := openJob(r, config)
	if err != nil {
		return nil, err
	}
	err = j.search(ctx)
	if err == nil && len(j.drivers) > 1 {
		err = j.compareTargets(ctx)
	}
	result, saveErr := j.finish(err)
	return result, errors.Join(err, saveErr)
}

// job is one call of [Run]: a driver for each target, and the result that they keep current.
type job struct {
	*setup
	run     *run.Run
	drivers []*driver

	mu     sync.Mutex
	result Result
	across savedAcross
	// files holds what each plain prompt file was last given, and answers each target's current held-out answers.
	files   map[string]string
	answers []heldOutAnswers
}

// openJob checks the settings against the run's, and restores each target's search.
func openJob(r *run.Run, config Config) (*job, error) {
	if _, err := r.Reuse(config.Reuse); err != nil {
		return nil, err
	}
	s, err := newSetup(config, r)
	if err != nil {
		return nil, err
	}
	if err := llm.CheckPrices(r.Caps(), s.models()...); err != nil {
		return nil, err
	}
	c := s.config
	j := &job{setup: s, run: r, files: map[string]string{}, answers: make([]heldOutAnswers, len(c.Targets))}
	j.result = Result{
		Algorithm:  c.Algorithm,
		Provenance: evaluator.Describe(c.Task, c.Examples, c.Targets, s.judges(c.Grading, true)),
	}
	j.result.Provenance.Seed = &c.Seed
	for i, target := range c.Targets {
		d := &driver{core: newCore(s, target, uint64(i)), run: r, index: i}
		d.changed = j.publisher(d)
		j.drivers = append(j.drivers, d)
	}
	if err := j.freeze(); err != nil {
		return nil, err
	}
	for _, d := range j.drivers {
		if err := d.restore(); err != nil {
			return nil, fmt.Errorf("resume the search for %s: %w", d.Target.Name, err)
		}
		j.result.Results = append(j.result.Results, d.result())
		j.answers[d.index] = d.currentAnswers()
	}
	if err := j.loadAcross(); err != nil {
		return nil, err
	}
	return j, j.checkExtension()
}

// freeze fixes the settings of a new run, once its budget is known to be enough, or checks those of an old one.
func (j *job) freeze() error {
	if j.run.Spent().Calls == 0 {
		if _, err := j.planAfresh(j.run.Caps()); err != nil {
			return err
		}
	}
	return j.run.Freeze(Kind, struct {
		Config
		TaskName  string `json:"task_name"`
		Data      string `json:"data"`
		Split     string `json:"split"`
		Variables string `json:"variables,omitempty"`
		Batch     bool   `json:"batch,omitempty"`
	}{j.config, j.config.Task.Name(), j.result.Provenance.DataHash, j.splitHash, j.variablesHash, j.config.batched()})
}

// checkExtension refuses a larger budget with which no target's finished search could do another round.
func (j *job) checkExtension() (refusal error) {
	caps := j.targetCaps(j.run.Caps())
	for _, d := range j.drivers {
		if d.Phase != finished || !raised(d.Round.Caps, caps) {
			return nil
		}
		d.fund(caps, j.overhead(budget.Amount{}))
		if refusal = d.whyNoRound(); refusal == nil {
			return nil
		}
	}
	return refusal
}

// search runs every target's search side by side.
func (j *job) search(ctx context.Context) error {
	go j.filter.Prepare()
	j.run.Announce(run.Activity{Stage: "checking the models"})
	probing, probes := llm.WithMeter(ctx)
	err := evaluator.Probe(probing, j.run.Client(), map[llm.Role][]*llm.Model{
		llm.Target: j.config.Targets, llm.Judge: j.config.Judges, llm.Writer: {j.config.Writer},
	}, j.config.AllowSelfJudge)
	if err != nil && !errors.Is(err, budget.ErrExhausted) {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, d := range j.drivers {
		d.overhead = func() budget.Amount { return j.overhead(probes.Total()) }
		group.Go(func() error { return d.drive(ctx, j.targetCaps(j.run.Caps())) })
	}
	return group.Wait()
}

// overhead returns each target's part of what was spent outside steps.
func (j *job) overhead(probes budget.Amount) budget.Amount {
	// Comparing the targets takes all that is left, which can be more than its share.
	over := j.across.Cost.Sub(j.run.Caps().Scale(acrossShare))
	over = budget.Amount{
		USD: max(0, over.USD), Tokens: max(0, over.Tokens),
		Calls: max(0, over.Calls), Evaluations: max(0, over.Evaluations),
	}
	// A step counts a reused call at what it first cost, so the saving is given back here.
	overhead := j.run.Wasted().Add(probes).Add(over).Sub(j.run.Saved()).Scale(1 / float64(len(j.drivers)))
	overhead.Time = j.run.Spent().Time
	return overhead
}

// targetCaps returns one target's equal part of the caps. They share the time, since they search side by side.
func (s *setup) targetCaps(caps budget.Amount) budget.Amount {
	each := caps.Scale(s.targetShare())
	// A cap that rounds down to nothing must not read as no cap.
	each.Tokens, each.Calls = max(each.Tokens, min(caps.Tokens, 1)), max(each.Calls, min(caps.Calls, 1))
	each.Evaluations = max(each.Evaluations, min(caps.Evaluations, 1))
	each.Time = caps.Scale(s.targetShare() * float64(len(s.config.Targets))).Time
	return each
}
