// Package budget keeps a run inside its caps: the ledger, prices and rate limits.
package budget

import (
	"math"
	"time"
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
	return Amount{roundUSD(a.USD + b.USD), a.Tokens + b.Tokens, a.Calls + b.Calls, a.Evaluations + b.Evaluations, a.Time + b.Time}
}

// Sub returns a − b.
func (a Amount) Sub(b Amount) Amount {
	return a.Add(Amount{-b.USD, -b.Tokens, -b.Calls, -b.Evaluations, -b.Time})
}

// Scale returns a × factor, rounding whole units towards zero.
func (a Amount) Scale(factor float64) Amount {
	scale := func(n int64) int64 { return int64(float64(n) * factor) }
	return Amount{roundUSD(a.USD * factor), scale(a.Tokens), scale(a.Calls), scale(a.Evaluations), time.Duration(scale(int64(a.Time)))}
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

func (a Amount) units() [5]float64 {
	return [...]float64{a.USD, float64(a.Tokens), float64(a.Calls), float64(a.Evaluations), float64(a.Time)}
}

func roundUSD(usd float64) float64 { return math.Round(usd*1e9) / 1e9 }
