package budget

import "testing"

func TestListPriceMatchesSnapshotsAndNeverGuesses(t *testing.T) {
	for _, test := range []struct {
		maker, id string
		input     float64 // 0 for unknown
	}{
		{"openai", "gpt-4.1", 2},
		{"openai", "gpt-4.1-mini-2025-04-14", 0.4},
		{"anthropic", "claude-haiku-4-5-20251001", 1},
		{"anthropic", "claude-sonnet-5", 3},
		{"anthropic", "claude-sonnet-5-5", 0},
		{"anthropic", "gpt-4.1", 0},
		{"openai", "gpt-5-pro", 0},
		{"openai", "gpt-5.9", 0},
		{"openai", "gpt-4o-2024-05-13", 0},
		{"openai", "ft:gpt-4.1-mini-2025-04-14:clinic::a1", 0},
		{"google", "gemini-flash-latest", 0},
	} {
		if price, ok := ListPrice(test.maker, test.id); price.Input != test.input || ok != (test.input > 0) {
			t.Errorf("%s/%s: got %v, %v; want input at %v", test.maker, test.id, price, ok, test.input)
		}
	}
}

func TestListPricesAreWhole(t *testing.T) {
	for id, p := range listPrices() {
		if p.CachedInput <= 0 || p.CachedInput >= p.Input || p.Output <= p.Input || p.Long != nil && p.Long.Output <= p.Output {
			t.Errorf("%s: %+v", id, p)
		}
	}
}

func TestLongInputRaisesTheWholeCallsPrice(t *testing.T) {
	price, _ := ListPrice("google", "gemini-2.5-pro")
	for input, want := range map[int64]float64{200_000: 0.25 + 0.01, 400_000: 1 + 0.015} {
		if got, most := price.Cost(Usage{Input: input, Output: 1000}).USD, price.Ceiling(input, 1000).USD; got != want || most != want {
			t.Errorf("%d tokens cost $%v and at most $%v, want $%v", input, got, most, want)
		}
	}
}
