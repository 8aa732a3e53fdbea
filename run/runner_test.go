package run_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"hone/budget"
	"hone/llm"
	"hone/llm/provider"
	"hone/run"
)

// callingItems yields n items, each of which makes one call and then two more. Its result is its number.
func callingItems(r *run.Run, model *llm.Model, n int, estimate budget.Amount) iter.Seq2[run.Item[int], error] {
	return func(yield func(run.Item[int], error) bool) {
		for i := range n {
			item := run.Item[int]{Key: fmt.Sprint("item/", i)}
			for id := range uint64(3) {
				call := func(ctx context.Context) (*budget.Amount, error) {
					_, err := r.Client().Call(ctx, model, asking(fmt.Sprint(i, "/", id)))
					return &oneCall, err
				}
				item.Jobs = append(item.Jobs, &run.Job{ID: id, Model: model, Estimate: estimate, Do: call})
			}
			item.Do = func(do func([]*run.Job) error) (int, error) {
				if err := do(item.Jobs[:1]); err != nil {
					return 0, err
				}
				return i, do(item.Jobs[1:])
			}
			if !yield(item, nil) {
				return
			}
		}
	}
}

// freeItems yields n items without jobs.
func freeItems(n, answers int, do func(i int) error) iter.Seq2[run.Item[int], error] {
	return func(yield func(run.Item[int], error) bool) {
		for i := range n {
			work := func(func([]*run.Job) error) (int, error) { return i, do(i) }
			if !yield(run.Item[int]{Answers: answers, Do: work}, nil) {
				return
			}
		}
	}
}

func scheduled(t *testing.T, r *run.Run, items iter.Seq2[run.Item[int], error]) (kept []int, err error) {
	err = run.Schedule(t.Context(), r, items, func(i int) error {
		kept = append(kept, i)
		return nil
	})
	return kept, err
}

func TestScheduleStartsOnlyWhatItCanFinish(t *testing.T) {
	half := oneCall.Scale(0.5)
	half.Calls = 1
	for name, caps := range map[string]budget.Amount{"usd": {USD: 0.03}, "calls": {Calls: 100}} {
		t.Run(name, func(t *testing.T) {
			e := new(echo)
			r := open(t, t.TempDir(), run.Options{Budget: caps, Concurrency: 4})
			model := e.model()
			model.MaxTokens = 50
			kept, err := scheduled(t, r, callingItems(r, model, 1000, half))
			if !errors.Is(err, budget.ErrExhausted) || r.Spent().Share(caps) < 0.8 {
				t.Fatalf("stopped at %v with %v", r.Spent(), err)
			}
			if n := len(kept); e.calls != int64(3*n) || !slices.IsSorted(kept) || kept[n-1] != n-1 {
				t.Fatalf("%d calls bought the items %v", e.calls, kept)
			}

			again, _ := scheduled(t, r, callingItems(r, model, 1000, half))
			if !slices.Equal(again, kept) || e.calls != int64(3*len(kept)) {
				t.Errorf("on the spent budget, %d items became %d, after %d calls", len(kept), len(again), e.calls)
			}
		})
	}
}

func TestScheduleKeepsEverySlotBusy(t *testing.T) {
	var full sync.WaitGroup
	var calls atomic.Int32
	full.Add(dollar.Concurrency)
	e := &echo{before: func() { // no call returns until every slot has one
		if int(calls.Add(1)) <= dollar.Concurrency {
			full.Done()
		}
		full.Wait()
	}}
	r := open(t, t.TempDir(), dollar)
	if kept, err := scheduled(t, r, callingItems(r, e.model(), 10, oneCall)); err != nil || len(kept) != 10 {
		t.Errorf("kept %v, with %v", kept, err)
	}
}

func TestScheduleHoldsFewResultsInMemory(t *testing.T) {
	var started atomic.Int32
	items := freeItems(200, 256, func(int) error { started.Add(1); return nil })
	must(t, run.Schedule(t.Context(), open(t, t.TempDir(), dollar), items, func(i int) error {
		if held := int(started.Load()) - i; held > 8 {
			return fmt.Errorf("%d items of 256 answers are held", held)
		}
		return nil
	}))
}

func TestScheduleStopsAtAnErrorAndReturnsIt(t *testing.T) {
	r, broken := open(t, t.TempDir(), dollar), errors.New("broken")
	failAtThree := func(i int) error { return map[int]error{3: broken}[i] }
	kept, err := scheduled(t, r, freeItems(100, 512, failAtThree))
	if !errors.Is(err, broken) || slices.Contains(kept, 3) || len(kept) > 7 {
		t.Errorf("after an item failed: kept %v, with %v", kept, err)
	}
	err = run.Schedule(t.Context(), r, freeItems(100, 512, func(int) error { return nil }), failAtThree)
	if !errors.Is(err, broken) {
		t.Errorf("after keeping failed: %v", err)
	}
}

func TestScheduleStartsBatchedWorkTogetherWhateverTheSlots(t *testing.T) {
	const items = 5000
	spec := provider.Spec{Name: "m", Provider: "compatible", BaseURL: "http://m.invalid", Batch: new(true)}
	model, err := provider.New(spec) // which is never called
	must(t, err)
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{Calls: 10 * items}, Concurrency: 1})
	must(t, err)
	defer r.Close()
	var started sync.WaitGroup
	started.Add(items)
	work := func(yield func(run.Item[int], error) bool) {
		for i := range items {
			jobs := []*run.Job{{Model: model, Do: func(context.Context) (*budget.Amount, error) {
				started.Done()
				started.Wait() // as for a batch, which is sent only when all have come
				return nil, nil
			}}}
			do := func(do func([]*run.Job) error) (int, error) { return i, do(jobs) }
			if !yield(run.Item[int]{Key: fmt.Sprint(i), Jobs: jobs, Do: do}, nil) {
				return
			}
		}
	}
	kept := 0
	if err := run.Schedule(t.Context(), r, work, func(int) error { kept++; return nil }); err != nil || kept != items {
		t.Errorf("kept %d results: %v", kept, err)
	}
}
