package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/cespare/xxhash/v2"

	"hone/budget"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
	"hone/search/internal/step"
)

const (
	// checkpointEvery bounds the outcomes that a resume replays.
	checkpointEvery = 1000
	// stalledAfter is how many trials in a row may fail whole before the run pauses.
	stalledAfter = 40
)

// driver does a core's I/O. It saves each outcome before the core acts on it, so a resume is the
// last checkpoint, the outcomes since, and the pending steps done again from the journal of calls.
type driver struct {
	*core
	run   *run.Run
	index int // of the target
	// overhead returns this target's part of what was spent outside steps.
	overhead func() budget.Amount
	// changed is called at the start and after each outcome, and may read the core.
	changed func() error

	saved   int // Told at the last checkpoint
	stalled int
}

func (d *driver) checkpointKey() string { return fmt.Sprintf("search/%d/state", d.index) }
func (d *driver) outcomesKey() string   { return fmt.Sprintf("search/%d/step/", d.index) }

// restore brings the core to where the last process left it.
func (d *driver) restore() error {
	saved, found, err := d.run.Load(d.checkpointKey())
	if err != nil {
		return err
	}
	if !found {
		return d.migrate()
	}
	if err := json.Unmarshal(saved, &d.state); err != nil {
		return fmt.Errorf("read the checkpoint: %w", err)
	}
	for i, probed := range d.Probed {
		d.models()[i].Restore(probed)
	}
	for {
		saved, found, err := d.run.Load(d.outcomesKey() + fmt.Sprint(d.Told))
		if err != nil || !found {
			return err
		}
		var o savedOutcome
		if err := json.Unmarshal(saved, &o); err != nil {
			return fmt.Errorf("read the outcome of step %d: %w", d.Told, err)
		}
		d.fill(func(step.Step) {})
		if len(d.Pending) == 0 || fingerprint(d.Pending[0]) != o.Step {
			// A new list price, say, has led the search another way. The calls stay in the journal.
			return nil
		}
		d.tell(o.Outcome)
	}
}

// savedOutcome names its step, so that a replay can never credit it to another.
type savedOutcome struct {
	step.Outcome
	Step uint64 `json:"step"`
}

func fingerprint(s step.Step) uint64 {
	work, _ := json.Marshal(s.Work) // a checkpoint would have failed
	return xxhash.Sum64(work)
}

func (d *driver) fill(start func(step.Step)) {
	for s, ok := d.ask(); ok; s, ok = d.ask() {
		start(s)
	}
}

func (d *driver) checkpoint() error {
	saved, err := json.Marshal(&d.state)
	if err != nil {
		return fmt.Errorf("write the checkpoint: %w", err)
	}
	d.saved = d.Told
	if err := d.run.Save(d.checkpointKey(), saved); err != nil {
		return err
	}
	return d.run.DeletePrefix(d.outcomesKey())
}

// drive runs the core to its end under these caps. It returns only when no call of its own is in flight.
func (d *driver) drive(ctx context.Context, caps budget.Amount) error {
	if d.Issued > 0 {
		// Steps that were asked for before a crash must be asked for again under the same funds.
		d.fill(func(step.Step) {})
	}
	d.Probed = convert(d.models(), (*llm.Model).Probed)
	d.ForgetCosts()
	d.fund(caps, d.overhead())
	if err := cmp.Or(d.checkpoint(), d.changed()); err != nil {
		return err
	}

	type result struct {
		outcome step.Outcome
		err     error
	}
	var window []chan result
	var workers sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	defer workers.Wait()
	defer stop()
	start := func(s step.Step) {
		done := make(chan result, 1)
		window = append(window, done)
		workers.Go(func() {
			o, err := d.do(ctx, s)
			done <- result{o, err}
		})
	}

	for _, s := range d.Pending {
		start(s)
	}
	for d.fill(start); len(window) > 0; d.fill(start) {
		next := <-window[0]
		window = window[1:]
		if next.err == nil {
			next.err = d.apply(next.outcome)
		}
		if next.err != nil {
			return next.err
		}
	}
	return d.checkpoint()
}

func (d *driver) do(ctx context.Context, s step.Step) (step.Outcome, error) {
	ctx, meter := llm.WithMeter(ctx)
	w := step.Worker{Problem: d.Problem, Client: d.run.Client(), Repeat: 1 + s.Number*len(d.config.Targets) + d.index}
	if s.Category.Confirming {
		w.HeldOut = d.heldOut
	}
	o, err := s.Work.Do(ctx, w)
	if errors.Is(err, budget.ErrExhausted) {
		o, err = step.Outcome{Refused: true}, nil
	}
	o.Cost = meter.Total()
	return o, err
}

func (d *driver) apply(o step.Outcome) error {
	if err := d.checkAdvance(o); err != nil {
		return err
	}
	o.Overhead = d.overhead()
	saved, err := json.Marshal(savedOutcome{o, fingerprint(d.Pending[0])})
	if err != nil {
		return err
	}
	if err := d.run.Save(d.outcomesKey()+fmt.Sprint(d.Told), saved); err != nil {
		return err
	}
	d.tell(o)
	if err := d.changed(); err != nil {
		return err
	}
	if d.Told-d.saved >= checkpointEvery {
		return d.checkpoint()
	}
	return nil
}

// checkAdvance pauses a run whose trials all fail, since failures that cost nothing would never end it.
func (d *driver) checkAdvance(o step.Outcome) error {
	if len(o.Scores) == 0 {
		return nil
	}
	for _, m := range o.Scores {
		if m.Graded() {
			d.stalled = 0
			return nil
		}
	}
	if d.stalled++; d.stalled < stalledAfter {
		return nil
	}
	return fault.WithHint(
		fmt.Errorf("%w: the last %d examples got no graded answer (%s)",
			llm.ErrPaused, stalledAfter, o.Scores[0].Missing),
		"mend what that names, such as the server's context size, then resume")
}
