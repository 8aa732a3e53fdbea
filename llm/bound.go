package llm

import "hone/budget"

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
