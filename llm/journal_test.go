package llm

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"hone/budget"
)

func TestFinishedCallIsNeverPaidForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal := newMemory()
		reply := saying("caf\xe9 <b>")
		reply.Message.ProviderState = json.RawMessage(`{ "signed": "<x>" }`)
		s := always(reply, nil)
		first := mustCall(t, newTestClient(t, journal, Options{}), s.model(), asking("q"))

		resumed := newTestClient(t, journal, Options{Caps: budget.Amount{Calls: 1}})
		if diff := cmp.Diff(first, mustCall(t, resumed, s.model(), asking("q"))); diff != "" {
			t.Errorf("the replay differs:\n%s", diff)
		}
		if s.count() != 1 || spent(resumed) != s.bill {
			t.Errorf("%d requests; spent %v of a bill of %v", s.count(), spent(resumed), s.bill)
		}
	})
}

func TestIdenticalCallsMadeTogetherShareOneRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for s, fails := range map[*server]bool{{}: false, failing(Rejected): true} {
			errs := callAll(t.Context(), newTestClient(t, newMemory(), Options{}), s.model(), 20,
				func(any) Request { return asking("q") })
			if s.count() != 1 || Missing(errs[0]) != fails || Missing(errs[19]) != fails {
				t.Errorf("%d requests, errors %v", s.count(), errors.Join(errs...))
			}
		}
	})
}

func TestEachRepeatGetsItsOwnReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, m, again := newTestClient(t, newMemory(), Options{}), new(server).model(), asking("q")
		again.Repeat = 1
		if first, second := mustCall(t, c, m, asking("q")),
			mustCall(t, c, m, again); first.Message.Text == second.Message.Text {
			t.Errorf("both repeats got %q", first.Message.Text)
		}
	})
}

func TestKeyCoversWhatCanChangeTheReplyAndNothingElse(t *testing.T) {
	keyWith := func(change func(*Model, *Request)) string {
		m, req := Model{Name: "m"}, asking("ab")
		change(&m, &req)
		key, _ := identify(&m, req)
		return key
	}
	base := keyWith(func(*Model, *Request) {})
	if got, want := hex.EncodeToString([]byte(base[len(callKeys):])[:8]), "8d9e185434d8f4f9"; got != want {
		t.Errorf("the key starts with %s, not %s: stored runs would pay for every call again", got, want)
	}

	seen := map[string]string{base: "nothing"}
	for name, change := range map[string]func(*Model, *Request){
		"name":         func(m *Model, _ *Request) { m.Name, m.ID = "n", "m" },
		"id":           func(m *Model, _ *Request) { m.ID = "n" },
		"options":      func(m *Model, _ *Request) { m.Options = json.RawMessage(`{"a":1}`) },
		"model's cap":  func(m *Model, _ *Request) { m.MaxTokens = 7 },
		"reasoning":    func(m *Model, _ *Request) { m.ReasoningTokens = 7 },
		"model's heat": func(m *Model, _ *Request) { m.Temperature = new(0.5) },
		"temperature":  func(_ *Model, r *Request) { r.Temperature = new(0.0) },
		"cap":          func(_ *Model, r *Request) { r.MaxTokens = 8 },
		"role":         func(_ *Model, r *Request) { r.Role = Writer },
		"system":       func(_ *Model, r *Request) { r.System = "s" },
		"schema":       func(_ *Model, r *Request) { r.Schema = &Schema{Definition: json.RawMessage(`{}`)} },
		"tools":        func(_ *Model, r *Request) { r.Tools = []Tool{{Name: "t"}} },
		"speaker":      func(_ *Model, r *Request) { r.Messages[0].Role = Assistant },
		"image":        func(_ *Model, r *Request) { r.Messages[0].Images = []string{"data:,"} },
		"tool call":    func(_ *Model, r *Request) { r.Messages[0].ToolCalls = []ToolCall{{ID: "1"}} },
		"call id":      func(_ *Model, r *Request) { r.Messages[0].Text, r.Messages[0].ToolCallID = "a", "b" },
		"state":        func(_ *Model, r *Request) { r.Messages[0].ProviderState = json.RawMessage(`1`) },
		"turns": func(_ *Model, r *Request) {
			r.Messages = []Message{{Role: User, Text: "a"},
				{Role: User, Text: "b"}}
		},
	} {
		key := keyWith(change)
		if other, clash := seen[key]; clash {
			t.Errorf("changing %s gives the same key as changing %s", name, other)
		}
		seen[key] = name
	}

	if base != keyWith(func(m *Model, r *Request) {
		m.Price, m.Endpoint, m.RPM, m.TPM, m.Timeout, m.Provider = &testPrice, "elsewhere", 1, 1, time.Second,
			new(server)
		r.Messages[0].EndsPrefix = true
	}) {
		t.Error("the key depends on something that cannot change the reply")
	}
}

func TestFailureIsNotKeptAsAResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestClient(t, newMemory(), Options{})
		if _, err := c.Call(t.Context(), always(saying(""), nil).model(), asking("q")); !Missing(err) {
			t.Fatalf("got %v, want a missing result", err)
		}
		if reply := mustCall(t, c, new(server).model(), asking("q")); reply.Message.Text != "reply 1" {
			t.Errorf("got %q", reply.Message.Text)
		}
	})
}

func TestAcceptSeesAReplayedReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, m, req := newTestClient(t, newMemory(), Options{}), new(server).model(), asking("q")
		mustCall(t, c, m, req)
		var seen []string
		req.Accept = func(reply Reply) error {
			if seen = append(seen, reply.Message.Text); len(seen) == 1 {
				return errors.New("stricter now")
			}
			return nil
		}
		if mustCall(t, c, m, req); strings.Join(seen, ", ") != "reply 1, reply 2" {
			t.Errorf("Accept saw %q", seen)
		}
	})
}

func TestJournalHoldsNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal := newMemory()
		mustCall(t, newTestClient(t, journal, Options{}), new(server).model(), asking("a patient's words"))
		for key, value := range journal.entries {
			if strings.Contains(key+string(value), "patient") {
				t.Errorf("%q holds %s", key, value)
			}
		}
	})
}

func TestMeterIsTheSameFreshOrReplayed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal := newMemory()
		// empty at first
		s := &server{answer: func(n int, _ Request) (Reply, error) { return saying(strings.Repeat("x", n-1)), nil }}
		want := testPrice.Cost(testUsage).Add(budget.Amount{Evaluations: 1})
		for _, pass := range []string{"fresh", "replayed"} {
			c := newTestClient(t, journal, Options{})
			ctx, outer := WithMeter(t.Context())
			ctx, inner := WithMeter(ctx)
			_, err := c.Call(ctx, s.model(), asking("q"))
			if err := errors.Join(err, c.CountEvaluation(ctx, "e")); err != nil {
				t.Fatal(err)
			}
			if inner.Total() != want || outer.Total() != want {
				t.Errorf("%s: meters of %v and %v, want %v", pass, inner.Total(), outer.Total(), want)
			}
		}
	})
}

func TestMeterCountsARepeatedRequestOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := new(server), newTestClient(t, newMemory(), Options{})
		ctx, outer := WithMeter(t.Context())
		for range 2 {
			ctx, inner := WithMeter(ctx)
			callAll(ctx, c, s.model(), 3, func(any) Request { return asking("q") })
			if inner.Total() != s.bill || outer.Total() != s.bill {
				t.Errorf("meters of %v and %v for a bill of %v", inner.Total(), outer.Total(), s.bill)
			}
		}
	})
}

func TestEvaluationIsCountedOnceAcrossResumes(t *testing.T) {
	journal, options := newMemory(), Options{Caps: budget.Amount{Evaluations: 2}}
	for range 2 {
		c := newTestClient(t, journal, options)
		for _, key := range []string{"a", "a", "b", "a"} {
			if err := c.CountEvaluation(t.Context(), key); err != nil {
				t.Fatal(err)
			}
		}
		if err := c.CountEvaluation(t.Context(), "c"); !errors.Is(err, budget.ErrExhausted) ||
			c.Spent().Evaluations != 2 {
			t.Errorf("got %v with %v spent, want ErrExhausted at 2", err, spent(c))
		}
	}
}

func TestOnceKeepsTheFirstSuccess(t *testing.T) {
	journal, broken := newMemory(), errors.New("broken")
	once := func(result string, err error) (string, error) {
		got, err := newTestClient(t, journal, Options{}).Once(t.Context(), "k",
			func(context.Context) ([]byte, error) { return []byte(result), err })
		return string(got), err
	}
	if _, err := once("", broken); !errors.Is(err, broken) {
		t.Errorf("got %v, want the failure", err)
	}
	for _, result := range []string{"first", "second"} {
		if got, err := once(result, nil); got != "first" || err != nil {
			t.Errorf("got %q, %v; want first", got, err)
		}
	}
}
