package budget

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"
)

// reserveLater starts a reservation, and returns once it is decided or waiting.
func reserveLater(ctx context.Context, l *Ledger, worst Amount) <-chan error {
	result := make(chan error, 1)
	go func() { result <- l.Reserve(ctx, worst) }()
	synctest.Wait()
	return result
}

func TestReservationWaitsForOpenOnesToSettle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, six := NewLedger(Amount{USD: 10}, Amount{}), Amount{USD: 6}
		if err := l.Reserve(t.Context(), six); err != nil {
			t.Fatal(err)
		}
		second, third := reserveLater(t.Context(), l, six), reserveLater(t.Context(), l, six)
		small := reserveLater(t.Context(), l, Amount{USD: 1})
		if len(second)+len(third)+len(small) > 0 {
			t.Fatal("a reservation was decided out of turn")
		}
		l.Settle(six, Amount{USD: 4})
		if err := <-second; err != nil {
			t.Errorf("a reservation that fits exactly: %v", err)
		}
		l.Settle(six, Amount{USD: 1})
		if err := <-third; !errors.Is(err, ErrExhausted) {
			t.Errorf("with $5 left and none open: got %v, want ErrExhausted", err)
		}
		if err := <-small; err != nil {
			t.Errorf("a smaller one behind it: %v", err)
		}
	})
}

func TestCancelledReservationLetsTheNextGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLedger(Amount{Tokens: 10}, Amount{})
		ctx, cancel := context.WithCancel(t.Context())
		reserveLater(ctx, l, Amount{Tokens: 6})
		large, small := reserveLater(ctx, l, Amount{Tokens: 6}), reserveLater(t.Context(), l, Amount{Tokens: 4})
		cancel()
		if first, second := <-large, <-small; !errors.Is(first, context.Canceled) || second != nil {
			t.Errorf("got %v and %v, want a cancellation and a reservation", first, second)
		}
	})
}

func TestSpentEvaluationsDoNotHoldUpTheirCalls(t *testing.T) {
	l := NewLedger(Amount{Evaluations: 1}, Amount{Evaluations: 2}) // the cap was lowered on resume
	if err := l.Spend(Amount{Evaluations: 1}); !errors.Is(err, ErrExhausted) {
		t.Errorf("got %v, want ErrExhausted", err)
	}
	if err := l.Reserve(t.Context(), Amount{USD: 1, Calls: 1}); err != nil {
		t.Error(err)
	}
}

func TestClockGoesOnFromEarlierSittings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := NewLedger(Amount{Time: time.Hour}, Amount{Time: 59 * time.Minute})
		if err := l.Reserve(t.Context(), Amount{Calls: 1}); err != nil {
			t.Error(err)
		}
		time.Sleep(time.Minute)
		if err := l.Reserve(t.Context(), Amount{Calls: 1}); !errors.Is(err, ErrExhausted) ||
			l.Spent().Time != time.Hour {
			t.Errorf("got %v after %v, want ErrExhausted after an hour", err, l.Spent().Time)
		}
	})
}

func TestCeilingBoundsEveryWayOfCaching(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	upTo := func(most int64) int64 { return random.Int64N(most + 1) }
	rate := func() float64 { return float64(upTo(5)) }
	rates := func() Price { return Price{Input: rate(), CachedInput: rate(), CacheWrite: rate(), Output: rate()} }
	for range 1000 {
		price := rates()
		price.Long = &LongPrice{Above: upTo(2000), Price: rates()}
		usage := Usage{Input: upTo(1000), Output: upTo(1000)}
		usage.Cached = upTo(usage.Input)
		usage.CacheWrite = upTo(usage.Input - usage.Cached)
		if cost, most := price.Cost(usage), price.Ceiling(1000, 1000); cost.USD > most.USD {
			t.Fatalf("%+v costs %v, above the ceiling of %v", usage, cost.USD, most.USD)
		}
	}
}
