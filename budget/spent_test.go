package budget

import "testing"

func TestASpendIsWrittenInTheUnitsOfItsCaps(t *testing.T) {
	spent := Amount{USD: 4.2, Calls: 1310}
	for want, got := range map[string]string{
		"$4.20 of $10.00":             spent.Of(Amount{USD: 10}),
		"1,310 of 5,000 calls, $4.20": spent.Of(Amount{Calls: 5000}),
		"$4.20":                       spent.Of(Amount{}),
		"900 tokens":                  Amount{Tokens: 900}.Of(Amount{}),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
