package llm_test

import (
	"strings"
	"testing"

	"hone/budget"
	"hone/llm"
)

func TestOnlyALongSharedPrefixIsEstimatedAsCached(t *testing.T) {
	model := &llm.Model{Price: &budget.Price{Input: 1000, CachedInput: 100, CacheWrite: 2000}}
	// With its markers the prefix has 7 tokens beside its text, and the last message has 5.
	for _, c := range []struct {
		tokens int
		first  bool
		usd    float64
	}{{493, false, 0.505}, {1993, true, 4.005}, {1993, false, 0.205}} {
		req := llm.Request{Messages: []llm.Message{{Text: strings.Repeat("word", c.tokens), EndsPrefix: true},
			{Text: "word"}}}
		if got := model.EstimateShared(req, 0, c.first).USD; got != c.usd {
			t.Errorf("%+v: got $%v", c, got)
		}
	}
}
