package gate

import (
	"context"
	"sync"
)

// Exposure limits what the attempts in flight at one model may put at risk together.
// Its zero value lets one go at a time.
type Exposure struct {
	mu       sync.Mutex
	limit    float64
	risked   float64
	inFlight int
	waiting  []*entrant
}

type entrant struct {
	risk     float64
	admitted chan struct{}
	gone     bool
}

// SetLimit sets the most risk in flight. An attempt that would be alone goes whatever its risk.
func (e *Exposure) SetLimit(limit float64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.limit = limit
	e.admit()
}

// InFlight returns how many attempts have entered and not left.
func (e *Exposure) InFlight() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.inFlight
}

// Enter waits, first come, first served, until an attempt's risk fits. The caller calls leave when it is over.
func (e *Exposure) Enter(ctx context.Context, risk float64) (leave func(), err error) {
	me := &entrant{risk: risk, admitted: make(chan struct{})}
	leave = func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		select {
		case <-me.admitted:
			e.inFlight, e.risked = e.inFlight-1, e.risked-risk
		default:
			me.gone = true
		}
		e.admit()
	}
	e.mu.Lock()
	e.waiting = append(e.waiting, me)
	e.admit()
	e.mu.Unlock()

	select {
	case <-me.admitted:
		return leave, nil
	case <-ctx.Done():
		leave()
		return nil, ctx.Err()
	}
}

func (e *Exposure) admit() {
	for ; len(e.waiting) > 0; e.waiting = e.waiting[1:] {
		next := e.waiting[0]
		if next.gone {
			continue
		}
		if e.inFlight > 0 && (e.limit == 0 || e.risked+next.risk > e.limit) {
			return
		}
		e.inFlight, e.risked = e.inFlight+1, e.risked+next.risk
		close(next.admitted)
	}
}
