package budget

import (
	"cmp"
	"fmt"
)

// Price is what a model charges, in dollars per million tokens. The zero Price is a free model.
type Price struct {
	Input       float64 `yaml:"input" json:"input"`
	CachedInput float64 `yaml:"cached_input,omitempty" json:"cached_input,omitempty"` // zero means the Input price
	CacheWrite  float64 `yaml:"cache_write,omitempty" json:"cache_write,omitempty"`   // zero means the Input price
	Output      float64 `yaml:"output" json:"output"`
	// Call is in dollars for each call, on top of its tokens. It suits an application that reports no usage.
	Call float64 `yaml:"call,omitempty" json:"call,omitempty"`

	Long *LongPrice `yaml:"long,omitempty" json:"long,omitempty"`
}

// LongPrice replaces a Price, for the whole call, when the input is above a number of tokens.
type LongPrice struct {
	Above int64 `yaml:"above" json:"above"`
	Price `yaml:",inline"`
}

// String writes p as a config file does.
func (p Price) String() string { return "{" + p.fields() + "}" }

func (p Price) fields() string {
	fields := fmt.Sprintf("input: %v, output: %v", p.Input, p.Output)
	if p.CachedInput != 0 {
		fields += fmt.Sprint(", cached_input: ", p.CachedInput)
	}
	if p.CacheWrite != 0 {
		fields += fmt.Sprint(", cache_write: ", p.CacheWrite)
	}
	if p.Call != 0 {
		fields += fmt.Sprint(", call: ", p.Call)
	}
	if p.Long != nil {
		fields += fmt.Sprintf(", long: {above: %d, %s}", p.Long.Above, p.Long.fields())
	}
	return fields
}

// ByTokens reports whether a call's cost depends on its usage.
func (p Price) ByTokens() bool {
	return max(p.Input, p.CachedInput, p.CacheWrite, p.Output) > 0 || p.Long != nil
}

// tier returns the rates of a call with this many input tokens.
func (p Price) tier(input int64) Price {
	if p.Long != nil && input > p.Long.Above {
		long := p.Long.Price
		long.Call = cmp.Or(long.Call, p.Call)
		return long
	}
	return p
}

// Scale returns p with every rate multiplied by factor.
func (p Price) Scale(factor float64) Price {
	scale := func(rate float64) float64 { return roundUSD(rate * factor) }
	scaled := Price{scale(p.Input), scale(p.CachedInput), scale(p.CacheWrite), scale(p.Output), scale(p.Call), nil}
	if p.Long != nil {
		scaled.Long = &LongPrice{p.Long.Above, p.Long.Scale(factor)}
	}
	return scaled
}

// Usage counts the tokens of one call.
type Usage struct {
	Input      int64 `json:"input"` // all input, with the two kinds below
	Cached     int64 `json:"cached,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
	Output     int64 `json:"output"` // all output, with reasoning
	Reasoning  int64 `json:"reasoning,omitempty"`
}

// Add returns the sum of two counts.
func (u Usage) Add(v Usage) Usage {
	return Usage{
		u.Input + v.Input, u.Cached + v.Cached, u.CacheWrite + v.CacheWrite,
		u.Output + v.Output, u.Reasoning + v.Reasoning,
	}
}

// Cost returns what one call with this usage takes from a budget.
func (p Price) Cost(u Usage) Amount {
	p = p.tier(u.Input)
	perMillion := float64(u.Input-u.Cached-u.CacheWrite)*p.Input +
		float64(u.Cached)*cmp.Or(p.CachedInput, p.Input) +
		float64(u.CacheWrite)*cmp.Or(p.CacheWrite, p.Input) +
		float64(u.Output)*p.Output
	return Amount{USD: roundUSD(perMillion/1e6 + p.Call), Tokens: u.Input + u.Output, Calls: 1}
}

// Ceiling returns the most that one call with up to this many tokens can cost, however it is cached.
func (p Price) Ceiling(input, output int64) Amount {
	long := p.tier(input)
	dearest := Price{
		Input:  max(p.Input, p.CachedInput, p.CacheWrite, long.Input, long.CachedInput, long.CacheWrite),
		Output: max(p.Output, long.Output),
		Call:   max(p.Call, long.Call),
	}
	return dearest.Cost(Usage{Input: input, Output: output})
}
