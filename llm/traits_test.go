package llm

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"hone/budget"
)

// rejecting returns a server that turns a request down with the words that objection gives, if any.
func rejecting(objection func(Request) string) *server {
	return &server{answer: func(_ int, req Request) (Reply, error) {
		if words := objection(req); words != "" {
			failure := Classify(400, words)
			failure.Message = "HTTP 400: " + words
			return Reply{}, failure
		}
		return saying("Rest."), nil
	}}
}

// thinker returns a server that thinks for 400 tokens before any text, and counts them only as output.
func thinker(thinks func(Request) bool) *server {
	return &server{answer: func(_ int, req Request) (Reply, error) {
		switch {
		case !thinks(req):
			return saying("OK"), nil
		case req.MaxTokens <= 400:
			return Reply{Finish: CutOff, Usage: budget.Usage{Input: 20, Output: int64(req.MaxTokens)}}, nil
		}
		return Reply{Message: Message{Text: "OK"}, Usage: budget.Usage{Input: 20, Output: 400}}, nil
	}}
}

func mustProbe(t *testing.T, c *Client, role Role, m *Model) {
	t.Helper()
	if err := c.Probe(t.Context(), role, m); err != nil {
		t.Fatal(err)
	}
}

func fullRequest(text string) Request {
	req := asking(text)
	req.System, req.Temperature, req.Schema, req.MaxTokens = "Be kind.", new(0.5), &Schema{Name: "verdict"}, 2048
	return req
}

func TestARejectedPartIsLeftOutAlsoAfterAResume(t *testing.T) {
	system := func(req Request) bool { return req.System != "" }
	schema := func(req Request) bool { return req.Schema != nil }
	above := func(limit int) func(Request) bool { return func(req Request) bool { return req.MaxTokens > limit } }
	for words, rejects := range map[string]func(Request) bool{
		"System role not supported":                                       system,
		"Developer instruction is not enabled for models/gemma-3-27b-it":  system,
		"Conversation roles must alternate user/assistant/user/assistant": system,
		"This response_format type is unavailable now":                    schema,
		"Bad Request": schema,
		"`temperature` is deprecated for this model": func(req Request) bool { return req.Temperature != nil },

		"'max_tokens' is too large: 8208. This model's maximum context length is 8192 tokens": above(8180),
		"max_tokens=8208 cannot be greater than max_model_len=max_total_tokens=8192":          above(8180),
		"`inputs` tokens + `max_new_tokens` must be <= 8192. Given: 14 `inputs` tokens":       above(8180),
		"max_tokens is too large: 8208. This model supports at most 4096 completion tokens":   above(4096),
		"max_tokens: 8208 > 4096, which is the maximum allowed number of output tokens":       above(4096),
		"Invalid max_tokens value, the valid range of max_tokens is [1, 8192]":                above(8192),
	} {
		synctest.Test(t, func(t *testing.T) {
			s := rejecting(func(req Request) string {
				if rejects(req) {
					return words
				}
				return ""
			})
			m, journal := s.model(), newMemory()
			m.ReasoningTokens = 8192
			c := newTestClient(t, journal, Options{})
			mustProbe(t, c, Judge, m)
			mustCall(t, c, m, fullRequest("one"))

			before, resumed := s.count(), newTestClient(t, journal.snapshot(), Options{})
			mustProbe(t, resumed, Judge, m)
			mustCall(t, resumed, m, fullRequest("one"))
			mustCall(t, resumed, m, fullRequest("two"))
			if s.count() != before+1 || spent(resumed) != s.bill {
				t.Errorf("%s: %d requests after the resume, want 1; spent %v of %v",
					words, s.count()-before, spent(resumed), s.bill)
			}
		})
	}
}

func TestWithoutASystemRoleThePromptLeadsTheFirstUserTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := rejecting(func(req Request) string {
			if req.hasSystemRole() {
				return "System role not supported"
			}
			return ""
		})
		c, m, req := newTestClient(t, newMemory(), Options{}), s.model(), fullRequest("Hello.")
		mustProbe(t, c, Target, m)
		req.Messages = slices.Insert(req.Messages, 0, Message{Role: System, Text: "A clinic."})
		mustCall(t, c, m, req)
		turns := s.requests[s.count()-1].Turns()
		if len(turns) != 1 || turns[0].Text() != "Be kind.\n\nA clinic.\n\nHello." {
			t.Errorf("sent %+v", turns)
		}
		want := []string{"m takes no system role, so the prompt went in the first user turn."}
		if diff := cmp.Diff(want, c.Notes()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestTheCapFitsEachInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := rejecting(func(req Request) string {
			if input := len(req.Messages[0].Text) / 2; input+req.MaxTokens > 8192 { // denser than is assumed
				return fmt.Sprintf("maximum context length is 8192 tokens (%d in the completion)", req.MaxTokens)
			}
			return ""
		})
		c, m := newTestClient(t, newMemory(), Options{}), s.model()
		m.ReasoningTokens = 8192
		mustCall(t, c, m, asking(strings.Repeat("x", 8000)))
		if _, err := c.Call(t.Context(), m, asking(strings.Repeat("x", 16000))); CauseOf(err) != CauseTooLong {
			t.Errorf("an input that leaves no room: got %v", err)
		}
		mustCall(t, c, m, asking("q"))
		if got := s.requests[s.count()-1].MaxTokens; got < 8100 {
			t.Errorf("a short input got a cap of %d", got)
		}
	})
}

func TestOneOddInputTeachesNothing(t *testing.T) {
	for _, words := range []string{"Bad Request", "Not allowed: 'my system prompt is not supported'"} {
		synctest.Test(t, func(t *testing.T) {
			s := rejecting(func(req Request) string {
				if req.Messages[len(req.Messages)-1].Text == "odd" {
					return words
				}
				return ""
			})
			c, m := newTestClient(t, newMemory(), Options{}), s.model()
			_, _ = c.Call(t.Context(), m, fullRequest("odd"))
			if traits := c.Traits(m); traits.NoSystemRole || !traits.takesSchema("verdict") {
				t.Errorf("%s: learned %+v", words, traits)
			}
		})
	}
}

func TestTheUsersSettingsAreNeverChanged(t *testing.T) {
	for words, m := range map[string]Model{
		"`temperature` is deprecated for this model":   {Temperature: new(0.5)},
		"max_tokens must be less than or equal to 512": {MaxTokens: 4000},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := rejecting(func(Request) string { return words })
			m.Provider, m.Price = s, &testPrice
			err := newTestClient(t, newMemory(), Options{}).Probe(t.Context(), Target, &m)
			if err == nil || s.count() != 1 {
				t.Errorf("%s: got %v after %d requests", words, err, s.count())
			}
		})
	}
}

func TestAModelThatThinksUnaskedGetsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := thinker(func(Request) bool { return true }), newTestClient(t, newMemory(), Options{})
		m := s.model()
		before := m.Estimate(asking("q"), 50)
		mustProbe(t, c, Target, m)
		mustCall(t, c, m, asking("q"))
		if s.count() != 3 || s.requests[2].MaxTokens != 100+thinkingRoom {
			t.Errorf("sent %+v, want two probes and a call with room", s.requests)
		}
		if more := m.Estimate(asking("q"), 50).Tokens - before.Tokens; more < 400 || more > 800 {
			t.Errorf("the estimate allows %d tokens for 400 of thinking", more)
		}
	})
}

func TestAJudgeThatThinksOnlyOnRealWorkGetsRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := thinker(func(req Request) bool { return req.Repeat == 0 }), newTestClient(t, newMemory(), Options{})
		mustProbe(t, c, Judge, s.model())
		mustCall(t, c, s.model(), asking("one"))
		mustCall(t, c, s.model(), asking("two"))
		if s.count() != 4 {
			t.Errorf("%d requests, want the probe, one that was cut off, and two results", s.count())
		}
	})
}

func TestEstimatesAllowForThinkingBeforeAnyProbe(t *testing.T) {
	plain, thinking := Model{}, Model{ReasoningTokens: 8192}
	if more := thinking.Estimate(asking("q"), 50).Tokens - plain.Estimate(asking("q"), 50).Tokens; more != 512 {
		t.Errorf("%d tokens more, want 512", more)
	}
}

func TestEstimatesCountOnlyOnAPrefixThatIsCached(t *testing.T) {
	req := Request{Messages: []Message{{Role: User, Text: strings.Repeat("word", 2000), EndsPrefix: true}}}
	for minimum, cached := range map[int]bool{0: true, 512: true, 4096: false} {
		m := Model{Price: &testPrice, MinCachedTokens: minimum}
		if got := m.EstimateShared(req, 1, false).USD < m.Estimate(req, 1).USD; got != cached {
			t.Errorf("a minimum of %d: cached is %v", minimum, got)
		}
	}
}

func TestAProbeOfAnOlderRunIsNotBoughtAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, journal := new(server), newMemory()
		key, _ := identify(s.model(), Request{
			Role: Judge, Messages: []Message{{Role: User, Text: "Reply with the word OK."}}, MaxTokens: 16, Repeat: -1,
		})
		journal.entries[key] = []byte(`{"reply":{"message":{"role":"assistant","content":"Well"},"finish":"cut_off",` +
			`"usage":{"input":9,"output":16},"cost":{"tokens":25,"calls":1}}}`)
		if mustProbe(t, newTestClient(t, journal, Options{}), Judge, s.model()); s.count() != 0 {
			t.Errorf("%d requests", s.count())
		}
	})
}

func TestServedModelsAreRecordedAndCompared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestClient(t, newMemory(), Options{})
		serve := func(id, endpoint string, served ...string) *Model {
			m := (&server{answer: func(n int, _ Request) (Reply, error) {
				return Reply{Message: Message{Text: "OK"}, Served: served[n-1], Usage: testUsage}, nil
			}}).model()
			m.Name, m.Endpoint = id, endpoint
			for i := range served {
				mustCall(t, c, m, asking(i))
			}
			return m
		}
		old, living := serve("gemini-2.5-pro", "a", "gemini-3.8-flash"), serve("gemini-3.8-flash", "b", "")
		one, two, three := serve("one", "a", "default"), serve("two", "b", "default"), serve("three", "b", "default")
		if !c.Same(old, living) || Same(old, living) || c.Same(one, two) || !c.Same(two, three) {
			t.Error("want a rerouted id and two ids of one server to be the same, and no others")
		}
		dated := serve("gpt-6-luna", "c", "gpt-6-luna-2026-09-01", "gpt-6-luna-2026-09-01", "gpt-6-luna-2026-12-01")
		if got := c.Traits(dated).Served; len(got) != 2 {
			t.Errorf("served %v, want both snapshots", got)
		}
		if diff := cmp.Diff([]string{"gemini-2.5-pro was answered by gemini-3.8-flash."}, c.Notes()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAProbeWithoutUsageIsNoted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestClient(t, newMemory(), Options{})
		var notes []string
		c.AfterProbe(func() { notes = c.Notes() })
		mustProbe(t, c, Judge, always(Reply{Message: Message{Text: "OK"}}, nil).model())
		if len(notes) != 1 || !strings.Contains(notes[0], "m reports no usage") {
			t.Errorf("notes: %q", notes)
		}
	})
}
