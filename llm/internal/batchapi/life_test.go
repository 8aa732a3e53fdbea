package batchapi_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/store/storetest"
	"hone/llm"
	"hone/llm/provider"
	"hone/run"
	"hone/strategies"
	"hone/strategies/prompts"
)

// The comparison has 4 examples, 2 prompts and 2 criteria. The first answer and the first verdict go alone.
const (
	answers, verdicts = 8, 16
	probes, firsts    = 2, 2
)

var protocols = []string{"openai", "anthropic", "gemini"}

type rig struct {
	*mock
	t        *testing.T
	provider string
	disk     *storetest.Disk
}

// together runs the cases side by side, since they spend their time waiting.
func together(t *testing.T, cases []string, test func(r *rig, name string)) {
	t.Parallel()
	var all sync.WaitGroup
	for _, protocol := range protocols {
		for _, name := range cases {
			if protocol != "openai" && strings.Contains(name, "upload") {
				continue
			}
			all.Go(func() {
				t.Run(protocol+"/"+name, func(t *testing.T) {
					test(&rig{newMock(t), t, protocol, storetest.NewDisk(t)}, name)
				})
			})
		}
	}
	all.Wait()
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) model(name string) *llm.Model {
	spec := provider.Spec{Name: name, Provider: r.provider, BaseURL: r.URL, Price: &price, Batch: new(true)}
	m, err := provider.New(spec)
	r.must(err)
	return m
}

func (r *rig) open() *run.Run {
	opened, err := run.Open(r.disk.Dir, run.Options{Budget: budget.Amount{USD: 10}})
	r.must(err)
	return opened
}

func (r *rig) compare(ctx context.Context) (*strategies.Result, error) {
	config := strategies.Config{
		Targets: []*llm.Model{r.model("target")}, Judges: []evaluator.Judge{{Model: r.model("judge")}},
		Prompts: []prompts.Prompt{{Name: "a", Text: "Be brief."}, {Name: "b", Text: "Be kind."}},
	}
	for _, topic := range []string{"a cough", "my knee", "sleep", "two pills"} {
		config.Examples = append(config.Examples, &dataset.Example{
			ID: topic, Conversation: []llm.Message{{Role: llm.User, Text: "About " + topic + "?"}},
			Rubric: []dataset.Criterion{{Text: "Asks.", Points: 1}, {Text: "Warns.", Points: 2}},
		})
	}
	opened := r.open()
	defer opened.Close()
	return strategies.Compare(ctx, opened, config)
}

// finish requires the comparison to end whole, with each call bought once and nothing left at the provider.
func (r *rig) finish(mostAlone int) {
	r.t.Helper()
	result, err := r.compare(r.t.Context())
	r.must(err)
	r.mu.Lock()
	defer r.mu.Unlock()
	spent, coverage := result.Spent, min(result.Rows[0].Coverage, result.Rows[1].Coverage)
	if r.bill.Calls != probes+answers+verdicts || r.alone > mostAlone || coverage < 1 {
		r.t.Errorf("bought %d calls, %d of them alone, for a coverage of %v", r.bill.Calls, r.alone, coverage)
	}
	for request, times := range r.bought {
		if times > 1 {
			r.t.Errorf("bought %d times: %.200s", times, request)
		}
	}
	if spent.USD != r.bill.USD || spent.Calls != r.bill.Calls || spent.Wasted.Add(spent.Held) != (budget.Amount{}) {
		r.t.Errorf("booked %+v of a bill of %+v", spent, r.bill)
	}
	if kept := r.kept(); kept != nil {
		r.t.Errorf("left at the provider, or taken from another: %v", kept)
	}
}

// killAt runs the comparison until the mock comes to a step, where the power is cut.
func (r *rig) killAt(when func(step string, done bool) bool) {
	ctx, kill := context.WithCancel(r.t.Context())
	defer kill()
	r.at = func(step string, done bool) bool {
		if ctx.Err() == nil && when(step, done) {
			r.disk.CrashAt(1)
			kill()
		}
		return ctx.Err() != nil
	}
	if _, err := r.compare(ctx); err == nil || !r.disk.Reboot() {
		r.t.Fatal("the run was not killed")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.at = nil
}

// addForeign gives the provider a batch of someone else's, which looks like the run's own.
func (r *rig) addForeign(size int) {
	b := &stored{id: fmt.Sprint("foreign", len(r.batches)), label: "theirs", created: time.Now(), foreign: true}
	for i := range size {
		b.lines = append(b.lines, line{id: fmt.Sprint("hone-other-", i), fate: "expired"})
	}
	r.batches = append(r.batches, b)
}

// isAt reports whether a step belongs to the run's first batch, or for 1 to its second.
func (r *rig) isAt(batch int, step string) bool {
	sent := len(r.batches) - batch // less the foreign one
	if step == "upload" || step == "create" {
		return sent >= batch
	}
	return sent > batch
}

func TestAComparisonKilledAtAnyStepOfABatchBuysNoCallTwice(t *testing.T) {
	var cases []string
	for _, step := range []string{"upload", "create", "poll", "results", "delete"} {
		cases = append(cases, "before "+step, "after "+step)
	}
	together(t, cases, func(r *rig, name string) {
		// It is killed in the life of the answers' batch, and again in that of the verdicts'.
		for i, size := range []int{answers - 1, verdicts - 1} {
			r.killAt(func(step string, done bool) bool {
				due := name == map[bool]string{false: "before ", true: "after "}[done]+step && r.isAt(i, step)
				if due {
					r.addForeign(size)
				}
				return due
			})
		}
		r.finish(probes + 3*firsts) // each process may try a model with one ordinary call
	})
}

func TestWhatABatchLeavesUndoneIsBoughtLater(t *testing.T) {
	together(t, []string{"nothing", "expired", "errored", "a full queue"}, func(r *rig, name string) {
		if name == "a full queue" {
			r.refuse = name
		} else if name != "nothing" {
			r.fate = func(line int) string { return map[bool]string{true: name}[line < 4] }
		}
		r.finish(probes + firsts)
	})
}

func TestCancellingPaysForWhatWasDoneAndLeavesNothing(t *testing.T) {
	together(t, []string{"cancel"}, func(r *rig, _ string) {
		r.endless = true
		r.killAt(func(step string, _ bool) bool { return step == "poll" })
		opened := r.open()
		r.must(opened.Client().CancelBatches(r.t.Context(), r.model("target")))
		if spent := opened.Spent(); spent.Calls != probes+1+answers/2 || spent.USD != r.bill.USD || r.kept() != nil {
			r.t.Errorf("booked %v of a bill of %v, and left %v", spent, r.bill, r.kept())
		}
		r.must(opened.Close())
		r.mu.Lock()
		r.endless = false
		r.mu.Unlock()
		r.finish(probes + 2*firsts)
	})
}

func TestAServerWithoutBatchesIsCalledAsUsual(t *testing.T) {
	together(t, []string{"404", "a page"}, func(r *rig, name string) {
		inner := r.Config.Handler
		r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			switch {
			case !strings.Contains(req.URL.Path, "batch"):
				inner.ServeHTTP(w, req)
			case name == "404":
				http.NotFound(w, req)
			default:
				fmt.Fprint(w, "<html>Welcome</html>")
			}
		}))
		defer r.Close()
		if r.finish(probes + answers + verdicts); len(r.batches) > 0 {
			r.t.Error("a batch was sent")
		}
	})
}
