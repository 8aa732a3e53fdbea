package run

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"hone/budget"
	"hone/llm"
)

// Item is work that is of use only when it is whole, such as one example under every prompt.
type Item[T any] struct {
	// Key is where [Schedule] saves which jobs it has admitted, as with [Run.Save]. It is unique in the run.
	Key string
	// Jobs lists all that the item may buy.
	Jobs []*Job
	// Answers is how many answers the result holds in memory. Zero counts as one.
	Answers int
	// Do makes the result. It hands each batch of its jobs to do, which runs them at once and waits for them.
	// The budget that was set aside for jobs that it leaves out is released.
	Do func(do func(batch []*Job) error) (T, error)
}

// weight returns the part of the backlog that the item takes. Calls that wait for a batch are in memory too.
func (item Item[T]) weight() int64 {
	answers := int64(max(item.Answers, 1))
	if !batched(item.Jobs) {
		return answers * batchBacklog
	}
	var calls int64
	for _, job := range item.Jobs {
		calls += job.Estimate.Calls
	}
	return max(answers, calls/callsPerAnswer)
}

// Job is one answer or one grade.
type Job struct {
	// ID tells the job from the others of its item, and stays the same when the run resumes.
	ID    uint64
	Model *llm.Model // nil if it calls none
	// Use tells apart the uses of one model whose estimates err differently, such as two ways of grading.
	Use      string
	Estimate budget.Amount
	// Do returns what the job cost, or nil if that says nothing about such jobs, as when its result is missing.
	Do func(context.Context) (cost *budget.Amount, err error)
}

// Schedule does work that is known in advance, and passes each whole result to keep, in the order of items and on
// the caller's goroutine.
//
// It starts an item only when the budget is likely to pay for all of it, and starts enough to keep every slot busy,
// or thousands where they wait for batches.
// An item that was admitted before a resume needs no budget again: what it bought is in the journal, and what it
// lacks was allowed for. After an error no further item starts, and those in flight are finished.
//
// Schedule returns [budget.ErrExhausted] if the budget alone kept it from doing every item.
func Schedule[T any](ctx context.Context, r *Run, items iter.Seq2[Item[T], error], keep func(T) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	spent := func() (all, wasted budget.Amount) { return r.Spent(), r.Wasted() }
	backlog := batchBacklog * int64(max(minBacklog, backlogPerSlot*r.Concurrency()))
	s := &scheduler[T]{
		run:       r,
		admission: newAdmission(r.Caps(), spent, r.Concurrency()),
		backlog:   backlog,
		memory:    semaphore.NewWeighted(backlog),
		started:   make(chan *flight[T], backlog),
	}

	var refused, stopped, unkept error
	go func() {
		defer close(s.started)
		refused = s.startAll(ctx, items)
	}()
	for f := range s.started {
		<-f.done
		if f.err == nil && unkept == nil {
			if unkept = keep(f.result); unkept != nil {
				cancel()
			}
		}
		s.memory.Release(f.answers)
		stopped = graver(stopped, f.err)
	}
	return graver(unkept, graver(stopped, refused))
}

type scheduler[T any] struct {
	run       *Run
	admission *admission
	backlog   int64               // the most answers that may wait for batches; any other counts as batchBacklog
	memory    *semaphore.Weighted // of backlog
	started   chan *flight[T]
}

// flight is an item that has started. Its result and error are set once done is closed.
type flight[T any] struct {
	answers int64
	done    chan struct{}
	result  T
	err     error
}

func (s *scheduler[T]) startAll(ctx context.Context, items iter.Seq2[Item[T], error]) error {
	if err := s.run.store.Sync(); err != nil { // so that admit reads what was saved before
		return err
	}
	for item, err := range items {
		if err != nil {
			return err
		}
		f := &flight[T]{answers: min(item.weight(), s.backlog/minOpenItems), done: make(chan struct{})}
		if err := s.memory.Acquire(ctx, f.answers); err != nil {
			return err
		}
		if err := s.admit(ctx, item); err != nil {
			return err
		}
		go func() {
			defer close(f.done)
			f.result, f.err = s.do(ctx, item)
		}()
		s.started <- f
	}
	return nil
}

// Admitted returns the IDs of the jobs that [Schedule] has admitted for the item with this key.
// They need no budget again.
func (r *Run) Admitted(key string) (map[uint64]bool, error) {
	ids, _, err := r.Load(key)
	return decodeIDs(ids), err
}

func decodeIDs(ids []byte) map[uint64]bool {
	set := map[uint64]bool{}
	for id := range slices.Chunk(ids, 8) {
		set[binary.BigEndian.Uint64(id)] = true
	}
	return set
}

// admit waits for an item's turn, and saves the IDs of its jobs, eight bytes each.
func (s *scheduler[T]) admit(ctx context.Context, item Item[T]) (err error) {
	var ids []byte
	if len(item.Jobs) > 0 {
		if ids, _, err = s.run.store.Get(stateKeys + item.Key); err != nil {
			return err
		}
	}
	admitted := decodeIDs(ids)
	var fresh []*Job
	for _, job := range item.Jobs {
		if !admitted[job.ID] {
			fresh, ids = append(fresh, job), binary.BigEndian.AppendUint64(ids, job.ID)
		}
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !s.admission.admit(item.Jobs, fresh):
		return budget.ErrExhausted // or an item has failed, which gives the graver reason
	case len(fresh) > 0:
		return s.run.Save(item.Key, ids)
	}
	return nil
}

func (s *scheduler[T]) do(ctx context.Context, item Item[T]) (T, error) {
	began := time.Now()
	ctx, _ = llm.WithMeter(ctx) // by which the client knows an item's calls, and keeps them together
	left := make(map[*Job]bool, len(item.Jobs))
	for _, job := range item.Jobs {
		left[job] = true
	}
	result, err := item.Do(func(batch []*Job) error {
		if len(batch) == 0 {
			return nil
		}
		var group errgroup.Group
		for _, job := range batch {
			delete(left, job)
			group.Go(func() error {
				cost, err := job.Do(ctx)
				if err != nil {
					s.admission.close()
				}
				s.admission.finish(job, cost)
				return err
			})
		}
		return s.admission.whileWaiting(len(left), group.Wait)
	})
	if err != nil {
		s.admission.close()
	}
	s.admission.took(time.Since(began))
	for job := range left {
		s.admission.finish(job, nil)
	}
	return result, err
}

// graver returns the first of two reasons to stop, unless that is only a spent budget.
func graver(first, second error) error {
	if second != nil && (first == nil || errors.Is(first, budget.ErrExhausted)) {
		return second
	}
	return first
}
