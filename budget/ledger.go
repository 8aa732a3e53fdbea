package budget

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

// ErrExhausted means that a call does not fit in what is left of the budget. It is a normal finish.
var ErrExhausted = errors.New("the budget is spent")

// Ledger admits work only while its worst-case cost fits under the caps. It is safe for concurrent use.
type Ledger struct {
	caps    Amount
	started time.Time // as if the run had never been stopped

	mu      sync.Mutex
	spent   Amount
	held    Amount // by open reservations
	open    int
	waiting []*claim
}

type claim struct {
	worst   Amount
	decided chan error
}

// NewLedger returns a ledger that has already spent so much. Its clock starts now, from spent.Time.
func NewLedger(caps, spent Amount) *Ledger {
	return &Ledger{caps: caps, spent: spent, started: time.Now().Add(-spent.Time)}
}

// Caps returns the ledger's caps.
func (l *Ledger) Caps() Amount { return l.caps }

// Spent returns what has been settled, and the time that has passed.
func (l *Ledger) Spent() Amount {
	l.mu.Lock()
	defer l.mu.Unlock()
	spent := l.spent
	spent.Time = time.Since(l.started)
	return spent
}

// Reserve holds a call's worst-case cost until [Ledger.Settle], so that parallel calls cannot
// jointly pass a cap. What does not fit waits its turn, since open reservations mostly settle
// for less. It fails with [ErrExhausted] only when none is open.
func (l *Ledger) Reserve(ctx context.Context, worst Amount) error {
	c := &claim{worst, make(chan error, 1)}
	l.mu.Lock()
	l.waiting = append(l.waiting, c)
	l.admit()
	l.mu.Unlock()

	select {
	case err := <-c.decided:
		return err
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.waiting, c); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
		l.admit()
		return ctx.Err()
	}
	return <-c.decided
}

// TryReserve is [Ledger.Reserve] for work that does not wait its turn. It reports whether worst is now held.
func (l *Ledger) TryReserve(worst Amount) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.check(worst) != nil {
		return false
	}
	l.open, l.held = l.open+1, l.held.Add(worst)
	return true
}

// Hold sets aside the worst case of work that an earlier process began, whether or not it fits. Nothing waits for it
// until reopen is called, which makes it a reservation to settle.
func (l *Ledger) Hold(worst Amount) (reopen func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held = l.held.Add(worst)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.open++
	}
}

// Fits reports whether so much could be reserved now.
func (l *Ledger) Fits(worst Amount) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fits(worst)
}

// Settle closes a reservation and spends what the call really cost, whether that is more or less.
func (l *Ledger) Settle(reserved, cost Amount) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open--
	l.held = l.held.Sub(reserved)
	l.spent = l.spent.Add(cost)
	l.admit()
}

// Spend takes a cost that is known beforehand, without waiting.
func (l *Ledger) Spend(cost Amount) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.check(cost); err != nil {
		return err
	}
	l.spent = l.spent.Add(cost)
	return nil
}

// admit decides the waiting claims in order, up to the first that has to wait.
func (l *Ledger) admit() {
	for len(l.waiting) > 0 {
		next := l.waiting[0]
		if l.open > 0 && !l.fits(next.worst) {
			return
		}
		err := l.check(next.worst)
		if err == nil {
			l.open++
			l.held = l.held.Add(next.worst)
		}
		next.decided <- err
		l.waiting = l.waiting[1:]
	}
}

// fits looks only at the units that cost takes: a spent cap in evaluations does not hold up their calls.
func (l *Ledger) fits(cost Amount) bool {
	return l.spent.Add(l.held).Add(cost).In(cost).Share(l.caps) <= 1
}

func (l *Ledger) check(cost Amount) error {
	if l.caps.Time > 0 && time.Since(l.started) >= l.caps.Time {
		return fmt.Errorf("%w: the run has had its %v", ErrExhausted, l.caps.Time)
	}
	if !l.fits(cost) {
		return fmt.Errorf("%w: the next step may take %v, with %v used of %v",
			ErrExhausted, cost.In(l.caps), l.spent.In(l.caps).In(cost), l.caps.In(cost))
	}
	return nil
}
