package strategies

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/run"
)

const (
	// leastBacklog is how many answers may wait in memory behind an example that is slow to finish.
	leastBacklog = 2048
	// backlogPerSlot raises that for a run with many slots.
	backlogPerSlot = 8
)

// outcome is a slate, which is whole unless there is an error.
type outcome struct {
	slate
	err error
}

// schedule fills the slates of the sample, many at once, and passes the whole ones to keep in the sample's order.
// It returns why it could not fill them all.
func (g *grid) schedule(ctx context.Context, r *run.Run, resumed bool, keep func(slate) error) (stopped error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	gate := newGate(r.Caps(), func() (_, _ budget.Amount) { return r.Spent(), r.Wasted() }, r.Concurrency())
	using := evaluator.Evaluator{Client: r.Client(), Task: g.task}
	backlog := max(leastBacklog, backlogPerSlot*r.Concurrency()) / (len(g.entrants) * g.repeats)
	started := make(chan chan outcome, max(backlog, 4))

	var refused error
	go func() {
		defer close(started)
		for _, example := range g.order {
			jobs := g.jobs(example)
			if refused = g.admit(ctx, r, gate, resumed, example, jobs); refused != nil {
				return
			}
			done := make(chan outcome, 1)
			go func() {
				began := time.Now()
				s, err := g.fill(ctx, using, gate, example, jobs)
				gate.took(time.Since(began))
				done <- outcome{s, err}
			}()
			started <- done
		}
	}()

	var failed error // of keep, after which the rest only drains
	for done := range started {
		o := <-done
		if o.err == nil && failed == nil {
			if failed = keep(o.slate); failed != nil {
				cancel()
			}
		}
		stopped = graver(stopped, o.err)
	}
	return graver(failed, graver(stopped, refused))
}

// graver returns the first of two reasons to stop, unless that is only a spent budget.
func graver(first, second error) error {
	if second != nil && (first == nil || errors.Is(first, budget.ErrExhausted)) {
		return second
	}
	return first
}

// admit waits for an example's turn at the gate, and records its jobs as admitted. On a resume the
// budget need not cover them again: what they bought is in the journal, and what they lack was allowed for.
func (g *grid) admit(ctx context.Context, r *run.Run, gate *gate, resumed bool, example *dataset.Example, jobs []job) (err error) {
	key := "compare/admitted/" + example.ID
	var ids []byte
	if resumed && len(jobs) > 0 {
		if ids, _, err = r.Load(key); err != nil {
			return err
		}
	}
	admitted := map[uint64]bool{}
	for id := range slices.Chunk(ids, 8) {
		admitted[binary.BigEndian.Uint64(id)] = true
	}
	var fresh []job
	for _, j := range jobs {
		if id := g.id(j); !admitted[id] {
			fresh, ids = append(fresh, j), binary.BigEndian.AppendUint64(ids, id)
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !gate.admit(jobs, fresh):
		return budget.ErrExhausted // or a job has failed, which gives the graver reason
	case len(fresh) > 0:
		return r.Save(key, ids)
	}
	return nil
}
