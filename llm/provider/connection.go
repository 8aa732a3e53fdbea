package provider

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"unicode"

	"hone/llm"
)

// dialect speaks one server's protocol, through its connection's HTTP client.
// An error that is not an [*llm.Error] is classed by how far the attempt had got.
type dialect interface {
	complete(ctx context.Context, req llm.Request) (llm.Reply, error)
}

// connection is the [llm.Provider] of every built-in model. It holds all that does not depend on the protocol.
type connection struct {
	spec    Spec
	address *url.URL
	client  *http.Client
	dialect dialect
	redact  func(string) string
	keyless bool

	fixedTemperature bool
	// supports maps an optional feature to whether the server takes it, once an attempt has shown that.
	supports sync.Map
}

func connect(spec Spec, address *url.URL) (*connection, error) {
	k, key := kinds[spec.Provider], firstSet(spec.keyVariables(address))
	c := &connection{
		spec: spec, address: address, redact: redactor(key), keyless: key == "",
		client:           &http.Client{Transport: newTransport(k.keyHeader, key, spec.ExtraBody)},
		fixedTemperature: spec.fixesTemperature(),
	}
	var err error
	switch spec.Provider {
	case "anthropic":
		c.dialect = newClaude(c)
	case "gemini":
		c.dialect, err = newGemini(c)
	case "ollama":
		c.dialect = newOllama(c)
	default:
		c.dialect = newOpenAI(c)
	}
	return c, err
}

// Complete implements [llm.Provider].
func (c *connection) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	req = c.withoutUnsupported(req)
	ctx, attempt := beginAttempt(ctx)
	reply, err := c.dialect.complete(ctx, req)
	if err != nil {
		failure := attempt.failure(err)
		if attempt.complaint != nil && c.learn(attempt.complaint, failure.Class, req) {
			failure.Class = llm.Transient
		}
		failure.Message = printable(c.redact(failure.Message))
		if c.keyless && attempt.complaint != nil && attempt.complaint.status == http.StatusUnauthorized {
			failure.Message += " (no key was sent: name the variable that holds it in api_key_env)"
		}
		return llm.Reply{}, failure
	}
	if req.Schema != nil {
		c.supports.Store(schemaFeature(req.Schema), true)
	}
	reply.Message.Role = llm.Assistant
	return reply, nil
}

// redactor returns a function that removes key from a server's words, which sometimes quote it.
func redactor(key string) func(string) string {
	if key == "" {
		return func(text string) string { return text }
	}
	return strings.NewReplacer(key, "[key]", url.QueryEscape(key), "[key]", strings.ReplaceAll(key, "/", `\/`), "[key]").Replace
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
