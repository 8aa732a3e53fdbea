// Package budget keeps a run inside its caps. An [Amount] is a cap or a cost, a [Price] turns
// tokens into one, [Lookup] finds a model's list price, and a [Ledger] admits only calls whose
// worst case fits.
package budget

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"hone/internal/fault"
)

// Amount is a quantity in every unit that a run can be capped in.
// As a set of caps, a zero field leaves that unit uncapped, and at least one must be set.
type Amount struct {
	USD         float64       `json:"usd"`
	Tokens      int64         `json:"tokens"`
	Calls       int64         `json:"calls"`
	Evaluations int64         `json:"evaluations"` // graded answers
	Time        time.Duration `json:"time_ns"`
}

// Add returns a + b. Dollars are kept to a billionth, so a sum does not depend on its order.
func (a Amount) Add(b Amount) Amount {
	return Amount{roundUSD(a.USD + b.USD), a.Tokens + b.Tokens, a.Calls + b.Calls, a.Evaluations + b.Evaluations,
		a.Time + b.Time}
}

// Sub returns a − b.
func (a Amount) Sub(b Amount) Amount {
	return a.Add(Amount{-b.USD, -b.Tokens, -b.Calls, -b.Evaluations, -b.Time})
}

// Scale returns a × factor, rounding whole units towards zero.
func (a Amount) Scale(factor float64) Amount {
	scale := func(n int64) int64 { return int64(float64(n) * factor) }
	return Amount{roundUSD(a.USD * factor), scale(a.Tokens), scale(a.Calls), scale(a.Evaluations),
		time.Duration(scale(int64(a.Time)))}
}

// Share returns the largest fraction that a takes of any cap that is set. Above 1, a does not fit.
func (a Amount) Share(caps Amount) float64 {
	share := 0.0
	limits := caps.units()
	for i, used := range a.units() {
		if limits[i] > 0 {
			share = max(share, used/limits[i])
		}
	}
	return share
}

// String lists the units that are set, as in "$10.00, 500 calls".
func (a Amount) String() string {
	var parts []string
	if a.USD != 0 {
		parts = append(parts, Dollars(a.USD))
	}
	count := func(n int64, unit string) {
		if n == 1 {
			parts = append(parts, "1 "+unit)
		} else if n != 0 {
			parts = append(parts, fmt.Sprintf("%d %ss", n, unit))
		}
	}
	count(a.Tokens, "token")
	count(a.Calls, "call")
	count(a.Evaluations, "evaluation")
	if a.Time >= time.Second {
		parts = append(parts, a.Time.Round(time.Second).String())
	} else if a.Time != 0 {
		parts = append(parts, a.Time.Round(time.Microsecond).String())
	}
	if parts == nil {
		return "nothing"
	}
	return strings.Join(parts, ", ")
}

// Dollars writes a sum to the cent, or to two significant digits when it is under a cent.
func Dollars(usd float64) string {
	decimals := 2
	if usd > 0 && usd < 0.01 {
		decimals = 1 - int(math.Floor(math.Log10(usd)))
	}
	return "$" + strconv.FormatFloat(usd, 'f', decimals, 64)
}

// In returns a with only the units that are set in caps.
func (a Amount) In(caps Amount) Amount {
	return Amount{
		ifSet(caps.USD, a.USD), ifSet(caps.Tokens, a.Tokens), ifSet(caps.Calls, a.Calls),
		ifSet(caps.Evaluations, a.Evaluations), ifSet(caps.Time, a.Time),
	}
}

func ifSet[T comparable](limit, value T) (zero T) {
	if limit == zero {
		return zero
	}
	return value
}

// Check returns an error unless a can serve as a run's caps.
func (a Amount) Check() error {
	if a == (Amount{}) {
		return fault.WithHint(fault.Misusef("a run needs a budget"),
			"set a cap in usd, tokens, calls, evaluations or time")
	}
	for _, limit := range a.units() {
		if !(limit >= 0) || math.IsInf(limit, 0) {
			return fault.Misusef("every cap of a budget must be a positive number, got %v", a)
		}
	}
	return nil
}

func (a Amount) units() [5]float64 {
	return [...]float64{a.USD, float64(a.Tokens), float64(a.Calls), float64(a.Evaluations), float64(a.Time)}
}

func roundUSD(usd float64) float64 { return math.Round(usd*1e9) / 1e9 }
