package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"hone/budget"
	"hone/internal/fault"
	"hone/llm/internal/batch"
	"hone/llm/internal/gate"
	"hone/llm/internal/health"
)

// DefaultConcurrency is how many attempts a [Client] keeps in flight unless told otherwise.
const DefaultConcurrency = 64

var errClosed = errors.New("the run is closed")

// Options configures a [Client].
type Options struct {
	Caps        budget.Amount // with none set, the Client makes no calls
	Elapsed     time.Duration // what earlier processes used of the time cap
	Concurrency int
	Format1     bool // the journal was begun in the run format 1
}

// Client makes every call of a run. It is safe for use by any number of goroutines.
//
// Cancelling a call's context drains it: no new attempt starts, and one in flight finishes and is journaled.
type Client struct {
	journal     Journal
	accounts    *accounts
	traits      *traitStore
	concurrency int
	format1     bool
	slots       *semaphore.Weighted
	keys        gate.Keys
	prefixes    gate.Prefixes
	queue       *batch.Queue
	traffic     traffic
	reuse       reuse

	limiters   sync.Map // endpoint → *gate.Limiter
	modelSlots sync.Map // model name → *semaphore.Weighted
	healths    sync.Map // model name → *health.Model

	// running ends, for good, when no further attempt may start. Its cause says why.
	running  context.Context
	halt     context.CancelCauseFunc
	deadline *time.Timer
}

// NewClient returns a client that goes on from what journal holds. Most programs get theirs from a run.
func NewClient(journal Journal, options Options) (*Client, error) {
	if options.Concurrency < 0 {
		return nil, fault.Misusef("concurrency must be at least 1, got %d", options.Concurrency)
	}
	accounts, err := openAccounts(journal, options.Caps, options.Elapsed)
	if err != nil {
		return nil, err
	}
	c := &Client{journal: journal, accounts: accounts, concurrency: cmp.Or(options.Concurrency, DefaultConcurrency)}
	if c.traits, err = openTraits(journal); err != nil {
		return nil, err
	}
	if c.reuse.saved, err = load[map[string]budget.Amount](journal, reusedKey); err != nil {
		return nil, err
	}
	c.keys.Shared, c.format1 = Missing, options.Format1
	c.slots = semaphore.NewWeighted(int64(c.concurrency))
	c.running, c.halt = context.WithCancelCause(context.Background())
	if err := c.openQueue(); err != nil {
		return nil, err
	}
	if err := options.Caps.Check(); err != nil {
		c.halt(err)
	}
	if limit := options.Caps.Time; limit > 0 {
		c.deadline = time.AfterFunc(limit-options.Elapsed, func() {
			c.halt(fmt.Errorf("%w: the run has had its %v", budget.ErrExhausted, limit))
		})
	}
	return c, nil
}

// Close refuses further attempts, and waits until those in flight have been handed to the journal.
// Batches go on running, for a later client to collect.
func (c *Client) Close() {
	c.halt(errClosed)
	if c.deadline != nil {
		c.deadline.Stop()
	}
	c.queue.Close()
	if c.slots.Acquire(context.Background(), int64(c.concurrency)) == nil {
		c.slots.Release(int64(c.concurrency))
	}
}

// Concurrency returns the number of slots: the most attempts in flight at once.
func (c *Client) Concurrency() int { return c.concurrency }

// Format1 reports whether the run began in format 1. A task that has changed a request since then must send the
// old one, under which the run's finished calls are kept.
func (c *Client) Format1() bool { return c.format1 }

// Spent returns what the run has used of its budget, over all resumes.
func (c *Client) Spent() budget.Amount { return c.accounts.ledger.Spent() }

// Lost returns the charge for the attempts that were in flight when the previous process died.
func (c *Client) Lost() budget.Amount { return c.accounts.lost }

// Call returns the model's reply to req, from the journal if it is there. Otherwise it waits for a
// slot, first come, first served, and tries until it has a usable reply. A refusal is a reply.
// Request.Accept also sees a reply that comes from the journal.
//
// An error either costs only this result (see [Missing]) or means that the run must stop:
// [budget.ErrExhausted], [ErrPaused], the context's error, or a failure of the journal.
func (c *Client) Call(ctx context.Context, m *Model, req Request) (Reply, error) {
	if m == nil {
		return Reply{}, fault.Misusef("the run has no %s to call", cmp.Or(req.Role, "model"))
	}
	if err := m.checkTakes(req); err != nil {
		return Reply{}, err
	}
	call := c.newCall(m, req)
	return call.do(ctx, call.retry)
}

// stopped returns why no new attempt may start under ctx, or nil.
func (c *Client) stopped(ctx context.Context) error {
	return cmp.Or(ctx.Err(), context.Cause(c.running))
}

// pause halts the client until the user has acted on the hint and resumed the run.
func (c *Client) pause(cause error, hint string) error {
	c.halt(fault.WithHint(fmt.Errorf("%w: %w", ErrPaused, cause), hint))
	return context.Cause(c.running)
}

func (c *Client) limiter(m *Model) *gate.Limiter {
	limiter := lazily(&c.limiters, cmp.Or(m.Endpoint, m.Name), gate.NewLimiter)
	limiter.Restrict(m.RPM, m.TPM)
	return limiter
}

func lazily[T any](table *sync.Map, key string, create func() *T) *T {
	value, found := table.Load(key)
	if !found {
		value, _ = table.LoadOrStore(key, create())
	}
	return value.(*T)
}

// Traffic is what a [Client] is doing, and what it has done since this process opened the run.
type Traffic struct {
	Slots    int64 `json:"slots"`
	InFlight int64 `json:"in_flight"`
	Waiting  int64 `json:"waiting"` // calls held up by the slots, the budget, the rate or a retry

	Batches Batches `json:"batches,omitzero"`

	Answered  int64 `json:"answered"`  // calls that got their result from a model
	Replayed  int64 `json:"replayed"`  // calls that got it from the journal
	Missing   int64 `json:"missing"`   // calls that failed for good
	Errors    int64 `json:"errors"`    // failed attempts, other than 429s
	Throttled int64 `json:"throttled"` // 429s

	LastError string   `json:"last_error,omitempty"` // it quotes no conversation; escape it for display
	Down      []string `json:"down,omitempty"`       // the models whose calls are waiting out an outage

	// Rejections holds the server's words for the first request that each model rejected without a known cause,
	// or that an application failed, and for turning down batches. They can quote a conversation, so they are for
	// the user's screen and for no file.
	Rejections []string `json:"-"`
}

type traffic struct {
	active, inFlight                               atomic.Int64
	answered, replayed, missing, errors, throttled atomic.Int64
	lastError                                      atomic.Value // string
	rejections                                     sync.Map     // model name → string
}

func (t *traffic) count(c *call, failed *failure) {
	switch {
	case failed == nil && c.purpose == forCanary:
	case failed == nil:
		t.answered.Add(1)
	case failed.Class == RateLimited:
		t.throttled.Add(1)
	default:
		t.errors.Add(1)
		t.lastError.Store(c.shareable(failed).Error())
	}
}

// Traffic returns the client's counters.
func (c *Client) Traffic() Traffic {
	t := &c.traffic
	now := Traffic{
		Slots: int64(c.concurrency), InFlight: t.inFlight.Load(),
		Answered: t.answered.Load(), Replayed: t.replayed.Load(), Missing: t.missing.Load(),
		Errors: t.errors.Load(), Throttled: t.throttled.Load(),
	}
	now.Batches = c.Batches()
	now.Waiting = max(t.active.Load()-now.InFlight-int64(now.Batches.Calls), 0)
	now.LastError, _ = t.lastError.Load().(string)
	for name, h := range c.healths.Range {
		if h.(*health.Model).Outage() != nil {
			now.Down = append(now.Down, name.(string))
		}
	}
	for _, words := range t.rejections.Range {
		now.Rejections = append(now.Rejections, words.(string))
	}
	slices.Sort(now.Down)
	slices.Sort(now.Rejections)
	return now
}
