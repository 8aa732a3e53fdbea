package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"time"

	"hone/budget"
)

// The types in this file are the parts of genai-prices' format that the table needs.

type sourceMaker struct {
	ID     string
	Models []sourceModel
}

type sourceModel struct {
	ID       string
	Prices   json.RawMessage // rates, or a list of periods
	Variants []period        `json:"price_variants"`
}

// A period is the rates that hold from one day on, perhaps only in one service tier.
type period struct {
	Prices     rates
	Constraint struct {
		Start string `json:"start_date"`
	}
	When struct {
		Tier       string `json:"service_tier"`
		Speed      string // Anthropic's word for it
		Processing string // "batch", or empty
	}
}

type rates struct {
	Input      rate `json:"input_mtok"`
	CacheRead  rate `json:"cache_read_mtok"`
	CacheWrite rate `json:"cache_write_mtok"`
	Output     rate `json:"output_mtok"`
}

type rate struct {
	Base  float64
	Tiers []struct {
		Start int64
		Price float64
	}
}

// UnmarshalJSON also reads a bare number, which is a rate without tiers.
func (r *rate) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &r.Base) == nil {
		return nil
	}
	type fields rate
	return json.Unmarshal(data, (*fields)(r))
}

func (m sourceModel) entry(day time.Time) (entry, error) {
	periods := make([]period, 1)
	if json.Unmarshal(m.Prices, &periods[0].Prices) != nil {
		if err := json.Unmarshal(m.Prices, &periods); err != nil {
			return entry{}, err
		}
	}
	standard := ratesFrom(day, periods)
	if standard.Input.Base <= 0 || standard.Output.Base <= 0 {
		return entry{}, errors.New("no price for text: add the id to skip in facts.yaml")
	}
	e := entry{Price: standard.price(), Tiers: map[string]float64{}}

	byTier := map[string][]period{}
	var inBatch []period
	for _, variant := range m.Variants {
		if variant.When.Processing == "batch" {
			inBatch = append(inBatch, variant)
			continue
		}
		if tier := cmp.Or(variant.When.Tier, variant.When.Speed); tier != "" && variant.Prices.Input.Base > 0 {
			byTier[tier] = append(byTier[tier], variant)
		}
	}
	for tier, periods := range byTier {
		variant := ratesFrom(day, periods)
		factor := max(variant.Input.Base/standard.Input.Base, variant.Output.Base/standard.Output.Base)
		e.Tiers[tier] = math.Round(factor*1e4) / 1e4
	}
	if cached := standard.CacheRead.Base; inBatch != nil && cached > 0 {
		batched := ratesFrom(day, inBatch) // with no rate for cached input, that is billed as any other
		if part := cmp.Or(batched.CacheRead.Base, batched.Input.Base) / cached; part > 0.501 {
			e.BatchCached = math.Ceil(part*1e4-1e-6) / 1e4
		}
	}
	return e, nil
}

// ratesFrom returns the rates that hold on a day. Where a rise has been announced, the later ones stand.
func ratesFrom(day time.Time, periods []period) rates {
	today := day.Format(time.DateOnly)
	var current period
	for _, p := range periods {
		if start := p.Constraint.Start; start <= today && start >= current.Constraint.Start {
			current = p
		}
	}
	for _, p := range periods {
		rises := p.Prices.Input.Base > current.Prices.Input.Base || p.Prices.Output.Base > current.Prices.Output.Base
		if p.Constraint.Start > today && rises {
			current = p
		}
	}
	return current.Prices
}

// price folds all long-input tiers into one, which starts with the first and costs as much as the dearest.
func (r rates) price() budget.Price {
	above := int64(math.MaxInt64)
	dearest := func(of rate) float64 {
		most := of.Base
		for _, tier := range of.Tiers {
			above, most = min(above, tier.Start), max(most, tier.Price)
		}
		return most
	}
	long := budget.Price{
		Input: dearest(r.Input), CachedInput: dearest(r.CacheRead),
		CacheWrite: dearest(r.CacheWrite), Output: dearest(r.Output),
	}
	price := budget.Price{
		Input: r.Input.Base, CachedInput: r.CacheRead.Base, CacheWrite: r.CacheWrite.Base, Output: r.Output.Base,
	}
	if long != price {
		price.Long = &budget.LongPrice{Above: above, Price: long}
	}
	return price
}
