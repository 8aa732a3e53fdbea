package strategies

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
	"hone/sim"
)

type engine func(context.Context, *run.Run, Config) (*Result, error)

// rig is a simulated world with its own bill, in which a test can step into any call.
type rig struct {
	t     testing.TB
	world *sim.World
	dir   string
	slots int
	// intercept may return a reply or an error in place of the model's.
	intercept func(model string, req llm.Request) (*llm.Reply, error)

	// snapshots holds what a model adds to its name in its replies.
	snapshots map[string]string

	mu    sync.Mutex
	calls map[string]int // by model, without the probes
	bill  budget.Amount
}

func newRig(t testing.TB) *rig {
	return &rig{t: t, world: sim.New(1), dir: filepath.Join(t.TempDir(), "run"), slots: 16, calls: map[string]int{}}
}

type riggedProvider struct {
	*rig
	inner *llm.Model
}

func (p riggedProvider) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	probe := req.Repeat < 0
	if p.intercept != nil && !probe {
		if reply, err := p.intercept(p.inner.Name, req); err != nil {
			return llm.Reply{}, err
		} else if reply != nil {
			return *reply, nil
		}
	}
	reply, err := p.inner.Provider.Complete(ctx, req)
	if snapshot := p.snapshots[p.inner.Name]; snapshot != "" {
		reply.Served = p.inner.Name + snapshot
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bill = p.bill.Add(p.inner.Price.Cost(reply.Usage)); !probe {
		p.calls[p.inner.Name]++
	}
	return reply, err
}

func (g *rig) models(names ...string) (models []*llm.Model) {
	for _, name := range names {
		model := *g.world.Model(name)
		model.Provider = riggedProvider{g, g.world.Model(name)}
		models = append(models, &model)
	}
	return models
}

func (g *rig) judges(names ...string) (judges []evaluator.Judge) {
	for _, model := range g.models(names...) {
		judges = append(judges, evaluator.Judge{Model: model, Grading: evaluator.ByRubric})
	}
	return judges
}

// config compares two prompts on two targets under one judge.
func (g *rig) config(examples int) Config {
	return Config{
		Examples: g.world.Examples(examples), Seed: 1, Targets: g.models("ada", "bo"), Judges: g.judges("judge-x"),
		Prompts: []Prompt{
			{Name: "plain", Text: "You are a helpful assistant."}, {Name: "careful",
				Text: "Ask for missing context. Say when to seek emergency care."},
		},
	}
}

var plenty = budget.Amount{USD: 100}

func (g *rig) call(ctx context.Context, do engine, config Config, caps budget.Amount) (*Result, error) {
	r, err := run.Open(g.dir, run.Options{Budget: caps, Concurrency: g.slots, NoCalls: caps == budget.Amount{}})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return do(ctx, r, config)
}

func (g *rig) must(do engine, config Config, caps budget.Amount) *Result {
	g.t.Helper()
	result, err := g.call(g.t.Context(), do, config, caps)
	if err != nil {
		g.t.Fatal(err)
	}
	return result
}

func (g *rig) planFor(config Config, caps budget.Amount) Plan {
	g.t.Helper()
	r, err := run.Open(g.dir, run.Options{Budget: caps, ReadOnly: run.Exists(g.dir)})
	if err != nil {
		g.t.Fatal(err)
	}
	defer r.Close()
	plan, err := PlanFor(r, KindCompare, config)
	if err != nil {
		g.t.Fatal(err)
	}
	return plan
}

// asks reports whether a request holds the text anywhere.
func asks(req llm.Request, text string) bool {
	for _, m := range req.Messages {
		if strings.Contains(m.Text, text) {
			return true
		}
	}
	return strings.Contains(req.System, text)
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func refused(t testing.TB, err error, want string) {
	t.Helper()
	if !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want misuse that says %q", err, want)
	}
}
