package budget

import "cmp"

// Price is what a model charges, in dollars per million tokens. The zero Price is a free model.
type Price struct {
	Input       float64 `json:"input"`
	CachedInput float64 `json:"cached_input,omitempty"` // zero means the Input price
	CacheWrite  float64 `json:"cache_write,omitempty"`  // zero means the Input price
	Output      float64 `json:"output"`
}

// Usage counts the tokens of one call.
type Usage struct {
	Input      int64 `json:"input"` // all input, with the two kinds below
	Cached     int64 `json:"cached,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
	Output     int64 `json:"output"` // all output, with reasoning
	Reasoning  int64 `json:"reasoning,omitempty"`
}

// Cost returns what one call with this usage takes from a budget.
func (p Price) Cost(u Usage) Amount {
	perMillion := float64(u.Input-u.Cached-u.CacheWrite)*p.Input +
		float64(u.Cached)*cmp.Or(p.CachedInput, p.Input) +
		float64(u.CacheWrite)*cmp.Or(p.CacheWrite, p.Input) +
		float64(u.Output)*p.Output
	return Amount{USD: roundUSD(perMillion / 1e6), Tokens: u.Input + u.Output, Calls: 1}
}
