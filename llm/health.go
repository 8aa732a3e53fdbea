package llm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"hone/budget"
	"hone/llm/internal/gate"
)

// Tuning of outages and pauses. All are guesses.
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

	// trialShare is the part of the budget that may be staked on a model that has yet to answer a real
	// request, or whose last one was lost. The run pauses once as much is lost with no result in between.
	// That is at most three such stakes, or under a tenth.
	trialShare = 0.03

	// A run pauses when a model declines declinedShare of its latest requests in a role, and no fewer than
	// leastDeclined. A judge must decline more than the criteria of one example, of which HealthBench has up to 48.
	latestRequests       = 100
	declinedShare        = 0.9
	leastDeclined        = 20
	leastDeclinedByJudge = 50
)

// health is how one model has been answering.
type health struct {
	scout    chan struct{} // held by the one call that tests the model with canaries
	exposure gate.Exposure // in shares of the budget that is left

	mu         sync.Mutex
	failures   int           // transient ones, since the model last answered
	down       chan struct{} // set during an outage, and closed when it ends
	lastAnswer time.Time
	lastSent   time.Time // of the latest request that was answered
	roles      map[Role]*history
}

// history is how a model's requests in one role have fared. A request that has failed before does not count again.
type history struct {
	streak
	declined []bool // for each of the latest requests, whether it was refused, filtered or turned down as unsupported
}

// streak counts the requests that have failed since one last had a result.
type streak struct {
	failed, unusable int
	lost             budget.Amount // by attempts that were sent after the first of them had failed
	since            time.Time
	proven           bool
}

func newHealth() *health {
	h := &health{scout: make(chan struct{}, 1), roles: map[Role]*history{}}
	h.exposure.SetLimit(trialShare)
	return h
}

// outage returns nil unless the model is down, and else a channel that is closed when it is back.
func (h *health) outage() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.down
}

// history returns that of the call's role. The caller holds the health's lock.
func (c *call) history() *history {
	if c.health.roles[c.request.Role] == nil {
		c.health.roles[c.request.Role] = new(history)
	}
	return c.health.roles[c.request.Role]
}

// An observation is how one attempt ended.
type observation struct {
	sent    time.Time
	reply   Reply
	failed  *failure
	settled settlement
	overran bool
}

// observe takes note of how an attempt ended. An answer need not be usable to show that the model is up.
func (c *call) observe(o observation) {
	failed, h := o.failed, c.health
	c.client.traffic.count(c, failed)
	if failed == nil {
		c.noteResult()
	} else if failed.Class != RateLimited && c.purpose == forResult {
		failed.news, c.record.Failed = !c.record.Failed, true
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	transient := failed != nil && failed.treatment() == Transient
	answered := !transient && (o.settled.bill != nil || failed.Class == Unusable)
	switch {
	case transient:
		if h.failures++; h.failures >= outageFailures && h.down == nil {
			h.down = make(chan struct{})
		}
	case answered:
		if h.down != nil {
			close(h.down)
		}
		h.failures, h.down, h.lastAnswer = 0, nil, time.Now()
		if o.sent.After(h.lastSent) {
			h.lastSent = o.sent
		}
	}
	declining := c.purpose == forResult && c.history().add(o, c.request.Role)

	// Declined requests come back first, so those in flight must finish before their share can be known.
	switch {
	case declining && h.exposure.InFlight() == 1:
		_ = c.pauseForDeclines(o) // the call's next step sees the pause
	case declining, o.overran:
		h.exposure.SetLimit(0)
	case c.purpose != forResult:
	case o.settled.lost, transient && o.settled.bill != nil:
		h.exposure.SetLimit(trialShare)
	case answered:
		h.exposure.SetLimit(math.Inf(1))
	}
}

// add counts an attempt, and reports whether it was declined, as nearly all the latest requests have been.
func (h *history) add(o observation, role Role) (declining bool) {
	failed := o.failed
	if failed != nil && h.failed > 0 && !o.sent.Before(h.since) && failed.treatment() == Transient {
		if h.lost = h.lost.Add(o.settled.cost); o.settled.lost {
			h.lost = h.lost.Add(o.settled.worst.Cost)
		}
	}
	declined := o.reply.Finish == Refused
	if failed != nil {
		declined = declined || failed.Cause == CauseFiltered || failed.Class == Misconfigured
	}
	if failed != nil && failed.news {
		if h.failed++; h.failed == 1 {
			h.since = time.Now()
		}
		if failed.treatment() == Unusable && !declined {
			h.unusable++
		}
	}
	if failed == nil || failed.news && declined {
		h.declined = append(h.declined[max(len(h.declined)-latestRequests+1, 0):], declined)
	}

	least := leastDeclined
	if role == Judge {
		least = leastDeclinedByJudge
	}
	n := h.countDeclined()
	return declined && n >= least && float64(n) >= declinedShare*float64(len(h.declined))
}

func (h *history) countDeclined() (n int) {
	for _, declined := range h.declined {
		if declined {
			n++
		}
	}
	return n
}

// pauseForDeclines pauses the client after an attempt that was declined. The caller holds the health's lock.
func (c *call) pauseForDeclines(last observation) error {
	counts := fmt.Sprintf("%d of its last %d requests", c.history().countDeclined(), len(c.history().declined))
	if failed := last.failed; failed != nil && failed.Class == Misconfigured && failed.Cause != CauseFiltered {
		return c.client.pause(fmt.Errorf("%s turned down %s, the last with: %w", c.model.Name, counts, c.named(failed)),
			c.settingsHint())
	}
	category := string(CauseFiltered)
	if last.reply.Finish == Refused {
		category = cmp.Or(last.reply.Refusal, "no category given")
	}
	return c.client.pause(fmt.Errorf("%s %s refused %s (%s)", c.request.Role, c.model.Name, counts, category),
		"refusals may be billed: start a new run with another model or other prompts, or resume to go on with these")
}

// noteResult ends the streak of failures.
func (c *call) noteResult() {
	if c.purpose == forResult {
		c.health.mu.Lock()
		defer c.health.mu.Unlock()
		c.history().streak = streak{proven: true}
	}
}

// pauseFor pauses the client if a failure shows that no call can succeed until the user acts.
// The call has been turned away with 429s, if at all, since the given time.
func (c *call) pauseFor(failed *failure, throttledSince time.Time) error {
	c.health.mu.Lock()
	s, lastAnswer := c.history().streak, c.health.lastAnswer
	c.health.mu.Unlock()

	cause := c.named(failed)
	switch {
	case failed.Class == OutOfCredit:
		return c.client.pause(cause, "add credit or raise the spending limit with the provider")
	case failed.Class == Misconfigured && c.purpose != forResult:
		return c.client.pause(cause, c.settingsHint())
	case failed.RetryAfter > throttlePatience:
		wait := failed.RetryAfter.Round(time.Second)
		return c.client.pause(cause, fmt.Sprintf("the server asks for a wait of %v; try again after that", wait))
	case failed.Class == RateLimited && min(time.Since(throttledSince), time.Since(lastAnswer)) > throttlePatience:
		return c.client.pause(fmt.Errorf("every request was turned away for %v: %w", throttlePatience, cause),
			"check the account's rate limits and quota with the provider")
	case s.failed >= outageFailures && money(s.lost).Share(c.client.accounts.ledger.Caps()) >= trialShare:
		return c.client.pause(fmt.Errorf("requests keep failing after they may have been billed: %w", cause),
			"if a gateway gives up on slow replies, raise its timeout or have "+c.model.Name+" think less; "+
				"otherwise wait until the server is mended")
	case failed.news && (s.failed >= longStreak+c.client.concurrency || !s.proven && s.unusable >= unprovenStreak):
		return c.client.pause(fmt.Errorf("%d requests in a row failed, the last with: %w", s.failed, cause),
			"if the fault is the server's, wait until it is mended; "+
				"otherwise start a new run with another model, or other settings for "+c.model.Name)
	}
	return nil
}

func (c *call) settingsHint() string {
	hint := "check the key, the address, the model id and the settings of " + c.model.Name
	if note := c.model.shutdownNote(time.Now()); note != "" {
		return note + "; or " + hint
	}
	return hint
}

// checkSettings returns once the model has answered a request that was sent from now on, and pauses the client if
// it turns down a canary too.
func (c *call) checkSettings(ctx context.Context) error {
	since := time.Now()
	select {
	case c.health.scout <- struct{}{}:
		defer func() { <-c.health.scout }()
	case <-ctx.Done():
		return ctx.Err()
	}
	c.health.mu.Lock()
	answered := !c.health.lastSent.Before(since)
	c.health.mu.Unlock()
	if answered {
		return nil
	}
	_, err := c.client.newCanary(c.request.Role, c.model).retryBriefly(ctx)
	return err
}

// awaitService returns once the model is not down. Meanwhile one of the waiting calls tests it with canaries:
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
