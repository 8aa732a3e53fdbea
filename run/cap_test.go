package run_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hone/budget"
	"hone/internal/store/storetest"
	"hone/llm"
	"hone/llm/provider"
	"hone/run"
)

// gateway is a chat server behind a bad network, which keeps its own bill. Its habits are fixed by its seed.
type gateway struct {
	// What it charges, against the $2 and $8 that its user believes. Only usage.cost tells of a markup.
	inputMarkup, outputMarkup float64
	fast                      bool // it serves every request in a tier of twice the price
	hiddenThinking            int  // the most tokens that it thinks for, outside the cap and outside completion_tokens
	noUsage                   bool

	mu          sync.Mutex
	random      *rand.Rand
	maintenance int // requests that are still to get the maintenance page
	bill        float64
	worked      int64 // requests that the model did the work for
}

func newGateway(seed uint64) *gateway {
	g := &gateway{inputMarkup: 1, outputMarkup: 1, random: rand.New(rand.NewPCG(seed, 1))}
	if g.noUsage = seed%12 == 11; g.noUsage {
		return g // nothing could show that such a server passes its bounds
	}
	if g.fast = seed&1 > 0; seed&2 > 0 {
		g.inputMarkup, g.outputMarkup = 1+2*g.random.Float64(), 1+6*g.random.Float64()
	}
	if seed&4 > 0 {
		g.hiddenThinking = 600
	}
	return g
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var req struct {
		Messages  []struct{ Content string }
		MaxTokens int `json:"max_tokens"`
	}
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		return // its client was killed
	}
	status, body, delay := g.answer(req.Messages[len(req.Messages)-1].Content, req.MaxTokens)
	time.Sleep(delay)
	if status == 0 {
		panic(http.ErrAbortHandler)
	}
	if !strings.HasPrefix(body, "<") {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(status)
	fmt.Fprint(w, body)
}

// answer returns a response, with a status of zero for a connection that is cut.
func (g *gateway) answer(question string, maxTokens int) (status int, body string, delay time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	fault := g.random.IntN(100)
	if fault == 0 && g.maintenance == 0 && g.worked > 10 {
		g.maintenance = 5
	}
	switch {
	case g.maintenance > 0:
		g.maintenance--
		return 200, "<html>We will be back soon.</html>", 0
	case strings.HasPrefix(question, "7 "):
		return 403, `{"error": {"message": "Blocked by your organization's policy."}}`, 0
	case strings.HasPrefix(question, "9 "):
		return 400, `{"error": {"message": "This language is not supported."}}`, 0
	case fault < 4:
		return 503, `{"error": {"message": "Overloaded."}}`, 0
	case fault < 5: // the request never reached the model, which no client can know
		return 504, "<html>Gateway Timeout</html>", 0
	}
	body, delay = g.work(question, maxTokens), time.Duration(g.random.IntN(8))*time.Millisecond
	switch {
	case fault < 8:
		return 504, "<html>Gateway Timeout</html>", delay
	case fault < 10:
		return 524, "<html>A timeout occurred</html>", delay
	case fault < 12:
		return 0, "", delay
	case fault < 13:
		return 200, body[:len(body)/2], delay
	}
	return 200, body, delay
}

// work bills a request, often for all that it allows, and returns the reply.
func (g *gateway) work(question string, maxTokens int) string {
	input, output, thinking := 10+len(question)/(1+g.random.IntN(4)), 1, 0
	if len(question) > 100 {
		output = min(1+g.random.IntN(2*maxTokens), maxTokens)
	}
	if g.hiddenThinking > 0 {
		thinking = g.hiddenThinking/3 + g.random.IntN(g.hiddenThinking*2/3)
	}
	cost, tier := (float64(input)*2*g.inputMarkup+float64(output+thinking)*8*g.outputMarkup)/1e6, "default"
	if g.fast {
		cost, tier = 2*cost, "fast"
	}
	g.bill, g.worked = g.bill+cost, g.worked+1

	usage := map[string]any{
		"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output + thinking,
		"completion_tokens_details": map[string]any{"reasoning_tokens": thinking},
	}
	if g.outputMarkup > 1 {
		usage["cost"] = cost
	}
	if g.noUsage {
		usage = nil
	}
	reply, _ := json.Marshal(map[string]any{
		"service_tier": tier, "usage": usage,
		"choices": []any{map[string]any{"message": map[string]any{"content": "Fine."}, "finish_reason": "stop"}},
	})
	return string(reply)
}

// spendAll asks new questions until the run stops, and returns why it did and what it has spent.
func spendAll(t *testing.T, dir string, options run.Options, spec provider.Spec) (run.Spending, error) {
	model, err := provider.New(spec)
	must(t, err)
	r, err := run.Open(dir, options)
	if err != nil {
		return run.Spending{}, err
	}
	defer r.Close()
	if err := r.Client().Probe(t.Context(), llm.Target, model); err != nil {
		return run.Spending{}, err
	}
	var (
		next    atomic.Int64
		workers sync.WaitGroup
		errs    = make([]error, 2*options.Concurrency)
	)
	for i := range errs {
		workers.Go(func() {
			for errs[i] == nil || llm.Missing(errs[i]) {
				req := asking(fmt.Sprint(next.Add(1), " ", strings.Repeat("word ", 100)))
				req.MaxTokens = 200
				_, errs[i] = r.Client().Call(t.Context(), model, req)
			}
		})
	}
	workers.Wait()
	return r.Summarize(run.Budget).Spent, errors.Join(errs...)
}

func TestBillStaysUnderTheCapThroughFaultsAndKills(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			g, disk := newGateway(seed), storetest.NewDisk(t)
			server := httptest.NewServer(g)
			defer server.Close()
			spec := provider.Spec{
				Name: "m", Provider: "compatible", BaseURL: server.URL, Price: &budget.Price{Input: 2, Output: 8},
				ReasoningTokens: new(0),
			}
			limit := 2 * g.outputMarkup * float64(1+g.hiddenThinking/300) * float64(1+seed&1) // about 1,000 calls
			options := run.Options{Budget: budget.Amount{USD: limit}, Concurrency: []int{4, 16, 64}[seed%3]}

			kills := rand.New(rand.NewPCG(seed, 2))
			for range 2 {
				disk.CrashAt(60 + kills.IntN(60))
				_, _ = spendAll(t, disk.Dir, options, spec) // the last resume shows what came of it
				disk.Reboot()
			}
			spent, err := spendAll(t, disk.Dir, options, spec)
			if run.StopFor(err) != run.Budget || spent.USD < limit/2 {
				t.Fatalf("stopped after %v with: %v", spent.Amount, err)
			}
			server.Close()

			// What was never done has no bill, so it is among the unconfirmed calls, whose requests are alike.
			neverDone := spent.Unconfirmed.USD * float64(spent.Calls-g.worked) / float64(spent.Unconfirmed.Calls)
			t.Logf("of the cap: billed %.0f%%, booked %.0f%%, never done %.1f%%",
				100*g.bill/limit, 100*spent.USD/limit, 100*neverDone/limit)
			if g.bill > spent.USD+1e-6 || spent.USD > limit || neverDone > limit/10 {
				t.Error("the bill is above what was booked, that is above the cap, or over a tenth was never done")
			}
		})
	}
}
