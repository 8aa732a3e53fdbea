package llm

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	probeTokens      = 16
	longProbeTokens  = 512
	probeTemperature = 0.5
	probeAttempts    = 6
	probePatience    = 30 * time.Second // no further attempt starts after this
)

// probeTimeout shortens a model's timeout for a tiny call, which may still have to wait in a queue
// or for a local server to load the model.
func probeTimeout(usual time.Duration) time.Duration { return min(usual, max(usual/5, 2*time.Minute)) }

// probeSchema is as simple as a schema can be, so a server that rejects it takes none.
var probeSchema = &Schema{Name: "probe", Definition: []byte(
	`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"],"additionalProperties":false}`)}

// Probe makes one tiny call, to show before any real spending that the model can be reached with its key and
// settings, and to learn its [Traits]. If the reply is cut off, a longer one shows whether and how much the model
// thinks. Probes are journaled, so a resumed run does not pay for them again. Probe refuses an unknown price under
// a cap in dollars, and pauses the client if the model does not answer.
func (c *Client) Probe(ctx context.Context, role Role, m *Model) error {
	if probed := c.traits.afterProbe.Load(); probed != nil {
		defer (*probed)()
	}
	c.queue.Attach(c.queued(m))
	reply, err := c.probe(ctx, role, m, probeTokens)
	if err != nil {
		return err
	}
	c.checkBatches(ctx, m)
	m.noteThinking(reply)
	if reply.Finish != CutOff || !c.Traits(m).Probed || m.MaxTokens > 0 || m.ReasoningTokens > 0 {
		return nil
	}
	if reply, err = c.probe(ctx, role, m, longProbeTokens); err == nil {
		m.noteThinking(reply)
	}
	return err
}

// AfterProbe has f called at the end of each probe, so that [Client.Notes] can be shown before any real spending.
func (c *Client) AfterProbe(f func()) { c.traits.afterProbe.Store(&f) }

// probe adds the parts of a real request, to see whether the server takes them. They are no part of the call's key.
func (c *Client) probe(ctx context.Context, role Role, m *Model, maxTokens int) (Reply, error) {
	probe := c.newCall(m, probeRequest(m, role, forProbe, maxTokens))
	probe.purpose = forProbe
	probe.request.System, probe.request.Temperature = "Be brief.", new(probeTemperature)
	if role != Target && !m.Decides {
		probe.request.Schema = probeSchema
	}
	return probe.do(ctx, probe.retryBriefly)
}

// newCanary returns a call that shows whether a model answers at all.
func (c *Client) newCanary(role Role, m *Model) *call {
	canary := c.newCall(m, probeRequest(m, role, forCanary, probeTokens))
	canary.purpose = forCanary
	return canary
}

func probeRequest(m *Model, role Role, purpose purpose, maxTokens int) Request {
	var questions []string
	if m.Decides {
		questions = []string{"Is this a short message?"}
	}
	return Request{
		Questions: questions,
		Role:      role,
		Messages:  []Message{{Role: User, Text: "Reply with the word OK."}},
		MaxTokens: maxTokens,
		Repeat:    -int(purpose), // no other call has this key
	}
}

// Probed is what a probe has told a model's estimates.
type Probed struct {
	ThinkingTokens int32 `json:"thinking_tokens"`
	NoBatches      int32 `json:"no_batches"`
}

// Probed returns what probes have told the model's estimates so far.
func (m *Model) Probed() Probed {
	return Probed{atomic.LoadInt32(&m.probeThinking), atomic.LoadInt32(&m.noBatches)}
}

// Restore makes the model's estimates those of an earlier process, for an engine that replays decisions made on them.
func (m *Model) Restore(p Probed) {
	atomic.StoreInt32(&m.probeThinking, p.ThinkingTokens)
	atomic.StoreInt32(&m.noBatches, p.NoBatches)
}

// noteThinking lets estimates allow for the thinking in a probe's reply.
func (m *Model) noteThinking(reply Reply) {
	if reply.thought() {
		unseen := reply.Usage.Output - int64(len(reply.Message.Text))/BytesPerToken
		atomic.StoreInt32(&m.probeThinking, int32(min(max(reply.Usage.Reasoning, unseen, 1), thinkingRoom)))
	}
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
			if failed.Class == Unusable { // the cap may be too small for the schema
				c.request.Schema = nil
			}
			if faults++; faults == probeAttempts || time.Since(started) > probePatience {
				return Reply{}, c.client.pause(c.named(failed),
					c.serverHint("check that the server of "+c.model.Name+" is running and that its address is right"))
			}
		}
		if err := sleep(ctx, failed.RetryAfter+backoff(tries)); err != nil {
			return Reply{}, err
		}
	}
}
