package llm

import (
	"cmp"

	"hone/budget"
	"hone/internal/fault"
)

const defaultMaxTokens = 1024

// sizing says how many tokens the parts of a request take.
type sizing struct {
	bytesPerToken int64
	request       int64 // a chat template's own text
	message       int64 // the markers around a turn or a tool call
	structure     int64 // the instructions that a server adds for tools or a schema
	image         int64
}

var (
	likely = sizing{bytesPerToken: 4, request: 3, message: 4, image: 1000}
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
	if req.Schema != nil {
		bytes += len(req.Schema.Name) + len(req.Schema.Definition)
	}
	if req.Schema != nil || len(req.Tools) > 0 {
		tokens += s.structure
	}
	return tokens + int64(bytes)/s.bytesPerToken
}

// Estimate returns the likely cost of a request whose reply, with any reasoning, has so many
// tokens. It counts four bytes to a token and no caching. An unknown price counts as free.
func (m *Model) Estimate(req Request, outputTokens int) budget.Amount {
	return m.price().Cost(budget.Usage{Input: likely.input(req), Output: int64(outputTokens)})
}

// WorstCase returns what a [Client] reserves for a request. The call is made only if that much is left.
func (m *Model) WorstCase(req Request) budget.Amount {
	return m.price().Ceiling(atMost.input(req), int64(m.finalize(req).MaxTokens))
}

// CheckPrices refuses a cap in dollars when a model's price is unknown, as the cap could not be kept.
func CheckPrices(caps budget.Amount, models ...*Model) error {
	for _, m := range models {
		if caps.USD > 0 && m.Price == nil {
			return fault.WithHint(fault.Misusef("%s has no known price, so a budget in dollars cannot be kept", m.Name),
				"give the model a price in dollars per million tokens, such as price: {input: 0.4, output: 1.6} (0 for a free one), or cap the run in tokens, calls, evaluations or time instead")
		}
	}
	return nil
}

func (m *Model) price() budget.Price {
	if m.Price == nil {
		return budget.Price{}
	}
	return *m.Price
}

// finalize returns req with the output cap and the temperature that are sent.
func (m *Model) finalize(req Request) Request {
	req.MaxTokens = cmp.Or(m.MaxTokens, cmp.Or(req.MaxTokens, defaultMaxTokens)+m.ReasoningTokens)
	req.Temperature = cmp.Or(m.Temperature, req.Temperature)
	return req
}

// A bound is the most that one attempt should take.
type bound struct {
	Input  int64         `json:"input"`
	Output int64         `json:"output"`
	Cost   budget.Amount `json:"cost"`
}

// overrun is how far a model has been seen to pass its bounds, by ignoring the output cap, adding
// input of its own or charging more than its price. Later reservations allow for it.
type overrun struct {
	Input  int64   `json:"input,omitempty"`  // tokens beyond the request's own
	Output int64   `json:"output,omitempty"` // the longest reply that passed its cap
	Markup float64 `json:"markup,omitempty"` // the stated charge as a multiple of the price
	USD    float64 `json:"usd,omitempty"`    // the largest charge stated for a model priced as free
}

// overrunMargin leaves room for the next overrun to be larger than any so far.
const overrunMargin = 2

// bound returns the worst case of a finalized request.
func (o overrun) bound(m *Model, req Request) bound {
	input, output := atMost.input(req)+overrunMargin*o.Input, max(int64(req.MaxTokens), overrunMargin*o.Output)
	return bound{input, output, o.ceiling(m, input, output)}
}

func (o overrun) ceiling(m *Model, input, output int64) budget.Amount {
	cost := m.price().Ceiling(input, output)
	cost.USD = max(cost.USD*max(o.Markup, 1), overrunMargin*o.USD)
	return cost.Add(budget.Amount{}) // rounds the dollars
}

// after returns o widened by a reply to the finalized request req.
func (o overrun) after(m *Model, req Request, reply Reply) overrun {
	o.Input = max(o.Input, reply.Usage.Input-atMost.input(req))
	if reply.Usage.Output > int64(req.MaxTokens) {
		o.Output = max(o.Output, reply.Usage.Output)
	}
	priced := m.price().Ceiling(reply.Usage.Input, reply.Usage.Output).USD
	if m.price() == (budget.Price{}) {
		o.USD = max(o.USD, reply.Cost.USD)
	} else if priced > 0 && reply.Cost.USD > priced {
		o.Markup = max(o.Markup, reply.Cost.USD/priced)
	}
	return o
}

// charge returns what a reply costs, and whether the server's report confirms it.
// A count that the server left out is taken at its bound.
func (b bound) charge(m *Model, reply Reply) (cost budget.Amount, confirmed bool) {
	usage := reply.Usage
	confirmed = true
	if usage.Input <= 0 {
		usage, confirmed = budget.Usage{Input: b.Input, Output: usage.Output}, false
	}
	// A count of zero is believed for a reply of under a token: some servers estimate, and round down.
	wrote := int64(len(reply.Message.Text)) >= likely.bytesPerToken || len(reply.Message.ToolCalls) > 0
	if usage.Output <= 0 && (wrote || !confirmed) {
		usage.Output, confirmed = b.Output, false
	}
	usage.Output = max(usage.Output, 0)
	usage.Cached = min(max(usage.Cached, 0), usage.Input)
	usage.CacheWrite = min(max(usage.CacheWrite, 0), usage.Input-usage.Cached)

	cost = m.price().Cost(usage)
	if !confirmed {
		cost = m.price().Ceiling(usage.Input, usage.Output)
	}
	if reply.Cost.USD > 0 {
		cost.USD = reply.Cost.USD
	}
	return cost.Add(budget.Amount{}), confirmed
}
