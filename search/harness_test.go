package search_test

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"hone/budget"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/sim"
)

// tap stands between a search and its simulated models: it keeps their bill, and lets a test step in.
type tap struct {
	// intercept may replace a reply or fail a call.
	intercept func(llm.Request, llm.Reply) (llm.Reply, error)

	mu       sync.Mutex
	requests []llm.Request
	bill     budget.Amount
	answered map[string]bool
	repeats  int
}

type tapped struct {
	*tap
	model llm.Model
}

func (p tapped) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := p.model.Provider.Complete(ctx, req)
	if err == nil && p.intercept != nil {
		reply, err = p.intercept(req, reply)
	}
	if err != nil {
		return reply, err
	}
	messages, err := json.Marshal(req.Messages)
	key := fmt.Sprint(p.model.Name, req.System, string(messages), req.Repeat)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.answered[key] {
		p.repeats++
	}
	p.answered[key], p.requests, p.bill = true, append(p.requests, req), p.bill.Add(p.model.Price.Cost(reply.Usage))
	return reply, err
}

func (t *tap) model(world *sim.World, name string) *llm.Model {
	model := *world.Model(name)
	model.Provider = tapped{t, model}
	return &model
}

// newSearch returns a search of the world's first n examples.
func newSearch(world *sim.World, n int) (search.Config, *tap) {
	t := &tap{answered: map[string]bool{}}
	return search.Config{
		Examples: world.Examples(n), Seed: 1, Writer: t.model(world, "writer"),
		Targets: []*llm.Model{t.model(world, "target")}, Judges: []*llm.Model{t.model(world, "judge")},
	}, t
}

func try(
	ctx context.Context,
	dir string,
	config search.Config,
	options run.Options,
) (result *search.Result, err error) {
	r, err := run.Open(dir, options)
	if err != nil {
		return nil, err
	}
	result, err = search.Run(ctx, r, config)
	if closeErr := r.Close(); err == nil {
		err = closeErr
	}
	return result, err
}

func mustRun(t testing.TB, dir string, config search.Config, caps budget.Amount) *search.Result {
	t.Helper()
	result, err := try(t.Context(), dir, config, run.Options{Budget: caps})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func forEachAlgorithm(t *testing.T, test func(*testing.T, search.Algorithm)) {
	for _, algorithm := range []search.Algorithm{search.Directives, search.CAPO} {
		t.Run(string(algorithm), func(t *testing.T) {
			t.Parallel()
			test(t, algorithm)
		})
	}
}

func isSchema(req llm.Request, name string) bool { return req.Schema != nil && req.Schema.Name == name }

func textOf(req llm.Request) string {
	text := req.System
	for _, message := range req.Messages {
		text += "\n" + message.Text
	}
	return text
}
