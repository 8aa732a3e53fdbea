package llm

import (
	"context"
	"time"
)

const (
	probeTokens   = 16
	probeAttempts = 6
	probePatience = 30 * time.Second // no further attempt starts after this
)

// probeTimeout shortens a model's timeout for a tiny call, which may still have to wait in a queue
// or for a local server to load the model.
func probeTimeout(usual time.Duration) time.Duration { return min(usual, max(usual/5, 2*time.Minute)) }

// Probe makes one tiny call, to show before any real spending that the model can be reached with
// its key and settings. It is journaled, so a resumed run does not pay for it again. It refuses an
// unknown price under a cap in dollars, and pauses the client if the model does not answer.
func (c *Client) Probe(ctx context.Context, role Role, m *Model) error {
	probe := c.newProbe(role, m, forProbe)
	_, err := probe.do(ctx, probe.retryBriefly)
	return err
}

func (c *Client) newProbe(role Role, m *Model, purpose purpose) *call {
	probe := c.newCall(m, Request{
		Role:      role,
		Messages:  []Message{{Role: User, Text: "Reply with the word OK."}},
		MaxTokens: probeTokens,
		Repeat:    -int(purpose), // no other call has this key
	})
	probe.purpose = purpose
	return probe
}

// retryBriefly does not wait out an outage: at the start, that is more likely a wrong address.
func (c *call) retryBriefly(ctx context.Context) (Reply, error) {
	started := time.Now()
	for tries, faults := 1, 0; ; tries++ {
		reply, failed, err := c.attempt(ctx)
		if err != nil || failed == nil {
			return reply, err
		}
		if err := c.pauseFor(failed, started); err != nil {
			return Reply{}, err
		}
		switch failed.Class {
		case RateLimited:
		case Rejected, TooLong: // not for the sake of this input
			return Reply{}, c.client.pause(c.named(failed), c.settingsHint())
		default:
			if faults++; faults == probeAttempts || time.Since(started) > probePatience {
				return Reply{}, c.client.pause(c.named(failed),
					"check that the server of "+c.model.Name+" is running and that its address is right")
			}
		}
		if err := sleep(ctx, failed.RetryAfter+backoff(tries)); err != nil {
			return Reply{}, err
		}
	}
}
