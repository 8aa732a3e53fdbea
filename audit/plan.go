package audit

import (
	"fmt"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
)

// Plan is what an audit is expected to do and to cost.
type Plan struct {
	Budget     budget.Amount `json:"budget"`
	Records    int           `json:"records"` // that have a label
	Categories int           `json:"categories"`
	Wanted     int           `json:"wanted"` // records in the sample
	Bought     int           `json:"bought"` // of them, those that the budget should buy
	Judges     []JudgePlan   `json:"judges"`
	Cost       budget.Amount `json:"cost"`      // of the records bought
	FullCost   budget.Amount `json:"full_cost"` // of the records wanted
}

// JudgePlan is one judge's part of a [Plan].
type JudgePlan struct {
	Name      string        `json:"name"`
	Elsewhere bool          `json:"elsewhere,omitempty"` // its verdicts are given
	Cost      budget.Amount `json:"cost"`
}

// NewPlan checks an audit's records and settings, and works out what caps would buy. It spends nothing.
func NewPlan(c Config, caps budget.Amount) (Plan, error) {
	if err := c.check(); err != nil {
		return Plan{}, err
	}
	if err := llm.CheckPrices(caps, evaluator.Models(c.Judges)...); err != nil {
		return Plan{}, err
	}
	var costs [][]budget.Amount // by position and judge
	set, err := readRecordSet(c, func(it *item, record Record) error {
		costs = append(costs, estimate(c.Judges, it, materialOf(record)))
		return nil
	})
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Budget: caps, Records: len(set.items), Wanted: len(set.sample)}
	for range set.sample.byCategory() {
		plan.Categories++
	}
	for _, judge := range set.judges {
		plan.Judges = append(plan.Judges, JudgePlan{Name: judge.Name, Elsewhere: judge.Judge == nil})
	}
	var least budget.Amount
	for i, it := range set.sample {
		plan.FullCost = plan.FullCost.Add(total(costs[it.position]))
		if i < fewestRecords {
			least = plan.FullCost
		}
		if plan.FullCost.Share(caps) > 1 {
			continue
		}
		plan.Bought, plan.Cost = i+1, plan.FullCost
		for judge, cost := range costs[it.position] {
			plan.Judges[judge].Cost = plan.Judges[judge].Cost.Add(cost)
		}
	}
	if needed := min(fewestRecords, plan.Wanted); plan.Bought < needed {
		return plan, fault.WithHint(
			fault.Misusef("a budget of %s buys %d records, too few to tell anything about a judge", caps, plan.Bought),
			fmt.Sprintf("%d records take about %s, and all %d about %s",
				needed, least.In(caps), plan.Wanted, plan.FullCost.In(caps)))
	}
	return plan, nil
}

// material is the text that a judge is shown.
type material struct {
	Conversation          []llm.Message
	Completion, Criterion string
}

func materialOf(r Record) material { return material{r.Conversation, r.Completion, r.Criterion} }

// question returns a record as an answer to an example of one criterion, which has no points to hint at a verdict.
func (m material) question(it *item) (*dataset.Example, evaluator.Answer) {
	example := &dataset.Example{
		ID: it.promptID, Conversation: m.Conversation, Rubric: []dataset.Criterion{{Text: m.Criterion}},
	}
	// The key makes each record an evaluation of its own, though an answer has several.
	return example, evaluator.Answer{ExampleID: it.promptID, Prompt: it.key, Text: m.Completion}
}

// estimate returns what each judge is likely to cost on a record.
func estimate(judges []evaluator.Judge, it *item, m material) []budget.Amount {
	example, answer := m.question(it)
	q := evaluator.Question{Example: example, AnswerTokens: llm.LikelyTokens(len(answer.Text))}
	costs := make([]budget.Amount, len(judges))
	for i, judge := range judges {
		_, costs[i] = evaluator.Rubric{}.Estimate(q, judge)
	}
	return costs
}

func total(amounts []budget.Amount) (sum budget.Amount) {
	for _, amount := range amounts {
		sum = sum.Add(amount)
	}
	return sum
}
