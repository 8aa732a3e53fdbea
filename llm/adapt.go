package llm

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hone/budget"
)

// A server may reject a part of a request that the call can do without. The call then tries again without it,
// and only a reply makes that one of the model's Traits. So one odd input cannot change later requests.

// Tuning of output caps. All are guesses.
const (
	thinkingRoom       = 8192 // for a model that turns out to think
	denseBytesPerToken = 3    // what is assumed of an input that must fit a context
	shortestCap        = 1024 // a cap is not lowered below this to fit, or below a quarter of the context
)

// adaptation is what one call is trying, on top of the model's traits.
type adaptation struct {
	Traits
	maxTokens int // a cap for this input alone, or zero
}

func (c *call) traits() Traits { return c.client.Traits(c.model).with(c.trying.Traits) }

// attempt sends the request, again if it has been adapted to a rejection, and returns when the outcome is durable.
// It returns an error if it could not send the request or journal the outcome.
func (c *call) attempt(ctx context.Context) (Reply, *failure, error) {
	for {
		reply, failed, err := c.attemptOnce(ctx)
		if err != nil || failed == nil || !failed.adapted {
			return reply, failed, err
		}
	}
}

// outgoing returns the request as it is sent. What the user has set on the model is never changed.
func (c *call) outgoing() Request {
	traits, req := c.traits(), c.model.finalize(c.request)
	if c.purpose != forResult && c.model.Application != nil {
		req.Variables = c.model.Application.probeVariables()
	}
	if traits.NoSystemRole {
		req = withoutSystemRole(req)
	}
	if traits.NoTemperature {
		req.Temperature = c.model.Temperature
	}
	if req.Schema != nil && !traits.takesSchema(req.Schema.Name) {
		req.Schema = nil
	}
	if c.model.MaxTokens > 0 {
		return req
	}
	if traits.Thinks {
		req.MaxTokens += c.model.extraRoom()
	}
	if traits.ContextTokens > 0 {
		input := int(likely.input(req)) * BytesPerToken / denseBytesPerToken
		req.MaxTokens = min(req.MaxTokens, max(traits.ContextTokens-input, traits.shortestCap()))
	}
	req.MaxTokens = lowerLimit(req.MaxTokens, lowerLimit(traits.OutputTokens, c.trying.maxTokens))
	return req
}

func (t Traits) shortestCap() int { return lowerLimit(shortestCap, t.ContextTokens/4) }

// withoutSystemRole makes the user say what the system did. Consecutive messages of the user are one turn.
func withoutSystemRole(req Request) Request {
	var messages []Message
	if req.System != "" {
		messages = append(messages, Message{Role: User, Text: req.System, EndsPrefix: true})
	}
	for _, m := range req.Messages {
		if m.Role == System {
			m.Role = User
		}
		messages = append(messages, m)
	}
	req.System, req.Messages = "", messages
	return req
}

// learn takes what a reply shows about the model. One that is no result, such as an unreadable one, still shows
// that the request was taken. If it failed for want of room to think, the next attempt may have that.
func (c *call) learn(sent Request, reply Reply, failed *failure) {
	if failed != nil && failed.void {
		return
	}
	seen := c.trying.Traits
	if reply.Served != "" {
		seen.Served = []string{reply.Served}
	}
	if sent.Schema != nil {
		seen = seen.with(Traits{Schemas: map[string]bool{sent.Schema.Name: true}})
	}
	if c.purpose == forProbe {
		seen.Probed, seen.NoUsage = true, reply.Usage == (budget.Usage{})
	}
	// A target's cap is settled by its probe, so that every prompt is answered under the same one.
	seen.Thinks = reply.thought() && (c.purpose == forProbe || c.request.Role != Target)
	c.client.traits.add(c.model, seen)
	if failed != nil && failed.Cause == CauseThinking {
		failed.adapted = c.outgoing().MaxTokens > sent.MaxTokens
	}
}

// How servers reject a part of a request, in lower case.
var (
	rejectsTemperature = regexp.MustCompile(
		`temperature.{0,40}(not supp|deprecated|may only|not allowed|not permitted)` +
			`|(unsupported|unknown|unrecognized|not support)[^.\n]{0,40}temperature`)
	rejectsSystemRole = regexp.MustCompile(
		`(system|developer)\W{0,2}(role|message|prompt|instruction)s?[^.\n]{0,24}(not |un)(supp|enabled|allowed)` +
			`|(not|n't|un) ?support[^.\n]{0,40}system|roles must alternate|only user and assistant roles`)
	namesSchema = regexp.MustCompile(`response.?(format|schema|mime)|json.?(schema|mode)` +
		`|(output_|output_config\.|text\.)format|structured.output|grammar`)

	namesCap = regexp.MustCompile(
		`max_?(completion_|new_|output_?)?tokens|in the (completion|output)|output tokens`)
	capTooLarge  = regexp.MustCompile(`too (large|high)|exceed|greater than`)
	contextLimit = regexp.MustCompile(
		`(?:\d+ \+ \d+ >|context (?:length|size|window)|max_model_len|tokens \+ \S+ must be)\D{1,24}(\d{3,9})`)
	outputLimit = regexp.MustCompile(
		`(?:at most|or equal to|<=|\d >|is \[\d+,|maximum (?:value )?(?:of|is))\W{1,3}(\d{3,9})`)
)

// adaptTo changes what the call tries if failed rejects a part that it can do without, and reports whether it did.
// Some servers fail with a status of 500 when a chat template or a grammar does.
func (c *call) adaptTo(sent Request, failed *failure) bool {
	invalid := failed.Class == Misconfigured || failed.Class == Rejected
	if failed.MaybeBilled || failed.Cause == CauseFiltered || c.model.Application != nil ||
		!invalid && failed.Class != TooLong && failed.Class != Transient {
		return false
	}
	words := strings.ToLower(failed.Message)
	switch {
	case namesCap.MatchString(words) && failed.Class != Transient && c.lowerCap(sent, words):
	case invalid && sent.Temperature != nil && c.model.Temperature == nil && rejectsTemperature.MatchString(words):
		c.trying.NoTemperature = true
	case !c.trying.NoSystemRole && sent.hasSystemRole() && rejectsSystemRole.MatchString(words):
		c.trying.NoSystemRole = true
	case sent.Schema != nil && c.suspects(sent.Schema, failed, words):
		c.trying.Schemas = map[string]bool{sent.Schema.Name: false}
	default:
		return false
	}
	return true
}

// suspects reports whether a schema may be what the server rejected. Some servers do not say what they
// object to, or just break, and then it is a suspect unless it has worked before.
func (c *call) suspects(schema *Schema, failed *failure, words string) bool {
	named := namesSchema.MatchString(words)
	if named && failed.Class != Transient {
		return true
	}
	invalid := failed.Class == Rejected || failed.Class == Misconfigured && failed.Status == http.StatusBadRequest
	return (named || invalid) && !c.traits().Schemas[schema.Name]
}

// lowerCap fits the output cap to the limit in a server's words, and reports whether the cap is now lower.
func (c *call) lowerCap(sent Request, words string) bool {
	context, output := numberIn(contextLimit, words), numberIn(outputLimit, words)
	switch {
	case context > 0:
		c.trying.ContextTokens = context
	case output > 0 && output < sent.MaxTokens:
		c.trying.OutputTokens = output
	case !capTooLarge.MatchString(words):
		return false
	}
	if c.outgoing().MaxTokens >= sent.MaxTokens { // no limit was stated, or the input is denser than assumed
		c.trying.maxTokens = max(sent.MaxTokens/2, c.traits().shortestCap())
	}
	return c.outgoing().MaxTokens < sent.MaxTokens
}

// numberIn returns the number that pattern captures in words, or zero.
func numberIn(pattern *regexp.Regexp, words string) (number int) {
	if match := pattern.FindStringSubmatch(words); match != nil {
		number, _ = strconv.Atoi(match[1]) // the pattern admits only digits
	}
	return number
}

func (r Request) hasSystemRole() bool {
	return r.System != "" || slices.ContainsFunc(r.Messages, func(m Message) bool { return m.Role == System })
}
