package llm

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Traffic is what a [Client] is doing, and what it has done since this process opened the run.
type Traffic struct {
	Slots    int64 `json:"slots"`
	InFlight int64 `json:"in_flight"`
	Waiting  int64 `json:"waiting"` // calls held up by the slots, the budget, the rate or a retry

	Answered  int64 `json:"answered"`  // calls that got their result from a model
	Replayed  int64 `json:"replayed"`  // calls that got it from the journal
	Missing   int64 `json:"missing"`   // calls that failed for good
	Errors    int64 `json:"errors"`    // failed attempts, other than 429s
	Throttled int64 `json:"throttled"` // 429s

	LastError string   `json:"last_error,omitempty"` // it quotes no conversation; escape it for display
	Down      []string `json:"down,omitempty"`       // the models whose calls are waiting out an outage

	// Rejections holds the server's words for the first request that each model rejected without a known cause.
	// They can quote a conversation, so they are for the user's own screen and for no file.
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
	now.Waiting = max(t.active.Load()-now.InFlight, 0)
	now.LastError, _ = t.lastError.Load().(string)
	for name, h := range c.healths.Range {
		if h.(*health).outage() != nil {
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
