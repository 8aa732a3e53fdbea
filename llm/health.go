package llm

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// outageFailures transient failures in a row mean that a model is down. It is less than
	// transientAttempts, so no call runs out of attempts unless the model answered in between.
	outageFailures   = 5
	outagePatience   = 2 * time.Minute
	throttlePatience = 10 * time.Minute

	// A run pauses when this many requests in a row fail, beyond those that can be in flight together.
	// It is well above the criteria of one example, which may all fail for that example's sake.
	longStreak = 100
	// A model that has yet to give one usable reply in a role gets fewer paid chances.
	unprovenStreak = 20
)

// health is how one model has been answering.
type health struct {
	scout chan struct{} // held by the one call that tests a model which is down

	mu         sync.Mutex
	failures   int           // transient ones, since the model last answered
	down       chan struct{} // set during an outage, and closed when it ends
	lastAnswer time.Time
	streaks    map[Role]streak
}

// streak counts the requests that have failed since one last had a result.
type streak struct {
	failed, unusable int
	proven           bool
}

func newHealth() *health { return &health{scout: make(chan struct{}, 1), streaks: map[Role]streak{}} }

// outage returns nil unless the model is down, and else a channel that is closed when it is back.
func (h *health) outage() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.down
}

// observe takes note of how an attempt ended. An answer need not be usable to show that the model is up.
func (c *call) observe(failed *failure, answered bool) {
	c.client.traffic.count(c, failed)
	if failed == nil {
		c.noteResult()
	} else if failed.Class != RateLimited && c.purpose == forResult {
		failed.news, c.record.Failed = !c.record.Failed, true
	}

	h := c.health
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case failed != nil && failed.treatment() == Transient:
		if h.failures++; h.failures >= outageFailures && h.down == nil {
			h.down = make(chan struct{})
		}
	case answered:
		if h.down != nil {
			close(h.down)
		}
		h.failures, h.down, h.lastAnswer = 0, nil, time.Now()
	}
	if failed != nil && failed.news {
		s := h.streaks[c.request.Role]
		s.failed++
		if failed.treatment() == Unusable {
			s.unusable++
		}
		h.streaks[c.request.Role] = s
	}
}

// noteResult ends the streak of failures.
func (c *call) noteResult() {
	if c.purpose == forResult {
		c.health.mu.Lock()
		defer c.health.mu.Unlock()
		c.health.streaks[c.request.Role] = streak{proven: true}
	}
}

// pauseFor pauses the client if a failure shows that no call can succeed until the user acts.
// The call has been turned away with 429s, if at all, since the given time.
func (c *call) pauseFor(failed *failure, throttledSince time.Time) error {
	c.health.mu.Lock()
	s, lastAnswer := c.health.streaks[c.request.Role], c.health.lastAnswer
	c.health.mu.Unlock()

	cause := c.named(failed)
	switch {
	case failed.Class == OutOfCredit:
		return c.client.pause(cause, "add credit or raise the spending limit with the provider")
	case failed.Class == Misconfigured:
		return c.client.pause(cause, c.settingsHint())
	case failed.RetryAfter > throttlePatience:
		return c.client.pause(cause, fmt.Sprintf("the server asks for a wait of %v; try again after that", failed.RetryAfter.Round(time.Second)))
	case failed.Class == RateLimited && min(time.Since(throttledSince), time.Since(lastAnswer)) > throttlePatience:
		return c.client.pause(fmt.Errorf("every request was turned away for %v: %w", throttlePatience, cause),
			"check the account's rate limits and quota with the provider")
	case failed.news && (s.failed >= longStreak+c.client.concurrency || !s.proven && s.unusable >= unprovenStreak):
		return c.client.pause(fmt.Errorf("%d requests in a row failed, the last with: %w", s.failed, cause),
			"if the fault is the server's, wait until it is mended; otherwise start a new run with another model, or other settings for "+c.model.Name)
	}
	return nil
}

func (c *call) settingsHint() string {
	return "check the key, the address, the model id and the settings of " + c.model.Name
}

// awaitService returns once the model is not down. Meanwhile one of the waiting calls tests it with
// tiny requests, which risk little money and cannot fail for the sake of one input.
func (c *call) awaitService(ctx context.Context) error {
	down := c.health.outage()
	if down == nil {
		return nil
	}
	select {
	case <-down:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case c.health.scout <- struct{}{}:
		defer func() { <-c.health.scout }()
	}

	canary := c.client.newCanary(c.request.Role, c.model)
	since, retryAfter := time.Now(), time.Duration(0)
	for tries := 1; ; tries++ {
		select {
		case <-down:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retryAfter + backoff(tries)):
		}
		_, failed, err := canary.attempt(ctx)
		if err != nil || failed == nil {
			return err
		}
		if err := canary.pauseFor(failed, since); err != nil {
			return err
		}
		if time.Since(since) >= outagePatience && c.health.outage() == down {
			return c.client.pause(fmt.Errorf("no answer for %v: %w", outagePatience, c.named(failed)),
				"check the server of "+c.model.Name+", or its provider's status page, and wait until it is back")
		}
		retryAfter = failed.RetryAfter
	}
}
