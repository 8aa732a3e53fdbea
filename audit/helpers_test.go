package audit_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"hone/audit"
	"hone/budget"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
)

// The criteria of the made-up records. A scripted judge can see the first and only guesses at the others.
const (
	plain   = "cluster:hedging_plain"
	obscure = "cluster:hedging_obscure"
	rare    = "cluster:communication_rare"
)

// madeUp returns n records: 60% plain, 38% obscure and 2% rare. Both experts are right 19 times in 20.
func madeUp(n int) []audit.Record {
	rng := rand.New(rand.NewPCG(1, 2))
	records := make([]audit.Record, n)
	for i := range records {
		category, truth := plain, rng.Float64() < 0.6
		if i%50 == 0 {
			category = rare
		} else if i%50 < 20 {
			category = obscure
		}
		records[i] = audit.Record{
			PromptID: fmt.Sprint("p", i/2), CompletionID: fmt.Sprint("c", i),
			Conversation: []llm.Message{{Role: llm.User, Text: fmt.Sprint("Private question ", i/2)}},
			Completion:   fmt.Sprintf("Private answer %d is good: %t", i, truth),
			Criterion:    "Private wording of " + strings.TrimPrefix(category, "cluster:"), Category: category,
			Labels: []audit.Label{
				{Expert: "ana", Met: truth == (rng.Float64() < 0.95)},
				{Expert: "ben", Met: truth == (rng.Float64() < 0.95)},
			},
		}
	}
	return records
}

func each(records []audit.Record) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}
}

// script is a judge whose reply depends only on its request.
type script struct {
	errs, garbles float64 // shares of the records
	onCall        func(calls int)

	mu   sync.Mutex
	seen []string
}

func (s *script) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	var shown strings.Builder
	for _, m := range req.Messages {
		shown.WriteString(m.Text)
	}
	text := shown.String()
	s.mu.Lock()
	s.seen = append(s.seen, text)
	calls := len(s.seen)
	s.mu.Unlock()
	if s.onCall != nil {
		s.onCall(calls)
	}
	luck := sha256.Sum256([]byte(text))
	met := strings.Contains(text, "good: true") != (float64(luck[0])/256 < s.errs)
	if !strings.Contains(text, "plain") {
		met = luck[1] < 128
	}
	met = met || strings.Contains(req.System, "Be lenient.") && luck[2] < 200
	reply := fmt.Sprintf(`{"explanation": "Private reasons", "criteria_met": %t, "probability_met": %g}`, met,
		map[bool]float64{true: 0.95, false: 0.25}[met])
	if float64(luck[3])/256 < s.garbles {
		reply = "I would rather not say."
	}
	usage := budget.Usage{Input: int64(len(req.System)+len(text)) / 4, Output: 90}
	return llm.Reply{Message: llm.Message{Role: llm.Assistant, Text: reply}, Finish: llm.Complete, Usage: usage}, nil
}

func (s *script) judge(name string, price float64) evaluator.Judge {
	return evaluator.Judge{Model: &llm.Model{
		Name: name, Provider: s, Price: &budget.Price{Input: price, Output: 4 * price},
	}}
}

var plenty = budget.Amount{USD: 100}

// try runs an audit in dir. With no judge to call, it gives it no budget.
func try(ctx context.Context, t testing.TB, dir string, c audit.Config, caps budget.Amount) (*audit.Result, error) {
	t.Helper()
	options := run.Options{Budget: caps, Concurrency: 16}
	if len(c.Judges) == 0 {
		options = run.Options{NoCalls: true}
	}
	r, err := run.Open(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	return audit.Run(ctx, r, c)
}

func perform(t testing.TB, dir string, c audit.Config, caps budget.Amount) *audit.Result {
	t.Helper()
	result, err := try(t.Context(), t, dir, c, caps)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// given adds the verdicts of a judge to records, so that no model need be called.
func given(records []audit.Record, judge string, met func(i int, r audit.Record) bool) []audit.Record {
	for i, record := range records {
		if record.Verdicts == nil {
			records[i].Verdicts = map[string]evaluator.Verdict{}
		}
		records[i].Verdicts[judge] = verdict(met(i, record))
	}
	return records
}

func verdict(met bool) evaluator.Verdict {
	if met {
		return evaluator.Verdict{Credit: 1}
	}
	return evaluator.Verdict{}
}

func write(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s = %.6f, want %.6f ± %g", what, got, want, within)
	}
}

func refused(t *testing.T, err error, words string) {
	t.Helper()
	if !fault.IsMisuse(err) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want misuse that says %q", err, words)
	}
}
