package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"hone/budget"
	"hone/internal/fault"
	"hone/llm/internal/batch"
	"hone/llm/internal/worstcase"
)

// A batch is another transport for an attempt. Its results are booked and journaled when it ends, whoever waits for
// them, and each call then judges its own as it would an ordinary reply.

// Tuning of batches. All are guesses.
const (
	mostBatchTries = 2 // after which a call goes as an ordinary one
	capPerReply    = 4 // a request's cap is about this many times its reply
	mostHeadroom   = 0.2
	// A typical request, for comparing worst cases with costs.
	typicalInputBytes, typicalCap = 6000, 512
)

// batchTier is the [Reply.Tier] of a reply from a batch.
const batchTier = "batch"

var errCancelled = fmt.Errorf("the run's batches are being cancelled: %w", context.Canceled)

// batcher is a Provider whose server may have a batch API. Only the built-in ones can be.
type batcher interface {
	// BatchService returns nil if it has none.
	BatchService() batch.Service
	// EncodeRequest and DecodeReply are the two halves of Complete, without the network.
	EncodeRequest(Request) ([]byte, error)
	DecodeReply([]byte) (Reply, error)
}

func (m *Model) batcher() batcher {
	if provider, is := m.Provider.(batcher); is && provider.BatchService() != nil {
		return provider
	}
	return nil
}

// Batched reports whether the model's calls are to wait for batches, which take hours. Those who make them should
// then make many at once. The writer's calls and requests with tools are never batched: each depends on the last.
func (m *Model) Batched() bool { return m != nil && m.BatchRate > 0 && m.batcher() != nil }

// batches reports whether req goes in a batch, as far as is known of the server.
func (m *Model) batches(req Request) bool {
	return m.Batched() && atomic.LoadInt32(&m.noBatches) == 0 && req.Role != Writer && len(req.Tools) == 0 &&
		!slices.ContainsFunc(req.Messages, func(m Message) bool { return len(m.ToolCalls) > 0 })
}

// priceOf returns the price at which req is likely to be bought.
func (m *Model) priceOf(req Request) budget.Price {
	if m.batches(req) {
		return m.Terms.InBatch(m.price(), m.BatchRate)
	}
	return m.price()
}

// BatchHeadroom returns the share of a cap in dollars that a plan for these models must leave over. A batch holds
// its worst case for hours, so the last of a budget is spent on ordinary calls, at their higher price.
func BatchHeadroom(models ...*Model) float64 {
	typical := Request{MaxTokens: typicalCap, Schema: probeSchema}
	typical.System = string(make([]byte, typicalInputBytes))
	var worst, likely, alone float64
	for _, m := range models {
		if m.Batched() {
			usage := m.likelyUsage(typical, typicalCap/capPerReply)
			worst, likely = worst+m.WorstCase(typical).USD, likely+m.priceOf(typical).Cost(usage).USD
			alone += m.price().Cost(usage).USD
		}
	}
	if likely == 0 {
		return 0
	}
	return min(batch.LeastShare*worst/likely*(1-likely/alone), mostHeadroom)
}

// Batches is what a run has with its providers' batch services.
type Batches struct {
	Running int           `json:"running"` // batches, which go on while no process has the run open
	Calls   int           `json:"calls"`   // in them
	Held    budget.Amount `json:"held"`    // their worst case: held against the caps, and not yet spent
	// Undeleted counts the batches that have been read, and that the provider still keeps.
	Undeleted int      `json:"undeleted,omitempty"`
	Models    []string `json:"models,omitempty"` // of both kinds
	// Turnarounds is how many batches this process has waited for one after another.
	Turnarounds int `json:"turnarounds"`
}

// Batches returns the state of the run's batches.
func (c *Client) Batches() Batches {
	s := c.queue.Status()
	return Batches{s.Running, s.Calls, s.Held, s.Undeleted, s.Models, s.Turnarounds}
}

// CancelBatches stops the client and the running batches of these models. It returns once the calls that they had
// finished are paid for and journaled, and the providers' copies are deleted. That can take ten minutes.
// A batch that its provider no longer knows is charged its worst case.
func (c *Client) CancelBatches(ctx context.Context, models ...*Model) error {
	c.halt(errCancelled)
	queued := make([]*batch.Model, len(models))
	for i, m := range models {
		queued[i] = c.queued(m)
	}
	return c.queue.Cancel(ctx, queued...)
}

func (c *Client) openQueue() (err error) {
	c.queue, err = batch.Open(batch.Options{
		Journal: c.journal, Ledger: c.accounts.ledger, Running: c.running,
		Active: func() int { return int(c.traffic.active.Load()) },
		Stop: func(err error) {
			if hint := fault.Hint(err); hint != "" {
				_ = c.pause(err, hint)
			}
			c.halt(err)
		},
	})
	return err
}

// queued returns the model as the queue knows it, or nil if it has no batch service.
func (c *Client) queued(m *Model) *batch.Model {
	if m.batcher() == nil {
		return nil
	}
	return &batch.Model{
		Name: m.Name, Rate: m.BatchRate, Service: m.batcher().BatchService(),
		Book: func(b *batch.Batch, results []batch.Result, also map[string][]byte) error {
			return c.book(m, b, results, also)
		},
		Unavailable: func(err error) { c.withoutBatches(m, err) },
	}
}

// checkBatches finds out, for nothing, whether a model's server has the batch API that it is to use.
func (c *Client) checkBatches(ctx context.Context, m *Model) {
	if !m.Batched() || c.stopped(ctx) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	if _, err := m.batcher().EncodeRequest(probeRequest(m, Target, forProbe, probeTokens)); err != nil {
		c.withoutBatches(m, err)
	} else if err := m.batcher().BatchService().Check(ctx); batch.IsFinal(err) {
		c.withoutBatches(m, err)
	}
}

func (c *Client) withoutBatches(m *Model, why error) {
	atomic.StoreInt32(&m.noBatches, 1)
	c.traffic.rejections.LoadOrStore(batchTier+" "+m.Name,
		fmt.Sprintf("%s takes no batches, so it is called as usual, at the full price (%v).", m.Name, why))
}

// arrival is a batch's result for one call, which is booked and has yet to be judged. Its JSON is part of the
// run format.
type arrival struct {
	Reply     Reply `json:"reply"`
	MaxTokens int   `json:"max_tokens"`
	Billed    bool  `json:"billed,omitempty"`
	Overran   bool  `json:"overran,omitempty"`
	// Rejected stands for a free rejection, which an ordinary call can adapt to.
	Rejected bool `json:"rejected,omitempty"`
}

// book settles a batch that has ended, and journals its results.
func (c *Client) book(m *Model, b *batch.Batch, results []batch.Result, also map[string][]byte) error {
	line := &call{client: c, model: m, request: Request{Role: Role(b.Role)}}
	known, price := c.accounts.overrun(m), m.Terms.InBatch(m.price(), b.Rate)
	write, settlements := entries{encoded: also}, make([]settlement, len(results))
	for i, result := range results {
		sent, key := b.Lines[i], arrivalKeys+string(b.Lines[i].Key)
		s := &settlements[i]
		s.worst, s.lost = sent.Worst, result.Lost
		s.limits = worstcase.Limits{Input: sent.Input, Output: sent.Output, Price: price}
		switch {
		case result.Status == http.StatusOK:
			reply, err := m.batcher().DecodeReply(result.Body)
			failed := asFailure(err)
			reply.Tier = ""
			if s.bill = line.billOf(reply, failed); s.bill != nil {
				s.bill.Price = m.Terms.InBatch(s.bill.Price, b.Rate)
			}
			s.lost = s.bill == nil && failed.mayBeBilled()
			if s.assess(known); failed == nil {
				reply.Tier, reply.Cost, s.result = batchTier, s.cost, &reply
				write.add(key, arrival{reply, int(sent.Output), s.bill != nil, s.overran, false})
			}
		case result.Status/100 == 4 && result.Status != http.StatusTooManyRequests:
			write.add(key, arrival{Rejected: true})
		case result.Status != 0:
			c.traffic.errors.Add(1)
			c.traffic.lastError.Store(fmt.Sprintf("%s %s: failed in a batch (HTTP %d)", b.Role, m.Name, result.Status))
		default:
			s.assess(known)
		}
	}
	return c.accounts.update(line, &write, func(a *account, also *entries) {
		before := a.Spent
		for _, s := range settlements {
			c.accounts.apply(a, s, also)
		}
		c.accounts.ledger.Settle(b.Worst, a.Spent.Sub(before))
	})()
}

// attemptOnce sends the request once, in a batch or alone, and returns when the outcome is durable.
// It returns an error if it could not send the request or journal the outcome.
func (c *call) attemptOnce(ctx context.Context) (Reply, *failure, error) {
	queue, batched := c.client.queue, c.model.batches(c.request)
	if c.purpose != forResult || c.model.batcher() == nil || !batched && !queue.Used() {
		return c.attemptAlone(ctx)
	}
	queue.Attach(c.client.queued(c.model))
	for {
		arrived, err := c.awaitArrival(ctx)
		switch {
		case err != nil:
			return Reply{}, nil, err
		case arrived != nil && !arrived.Rejected:
			c.batchTries = max(c.batchTries, 1)
			return c.take(*arrived)
		case arrived != nil || !c.model.batches(c.request) || c.batchTries >= mostBatchTries:
			return c.attemptAlone(ctx)
		}
		first, err := c.goesFirst(ctx)
		if first {
			return c.attemptFirst(ctx)
		}
		if err := cmp.Or(err, c.client.stopped(ctx)); err != nil {
			return Reply{}, nil, err
		}
		// Any other error is ctx's or the batch's, which the next wait returns too.
		if err := queue.Send(ctx, c.batchRequest(orderOf(ctx))); errors.Is(err, batch.ErrAlone) {
			return c.attemptAlone(ctx)
		}
		c.batchTries++
	}
}

// awaitArrival waits for the batch that the call is in, if any, and returns its result or nil. When the run's time
// is up its batches are cancelled, as they would otherwise spend money on a run that has ended.
func (c *call) awaitArrival(ctx context.Context) (*arrival, error) {
	err := cmp.Or(c.client.queue.Await(ctx, c.key), ctx.Err())
	if err != nil && errors.Is(context.Cause(c.client.running), budget.ErrExhausted) {
		err = c.client.queue.Cancel(context.WithoutCancel(ctx))
	}
	if err != nil {
		return nil, err
	}
	data, _, err := c.client.journal.Get(arrivalKeys + c.key)
	if err != nil || len(data) == 0 {
		return nil, err
	}
	return decode[*arrival](data)
}

// goesFirst waits until the model has given a result in the call's role, or it is this call's turn to try for one,
// in which case it holds the Scout. One ordinary call shows at once what would fail a whole batch, or pass its bounds.
func (c *call) goesFirst(ctx context.Context) (bool, error) {
	if c.health.Streak(c.roleKey()).Proven {
		return false, nil
	}
	select {
	case c.health.Scout <- struct{}{}:
	case <-ctx.Done():
		return false, ctx.Err()
	}
	if c.health.Streak(c.roleKey()).Proven {
		<-c.health.Scout
		return false, nil
	}
	return true, nil
}

func (c *call) attemptFirst(ctx context.Context) (Reply, *failure, error) {
	defer func() { <-c.health.Scout }()
	return c.attemptAlone(ctx)
}

func (c *call) batchRequest(order uint64) batch.Request {
	m, req := c.model, c.outgoing()
	limits := m.limits(req)
	limits.Price = m.priceOf(req)
	usage := m.likelyUsage(req, cmp.Or(c.request.MaxTokens, defaultMaxTokens)/capPerReply)
	return batch.Request{
		Key: c.key, Model: m.Name, Role: string(req.Role), Order: order, Retry: c.batchTries > 0,
		Encode: func() ([]byte, error) { return m.batcher().EncodeRequest(req) },
		Costs: func() batch.Costs {
			worst := c.client.accounts.overrun(m).Bound(limits)
			line := batch.Line{Input: limits.Input, Output: limits.Output, Worst: worst}
			return batch.Costs{Line: line, Likely: limits.Price.Cost(usage), Alone: m.price().Cost(usage)}
		},
	}
}

// take judges a batch's result as the call's own attempt.
func (c *call) take(arrived arrival) (Reply, *failure, error) {
	req := c.outgoing()
	req.MaxTokens = arrived.MaxTokens
	s := settlement{cost: arrived.Reply.Cost, overran: arrived.Overran}
	if arrived.Billed {
		s.bill = new(worstcase.Bill)
	}
	reply, failed := c.review(req, time.Now(), arrived.Reply, nil, &s)
	if s.result != nil {
		c.record = record{Reply: s.result}
	}
	err := c.client.accounts.post(c, c.record, func(a *account, also *entries) {
		also.encoded[arrivalKeys+c.key] = nil
		if s.result == nil {
			a.Wasted = a.Wasted.Add(s.cost)
		}
	})()
	if err != nil {
		c.client.halt(err)
		return Reply{}, nil, err
	}
	return reply, failed, nil
}
