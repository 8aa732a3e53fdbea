package llm

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hone/budget"
	"hone/internal/fault"
)

// failingFor fails from a second and a half after now, for a while.
func failingFor(duration time.Duration, failure *Error) *server {
	start := time.Now().Add(1500 * time.Millisecond)
	return &server{answer: func(int, Request) (Reply, error) {
		if since := time.Since(start); since >= 0 && since < duration {
			return Reply{}, failure
		}
		return saying("fine"), nil
	}}
}

func count(errs []error, is func(error) bool) (n int) {
	for _, err := range errs {
		if is(err) {
			n++
		}
	}
	return n
}

func paused(err error) bool { return errors.Is(err, ErrPaused) && fault.Hint(err) != "" }

func TestShortOutageLosesNoCall(t *testing.T) {
	for _, concurrency := range []int{1, 16, 300} {
		synctest.Test(t, func(t *testing.T) {
			s := failingFor(100*time.Second, &Error{Class: Transient, MaybeBilled: true})
			c := newTestClient(t, newMemory(), Options{Concurrency: concurrency})
			time.AfterFunc(time.Minute, func() {
				if traffic := c.Traffic(); !slices.Equal(traffic.Down, []string{"m"}) || traffic.Waiting == 0 {
					t.Errorf("during the outage: %+v", traffic)
				}
			})
			if err := errors.Join(callAll(t.Context(), c, s.model(), 600, asking)...); err != nil {
				t.Errorf("concurrency %d: %v", concurrency, err)
			}
			if risked := int(c.Traffic().Errors); risked > concurrency+30 {
				t.Errorf("concurrency %d: %d requests went to a server that was down", concurrency, risked)
			}
		})
	}
}

func TestOutageThatShowsAsEmptyRepliesLosesNoCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back := time.Now().Add(time.Minute)
		s := &server{answer: func(int, Request) (Reply, error) {
			if time.Now().Before(back) {
				return Reply{}, nil
			}
			return saying("fine"), nil
		}}
		if err := errors.Join(callAll(t.Context(), newTestClient(t, newMemory(), Options{}), s.model(), 30,
			asking)...); err != nil {
			t.Error(err)
		}
	})
}

func TestLongOutagePausesWithEverythingKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal, s := newMemory(), failingFor(time.Hour, &Error{Class: Transient, Message: "502"})
		c := newTestClient(t, journal, Options{Concurrency: 10})
		errs := callAll(t.Context(), c, s.model(), 50, asking)
		if count(errs, paused) != 40 || count(errs, Missing) > 0 || c.Spent().Time > 3*time.Minute {
			t.Fatalf("after %v: %v", c.Spent().Time, errors.Join(errs...))
		}
		time.Sleep(time.Hour)
		c = newTestClient(t, journal, Options{})
		if err := errors.Join(callAll(t.Context(), c, s.model(), 50, asking)...); err != nil || s.bill.Calls != 50 ||
			spent(c) != s.bill {
			t.Errorf("resumed: %v, with a bill of %v and %v spent", err, s.bill, spent(c))
		}
	})
}

func TestInputThatBreaksTheServerFailsAlone(t *testing.T) {
	for _, calls := range []int{1, 100} {
		synctest.Test(t, func(t *testing.T) {
			s := &server{answer: func(_ int, req Request) (Reply, error) {
				if req.Messages[0].Text == "0" {
					return Reply{}, &Error{Class: Transient}
				}
				return saying("fine"), nil
			}}
			c := newTestClient(t, newMemory(), Options{Concurrency: 4})
			errs := callAll(t.Context(), c, s.model(), calls, asking)
			if err := errors.Join(errs[1:]...); !Missing(errs[0]) || err != nil {
				t.Errorf("among %d calls: got %v, and for the others %v", calls, errs[0], err)
			}
			if a := c.Accounts()[0]; a.Spent != s.bill || a.Spent.Sub(a.Wasted).Calls != int64(calls-1) {
				t.Errorf("among %d calls: %+v with a bill of %v", calls, a, s.bill)
			}
		})
	}
}

func TestCallSurvivesSevenFaultsInARow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		faults := 0
		s := &server{answer: func(_ int, req Request) (Reply, error) {
			if req.MaxTokens != probeTokens && faults < 7 {
				faults++
				return Reply{}, &Error{Class: Transient}
			}
			return saying("fine"), nil
		}}
		mustCall(t, newTestClient(t, newMemory(), Options{}), s.model(), asking("q"))
	})
}

func TestRunInWhichNothingAdvancesPauses(t *testing.T) {
	for name, test := range map[string]struct {
		server *server
		most   int // requests
	}{
		"unusable": {always(saying(""), nil), 3*unprovenStreak + 8},
		"rejected": {failing(Rejected), longStreak + 4*8},
		"too long": {failing(TooLong), longStreak + 4*8},
		"only tiny requests work": {&server{answer: func(_ int, req Request) (Reply, error) {
			if req.MaxTokens == probeTokens {
				return saying("OK"), nil
			}
			return Reply{}, &Error{Class: Transient}
		}}, transientAttempts * (longStreak + 8)},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newTestClient(t, newMemory(), Options{Concurrency: 8})
			errs := callAll(t.Context(), c, test.server.model(), 1000, asking)
			if count(errs, paused) < 850 || test.server.count() > test.most {
				t.Errorf("%s: %d calls paused after %d requests", name, count(errs, paused), test.server.count())
			}
		})
	}
}

func TestKnownFailuresDoNotPauseAResumedRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal, m := newMemory(), failing(TooLong).model()
		for _, calls := range []int{80, 160} {
			errs := callAll(t.Context(), newTestClient(t, journal, Options{Concurrency: 1}), m, calls, asking)
			if missing := count(errs, Missing); missing != calls {
				t.Errorf("%d of %d calls are missing; the first: %v", missing, calls, errs[0])
			}
		}
	})
}

func TestRateLimitIsWaitedOutAndNeverLosesACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := failingFor(5*time.Minute, &Error{Class: RateLimited, RetryAfter: 20 * time.Second})
		c := newTestClient(t, newMemory(), Options{Concurrency: 4})
		if err := errors.Join(callAll(t.Context(), c, s.model(), 12, asking)...); err != nil || spent(c) != s.bill {
			t.Errorf("got %v, with %v spent and a bill of %v", err, spent(c), s.bill)
		}
		if throttled := c.Traffic().Throttled; throttled < 4 || throttled > 4+5*60/20 {
			t.Errorf("%d requests drew a 429", throttled)
		}
	})
}

func TestRetryAfterIsTheLeastWait(t *testing.T) {
	for _, class := range []Class{RateLimited, Transient} {
		synctest.Test(t, func(t *testing.T) {
			s := &server{answer: func(n int, _ Request) (Reply, error) {
				if n == 1 {
					return Reply{}, &Error{Class: class, RetryAfter: 2 * time.Second}
				}
				return saying("fine"), nil
			}}
			c := newTestClient(t, newMemory(), Options{Concurrency: 1})
			time.AfterFunc(1500*time.Millisecond, func() {
				if mustCall(t, c, s.model(), asking("other")); c.Spent().Time != 2500*time.Millisecond {
					t.Errorf("%s: the waiting call held its slot", class)
				}
			})
			if mustCall(t, c, s.model(), asking("q")); c.Spent().Time < 4*time.Second {
				t.Errorf("%s: done after %v", class, c.Spent().Time)
			}
		})
	}
}

func TestFaultThatOnlyTheUserCanMendPausesEveryModel(t *testing.T) {
	for hint, s := range map[string]*server{
		"add credit":       failing(OutOfCredit),
		"check the key":    failing(Misconfigured),
		"a wait of 8h0m0s": always(Reply{}, &Error{Class: RateLimited, RetryAfter: 8 * time.Hour}),
	} {
		synctest.Test(t, func(t *testing.T) {
			c, other := newTestClient(t, newMemory(), Options{}), new(server).model()
			other.Name = "other"
			mustCall(t, c, other, asking("kept"))
			_, err := c.Call(t.Context(), s.model(), asking("q"))
			if !paused(err) || Missing(err) || !strings.Contains(fault.Hint(err), hint) || s.count() > 2 {
				t.Errorf("%s: got %v, hint %q, after %d requests", hint, err, fault.Hint(err), s.count())
			}
			if _, err := c.Call(t.Context(), other, asking("new")); !paused(err) {
				t.Errorf("%s: another model's call got %v", hint, err)
			}
			mustCall(t, c, other, asking("kept"))
		})
	}
}

func TestEndless429sPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestClient(t, newMemory(), Options{})
		errs := callAll(t.Context(), c, failing(RateLimited).model(), 10, asking)
		if count(errs, paused) != 10 || c.Spent().Time > throttlePatience+2*time.Minute {
			t.Errorf("after %v: %v", c.Spent().Time, errs)
		}
	})
}

func TestAttemptThatHangsTimesOutAndIsCharged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, c := new(server).model(), newTestClient(t, newMemory(), Options{Caps: budget.Amount{Calls: 1}})
		m.Timeout = time.Millisecond
		_, err := c.Call(t.Context(), m, asking("q"))
		if last := c.Traffic().LastError; !errors.Is(err, budget.ErrExhausted) ||
			spent(c) != m.WorstCase(asking("q")) || !strings.Contains(last, "no reply within 1ms") {
			t.Errorf("got %v with %v spent, after %q", err, spent(c), last)
		}
	})
}

func TestProbeIsPaidOnceAndAnyReplyPasses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		journal, s := newMemory(), always(Reply{Finish: CutOff, Usage: testUsage}, nil)
		for range 2 {
			if err := newTestClient(t, journal, Options{}).Probe(t.Context(), Judge, s.model()); err != nil ||
				s.count() != 2 {
				t.Errorf("got %v after %d requests", err, s.count())
			}
		}
	})
}

func TestProbeFailsFast(t *testing.T) {
	for _, class := range []Class{Transient, Rejected, Misconfigured} {
		synctest.Test(t, func(t *testing.T) {
			c := newTestClient(t, newMemory(), Options{})
			if err := c.Probe(t.Context(), Judge, failing(class).model()); !paused(err) ||
				c.Spent().Time > 10*time.Second {
				t.Errorf("%s: got %v after %v", class, err, c.Spent().Time)
			}
		})
	}
}

// declining is a server that answers a real request as it is told, at once, if its number is one of those picked.
// It takes a while over any other.
func declining(picked func(i int) bool, reply Reply, err error) *server {
	return &server{answer: func(_ int, req Request) (Reply, error) {
		if i, notReal := strconv.Atoi(req.Messages[0].Text); notReal == nil && picked(i) {
			return reply, err
		}
		time.Sleep(time.Minute)
		return saying("fine"), nil
	}}
}

var (
	refusal   = Reply{Finish: Refused, Refusal: "reasoning_extraction", Usage: testUsage}
	guardrail = &Error{Class: Misconfigured, Status: 403, Message: "blocked: I am Ann Lee"}
	filter    = &Error{Class: Rejected, Cause: CauseFiltered, Status: 400, Message: "flagged: I am Ann Lee"}
)

func TestRunPausesWhenNearlyAllIsDeclined(t *testing.T) {
	nearlyAll := func(i int) bool { return i%25 != 0 }
	for want, s := range map[string]*server{
		"(reasoning_extraction)": declining(nearlyAll, refusal, nil),
		"(content filter)":       declining(nearlyAll, Reply{}, filter),
		"blocked":                declining(nearlyAll, Reply{}, guardrail),
	} {
		synctest.Test(t, func(t *testing.T) {
			errs := callAll(t.Context(), newTestClient(t, newMemory(), Options{Concurrency: 8}), s.model(), 1000,
				asking)
			if count(errs, paused) < 800 || !strings.Contains(errs[slices.IndexFunc(errs, paused)].Error(), want) {
				t.Errorf("%s: %d calls paused after %d requests", want, count(errs, paused), s.count())
			}
		})
	}
}

func TestDeclinedRequestsCostOnlyThemselvesWhileOthersAreAnswered(t *testing.T) {
	half := func(i int) bool { return i%2 == 0 }
	for cause, s := range map[Cause]*server{
		"":            declining(half, refusal, nil),
		CauseFiltered: declining(half, Reply{}, filter),
		CauseRejected: declining(half, Reply{}, guardrail),
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newTestClient(t, newMemory(), Options{Concurrency: 200})
			for i, err := range callAll(t.Context(), c, s.model(), 300, asking) {
				if half(i) && CauseOf(err) != cause || (!half(i) || cause == "") && err != nil {
					t.Fatalf("%q: call %d got %v", cause, i, err)
				}
			}
		})
	}
}

func TestOnlyTheScreenGetsAServersWords(t *testing.T) {
	quoting := asking(0)
	quoting.Accept = func(Reply) error { return errors.New("no verdict in: I am Ann Lee") }
	for want, failure := range map[string]error{
		"judge m: rejected (HTTP 403)":        guardrail,
		"judge m: content filter (HTTP 400)":  filter,
		"judge m: provider outage (HTTP 500)": &Error{Class: Transient, Status: 500, Message: "I am Ann Lee"},
		"judge m: provider outage":            errors.New("I am Ann Lee"),
		"judge m: unusable reply":             nil,
	} {
		synctest.Test(t, func(t *testing.T) {
			s := declining(func(int) bool { return true }, saying("fine"), failure)
			c := newTestClient(t, newMemory(), Options{})
			_, err := c.Call(t.Context(), s.model(), quoting)
			traffic, _ := json.Marshal(c.Traffic())
			if !Missing(err) || err.Error() != want || strings.Contains(string(traffic), "Ann") {
				t.Errorf("got %v and %s, want %s", err, traffic, want)
			}
			if shown := c.Traffic().Rejections; (len(shown) == 1) != errors.Is(failure, guardrail) {
				t.Errorf("%s: the screen gets %q", want, shown)
			}
		})
	}
}

func TestRefusalThatIsNoResultIsPaidForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := always(refusal, nil)
		_, err := newTestClient(t, newMemory(), Options{}).Call(t.Context(), s.model(), picky(0))
		if CauseOf(err) != CauseRefused || s.count() != 1 {
			t.Errorf("got %v after %d requests", err, s.count())
		}
	})
}

func TestGatewayThatLosesEveryRealReplyPausesTheRunEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := declining(func(int) bool { return true }, Reply{}, &Error{Class: Transient, MaybeBilled: true})
		c := newTestClient(t, newMemory(), Options{Caps: budget.Amount{USD: 0.5}})
		errs := callAll(t.Context(), c, s.model(), 500, asking)
		if count(errs, paused) < 490 || spent(c).USD > 0.05 {
			t.Errorf("%d calls paused, with %v spent", count(errs, paused), spent(c))
		}
	})
}

func TestEmptyRepliesOfAServerThatCountsTokensAreFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &server{answer: func(n int, _ Request) (Reply, error) {
			if n > 1 && n < 8 {
				return Reply{}, nil
			}
			return saying("fine"), nil
		}}
		c := newTestClient(t, newMemory(), Options{Concurrency: 1})
		if err := errors.Join(callAll(t.Context(), c, s.model(), 5, asking)...); err != nil ||
			spent(c).USD != s.bill.USD {
			t.Errorf("got %v, with %v spent and a bill of %v", err, spent(c), s.bill)
		}
	})
}
