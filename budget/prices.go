package budget

import (
	_ "embed"
	"encoding/json"
	"sync"

	"hone/internal/modelid"
)

// The prices are facts from pydantic/genai-prices (MIT), as of August 2026.
// Where a rise had been announced, the later price stands.
//
//go:embed prices.json
var pricesJSON []byte

var listPrices = sync.OnceValue(func() (prices map[string]Price) {
	if err := json.Unmarshal(pricesJSON, &prices); err != nil {
		panic("budget: the embedded price table is damaged: " + err.Error())
	}
	return prices
})

// ListPrice returns what a maker ("openai", "anthropic" or "google") charges for one of its models,
// or for a dated snapshot of it. It never infers a price from a similar name.
func ListPrice(maker, id string) (Price, bool) {
	price, ok := listPrices()[maker+"/"+id]
	if !ok && id != "gpt-4o-2024-05-13" { // the first gpt-4o kept its higher launch price
		price, ok = listPrices()[maker+"/"+modelid.Undated(id)]
	}
	return price, ok
}
