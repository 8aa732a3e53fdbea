package llm

import (
	"cmp"

	"hone/budget"
)

// BytesPerToken is what estimates assume of text.
const BytesPerToken = 4

const (
	defaultMaxTokens = 1024
	usualMinCached   = 1000 // tokens: about OpenAI's minimum
)

// sizing says how many tokens the parts of a request take.
type sizing struct {
	bytesPerToken int64
	request       int64 // a chat template's own text
	message       int64 // the markers around a turn or a tool call
	structure     int64 // the instructions that a server adds for tools or a schema
	image         int64
}

var (
	likely = sizing{bytesPerToken: BytesPerToken, request: 3, message: 4, image: 1000}
	// No token is shorter than a byte. Small models bill an image as tens of thousands of tokens.
	atMost = sizing{bytesPerToken: 1, request: 128, message: 16, structure: 1024, image: 50_000}
)

func (s sizing) input(req Request) int64 {
	bytes, tokens := len(req.System), s.request
	for _, message := range req.Messages {
		bytes += len(message.Text) + len(message.ToolCallID) + len(message.ProviderState)
		tokens += s.message + int64(len(message.Images))*s.image
		for _, call := range message.ToolCalls {
			bytes += len(call.ID) + len(call.Name) + len(call.Arguments)
			tokens += s.message
		}
	}
	for _, tool := range req.Tools {
		bytes += len(tool.Name) + len(tool.Description) + len(tool.Parameters)
		tokens += s.message
	}
	for _, question := range req.Questions {
		bytes += len(question)
		tokens += 2 * s.message
	}
	if req.Schema != nil {
		bytes += len(req.Schema.Name) + len(req.Schema.Definition)
	}
	if req.Schema != nil || len(req.Tools)+len(req.Questions) > 0 {
		tokens += s.structure
	}
	return tokens + int64(bytes)/s.bytesPerToken
}

// LikelyTokens returns about how many tokens a text of so many bytes takes, and at least 1.
func LikelyTokens(bytes int) int { return 1 + bytes/BytesPerToken }

// Estimate returns the likely cost of a request whose visible reply has so many tokens. It adds
// [Model.ThinkingTokens], and counts four bytes to a token and no caching. An unknown price counts as free.
func (m *Model) Estimate(req Request, outputTokens int) budget.Amount {
	return m.priceOf(req).Cost(m.likelyUsage(req, outputTokens))
}

func (m *Model) likelyUsage(req Request, outputTokens int) budget.Usage {
	output := outputTokens + m.ThinkingTokens()
	return budget.Usage{Input: likely.input(req), Output: int64(min(output, cmp.Or(m.MaxTokens, output)))}
}

// EstimateShared is [Model.Estimate] for one of several requests that share the prefix which
// [Message.EndsPrefix] marks. If that is long enough to be cached, the first writes it and the rest read it.
// In a batch they run together, so no hit is counted on.
func (m *Model) EstimateShared(req Request, outputTokens int, first bool) budget.Amount {
	usage := m.likelyUsage(req, outputTokens)
	for i, message := range req.Messages {
		prefix := likely.input(Request{System: req.System, Messages: req.Messages[:i+1]})
		switch {
		case !message.EndsPrefix || int(prefix)*BytesPerToken < m.cacheableBytes():
		case first || m.batches(req):
			usage.CacheWrite = prefix
		default:
			usage.Cached = prefix
		}
	}
	return m.priceOf(req).Cost(usage)
}

// WorstCase returns what a [Client] reserves for a request. The call is made only if that much is left.
func (m *Model) WorstCase(req Request) budget.Amount {
	return m.priceOf(req).Ceiling(atMost.input(req), int64(m.finalize(req).MaxTokens+m.probedRoom()))
}

// finalize returns req with the output cap and the temperature that are sent.
func (m *Model) finalize(req Request) Request {
	req.MaxTokens = cmp.Or(m.MaxTokens, cmp.Or(req.MaxTokens, defaultMaxTokens)+m.ReasoningTokens)
	req.Temperature = cmp.Or(m.Temperature, req.Temperature)
	return req
}

// cacheableBytes returns about the shortest prefix that the model's server caches.
func (m *Model) cacheableBytes() int {
	return cmp.Or(m.MinCachedTokens, usualMinCached) * BytesPerToken
}
