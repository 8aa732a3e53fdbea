package phrase

import (
	"testing"
	"time"

	"hone/budget"
	"hone/run"
)

func TestFigures(t *testing.T) {
	spent := run.Spending{Amount: budget.Amount{USD: 4.2, Calls: 1310}}
	for _, test := range []struct{ got, want string }{
		{Counted(1, "call"), "1 call"},
		{Counted(12500, "call"), "12,500 calls"},
		{Points(-0.031), "-3.1"},
		{Gain(-0.0004), "0.0"},
		{Interval(Gain, 0.05, -0.001, 0.069), "+5.0 [-0.1, +6.9]"},
		{PValue(0.0004), "p<0.001"},
		{PValue(0.049), "p=0.049"},
		{Clock(90 * time.Minute), "1h30m"},
		{Sentence("état missing."), "État missing."},
		{Sentence(""), ""},
		{Spent(run.Summary{Budget: budget.Amount{USD: 10}, Spent: spent}), "$4.20 of $10.00"},
		{Spent(run.Summary{Budget: budget.Amount{Calls: 5000}, Spent: spent}), "1,310 of 5,000 calls, $4.20"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}
