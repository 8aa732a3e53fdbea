package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"hone/budget"
	"hone/llm/internal/gate"
	"hone/llm/internal/worstcase"
)

const defaultTimeout = 10 * time.Minute

// errModelDown sends back a call that was queued for a slot when an outage began.
var errModelDown = errors.New("the model is down")

// failure is an attempt's [Error], with what only the client knows about it.
type failure struct {
	Error
	news    bool // no attempt at this request had failed before
	void    bool // the reply had no text and no usage, which is how some clients report a dead server
	adapted bool // the next attempt goes without what was rejected, so this one is no failure of the model

	safeWords string // what to say in place of a Message that could quote a conversation; default: the cause
}

// treatment returns the class by whose rules the call goes on.
func (f *failure) treatment() Class {
	if f.void {
		return Transient
	}
	return f.Class
}

// mayBeBilled reports whether the model may have done the work of a failed attempt. It is false for nil.
func (f *failure) mayBeBilled() bool { return f != nil && (f.MaybeBilled || f.Class == Unusable) }

// attemptAlone is attemptOnce as an ordinary call.
func (c *call) attemptAlone(ctx context.Context) (reply Reply, failed *failure, err error) {
	leave, err := c.client.prefixes.Enter(ctx, c.prefixes)
	if err != nil {
		return Reply{}, nil, err
	}
	defer func() { leave(reply.Cost.Calls > 0) }()

	reply, failed, durable, err := c.attemptInSlot(ctx)
	if err != nil {
		return Reply{}, nil, err
	}
	// The slot is free during this wait. Writes are ordered, so its next request goes out only after it.
	if err := durable(); err != nil {
		c.client.halt(err)
		return Reply{}, nil, err
	}
	return reply, failed, nil
}

func (c *call) attemptInSlot(ctx context.Context) (_ Reply, _ *failure, durable func() error, err error) {
	client := c.client
	if most := int64(c.model.Concurrency); most > 0 { // first, so that waiting for it holds no slot and no money
		own := lazily(&client.modelSlots, c.model.Name, func() *semaphore.Weighted {
			return semaphore.NewWeighted(most)
		})
		if err := own.Acquire(ctx, 1); err != nil {
			return Reply{}, nil, nil, err
		}
		defer own.Release(1)
	}
	if err := client.slots.Acquire(ctx, 1); err != nil {
		return Reply{}, nil, nil, err
	}
	defer client.slots.Release(1)

	req := c.outgoing()
	limits := c.model.limits(req)
	likelyWorst := client.accounts.overrun(c.model).Bound(limits)
	leave, err := c.health.Exposure.Enter(ctx, client.accounts.shareOfRest(likelyWorst.Cost))
	if err != nil {
		return Reply{}, nil, nil, err
	}
	defer leave()
	limiter := client.limiter(c.model)
	worst, err := c.reserve(ctx, req, limiter)
	if err != nil {
		return Reply{}, nil, nil, err
	}

	sent := time.Now()
	reply, failed := c.complete(ctx, req)
	if failed != nil && failed.Class == RateLimited {
		limiter.Throttled(sent, failed.RetryAfter)
	}
	s := settlement{worst: worst, limits: limits, bill: c.billOf(reply, failed)}
	s.lost = s.bill == nil && failed.mayBeBilled()
	s.assess(client.accounts.overrun(c.model))
	reply, failed = c.review(req, sent, reply, failed, &s)
	return reply, failed, client.accounts.settle(c, s), nil
}

// review learns from an attempt, and makes its reply the settlement's result if it is usable.
func (c *call) review(req Request, sent time.Time, reply Reply, failed *failure, s *settlement) (Reply, *failure) {
	reply = tidy(c.withoutThinking(reply))
	reply.Cost = s.cost
	if failed == nil {
		failed = c.inspect(req, reply)
		c.learn(req, reply, failed)
	} else {
		failed.adapted = c.adaptTo(req, failed)
	}
	if failed == nil && c.purpose != forCanary {
		s.result = &reply
	}
	if failed == nil || !failed.adapted {
		c.observe(sent, reply, failed, *s)
	}
	return reply, failed
}

// billOf returns what an attempt's reply says of its cost, or nil if nothing shows that a model did any work.
// From a server that counts its tokens, a reply with neither text nor counts is not a model's.
func (c *call) billOf(reply Reply, failed *failure) *worstcase.Bill {
	if reply.Usage == (budget.Usage{}) && reply.Cost.USD <= 0 &&
		(failed != nil || c.purpose != forProbe && reply.isVoid() && c.client.accounts.reportsUsage(c.model)) {
		return nil
	}
	return &worstcase.Bill{
		Usage: reply.Usage, Price: c.model.servedPrice(reply), USD: reply.Cost.USD,
		Wrote: !c.model.Decides && len(reply.Message.Text) >= BytesPerToken || len(reply.Message.ToolCalls) > 0,
		Probe: c.purpose != forResult,
	}
}

// reserve clears an attempt for sending: its worst case is held, the rate allows it, and the
// journal would count it as spent if the process died.
func (c *call) reserve(ctx context.Context, req Request, limiter *gate.Limiter) (worstcase.Bound, error) {
	accounts := c.client.accounts
	for {
		worst := accounts.overrun(c.model).Bound(c.model.limits(req))
		if err := c.cleared(ctx); err != nil {
			return worstcase.Bound{}, err
		}
		if err := accounts.ledger.Reserve(ctx, worst.Cost); err != nil {
			return worstcase.Bound{}, err
		}
		err := limiter.Wait(ctx, int(likely.input(req))+req.MaxTokens) // providers count the whole cap
		err = cmp.Or(err, c.cleared(ctx))
		if err == nil && accounts.overrun(c.model).Bound(c.model.limits(req)) == worst {
			if err = accounts.send(c, worst); err == nil {
				return worst, nil
			}
			c.client.halt(err)
		}
		accounts.ledger.Settle(worst.Cost, budget.Amount{})
		if err != nil {
			return worstcase.Bound{}, err
		}
		// The model overran its bounds while this attempt waited, so it needs a larger reservation.
	}
}

func (c *call) cleared(ctx context.Context) error {
	if err := c.client.stopped(ctx); err != nil {
		return err
	}
	if c.purpose == forResult && c.health.Outage() != nil {
		return errModelDown
	}
	return nil
}

// complete asks the provider. Cancelling ctx does not stop it, as the reply is being paid for.
func (c *call) complete(ctx context.Context, req Request) (Reply, *failure) {
	timeout := cmp.Or(c.model.Timeout, defaultTimeout)
	if c.purpose != forResult {
		timeout = probeTimeout(timeout)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	c.client.traffic.inFlight.Add(1)
	defer c.client.traffic.inFlight.Add(-1)

	reply, err := c.model.Provider.Complete(ctx, req)
	failed := asFailure(err)
	if _, classified := errors.AsType[*Error](err); err != nil && !classified && ctx.Err() != nil {
		failed.Message = fmt.Sprintf("no reply within %v", timeout)
		failed.safeWords = failed.Message
	}
	return reply, failed
}

// asFailure returns a provider's error as a failure, and nil for nil.
func asFailure(err error) *failure {
	if err == nil {
		return nil
	}
	if classified, is := errors.AsType[*Error](err); is {
		return &failure{Error: *classified}
	}
	if request, is := errors.AsType[*url.Error](err); is {
		err = request.Err // the address may hold a key
	}
	return &failure{Class: Transient, Message: err.Error(), MaybeBilled: true}
}

// tidy returns a provider's reply exactly as the journal
// will give it back, so that a request which quotes it has the same key after a resume.
func tidy(reply Reply) Reply {
	message := &reply.Message
	message.Role, message.Text = Assistant, strings.ToValidUTF8(message.Text, "\uFFFD")
	if message.ProviderState != nil {
		message.ProviderState, _ = json.Marshal(message.ProviderState) // what is not JSON is dropped
	}
	reply.Finish = cmp.Or(reply.Finish, Complete)
	return reply
}

func (r Reply) isEmpty() bool {
	return strings.TrimSpace(r.Message.Text) == "" && len(r.Message.ToolCalls) == 0
}

func (r Reply) isVoid() bool {
	return r.isEmpty() && cmp.Or(r.Finish, Complete) == Complete && r.Usage == (budget.Usage{})
}

// inspect returns why a reply cannot be the call's result, or nil.
func (c *call) inspect(req Request, reply Reply) *failure {
	unusable := func(cause Cause, message string) *failure {
		return &failure{Class: Unusable, Cause: cause, Message: message, safeWords: message}
	}
	silent := reply.Usage.Input > 0 && reply.Usage.Output == 0 // by the server's own count
	switch {
	case c.purpose != forProbe && reply.isVoid():
		failed := unusable(CauseOutage, "the reply is empty")
		failed.void = true
		return failed
	case c.purpose != forResult:
		return nil
	case reply.isEmpty() && reply.Finish == CutOff && !silent:
		return unusable(CauseThinking, fmt.Sprintf(
			"the model spent all %d output tokens on thinking and wrote no reply: raise max_tokens for %s",
			req.MaxTokens, c.model.Name))
	case reply.isEmpty() && reply.Finish != Refused:
		return unusable(CauseUnusable, "the reply is empty")
	case req.Accept == nil:
		return nil
	}
	err := req.Accept(reply)
	if err == nil {
		return nil
	}
	failed := &failure{Class: Unusable, Message: err.Error()}
	switch reply.Finish {
	case CutOff:
		failed.safeWords = fmt.Sprintf("the reply was cut off at max_tokens, %d", req.MaxTokens)
		failed.Message += " (" + failed.safeWords + ")"
	case Refused:
		failed.Cause = CauseRefused
	}
	return failed
}
