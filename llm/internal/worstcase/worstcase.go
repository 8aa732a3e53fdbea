// Package worstcase is the arithmetic that keeps a bill under its cap: the most that an attempt can cost,
// what it did cost, and how a model that passes its bounds widens them.
package worstcase

import "hone/budget"

// Tuning of the bounds. All are guesses.
const (
	margin = 2 // leaves room for the next overrun to be larger than any so far

	// A stated charge may be this many times the price by rounding alone.
	roundingMarkup = 1.01
	// A probe is so small that a fee for each request looks like a huge markup, so no more than this is believed.
	mostProbeMarkup = 20
)

// A Bound is the most that one attempt should take. Its JSON is part of the run format.
type Bound struct {
	Input  int64         `json:"input"`
	Output int64         `json:"output"`
	Cost   budget.Amount `json:"cost"`
}

// Limits is what a request allows, if the server keeps to it.
type Limits struct {
	Input, Output int64
	Price         budget.Price
}

// A Bill is what a reply says of its cost.
type Bill struct {
	Usage budget.Usage
	Price budget.Price // of the model, tier and region that served it
	USD   float64      // the charge that the server states, or zero
	Wrote bool         // the reply holds at least a token
	Probe bool         // the request was a tiny one
}

// Overrun is how far a model has been seen to pass its limits, by ignoring the output cap, adding
// input of its own or charging more than its price. Its JSON is part of the run format.
type Overrun struct {
	Input  int64   `json:"input,omitempty"`  // tokens beyond the request's own
	Output int64   `json:"output,omitempty"` // the longest reply that passed its cap
	Markup float64 `json:"markup,omitempty"` // what to multiply the price by
	// ProbeMarkup stands in until a real request has shown the markup.
	ProbeMarkup float64 `json:"probe_markup,omitempty"`
	USD         float64 `json:"usd,omitempty"` // the largest stated charge that was above the price
}

// Bound returns the worst case of a request. An overrun in output comes on top of the cap,
// since some servers do not count reasoning against it.
func (o Overrun) Bound(l Limits) Bound {
	input, output := l.Input+margin*o.Input, l.Output+margin*o.Output
	return Bound{input, output, o.ceiling(l.Price, input, output)}
}

func (o Overrun) ceiling(price budget.Price, input, output int64) budget.Amount {
	cost := price.Ceiling(input, output)
	cost.USD = max(cost.USD*max(o.Markup, o.ProbeMarkup, 1), margin*o.USD)
	return cost.Add(budget.Amount{}) // rounds the dollars
}

// After returns o widened by the bill for a request.
func (o Overrun) After(l Limits, bill Bill) Overrun {
	usage := bill.usage()
	o.Input = max(o.Input, usage.Input-l.Input)
	if usage.Output > l.Output {
		o.Output = max(o.Output, usage.Output)
	}

	// A dearer model, tier or region is known exactly, and needs no margin.
	const tokens = 10_000 // any number below the long-input tiers
	dearer := max(1, ratio(bill.Price.Ceiling(tokens, 0).USD, l.Price.Ceiling(tokens, 0).USD),
		ratio(bill.Price.Ceiling(0, tokens).USD, l.Price.Ceiling(0, tokens).USD))
	if dearer > 1 {
		o.Markup = max(o.Markup, dearer)
	}

	if !bill.Probe && bill.USD > 0 {
		o.ProbeMarkup = 0
	}
	priced := bill.Price.Cost(usage).USD
	if bill.USD <= priced*roundingMarkup {
		return o
	}
	o.USD = max(o.USD, bill.USD)
	// The markup may differ between input and output, and so with each reply's mix of them.
	switch markup := dearer * (1 + margin*(ratio(bill.USD, priced)-1)); {
	case priced == 0:
	case bill.Probe:
		o.ProbeMarkup = max(o.ProbeMarkup, min(markup, mostProbeMarkup))
	default:
		o.Markup = max(o.Markup, markup)
	}
	return o
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// Excess returns how much too much a lost attempt was charged, now that the server has counted the same input.
func (o Overrun) Excess(lost Bound, price budget.Price, input int64) budget.Amount {
	if input <= 0 || input >= lost.Input {
		return budget.Amount{}
	}
	most := o.ceiling(price, input, lost.Output)
	return budget.Amount{USD: max(lost.Cost.USD-most.USD, 0), Tokens: lost.Input - input}
}

// Charge returns what an attempt within b costs, and whether the server's report confirms it.
// A count that the server left out is taken at its bound.
func (o Overrun) Charge(b Bound, l Limits, bill Bill) (cost budget.Amount, confirmed bool) {
	usage := bill.usage()
	confirmed = usage.Input > 0
	if !confirmed {
		usage.Input = b.Input
	}
	// A count of zero is believed for a reply of under a token: some servers estimate, and round down.
	if usage.Output == 0 && (bill.Wrote || !confirmed) {
		usage.Output, confirmed = b.Output, false
	}

	cost = bill.Price.Cost(usage)
	if !confirmed {
		cost = o.ceiling(l.Price, usage.Input, usage.Output)
		cost.USD = max(cost.USD, bill.Price.Ceiling(usage.Input, usage.Output).USD)
	}
	if bill.USD > 0 {
		cost.USD = bill.USD
	}
	return cost.Add(budget.Amount{}), confirmed
}

// usage returns the server's counts, made consistent.
func (b Bill) usage() budget.Usage {
	u := b.Usage
	u.Input, u.Output = max(u.Input, 0), max(u.Output, 0)
	if u.Reasoning > u.Output { // then it was counted apart
		u.Output += u.Reasoning
	}
	u.Cached = min(max(u.Cached, 0), u.Input)
	u.CacheWrite = min(max(u.CacheWrite, 0), u.Input-u.Cached)
	return u
}
