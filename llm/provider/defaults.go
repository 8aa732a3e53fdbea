package provider

import (
	"regexp"

	"hone/internal/modelid"
)

// What a model's id suggests, for a plan that is made before any probe. The client learns the rest.

// reasoningTokensByEffort is the default room to think. Only what is used is paid for. These are guesses.
var reasoningTokensByEffort = map[string]int{
	"none": 0, "minimal": 1024, "low": 4096, "medium": 8192, "high": 16384, "xhigh": 32768, "max": 32768,
}

var (
	oSeries      = regexp.MustCompile(`^o\d(-|$)`)
	openThinkers = regexp.MustCompile(`think|reason|gpt-oss|qwq|qwen-?3|deepseek-(r1|v4)|magistral` +
		`|glm-(4\.[5-9]|5)|minimax-m|grok-(3-mini|4)|nemotron-3`)
	nonThinkers = regexp.MustCompile(`instruct|chat|coder|non-reasoning|2\.5-flash-lite`)
)

// reasoningTokens returns the room that the model gets to think in.
func (s Spec) reasoningTokens() int {
	switch {
	case s.ReasoningTokens != nil:
		return *s.ReasoningTokens
	case s.ReasoningEffort != "":
		return reasoningTokensByEffort[s.ReasoningEffort]
	case thinksByDefault(s.Model):
		return reasoningTokensByEffort["medium"]
	}
	return 0
}

// thinkingBudget is the limit on thinking, for a server that takes one. It leaves room for the reply.
func (s Spec) thinkingBudget() int {
	if s.MaxTokens > 0 {
		return min(s.reasoningTokens(), s.MaxTokens/2)
	}
	return s.reasoningTokens()
}

// thinksByDefault is a first guess. It sets the cap, which is part of every journal key, so it must not change.
func thinksByDefault(id string) bool {
	base := modelid.Base(id)
	return !nonThinkers.MatchString(base) && (oSeries.MatchString(base) || openThinkers.MatchString(base) ||
		atLeast(id, "gpt", 5) || atLeast(id, "claude", 5) || atLeast(id, "gemini", 2.5))
}

// fixesTemperature reports whether the model is known to refuse a temperature, or to be harmed by one:
// Gemini 3 can loop below its default. Others that refuse are found out by their probe.
func (s Spec) fixesTemperature() bool {
	switch modelid.Family(s.Model) {
	case "gpt":
		return thinksByDefault(s.Model) && s.ReasoningEffort != "none" && !s.kind().local
	case "claude":
		return modelid.Version(s.Model) >= 4.7 || s.ReasoningEffort != "" && s.ReasoningEffort != "none"
	}
	return atLeast(s.Model, "gemini", 3)
}

// marker is the way in which a server is told where a reusable prefix ends.
type marker int

const (
	unmarked     marker = iota // it caches by itself, or not at all
	cacheControl               // Anthropic's
	breakpoint                 // OpenAI's
)

func (s Spec) cacheMarker() marker {
	if markerOf := s.kind().cacheMarker; markerOf != nil {
		return markerOf(s.Model)
	}
	return unmarked
}

// openAIMarker marks for the models that bill cache writes. Older ones reject the field.
func openAIMarker(id string) marker {
	if atLeast(id, "gpt", 5.6) {
		return breakpoint
	}
	return unmarked
}

// openRouterMarker uses Anthropic's marker, which OpenRouter turns into OpenAI's where that is needed.
func openRouterMarker(id string) marker {
	if modelid.Family(id) == "claude" || openAIMarker(id) != unmarked {
		return cacheControl
	}
	return unmarked
}

func atLeast(id, family string, version float64) bool {
	return modelid.Family(id) == family && modelid.Version(id) >= version
}
