package budget

import (
	"math"
	"testing"
	"time"

	"hone/internal/fault"
)

func TestAmountNamesOnlyItsSetUnits(t *testing.T) {
	for want, amount := range map[string]Amount{
		"nothing":                      {},
		"$10.00, 500 calls":            {USD: 10, Calls: 500},
		"$0.00042":                     {USD: 0.000421},
		"1 token, 2 evaluations, 2m0s": {Tokens: 1, Evaluations: 2, Time: 2*time.Minute + time.Millisecond},
		"250ms":                        {Time: 250 * time.Millisecond},
	} {
		if got := amount.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCapsMustBeSetAndPositive(t *testing.T) {
	for _, caps := range []Amount{{}, {USD: -1}, {USD: math.NaN()}, {USD: math.Inf(1)}, {USD: 1, Calls: -1},
		{Time: -time.Second}} {
		if err := caps.Check(); !fault.IsMisuse(err) {
			t.Errorf("%#v: got %v, want misuse", caps, err)
		}
	}
	if err := (Amount{Time: time.Second}).Check(); err != nil {
		t.Error(err)
	}
}
