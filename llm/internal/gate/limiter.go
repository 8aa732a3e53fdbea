package gate

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// Tuning of the search for a server's rate. All are guesses, tried against the simulated servers of the tests.
const (
	// A stray 429 is left to its own call, so that a server which refuses a few requests at any
	// rate does not slow the rest. Each 429 adds 1 to the pressure and each request lets some off.
	pressureDecay = 0.95
	pressureLimit = 4
	briefWait     = 2 * time.Second // a longer Retry-After is believed at once

	leastHold   = time.Second
	leastRate   = 1.0 / 60         // requests a second
	rateWindow  = 10 * time.Second // the accepted rate is measured over one to two of these
	growthStep  = 0.02             // the most that one request raises the rate by
	growthAccel = 0.02             // the growth per second rises by this every second without a cut
)

// Limiter paces the requests to one endpoint. Beside any limits that it is given, it finds the
// server's own: when 429s mount it holds everything for the Retry-After, goes on at the rate that
// the server accepted, and speeds up again, at first gently. It is safe for concurrent use.
type Limiter struct {
	turn *semaphore.Weighted // one waiter at a time is paced, so a new rate applies at once

	mu       sync.Mutex
	requests *rate.Limiter
	tokens   *rate.Limiter
	ceiling  float64 // the given requests a second
	pressure float64
	resumeAt time.Time // the end of the latest hold
	holding  bool      // the rate is still to be cut for that hold
	// The requests that the server took, in the previous window and in the current one.
	earlier, recent window
	lastSent        time.Time
}

type window struct {
	start    time.Time
	accepted float64
}

// NewLimiter returns a limiter that limits nothing yet.
func NewLimiter() *Limiter {
	return &Limiter{
		turn:     semaphore.NewWeighted(1),
		requests: rate.NewLimiter(rate.Inf, 1),
		tokens:   rate.NewLimiter(rate.Inf, 1),
		ceiling:  float64(rate.Inf),
	}
}

// Restrict sets limits in requests and tokens per minute. Zero sets none, and the strictest given holds.
func (l *Limiter) Restrict(rpm, tpm int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if perSecond := float64(rpm) / 60; rpm > 0 && perSecond < l.ceiling {
		l.ceiling = perSecond
		l.setRate(time.Now(), float64(l.requests.Limit()))
	}
	if perSecond := rate.Limit(tpm) / 60; tpm > 0 && perSecond < l.tokens.Limit() {
		l.tokens = rate.NewLimiter(perSecond, max(1, tpm/60))
	}
}

// Wait blocks until a request of so many tokens may be sent. Callers go first come, first served.
func (l *Limiter) Wait(ctx context.Context, tokens int) error {
	if err := l.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.turn.Release(1)
	for waited := false; ; waited = true {
		delay := l.take(tokens, waited)
		if delay == 0 {
			return nil
		}
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Throttled tells the limiter that the server answered 429 to a request sent at the given time.
func (l *Limiter) Throttled(sent time.Time, retryAfter time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !sent.Before(l.recent.start) {
		l.recent.accepted--
	} else if !sent.Before(l.earlier.start) {
		l.earlier.accepted--
	}
	answered := !l.holding && sent.Before(l.resumeAt) // by a cut made since it was sent
	if !answered {
		l.pressure++
	}
	if l.pressure > pressureLimit || retryAfter > briefWait {
		l.holding = true
		if until := time.Now().Add(max(retryAfter, leastHold)); until.After(l.resumeAt) {
			l.resumeAt = until
		}
	}
}

// take admits a request and returns zero, or returns how long to wait before asking again.
func (l *Limiter) take(tokens int, waited bool) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if now.Before(l.resumeAt) {
		return l.resumeAt.Sub(now)
	}
	if l.holding {
		l.cut(now)
	}
	// A request larger than the bucket goes when it is full, and leaves a debt for the next.
	burst := l.tokens.Burst()
	if delay := max(timeUntil(l.requests, now, 1), timeUntil(l.tokens, now, min(tokens, burst))); delay > 0 {
		return delay
	}
	if l.requests.TokensAt(now) <= float64(l.requests.Burst()+1)/2 { // the rate is being used
		l.grow(now)
	}
	l.requests.ReserveN(now, 1)
	for ; tokens > 0 && l.tokens.Limit() != rate.Inf; tokens -= burst {
		l.tokens.ReserveN(now, min(tokens, burst))
	}
	l.count(now, waited)
	return 0
}

// count adds a request to the windows. Time spent idle says nothing of the server, so it starts them anew.
func (l *Limiter) count(now time.Time, waited bool) {
	switch {
	case !waited && now.Sub(l.lastSent) > rateWindow:
		l.earlier, l.recent = window{start: now}, window{start: now}
	case now.Sub(l.recent.start) > rateWindow:
		l.earlier, l.recent = l.recent, window{start: now}
	}
	l.recent.accepted++
	l.lastSent = now
	l.pressure *= pressureDecay
}

// cut ends a hold. The rate becomes what the server accepted, averaged over the hold as well,
// since the server's allowance was refilling then.
func (l *Limiter) cut(now time.Time) {
	elapsed := max(l.resumeAt.Sub(l.earlier.start), leastHold).Seconds()
	accepted := max(l.earlier.accepted+l.recent.accepted, 1) / elapsed
	l.setRate(now, min(accepted, float64(l.requests.Limit())))
	l.holding, l.pressure = false, 0
	l.earlier, l.recent, l.lastSent = window{start: now}, window{start: now}, now
}

// grow raises the rate by one request's share.
func (l *Limiter) grow(now time.Time) {
	current := float64(l.requests.Limit())
	if current >= l.ceiling {
		return
	}
	perSecond := growthAccel * (1 + now.Sub(l.resumeAt).Seconds())
	l.setRate(now, current*(1+min(growthStep, perSecond/current)))
}

func (l *Limiter) setRate(now time.Time, perSecond float64) {
	perSecond = min(max(perSecond, leastRate), l.ceiling)
	burst := int(min(perSecond/20, math.MaxInt32)) + 1 // enough to make up for a late timer
	if l.requests.Limit() == rate.Inf {
		l.requests = rate.NewLimiter(rate.Limit(perSecond), burst)
		return
	}
	l.requests.SetLimitAt(now, rate.Limit(perSecond))
	l.requests.SetBurstAt(now, burst)
}

func timeUntil(bucket *rate.Limiter, now time.Time, n int) time.Duration {
	if bucket.Limit() == rate.Inf {
		return 0
	}
	lacking := max(float64(n)-bucket.TokensAt(now), 0)
	return time.Duration(math.Ceil(lacking / float64(bucket.Limit()) * float64(time.Second)))
}
