package provider

import (
	"net/http"
	"regexp"
)

// fallback is another way to put the same request, for a server that rejects the usual one. A rejection is not
// billed and the reply is the same either way, so a fallback is neither an attempt of its own nor journaled.
// What can change a reply is for the client to leave out: see [llm.Traits].
type fallback uint32

const (
	completionTokens fallback = 1 << iota // max_completion_tokens for max_tokens
	noServiceTier
	noBreakpoints
	responsesAPI
	betweenTools // Anthropic's newer name for thinking that is off
)

// askedFor holds the words, in lower case, with which a server asks for each fallback.
var askedFor = map[fallback]*regexp.Regexp{
	completionTokens: regexp.MustCompile(`use .?max_completion_tokens`),
	noServiceTier:    regexp.MustCompile(`service_tier`),
	noBreakpoints:    regexp.MustCompile(`prompt_cache_(options|breakpoint)`),
	responsesAPI:     regexp.MustCompile(`v1/responses|(use|only)[^.\n]{0,30}responses api`),
	betweenTools:     regexp.MustCompile(`between_tools`),
}

func (c *connection) uses(f fallback) bool { return fallback(c.fallbacks.Load())&f != 0 }

// fallBack takes up the fallbacks that a rejection asks for, and reports whether any is not among those used.
func (c *connection) fallBack(r *rejection, used fallback) bool {
	if r.status != http.StatusBadRequest && r.status != http.StatusNotFound &&
		r.status != http.StatusUnprocessableEntity {
		return false
	}
	var asked fallback
	words := r.words()
	for f, pattern := range askedFor {
		if pattern.MatchString(words) {
			asked |= f
		}
	}
	c.fallbacks.Or(uint32(asked))
	return asked&^used != 0
}
