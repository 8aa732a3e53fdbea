package provider

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"hone/budget"
	"hone/llm"
	"hone/llm/internal/batch"
)

// completer speaks one protocol, through its connection's HTTP client.
// An error that is not an [*llm.Error] is classed by how far the attempt had got.
type completer interface {
	complete(ctx context.Context, req llm.Request) (llm.Reply, error)
}

// connection is the [llm.Provider] of every built-in model. It holds all that does not depend on the protocol.
type connection struct {
	spec     Spec
	kind     kind
	address  *url.URL
	client   *http.Client
	protocol completer
	batches  batch.Service // nil if the provider has none
	redact   func(string) string
	keyless  bool

	price            *budget.Price
	marker           marker
	fixedTemperature bool
	fallbacks        atomic.Uint32 // those in use
}

func connect(spec Spec, address *url.URL) (c *connection, err error) {
	k, key := spec.kind(), firstSet(spec.keyVariables(address))
	transport := newTransport(k.keyHeader, key, spec.ExtraBody)
	c = &connection{
		spec: spec, kind: k, address: address, redact: redactor(key), keyless: key == "",
		client: &http.Client{Transport: transport},
		price:  spec.price(spec.terms(address)), marker: spec.cacheMarker(),
		fixedTemperature: spec.Temperature == nil && spec.fixesTemperature(),
	}
	c.batches = c.connectBatches(transport)
	c.protocol, err = k.protocol.connect(c)
	return c, err
}

// Complete implements [llm.Provider]. With a failure it returns what the server has said of the cost.
func (c *connection) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if c.fixedTemperature {
		req.Temperature = nil
	}
	for {
		used := fallback(c.fallbacks.Load())
		ctx, attempt := beginAttempt(ctx)
		reply, err := c.protocol.complete(ctx, req)
		if attempt.rejection != nil && c.fallBack(attempt.rejection, used) {
			continue
		}
		reply.Message.Role = llm.Assistant
		for _, stated := range []*string{&reply.Served, &reply.Refusal, &reply.Tier, &reply.Region} {
			*stated = printable(c.redact(*stated))
		}
		reply.Region = cmp.Or(reply.Region, c.kind.region(c.address))
		if err == nil {
			return reply, nil
		}
		failure := attempt.failure(err)
		failure.Message = printable(c.redact(failure.Message))
		if c.keyless && failure.Status == http.StatusUnauthorized {
			failure.Message += " (no key was sent: name the variable that holds it in api_key_env)"
		}
		reply.Message = llm.Message{}
		return reply, failure
	}
}

// redactor returns a function that removes key from a server's words, which sometimes quote it.
func redactor(key string) func(string) string {
	if key == "" {
		return func(text string) string { return text }
	}
	inJSON := strings.ReplaceAll(key, "/", `\/`)
	return strings.NewReplacer(key, "[key]", url.QueryEscape(key), "[key]", inJSON, "[key]").Replace
}

// printable makes one short line of a server's words, safe for a terminal.
func printable(text string) string {
	const limit = 500
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	if text = strings.Join(words, " "); len(text) > limit {
		text = text[:limit] + "..."
	}
	return strings.ToValidUTF8(text, "")
}

// loadedModel is a model as a llama.cpp server names it in its replies.
type loadedModel struct{ address, name string }

// firstAskedFor maps each loadedModel to the id that first got a reply from it.
var firstAskedFor sync.Map

// checkLoaded refuses a second id for one loaded model. llama.cpp answers to any id, so a target
// and a judge that were given one server by mistake would be one model, and nothing would say so.
func (c *connection) checkLoaded(name string) error {
	if name == "" {
		return nil
	}
	first, _ := firstAskedFor.LoadOrStore(loadedModel{c.address.String(), name}, c.spec.Model)
	if llm.Same(&llm.Model{ID: first.(string)}, &llm.Model{ID: c.spec.Model}) {
		return nil
	}
	return &llm.Error{Class: llm.Misconfigured, Message: fmt.Sprintf(
		"the server at %s answers both %s and %s with %s: give each model its own server, or both the same `model`",
		c.address, first, c.spec.Model, name)}
}
