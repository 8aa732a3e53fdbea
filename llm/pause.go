package llm

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"hone/llm/internal/health"
)

// Tuning of pauses. All are guesses.
const (
	outagePatience   = 2 * time.Minute
	throttlePatience = 10 * time.Minute

	// A run pauses when this many requests in a row fail, beyond those that can be in flight together.
	// It is well above the criteria of one example, which may all fail for that example's sake.
	longStreak = 100
	// A model that has yet to give one usable reply in a role gets fewer paid chances.
	unprovenStreak = 20

	// A run pauses when nearly all requests are declined, and no fewer than these. A judge must decline
	// more than the criteria of one example, of which HealthBench has up to 48.
	leastDeclined        = 20
	leastDeclinedByJudge = 50
)

// observe takes note of how an attempt ended, and pauses the client if nearly all are declined.
func (c *call) observe(sent time.Time, reply Reply, failed *failure, s settlement) {
	c.client.traffic.count(c, failed)
	a := health.Attempt{Sent: sent, Answered: s.bill != nil, Declined: reply.Finish == Refused, Overran: s.overran}
	if c.purpose == forResult {
		a.Role = c.roleKey()
	}
	if failed != nil {
		if failed.Class != RateLimited && c.purpose == forResult {
			failed.news, c.record.Failed = !c.record.Failed, true
		}
		a.Failed, a.Repeated, a.Transient = true, !failed.news, failed.treatment() == Transient
		a.Answered = !a.Transient && (a.Answered || failed.Class == Unusable)
		a.Declined = a.Declined || failed.Cause == CauseFiltered || failed.Class == Misconfigured
	}
	if a.Transient {
		a.Lost = s.cost
	}

	least := leastDeclined
	if c.request.Role == Judge {
		least = leastDeclinedByJudge
	}
	if declined, of := c.health.Observe(a, least); declined > 0 {
		_ = c.pauseForDeclines(fmt.Sprintf("%d of its last %d requests", declined, of), reply, failed)
	}
}

// roleKey names the call's role to the model's health. It is never empty.
func (c *call) roleKey() string { return cmp.Or(string(c.request.Role), "none") }

// pauseForDeclines pauses the client, and says why the last of so many requests was declined.
func (c *call) pauseForDeclines(counts string, reply Reply, failed *failure) error {
	if failed != nil && failed.Class == Misconfigured && failed.Cause != CauseFiltered {
		cause := fmt.Errorf("%s turned down %s, the last with: %w", c.model.Name, counts, c.named(failed))
		return c.client.pause(cause, c.settingsHint())
	}
	category := string(CauseFiltered)
	if reply.Finish == Refused {
		category = cmp.Or(reply.Refusal, "no category given")
	}
	return c.client.pause(fmt.Errorf("%s %s refused %s (%s)", c.request.Role, c.model.Name, counts, category),
		"refusals may be billed: start a new run with another model or other prompts, or resume to go on with these")
}

// pauseFor pauses the client if a failure shows that no call can succeed until the user acts.
// The call has been turned away with 429s, if at all, since the given time.
func (c *call) pauseFor(failed *failure, throttledSince time.Time) error {
	s := c.health.Streak(c.roleKey())
	lastAnswer, _ := c.health.LastAnswer()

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
	case s.Failed >= health.OutageFailures && money(s.Lost).Share(c.client.accounts.ledger.Caps()) >= health.TrialShare:
		return c.client.pause(fmt.Errorf("requests keep failing after they may have been billed: %w", cause),
			"if a gateway gives up on slow replies, raise its timeout or have "+c.model.Name+" think less; "+
				"otherwise wait until the server is mended")
	case failed.news && (s.Failed >= longStreak+c.client.concurrency || !s.Proven && s.Unusable >= unprovenStreak):
		return c.client.pause(fmt.Errorf("%d requests in a row failed, the last with: %w", s.Failed, cause),
			"if the fault is the server's, wait until it is mended; "+
				"otherwise start a new run with another model, or other settings for "+c.model.Name)
	}
	return nil
}

// serverHint returns the usual hint for a model that does not answer, unless it is the user's own application.
func (c *call) serverHint(usual string) string {
	if c.model.Application != nil {
		return "check that " + c.model.Name + " runs and answers by itself, and its entry under models"
	}
	return usual
}

func (c *call) settingsHint() string {
	hint := "check the key, the address, the model id and the settings of " + c.model.Name
	if note := c.model.shutdownNote(time.Now()); note != "" {
		return note + "; or " + hint
	}
	return c.serverHint(hint)
}

// checkSettings returns once the model has answered a request that was sent from now on, and pauses the client if
// it turns down a canary too.
func (c *call) checkSettings(ctx context.Context) error {
	since := time.Now()
	select {
	case c.health.Scout <- struct{}{}:
		defer func() { <-c.health.Scout }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if _, asked := c.health.LastAnswer(); !asked.Before(since) {
		return nil
	}
	_, err := c.client.newCanary(c.request.Role, c.model).retryBriefly(ctx)
	return err
}

// awaitService returns once the model is not down. Meanwhile one of the waiting calls tests it with canaries:
// tiny requests, which risk little money and cannot fail for the sake of one input.
func (c *call) awaitService(ctx context.Context) error {
	down := c.health.Outage()
	if down == nil {
		return nil
	}
	select {
	case <-down:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case c.health.Scout <- struct{}{}:
		defer func() { <-c.health.Scout }()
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
		if time.Since(since) >= outagePatience && c.health.Outage() == down {
			return c.client.pause(fmt.Errorf("no answer for %v: %w", outagePatience, c.named(failed)), c.serverHint(
				"check the server of "+c.model.Name+", or its provider's status page, and wait until it is back"))
		}
		retryAfter = failed.RetryAfter
	}
}
