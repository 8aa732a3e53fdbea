package budget

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"sync"
	"time"

	"hone/internal/modelid"
)

// pricesJSON is written by budget/internal/pricegen, and names its sources.
//
//go:embed prices.json
var pricesJSON []byte

// regionalSurcharge is what OpenAI and Anthropic add for keeping a request in one region.
const regionalSurcharge = 1.1

// usualTiers holds a service tier's rates as a multiple of the standard ones, for a model that lists none.
var usualTiers = map[string]float64{"flex": 0.5, "priority": 2, "fast": 2, "ultrafast": 6}

// Terms is what a request is billed as.
type Terms struct {
	Maker  string // "openai", "anthropic" or "google"; no other has list prices
	Model  string // the maker's id
	Tier   string // a service tier, such as "flex" or "fast"; default: the standard one
	Region string // where processing is confined to, such as "eu"; default: nowhere
	// InputOnly says that output is free, as it is in OpenAI's Decisions API.
	InputOnly bool
}

// Listing is what the price table knows of a model.
type Listing struct {
	Price        Price     `json:"price"`
	CacheMinimum int64     `json:"cache_minimum"`         // the fewest tokens that are cached
	Shutdown     time.Time `json:"shutdown,omitzero"`     // from then on, its maker does not serve it
	Replacement  string    `json:"replacement,omitempty"` // a model to move to, where there is a Shutdown
	// BatchCached multiplies the rate for cached input in a batch, where that is not halved like the others.
	BatchCached float64 `json:"batch_cached,omitempty"`
}

type priceTable struct {
	Date   time.Time `json:"date"`
	Models map[string]struct {
		Listing
		Tiers map[string]float64 `json:"tiers"`
	} `json:"models"`
}

var prices = sync.OnceValue(func() (table priceTable) {
	if err := json.Unmarshal(pricesJSON, &table); err != nil {
		panic("budget: the embedded price table is damaged: " + err.Error())
	}
	return table
})

// PricesDate returns the day on which the price table was current.
func PricesDate() time.Time { return prices().Date }

// Lookup returns the listing of a model, or of the one that it is a dated snapshot of, with the price
// for the tier and region. It never infers a price from a similar name.
func Lookup(terms Terms) (Listing, bool) {
	entry, listed := prices().Models[terms.key()]
	entry.Price = entry.Price.Scale(terms.Factor())
	if terms.InputOnly {
		if entry.Price.Output = 0; entry.Price.Long != nil {
			entry.Price.Long.Output = 0
		}
	}
	return entry.Listing, listed
}

// Factor returns the rates of the tier and region as a multiple of the model's standard ones.
func (t Terms) Factor() float64 {
	factor := cmp.Or(prices().Models[t.key()].Tiers[t.Tier], usualTiers[t.Tier], 1)
	if t.Region != "" {
		factor *= regionalSurcharge
	}
	return factor
}

// Listed reports whether the price table knows the model in this very tier.
func (t Terms) Listed() bool {
	entry, listed := prices().Models[t.key()]
	return listed && (t.Tier == "" || entry.Tiers[t.Tier] > 0)
}

// InBatch returns what becomes of a price of the model in a batch, which costs this part of it.
func (t Terms) InBatch(price Price, rate float64) Price {
	cached, batched := max(rate, prices().Models[t.key()].BatchCached), price.Scale(rate)
	batched.CachedInput = roundUSD(price.CachedInput * cached)
	if price.Long != nil {
		batched.Long.Price = t.InBatch(price.Long.Price, rate)
	}
	return batched
}

func (t Terms) key() string {
	key := t.Maker + "/" + t.Model
	if _, listed := prices().Models[key]; listed {
		return key
	}
	return modelid.Undated(key)
}
