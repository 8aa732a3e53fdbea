package llm

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSlotsGoFirstComeFirstServed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := new(server), newTestClient(t, newMemory(), Options{Concurrency: 1})
		for i := range 20 {
			go callAll(t.Context(), c, s.model(), 1, func(any) Request { return asking(i) })
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		synctest.Wait()
		for i := range 20 {
			if got := s.requests[i].Messages[0].Text; got != fmt.Sprint(i) {
				t.Fatalf("request %d is call %s", i, got)
			}
		}
	})
}

func TestCancellingFinishesAndKeepsWhatIsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := new(server), newTestClient(t, newMemory(), Options{Concurrency: 4})
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second/2, cancel)
		errs := callAll(ctx, c, s.model(), 10, asking)
		if cancelled := count(errs, func(err error) bool { return errors.Is(err, context.Canceled) }); cancelled != 6 ||
			s.bill.Calls != 4 {
			t.Errorf("%d calls were cancelled and %d finished, want 6 and 4", cancelled, s.bill.Calls)
		}
		if err := errors.Join(callAll(t.Context(), c, s.model(), 10, asking)...); err != nil || s.count() != 10 {
			t.Errorf("going on: %v, with %d requests in all", err, s.count())
		}
	})
}

func TestCloseWaitsForWhatIsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, c := new(server), newTestClient(t, newMemory(), Options{Concurrency: 2})
		go callAll(t.Context(), c, s.model(), 5, asking)
		synctest.Wait()
		if c.Close(); spent(c).Calls != 2 || s.count() != 2 {
			t.Errorf("closed with %v spent and %d requests, want 2 of each", spent(c), s.count())
		}
	})
}

func TestModelsAtOneEndpointShareItsRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newTestClient(t, newMemory(), Options{})
		for i := range 4 {
			m := new(server).model()
			m.Name, m.Endpoint, m.RPM = fmt.Sprint(i), "shared", 1
			mustCall(t, c, m, asking("q"))
		}
		if got := c.Spent().Time.Round(time.Minute); got != 3*time.Minute {
			t.Errorf("4 calls at 1 a minute took %v", got)
		}
	})
}

func TestFirstRequestWithALongPrefixGoesAlone(t *testing.T) {
	long := strings.Repeat("x", usualMinCached*BytesPerToken)
	after := func(prefixes ...func(i int) string) func(any) Request {
		return func(i any) Request {
			var messages []Message
			for _, prefix := range prefixes {
				messages = append(messages, Message{Text: prefix(i.(int)), EndsPrefix: true})
			}
			return Request{Messages: append(messages, Message{Text: fmt.Sprint(i)})}
		}
	}
	shared, halves := func(int) string { return long }, func(i int) string { return fmt.Sprint(i%2, long) }
	firstFails := &server{answer: func(n int, _ Request) (Reply, error) {
		if n == 1 {
			return Reply{}, &Error{Class: Rejected}
		}
		return saying("fine"), nil
	}}
	for name, test := range map[string]struct {
		server  *server
		request func(any) Request
		rounds  int
		peak    int
	}{
		"one prefix":         {new(server), after(shared), 2, 9},
		"two prefixes":       {new(server), after(halves), 2, 8},
		"nested":             {new(server), after(shared, halves), 3, 5},
		"too short to cache": {new(server), after(func(int) string { return "short" }), 1, 10},
		"the first fails":    {firstFails, after(shared), 3, 8},
	} {
		synctest.Test(t, func(t *testing.T) {
			c := newTestClient(t, newMemory(), Options{Concurrency: 10})
			callAll(t.Context(), c, test.server.model(), 10, test.request)
			if rounds := int(c.Spent().Time / time.Second); rounds != test.rounds || test.server.peak < test.peak {
				t.Errorf("%s: %d rounds with up to %d in flight, want %d with %d", name, rounds, test.server.peak,
					test.rounds, test.peak)
			}
		})
	}
}
