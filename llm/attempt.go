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

	"hone/budget"
	"hone/llm/internal/gate"
)

const defaultTimeout = 10 * time.Minute

// errModelDown sends back a call that was queued for a slot when an outage began.
var errModelDown = errors.New("the model is down")

// failure is an attempt's [Error], with what only the client knows about it.
type failure struct {
	Error
	news bool // no attempt at this request had failed before
	void bool // the reply had no text and no usage, which is how some clients report a dead server

	adapted bool // the next attempt goes without what was rejected, so this one is no failure of the model
}

// treatment returns the class by whose rules the call goes on.
func (f *failure) treatment() Class {
	if f.void {
		return Transient
	}
	return f.Class
}

// attemptOnce sends the request once, and returns when the outcome is durable.
// It returns an error if it could not send the request or journal the outcome.
func (c *call) attemptOnce(ctx context.Context) (reply Reply, failed *failure, err error) {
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
	if err := client.slots.Acquire(ctx, 1); err != nil {
		return Reply{}, nil, nil, err
	}
	defer client.slots.Release(1)

	req := c.outgoing()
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
	result := settlement{sent: req, reply: tidy(c.withoutThinking(reply))}
	result.billed = failed == nil || failed.Class == Unusable || reply.Usage != (budget.Usage{})
	result.lost = !result.billed && failed.MaybeBilled
	if result.billed {
		result.reply.Cost, result.confirmed = worst.charge(c.model, reply)
	}
	if failed == nil {
		failed = c.inspect(req, result.reply)
		c.learn(req, result.reply, failed)
	} else {
		failed.adapted = c.adaptTo(req, failed)
	}
	result.kept = failed == nil && c.purpose != forCanary
	if failed == nil || !failed.adapted {
		c.observe(failed, result.billed)
	}
	return result.reply, failed, client.accounts.settle(c, worst, result), nil
}

// reserve clears an attempt for sending: its worst case is held, the rate allows it, and the
// journal would count it as spent if the process died.
func (c *call) reserve(ctx context.Context, req Request, limiter *gate.Limiter) (bound, error) {
	accounts := c.client.accounts
	for {
		known := accounts.overrun(c.model)
		worst := known.bound(c.model, req)
		if err := c.cleared(ctx); err != nil {
			return bound{}, err
		}
		if err := accounts.ledger.Reserve(ctx, worst.Cost); err != nil {
			return bound{}, err
		}
		err := limiter.Wait(ctx, int(likely.input(req))+req.MaxTokens) // providers count the whole cap
		if err = cmp.Or(err, c.cleared(ctx)); err == nil && accounts.overrun(c.model) == known {
			if err = accounts.send(c, worst); err == nil {
				return worst, nil
			}
			c.client.halt(err)
		}
		accounts.ledger.Settle(worst.Cost, budget.Amount{})
		if err != nil {
			return bound{}, err
		}
		// The model overran its bounds while this attempt waited, so it needs a larger reservation.
	}
}

func (c *call) cleared(ctx context.Context) error {
	if err := c.client.stopped(ctx); err != nil {
		return err
	}
	if c.purpose == forResult && c.health.outage() != nil {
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
	if err == nil {
		return reply, nil
	}
	if classified, is := errors.AsType[*Error](err); is {
		return reply, &failure{Error: *classified}
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("no reply within %v", timeout)
	} else if request, is := errors.AsType[*url.Error](err); is {
		err = request.Err // the address may hold a key
	}
	return reply, &failure{Error: Error{Class: Transient, Message: err.Error(), MaybeBilled: true}}
}

// tidy returns a provider's reply without its cost, and exactly as the journal
// will give it back, so that a request which quotes it has the same key after a resume.
func tidy(reply Reply) Reply {
	message := &reply.Message
	message.Role, message.Text = Assistant, strings.ToValidUTF8(message.Text, "\uFFFD")
	if message.ProviderState != nil {
		message.ProviderState, _ = json.Marshal(message.ProviderState) // what is not JSON is dropped
	}
	reply.Finish, reply.Cost = cmp.Or(reply.Finish, Complete), budget.Amount{}
	return reply
}

// inspect returns why a reply cannot be the call's result, or nil.
func (c *call) inspect(req Request, reply Reply) *failure {
	empty := strings.TrimSpace(reply.Message.Text) == "" && len(reply.Message.ToolCalls) == 0
	silent := reply.Usage.Input > 0 && reply.Usage.Output == 0 // by the server's own count
	switch {
	case c.purpose != forProbe && empty && reply.Finish == Complete && reply.Usage == (budget.Usage{}):
		return &failure{Error: Error{Class: Unusable, Cause: CauseOutage, Message: "the reply is empty"}, void: true}
	case c.purpose != forResult:
	case empty && reply.Finish == CutOff && !silent:
		message := fmt.Sprintf("the model spent all %d output tokens on thinking and wrote no reply: raise max_tokens for %s", req.MaxTokens, c.model.Name)
		return &failure{Error: Error{Class: Unusable, Cause: CauseThinking, Message: message}}
	case empty && reply.Finish != Refused:
		return &failure{Error: Error{Class: Unusable, Message: "the reply is empty"}}
	case req.Accept != nil:
		if err := req.Accept(reply); err != nil {
			message := err.Error()
			if reply.Finish == CutOff {
				message += fmt.Sprintf(" (the reply was cut off at max_tokens, %d)", req.MaxTokens)
			}
			return &failure{Error: Error{Class: Unusable, Message: message}}
		}
	}
	return nil
}
