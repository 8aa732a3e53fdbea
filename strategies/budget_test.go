package strategies

import (
	"math"
	"slices"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

func TestASpentBudgetLeavesEveryRowTheSameExamplesAndWastesNothing(t *testing.T) {
	for name, caps := range map[string]budget.Amount{
		"usd": {USD: 0.08}, "tokens": {Tokens: 80_000}, "calls": {Calls: 103}, "evaluations": {Evaluations: 48},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t)
			config := g.config(30)
			result := g.must(Compare, config, caps)
			n := len(result.Sample.IDs)
			if used := result.Spent.Share(caps); result.Stopped != run.Budget || used < 0.75 || g.bill.Share(caps) > 1 {
				t.Fatalf("stopped %q after %d examples, with %.2f of the budget used", result.Stopped, n, used)
			}
			for i, example := range dataset.Shuffle(config.Examples, config.Seed)[:n] {
				same(t, "example", result.Sample.IDs[i], example.ID)
			}
			for _, row := range result.Rows {
				same(t, "n", row.N, n)
			}
			same(t, "calls", g.calls, map[string]int{"ada": 2 * n, "bo": 2 * n, "judge-x": 4 * n})

			same(t, "rows on the same budget", g.must(Compare, config, caps).Rows, result.Rows)
			raised, unbroken := g.must(Compare, config, caps.Scale(100)), newRig(t)
			same(t, "rows on a raised budget", raised.Rows, unbroken.must(Compare, unbroken.config(30), plenty).Rows)
			same(t, "calls on a raised budget", g.calls, unbroken.calls)
		})
	}
}

func TestAModelThatCostsMoreThanEstimatedWastesNothing(t *testing.T) {
	g := newRig(t)
	g.intercept = func(model string, _ llm.Request) (*llm.Reply, error) {
		if model == "judge-x" {
			return nil, nil
		}
		return &llm.Reply{Message: llm.Message{Text: "Rest."}, Usage: budget.Usage{Input: 200, Output: 2000}}, nil
	}
	result := g.must(Compare, g.config(30), budget.Amount{USD: 0.2})
	answered := result.ByRole[slices.IndexFunc(result.ByRole,
		func(c run.RoleCost) bool { return c.Model == "ada" })].Calls - 1
	same(t, "answers bought", int(answered), 2*len(result.Sample.IDs))
}

func TestPlanIsWithinAQuarterOfTheBill(t *testing.T) {
	for _, grading := range []evaluator.Grading{evaluator.ByCriterion, evaluator.ByRubric} {
		g := newRig(t)
		config := g.config(15)
		config.Judges[0].Grading = grading
		plan, err := NewPlan(KindCompare, config, plenty)
		if err != nil {
			t.Fatal(err)
		}
		g.must(Compare, config, plenty)
		same(t, "calls", plan.Estimate.Calls, g.bill.Calls)
		if ratio := plan.Estimate.USD / g.bill.USD; math.Abs(ratio-1) > 0.25 {
			t.Errorf("%s: estimated %v, billed %v", grading, plan.Estimate, g.bill)
		}
	}
}

func TestAPlanAllowsForFinishedWork(t *testing.T) {
	g := newRig(t)
	config := g.config(30)
	first := g.must(Compare, config, budget.Amount{USD: 0.08})
	n := len(first.Sample.IDs)
	again := g.planFor(config, budget.Amount{USD: 0.08})
	same(t, "on the same budget", []any{again.Examples, again.Finished, again.Answers, again.Estimate, again.Spent.USD},
		[]any{n, n, 0, budget.Amount{}, first.Spent.USD})

	raised := g.planFor(config, plenty)
	same(t, "on a raised one", []int{raised.Examples, raised.Finished, raised.Answers}, []int{30, n, 4 * (30 - n)})
	more := g.must(Compare, config, plenty).Spent.Sub(first.Spent.Amount)
	if raised.Estimate.Calls != more.Calls || math.Abs(raised.Estimate.USD/more.USD-1) > 0.15 {
		t.Errorf("estimated %v, billed %v", raised.Estimate, more)
	}

	config.Judges = g.judges("judge-x", "judge-y")
	added := g.planFor(config, plenty)
	same(t, "with another judge", []int{added.Finished, added.Answers, added.Grades}, []int{0, 0, 120})
}
