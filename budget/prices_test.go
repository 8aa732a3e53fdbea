package budget

import (
	"strings"
	"testing"
)

func TestLookupMatchesSnapshotsAndNeverGuesses(t *testing.T) {
	for terms, input := range map[Terms]float64{ // 0 for unknown
		{Maker: "openai", Model: "gpt-6-luna"}:                            0.1,
		{Maker: "openai", Model: "gpt-4.1-mini-2025-04-14"}:               0.4,
		{Maker: "openai", Model: "gpt-4o-2024-05-13"}:                     5,
		{Maker: "anthropic", Model: "claude-haiku-4-5-20251001"}:          1,
		{Maker: "google", Model: "gemini-3.8-flash"}:                      1.5,
		{Maker: "openai", Model: "gpt-6-luna", Tier: "default"}:           0.1,
		{Maker: "openai", Model: "gpt-6-luna", Tier: "flex"}:              0.05,
		{Maker: "openai", Model: "gpt-4o", Tier: "fast"}:                  4.25,
		{Maker: "openai", Model: "gpt-6-sol", Tier: "fast", Region: "eu"}: 4.4,
		{Maker: "anthropic", Model: "gpt-4.1"}:                            0,
		{Maker: "openai", Model: "gpt-5.9"}:                               0,
		{Maker: "openai", Model: "ft:gpt-4.1-mini-2025-04-14:clinic::a1"}: 0,
		{Maker: "google", Model: "gemini-flash-latest"}:                   0,
	} {
		if listing, listed := Lookup(terms); listing.Price.Input != input || listed != (input > 0) {
			t.Errorf("%+v: got %+v, %v; want input at %v", terms, listing, listed, input)
		}
	}
}

func TestListingsAreWhole(t *testing.T) {
	models := prices().Models
	for key, m := range models {
		p := m.Price
		if p.CachedInput >= p.Input || p.Output <= p.Input || p.Long != nil && p.Long.Output <= p.Output {
			t.Errorf("%s: %+v", key, p)
		}
		maker, _, _ := strings.Cut(key, "/")
		next, listed := models[maker+"/"+m.Replacement]
		if !m.Shutdown.IsZero() && (!listed || !next.Shutdown.IsZero()) {
			t.Errorf("%s is replaced by %q, which is no living model", key, m.Replacement)
		}
	}
}

func TestLongInputRaisesTheWholeCallsPrice(t *testing.T) {
	listing, _ := Lookup(Terms{Maker: "anthropic", Model: "claude-haiku-5-5"})
	for input, want := range map[int64]float64{100_000: 0.0105, 200_000: 0.1025} {
		got, most := listing.Price.Cost(Usage{Input: input, Output: 1000}), listing.Price.Ceiling(input, 1000)
		if got.USD != want || most.USD < want {
			t.Errorf("%d tokens cost %v and at most %v, want $%v", input, got, most, want)
		}
	}
}
