package gate

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
)

// A server decides on one request. Its calls are serialised.
type server func() (accepted bool, retryAfter time.Duration)

func tokenBucket(bucket *rate.Limiter, retryAfter time.Duration) server {
	return func() (bool, time.Duration) { return bucket.Allow(), retryAfter }
}

func perMinute(limit int) server {
	end, used := time.Now(), 0
	return func() (bool, time.Duration) {
		for !time.Now().Before(end) {
			end, used = end.Add(time.Minute), 0
		}
		used++
		return used <= limit, time.Until(end)
	}
}

// drive keeps 64 slots busy for a while. It returns the accepted requests a second and the share of 429s.
func drive(l *Limiter, serve server, duration time.Duration) (perSecond, throttledShare float64) {
	ctx, cancel := context.WithTimeout(context.Background(), duration)
	defer cancel()
	var (
		mu                  sync.Mutex
		accepted, throttled float64
		slots               sync.WaitGroup
	)
	for range 64 {
		slots.Go(func() {
			for l.Wait(ctx, 1) == nil {
				sent := time.Now()
				mu.Lock()
				ok, retryAfter := serve()
				if ok {
					accepted++
				} else {
					throttled++
				}
				mu.Unlock()
				time.Sleep(20 * time.Millisecond)
				if ok {
					time.Sleep(80 * time.Millisecond)
				} else {
					l.Throttled(sent, retryAfter)
				}
			}
		})
	}
	slots.Wait()
	return accepted / duration.Seconds(), throttled / (accepted + throttled)
}

func TestLimiterFindsTheServersRate(t *testing.T) {
	for name, test := range map[string]struct {
		serve    func() server
		duration time.Duration
		atLeast  float64
	}{
		"a second's burst": {func() server { return tokenBucket(rate.NewLimiter(150, 150), time.Second) },
			time.Minute, 142},
		"no Retry-After": {func() server { return tokenBucket(rate.NewLimiter(150, 150), 0) }, time.Minute, 142},
		"hardly any burst": {func() server { return tokenBucket(rate.NewLimiter(100, 10), time.Second) },
			2 * time.Minute, 65},
		"a minute's burst": {func() server { return tokenBucket(rate.NewLimiter(8, 480), 125*time.Millisecond) },
			20 * time.Minute, 7.6},
		"a count each minute":  {func() server { return perMinute(500) }, 20 * time.Minute, 7.5},
		"a few calls a minute": {func() server { return perMinute(15) }, 3 * time.Hour, 0.22},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				perSecond, throttled := drive(NewLimiter(), test.serve(), test.duration)
				t.Logf("%.2f requests a second with %.1f%% throttled", perSecond, 100*throttled)
				if perSecond < test.atLeast || throttled >= 0.15 {
					t.Errorf("want at least %v with under 15%%", test.atLeast)
				}
			})
		})
	}
}

func TestLimiterSpeedsUpWhenTheServerDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, bucket := NewLimiter(), rate.NewLimiter(5, 5)
		drive(l, tokenBucket(bucket, time.Second), time.Minute)
		bucket = rate.NewLimiter(200, 200)
		drive(l, tokenBucket(bucket, time.Second), 30*time.Second)
		if perSecond, _ := drive(l, tokenBucket(bucket, time.Second), 30*time.Second); perSecond < 180 {
			t.Errorf("%.0f requests a second, half a minute after the limit rose from 5 to 200", perSecond)
		}
	})
}

func TestStray429sDoNotSlowTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		stray := func() (bool, time.Duration) { return random.Float64() > 0.02, time.Second }
		if perSecond, _ := drive(NewLimiter(), stray, 30*time.Second); perSecond < 500 {
			t.Errorf("%.0f requests a second, of the 640 that the slots allow", perSecond)
		}
	})
}

func TestLongRetryAfterHoldsEveryRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := NewLimiter(), time.Now()
		l.Throttled(start, 30*time.Second)
		if err := l.Wait(t.Context(), 1); err != nil || time.Since(start) != 30*time.Second {
			t.Errorf("waited %v (%v), want 30s", time.Since(start), err)
		}
	})
}

func TestGivenLimitsHold(t *testing.T) {
	for name, test := range map[string]struct {
		rpm, tpm, tokens int
		want             time.Duration // for 61 requests
	}{
		"requests":                        {rpm: 30, tokens: 1, want: 2 * time.Minute},
		"tokens":                          {tpm: 6000, tokens: 100, want: time.Minute},
		"requests larger than the bucket": {tpm: 6000, tokens: 12000, want: 2 * time.Hour},
		"the stricter of the two":         {rpm: 600, tpm: 6000, tokens: 100, want: time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l, start := NewLimiter(), time.Now()
				l.Restrict(test.rpm, test.tpm)
				l.Restrict(2*test.rpm, 2*test.tpm)
				l.Restrict(0, 0)
				for range 61 {
					if err := l.Wait(t.Context(), test.tokens); err != nil {
						t.Fatal(err)
					}
				}
				if got := time.Since(start).Round(time.Second); got != test.want {
					t.Errorf("took %v, want %v", got, test.want)
				}
			})
		})
	}
}
