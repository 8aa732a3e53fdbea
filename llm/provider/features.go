package provider

import (
	"net/http"
	"regexp"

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

// How servers turn down an optional feature, in lower case.
var (
	rejectsTemperature = regexp.MustCompile(`temperature.{0,40}(not supp|deprecated|may only|not allowed|not permitted)` +
		`|(unsupported|unknown|unrecognized|not support)[^.\n]{0,40}temperature`)
	wantsCompletionTokens = regexp.MustCompile(`use .?max_completion_tokens`)
	namesSchema           = regexp.MustCompile(`response.?(format|schema|mime)|json.?(schema|mode)|output_(config\.)?format|structured.output|grammar`)
)

// learn notes an optional feature that the server turned down, and reports whether the next attempt will go without it.
func (c *connection) learn(about *complaint, class llm.Class, req llm.Request) bool {
	if class != llm.Misconfigured && class != llm.Rejected && class != llm.Transient {
		return false
	}
	words := about.words()
	invalid := about.status == http.StatusBadRequest || about.status == http.StatusUnprocessableEntity ||
		about.status == http.StatusNotImplemented
	switch {
	case invalid && req.Temperature != nil && c.spec.Temperature == nil && rejectsTemperature.MatchString(words):
		c.supports.Store(temperatureFeature, false)
	case invalid && !c.spec.capsCompletionTokens() && wantsCompletionTokens.MatchString(words):
		c.supports.Store(maxTokensFeature, false)
	case req.Schema == nil:
		return false
	case class != llm.Transient && namesSchema.MatchString(words):
		c.supports.Store(schemaFeature(req.Schema), false)
	case invalid || namesSchema.MatchString(words):
		// Some servers do not say what they object to, or just break. Suspect the schema unless it has worked before.
		supported, _ := c.supports.LoadOrStore(schemaFeature(req.Schema), false)
		return !supported.(bool)
	default:
		return false
	}
	return true
}
