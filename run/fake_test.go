package run_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"hone/budget"
	"hone/llm"
	"hone/run"
)

var (
	price   = budget.Price{Input: 2, Output: 8}
	usage   = budget.Usage{Input: 20, Output: 10}
	oneCall = price.Cost(usage)
	dollar  = run.Options{Budget: budget.Amount{USD: 1}, Concurrency: 4}
)

// echo is a Provider that counts how often it was asked each thing.
type echo struct {
	Key    string // must never reach the folder
	before func()

	mu    sync.Mutex
	asked map[string]int
	calls int64
}

func (e *echo) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	text := req.Messages[0].Text
	e.mu.Lock()
	if e.asked == nil {
		e.asked = map[string]int{}
	}
	e.asked[text]++
	e.calls++
	e.mu.Unlock()
	if e.before != nil {
		e.before()
	}
	return llm.Reply{Message: llm.Message{Text: "re: " + text}, Usage: usage}, nil
}

func (e *echo) model() *llm.Model { return &llm.Model{Name: "echo", Provider: e, Price: &price} }

func asking(text any) llm.Request {
	return llm.Request{Role: llm.Target, Messages: []llm.Message{{Role: llm.User, Text: fmt.Sprint(text)}},
		MaxTokens: 50}
}

func open(t testing.TB, dir string, options run.Options) *run.Run {
	t.Helper()
	r, err := run.Open(dir, options)
	must(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// job makes and counts n calls together, and returns those that finished.
func job(ctx context.Context, r *run.Run, e *echo, n int) (finished []string, err error) {
	var (
		mu    sync.Mutex
		calls sync.WaitGroup
	)
	for i := range n {
		calls.Go(func() {
			text := fmt.Sprint(i)
			reply, callErr := r.Client().Call(ctx, e.model(), asking(text))
			if callErr == nil && reply.Message.Text != "re: "+text {
				callErr = fmt.Errorf("call %s got %q", text, reply.Message.Text)
			}
			var countErr error
			if callErr == nil {
				countErr = r.Client().CountEvaluation(ctx, text)
			}
			mu.Lock()
			defer mu.Unlock()
			if err = errors.Join(err, callErr, countErr); callErr == nil {
				finished = append(finished, text)
			}
		})
	}
	calls.Wait()
	return finished, err
}

// session opens the run in dir, does the job and closes the run.
func session(ctx context.Context, dir string, options run.Options, e *echo, n int) (finished []string, err error) {
	r, err := run.Open(dir, options)
	if err != nil {
		return nil, err
	}
	if err = r.Freeze("test", map[string]any{"model": e.model()}); err == nil {
		finished, err = job(ctx, r, e, n)
	}
	return finished, errors.Join(err, r.Close())
}
