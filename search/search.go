// Package search finds the best system prompt for a model within a budget, and says how much
// better it is on examples that the search never saw.
//
// [NewPlan] says what a budget buys, and [Run] spends it. Run is also how a search resumes: called
// again on the same folder with the same Config, it repeats no finished call, and with a larger
// budget it searches further.
package search

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"hone/budget"
	"hone/dataset"
	"hone/llm"
	"hone/run"
)

// Kind is what a search's run folder and result call themselves.
const Kind = "search"

// Run starts, resumes or extends the search in r. A spent budget is a normal finish.
// When the run is paused or interrupted, Run returns the result so far with the error.
func Run(ctx context.Context, r *run.Run, config Config) (*Result, error) {
	s, err := newSetup(config)
	if err != nil {
		return nil, err
	}
	j := newJob(s, r)
	if err := j.open(); err != nil {
		return nil, err
	}
	err = j.search(ctx)
	if err == nil && len(s.Targets) > 1 {
		err = j.compareTargets(ctx)
	}
	result, saveErr := j.finish(err)
	return result, errors.Join(err, saveErr)
}

// open checks the settings against the run's, and restores each target's search.
func (j *job) open() error {
	if err := llm.CheckPrices(j.run.Caps(), j.models()...); err != nil {
		return err
	}
	_, started, err := j.run.Load(j.drivers[0].checkpointKey())
	if err != nil {
		return err
	}
	if !started {
		if _, err := j.plan(j.run.Caps()); err != nil {
			return err
		}
	}
	frozen := struct {
		Config
		TaskName string `json:"task_name"`
		Data     string `json:"data"`
		Split    string `json:"split"`
	}{j.Config, j.Task.Name(), j.result.Provenance.DataHash, splitHash(j.training, j.heldOut)}
	if err := j.run.Freeze(Kind, frozen); err != nil {
		return err
	}
	for _, d := range j.drivers {
		if err := d.restore(); err != nil {
			return fmt.Errorf("resume the search for %s: %w", d.Target.Name, err)
		}
		j.result.Results[d.index] = d.result()
	}
	return nil
}

// splitHash identifies the order of the examples, to which a checkpoint refers by number.
func splitHash(training, heldOut []*dataset.Example) string {
	hash := sha256.New()
	for _, part := range [][]*dataset.Example{training, heldOut} {
		for _, example := range part {
			fmt.Fprintf(hash, "%q", example.ID)
		}
		fmt.Fprintln(hash)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// search runs every target's search side by side.
func (j *job) search(ctx context.Context) error {
	go j.guard.Prepare()
	probes, err := j.probe(ctx)
	if err != nil && !errors.Is(err, budget.ErrExhausted) {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, d := range j.drivers {
		d.overhead = func() budget.Amount {
			overhead := j.run.Wasted().Add(probes).Scale(1 / float64(len(j.Targets)))
			overhead.Time = j.run.Spent().Time
			return overhead
		}
		group.Go(func() error { return d.drive(ctx, j.targetCaps(j.run.Caps())) })
	}
	return group.Wait()
}

// probe makes one cheap call to each model, so that a bad key or name shows before any real spending.
func (j *job) probe(ctx context.Context) (budget.Amount, error) {
	j.run.Announce(run.Activity{Stage: "checking the models"})
	ctx, meter := llm.WithMeter(ctx)
	var group errgroup.Group
	probed := map[*llm.Model]bool{}
	for i, model := range j.models() {
		role := llm.Writer
		if i < len(j.Targets) {
			role = llm.Target
		} else if i < len(j.Targets)+len(j.Judges) {
			role = llm.Judge
		}
		if !probed[model] {
			probed[model] = true
			group.Go(func() error { return j.run.Client().Probe(ctx, role, model) })
		}
	}
	err := group.Wait()
	return meter.Total(), err
}

// targetCaps returns one target's equal part of the caps. They share the time, since they search side by side.
func (s *setup) targetCaps(caps budget.Amount) budget.Amount {
	if len(s.Targets) == 1 {
		return caps
	}
	searches := 1.0
	if len(s.heldOut) > 0 {
		searches -= acrossShare
	}
	each := caps.Scale(searches / float64(len(s.Targets)))
	// A cap that rounds down to nothing must not read as no cap.
	each.Tokens, each.Calls = max(each.Tokens, min(caps.Tokens, 1)), max(each.Calls, min(caps.Calls, 1))
	each.Evaluations = max(each.Evaluations, min(caps.Evaluations, 1))
	each.Time = caps.Scale(searches).Time
	return each
}
