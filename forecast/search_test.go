package forecast_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/budget"
	"hone/forecast"
	"hone/internal/store/storetest"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/sim"
	"hone/strategies/prompts"
)

// bill counts how often each request reached any model.
type bill struct {
	mu       sync.Mutex
	requests map[string]int
	// afterTools is told of each request that carries a tool's result.
	afterTools func()
}

type billed struct {
	llm.Provider
	*bill
}

func (b billed) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	b.mu.Lock()
	b.requests[fmt.Sprint(req.Role, req.System, req.Messages, req.Repeat)]++
	if req.Messages[len(req.Messages)-1].Role == llm.ToolResult {
		b.afterTools()
	}
	b.mu.Unlock()
	return b.Provider.Complete(ctx, req)
}

func searchOn(t *testing.T, dir string, b *bill) (*search.Result, error) {
	world, settings := sim.New(1), forecast.Defaults()
	settings.Mode = forecast.AsAgent
	task, err := forecast.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	examples, err := world.ForecastExamples(120)
	if err != nil {
		t.Fatal(err)
	}
	model := func(name string) []*llm.Model {
		m := world.Model(name)
		m.Provider = billed{m.Provider, b}
		return []*llm.Model{m}
	}
	r, err := run.Open(dir, run.Options{Budget: budget.Amount{Evaluations: 240}, Concurrency: 1})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return search.Run(t.Context(), r, search.Config{
		Task: task, Examples: examples, Seeds: prompts.BuiltinFor(forecast.Name),
		Targets: model("target"), Judges: model("judge"),
	})
}

func TestASearchKilledInAToolLoopResumesWithoutRepeatingAFinishedCall(t *testing.T) {
	unbroken := &bill{requests: map[string]int{}, afterTools: func() {}}
	want, err := searchOn(t, storetest.NewDisk(t).Dir, unbroken)
	if err != nil || want.Results[0].Holdout == nil {
		t.Fatalf("got %+v, %v", want, err)
	}
	for _, killAt := range []int{20, 250} {
		disk, turns := storetest.NewDisk(t), 0
		broken := &bill{requests: map[string]int{}, afterTools: func() {
			if turns++; turns == killAt {
				disk.CrashAt(1)
			}
		}}
		if _, err := searchOn(t, disk.Dir, broken); err == nil || !disk.Reboot() {
			t.Fatalf("the search outlived turn %d of %d", killAt, turns)
		}
		got, err := searchOn(t, disk.Dir, broken)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want.Results[0].Holdout, got.Results[0].Holdout); diff != "" ||
			got.Results[0].Prompt != want.Results[0].Prompt {
			t.Errorf("killed at turn %d, it ends elsewhere:\n%s", killAt, diff)
		}
		again := 0
		for request, times := range broken.requests {
			again += times - unbroken.requests[request]
		}
		if again > 1 {
			t.Errorf("killed at turn %d, it made %d more calls, where only the one in flight may come twice", killAt,
				again)
		}
	}
}
