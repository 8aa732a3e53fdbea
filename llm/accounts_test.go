package llm

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hone/budget"
	"hone/internal/fault"
)

// dearServer bills as much as a request allows, and fails in every way that a server can.
func dearServer(seed uint64, faults float64) *server {
	s := new(server)
	s.answer = func(n int, req Request) (Reply, error) {
		random := rand.New(rand.NewPCG(seed, uint64(n)))
		time.Sleep(time.Duration(random.IntN(3000)) * time.Millisecond)
		input := int64(len(req.Messages[0].Text))
		reply := saying("fine")
		reply.Usage = budget.Usage{Input: input, CacheWrite: input, Output: 1 + random.Int64N(int64(req.MaxTokens))}
		if random.Float64() >= faults {
			return reply, nil
		}
		switch random.IntN(5) {
		case 0:
			return Reply{}, &Error{Class: Transient}
		case 1:
			return Reply{}, &Error{Class: RateLimited, RetryAfter: time.Second}
		case 2:
			s.mu.Lock()
			defer s.mu.Unlock()
			s.charge(reply.Usage)
			return Reply{}, &Error{Class: Transient, MaybeBilled: true}
		case 3:
			reply.Message.Text = ""
		case 4:
			reply.Message.Text, reply.Finish = "fi", CutOff
		}
		return reply, nil
	}
	return s
}

func picky(i any) Request {
	req := asking(fmt.Sprint(i, strings.Repeat(" word", 200)))
	req.Accept = func(reply Reply) error {
		if reply.Message.Text != "fine" {
			return errors.New("not fine")
		}
		return nil
	}
	return req
}

func TestBillNeverPassesTheCapUnderConcurrencyAndRetries(t *testing.T) {
	for seed := range uint64(36) {
		caps := []budget.Amount{{USD: 0.3}, {Tokens: 100_000}, {Calls: 90}}[seed%3]
		concurrency, faults := []int{1, 8, 200}[seed/3%3], []float64{0, 0.3}[seed/9%2]
		synctest.Test(t, func(t *testing.T) {
			s, c := dearServer(seed, faults), newTestClient(t, newMemory(),
				Options{Caps: caps, Concurrency: concurrency})
			err := errors.Join(callAll(t.Context(), c, s.model(), 200, picky)...)
			total := spent(c)
			switch {
			case !errors.Is(err, budget.ErrExhausted) || errors.Is(err, ErrPaused):
				t.Errorf("seed %d: got %v, want ErrExhausted", seed, err)
			case total.Share(caps) > 1 || total.Share(caps) < 0.95:
				t.Errorf("seed %d: spent %v of %v", seed, total, caps)
			case s.bill.Share(total) > 1 || faults == 0 && s.bill != total:
				t.Errorf("seed %d: the bill is %+v and the ledger says %+v", seed, s.bill, total)
			case s.peak > concurrency:
				t.Errorf("seed %d: %d in flight with %d slots", seed, s.peak, concurrency)
			}
		})
	}
}

func TestEveryRoleAndProbeIsOnTheAccounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := new(server), newTestClient(t, newMemory(), Options{})
		other, writing := s.model(), asking("q")
		other.Name, writing.Role = "other", Writer
		mustCall(t, c, s.model(), asking("q"))
		mustCall(t, c, s.model(), writing)
		if err := c.Probe(t.Context(), Target, other); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, a := range c.Accounts() {
			got = append(got, fmt.Sprint(a.Role, " ", a.Model, ": ", a.Spent, ", ", a.Usage.Output, " out"))
		}
		each := ": $0.00012, 30 tokens, 1 call, 10 out"
		if want := "judge m" + each + "|target other" + each + "|writer m" + each; strings.Join(got, "|") != want ||
			spent(c) != s.bill {
			t.Errorf("accounts %q, total %v, bill %v", got, spent(c), s.bill)
		}
	})
}

func TestWhatOneAttemptIsCharged(t *testing.T) {
	req := asking("q")
	worst := new(server).model().WorstCase(req)
	reporting := func(usage budget.Usage, usd float64) *server {
		return always(Reply{Message: Message{Text: "some words"}, Usage: usage, Cost: budget.Amount{USD: usd}}, nil)
	}
	for name, test := range map[string]struct {
		server      *server
		want        budget.Amount
		unconfirmed bool
	}{
		"no usage":        {reporting(budget.Usage{}, 0), worst, true},
		"no output count": {reporting(budget.Usage{Input: 20}, 0), testPrice.Ceiling(20, 100), true},
		"under a token": {always(Reply{Message: Message{Text: "No"}, Usage: budget.Usage{Input: 20}}, nil),
			testPrice.Cost(budget.Usage{Input: 20}), false},
		"absurd counts": {reporting(budget.Usage{Input: 20, Cached: 90, Output: 10}, 0),
			testPrice.Cost(budget.Usage{Input: 20, Cached: 20, Output: 10}), false},
		"a stated charge": {reporting(testUsage, 0.00007), budget.Amount{USD: 0.00007, Tokens: 30, Calls: 1}, false},
		"not billed":      {failing(Rejected), budget.Amount{}, false},
		"maybe billed":    {always(Reply{}, &Error{Class: Rejected, MaybeBilled: true}), worst, true},
		"unreadable":      {failing(Unusable), worst, true},
		"a plain error":   {always(Reply{}, errors.New("oops")), worst, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newTestClient(t, newMemory(), Options{Caps: budget.Amount{Calls: 1}})
			_, _ = c.Call(t.Context(), test.server.model(), req)
			if a := c.Accounts()[0]; spent(c) != test.want || a.Spent != test.want ||
				(a.Unconfirmed.Calls > 0) != test.unconfirmed {
				t.Errorf("%s: charged %+v, want %+v", name, a, test.want)
			}
		})
	}
}

func TestCallLostToACrashCountsAsSpentUntilItsInputIsKnown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal, m, req := newMemory(), new(server).model(), asking(strings.Repeat("word ", 1000))
		go callAll(t.Context(), newTestClient(t, journal, Options{}), m, 1, func(any) Request { return req })
		synctest.Wait()
		crashed := journal.snapshot()
		time.Sleep(time.Minute)

		if c := newTestClient(t, crashed, Options{}); spent(c) != m.WorstCase(req) || c.Lost() != spent(c) {
			t.Errorf("after the crash: spent %v, lost %v, want %v", spent(c), c.Lost(), m.WorstCase(req))
		}
		c := newTestClient(t, crashed, Options{})
		if c.Lost() != (budget.Amount{}) {
			t.Errorf("the next resume reports the loss again: %v", c.Lost())
		}
		reply := mustCall(t, c, m, req)
		shrunk := testPrice.Ceiling(testUsage.Input, int64(req.MaxTokens))
		for _, c := range []*Client{c, newTestClient(t, crashed, Options{})} {
			if a := c.Accounts()[0]; spent(c) != shrunk.Add(reply.Cost) || a.Unconfirmed != shrunk ||
				a.Wasted != shrunk {
				t.Errorf("after the repeat: %+v, want %+v lost", a, shrunk)
			}
		}
	})
}

func TestModelThatPassesItsBoundsGetsLargerReservations(t *testing.T) {
	for name, reply := range map[string]Reply{
		"ignores the cap": {Usage: budget.Usage{Input: 20, Output: 5000}},
		"adds input":      {Usage: budget.Usage{Input: 20_000, Output: 10}},
		"charges more":    {Usage: budget.Usage{Input: 100, Output: 100}, Cost: budget.Amount{USD: 0.04}},
	} {
		synctest.Test(t, func(t *testing.T) {
			reply.Message.Text = "a"
			journal, s, options := newMemory(), always(reply, nil), Options{Caps: budget.Amount{USD: 0.5}}
			if first := mustCall(t, newTestClient(t, journal, options), s.model(), asking("q")); first.Cost.USD < 0.04 {
				t.Errorf("%s: charged only %v", name, first.Cost)
			}
			c := newTestClient(t, journal, options)
			callAll(t.Context(), c, s.model(), 50, asking)
			if total := spent(c); total.USD > 0.5 || total.USD < 0.4 {
				t.Errorf("%s: spent %v of $0.50", name, total)
			}
		})
	}
}

func TestWorstCaseCountsEveryPartOfARequest(t *testing.T) {
	long, m := strings.Repeat("é", 5000), &Model{}
	for name, req := range map[string]Request{
		"system":    {System: long},
		"text":      {Messages: []Message{{Text: long}}},
		"image":     {Messages: []Message{{Images: []string{"https://example.com/a.png"}}}},
		"tool call": {Messages: []Message{{ToolCalls: []ToolCall{{Arguments: long}}}}},
		"state":     {Messages: []Message{{ProviderState: json.RawMessage(long)}}},
		"turns":     {Messages: make([]Message, 2000)},
		"tool":      {Tools: []Tool{{Description: long}}},
		"schema":    {Schema: &Schema{Definition: json.RawMessage(long)}},
		"output":    {MaxTokens: len(long)},
	} {
		if got := m.WorstCase(req).Tokens; got < int64(len(long)) {
			t.Errorf("%s: %d tokens", name, got)
		}
	}
	if got := m.Estimate(Request{System: long}, 100).Tokens; got < 2600 || got > 2620 {
		t.Errorf("estimated %d tokens, want about 2600", got)
	}
}

func TestDollarCapNeedsAPrice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := new(server), newTestClient(t, newMemory(), Options{})
		m := &Model{Name: "m", Provider: s}
		_, err := c.Call(t.Context(), m, asking("q"))
		if probed := c.Probe(t.Context(), Judge, m); !fault.IsMisuse(err) || !fault.IsMisuse(probed) || s.count() > 0 {
			t.Errorf("got %v and %v after %d requests, want misuse before any", err, probed, s.count())
		}
		mustCall(t, newTestClient(t, newMemory(), Options{Caps: budget.Amount{Calls: 1}}), m, asking("q"))
		m.Price = &budget.Price{}
		mustCall(t, c, m, asking("q"))
	})
}

func TestTimeCapEndsEveryWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestClient(t, newMemory(), Options{Caps: budget.Amount{Time: time.Hour}, Elapsed: 59 * time.Minute})
		_, err := c.Call(t.Context(), always(Reply{}, &Error{Class: RateLimited, RetryAfter: 5 * time.Minute}).model(),
			asking("q"))
		if !errors.Is(err, budget.ErrExhausted) || c.Spent().Time != time.Hour {
			t.Errorf("got %v after %v", err, c.Spent().Time)
		}
	})
}

func TestAddressOfAFailedRequestIsNotReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestClient(t, newMemory(), Options{})
		s := always(Reply{}, &url.Error{Op: "Post", URL: "https://example.com/?key=secret", Err: errors.New("reset")})
		err := c.Probe(t.Context(), Judge, s.model())
		if said := err.Error() + c.Traffic().LastError; strings.Contains(said, "secret") ||
			!strings.Contains(said, "reset") {
			t.Errorf("reported %q", said)
		}
	})
}
