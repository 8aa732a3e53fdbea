package budget_test

import (
	"context"
	"fmt"

	"hone/budget"
)

// A call reserves its worst case, and then settles for what it really cost.
func ExampleLedger() {
	price := budget.Price{Input: 2, Output: 8}
	ledger := budget.NewLedger(budget.Amount{USD: 0.10}, budget.Amount{})
	for {
		worst := price.Ceiling(20_000, 1000)
		if err := ledger.Reserve(context.Background(), worst); err != nil {
			fmt.Println(err)
			break
		}
		ledger.Settle(worst, price.Cost(budget.Usage{Input: 5000, Output: 625}))
	}
	fmt.Println(ledger.Spent().Calls, "calls")
	// Output:
	// the budget is spent: the next step may take $0.05, with $0.06 used of $0.10
	// 4 calls
}
