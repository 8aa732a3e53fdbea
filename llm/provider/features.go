package provider

import (
	"net/http"
	"strings"

	"hone/llm"
)

// Optional parts of a request, which are sent until the server turns them down.
const (
	temperatureFeature = "temperature"
	maxTokensFeature   = "max_tokens" // as opposed to max_completion_tokens
)

// schemaFeature is per schema, since a server may take one and balk at another.
func schemaFeature(s *llm.Schema) string { return "schema " + s.Name }

func (c *connection) offers(feature string) bool {
	supported, known := c.supports.Load(feature)
	return !known || supported.(bool)
}

// withoutUnsupported drops what the model does not take. A temperature that the user set is never dropped.
func (c *connection) withoutUnsupported(req llm.Request) llm.Request {
	if c.spec.Temperature == nil && (c.fixedTemperature || !c.offers(temperatureFeature)) {
		req.Temperature = nil
	}
	if req.Schema != nil && !c.offers(schemaFeature(req.Schema)) {
		req.Schema = nil
	}
	return req
}

// learn notes an optional feature that the server turned down, and reports whether the next attempt will go without it.
func (c *connection) learn(about *complaint, class llm.Class, req llm.Request) bool {
	text := strings.ToLower(about.body)
	invalid := (class == llm.Misconfigured || class == llm.Rejected) &&
		(about.status == http.StatusBadRequest || about.status == http.StatusUnprocessableEntity)
	switch {
	case invalid && req.Temperature != nil && c.spec.Temperature == nil && rejectsTemperature.MatchString(text):
		c.supports.Store(temperatureFeature, false)
		return true
	case invalid && !c.spec.capsCompletionTokens() && wantsCompletionTokens.MatchString(text):
		c.supports.Store(maxTokensFeature, false)
		return true
	case req.Schema == nil:
		return false
	case namesSchema.MatchString(text) && class != llm.TooLong && class != llm.RateLimited && class != llm.OutOfCredit:
		c.supports.Store(schemaFeature(req.Schema), false)
		return true
	case invalid && !mentionsKey.MatchString(text) && !refusesInput.MatchString(text), about.status == http.StatusNotImplemented:
		// Some servers do not say what they object to. Suspect the schema unless it has worked before.
		supported, _ := c.supports.LoadOrStore(schemaFeature(req.Schema), false)
		return !supported.(bool)
	}
	return false
}
