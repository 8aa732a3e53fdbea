package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"hone/internal/fault"
	"hone/llm/internal/health"
)

// Tuning of retries. All are guesses.
const (
	transientAttempts = 8 // with one attempt in five failing, one call in 400,000 is lost
	unusableAttempts  = 3

	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 10 * time.Second
)

// call is one request on its way to a result. It belongs to the goroutine that holds its key.
type call struct {
	client   *Client
	model    *Model
	health   *health.Model
	request  Request
	key      string
	prefixes []string
	record   record
	purpose  purpose
	trying   adaptation

	batchTries int // how many batches it has been in
}

// purpose is what a call is for.
type purpose int

const (
	forResult purpose = iota
	forProbe          // any reply will do
	forCanary         // any reply will do, and it is thrown away
)

func (c *Client) newCall(m *Model, req Request) *call {
	key, prefixes := identify(m, req)
	return &call{
		client: c, model: m, health: lazily(&c.healths, m.Name, health.New),
		request: req, key: key, prefixes: prefixes,
	}
}

// do returns the journaled reply, or else another run's, or else the one that fetch gets.
func (c *call) do(ctx context.Context, fetch func(context.Context) (Reply, error)) (reply Reply, err error) {
	if err := CheckPrices(c.client.accounts.ledger.Caps(), c.model); err != nil {
		return Reply{}, err
	}
	if err := c.client.accounts.fixPrice(c.model); err != nil {
		return Reply{}, err
	}
	err = c.client.keys.With(ctx, c.key, func() (err error) {
		if c.record, err = load[record](c.client.journal, c.key); err != nil {
			return err
		}
		stored := c.record.Reply
		if stored != nil && (c.request.Accept == nil || c.request.Accept(*stored) == nil) {
			reply = *stored
			c.client.traffic.replayed.Add(1)
			if c.purpose == forResult {
				c.health.NoteResult(c.roleKey())
			}
			return nil
		}
		reply, err = c.reuseOr(ctx, fetch)
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	addToMeters(ctx, c.key, reply.Cost)
	noteReply(ctx, c.request.Role, reply)
	return reply, nil
}

// untilHalted calls fetch with a context that also ends when the client halts.
func (c *call) untilHalted(ctx context.Context, fetch func(context.Context) (Reply, error)) (Reply, error) {
	if c.model.Provider == nil {
		return Reply{}, fault.Misusef("the model %s has no provider", c.model.Name)
	}
	c.client.traffic.active.Add(1)
	defer c.client.traffic.active.Add(-1)
	waits, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.client.running, cancel)()

	reply, err := fetch(waits)
	if errors.Is(err, context.Canceled) {
		err = cmp.Or(c.client.stopped(ctx), err)
	}
	return reply, err
}

// retry makes attempts until one succeeds or there is a reason to give up.
func (c *call) retry(ctx context.Context) (Reply, error) {
	failures := map[Class]int{}
	var firstThrottled time.Time
	for {
		if err := c.awaitService(ctx); err != nil {
			return Reply{}, err
		}
		reply, failure, err := c.attempt(ctx)
		if errors.Is(err, errModelDown) {
			continue
		}
		if err != nil || failure == nil {
			return reply, err
		}
		class := failure.treatment()
		if failures[class]++; class == RateLimited && failures[class] == 1 {
			firstThrottled = time.Now()
		}
		if err := c.pauseFor(failure, firstThrottled); err != nil {
			return Reply{}, err
		}

		switch count := failures[class]; {
		case class == RateLimited, class == Transient && count < transientAttempts:
			if err := sleep(ctx, failure.RetryAfter+backoff(count)); err != nil {
				return Reply{}, err
			}
		case class == Misconfigured && count == 1: // a guardrail's answer to one input looks the same
			if err := c.checkSettings(ctx); err != nil {
				return Reply{}, err
			}
		case class == Unusable && count < unusableAttempts && failure.cause() == CauseUnusable:
			if reply.Finish == CutOff { // a cap that the user set replaces this one
				c.request.MaxTokens = 2 * cmp.Or(c.request.MaxTokens, defaultMaxTokens)
			}
		default:
			return Reply{}, c.giveUp(ctx, failure)
		}
	}
}

// giveUp ends a call as missing, unless the whole model turns out to be failing.
func (c *call) giveUp(ctx context.Context, failure *failure) error {
	if failure.treatment() == Transient {
		if err := c.awaitService(ctx); err != nil {
			return err
		}
	}
	if err := context.Cause(c.client.running); errors.Is(err, ErrPaused) {
		return err
	}
	c.client.traffic.missing.Add(1)
	if failure.cause() == CauseRejected || c.model.Application != nil {
		c.client.traffic.rejections.LoadOrStore(c.model.Name, c.named(failure).Error())
	}
	return c.shareable(failure)
}

// named returns a failure as an error that says whose it is. It is for the user's own eyes.
func (c *call) named(failure *failure) error {
	return fmt.Errorf("%s %s: %w", c.request.Role, c.model.Name, &failure.Error)
}

// shareable is named without any words that could quote a conversation. A probe holds none.
func (c *call) shareable(failed *failure) error {
	if c.purpose != forResult {
		return c.named(failed)
	}
	safe := *failed
	safe.Cause = failed.cause()
	if safe.Message = cmp.Or(failed.safeWords, string(safe.Cause)); safe.Status != 0 {
		safe.Message += fmt.Sprintf(" (HTTP %d)", safe.Status)
	}
	if safe.Class == Misconfigured {
		safe.Class = Rejected // only a canary can show that the settings are at fault
	}
	return c.named(&safe)
}

// backoff returns how long to wait after the n-th failure. The jitter spreads out calls that failed together.
func backoff(n int) time.Duration {
	longest := min(firstBackoff<<min(n-1, 16), maxBackoff)
	return longest/2 + rand.N(longest/2)
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
