package strategies

import (
	"fmt"
	"slices"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/stats"
	"hone/llm"
	"hone/run"
)

// Plan is what a budget is expected to buy.
type Plan struct {
	Kind     string        `json:"kind"`
	Budget   budget.Amount `json:"budget"`
	Entrants []Entrant     `json:"entrants"`
	Judges   []string      `json:"judges"`
	Repeats  int           `json:"repeats"`
	Sample   Sample        `json:"sample"` // without ids

	Examples int `json:"examples"` // of Sample.Planned, those that the budget is expected to buy
	Answers  int `json:"answers"`  // to be bought for them
	Grades   int `json:"grades"`

	Estimate    budget.Amount `json:"estimate"`     // of those examples, with a first cheap call to each model
	AnswerCost  budget.Amount `json:"answer_cost"`  // the targets' part of Estimate
	WholeSample budget.Amount `json:"whole_sample"` // the estimate for all of Sample.Planned

	// Detectable is about the least true difference between two rows that so many examples will show.
	Detectable float64              `json:"detectable,omitempty"`
	Related    []evaluator.Relation `json:"related,omitempty"`

	// Models are those that the run will call, by role. With none, it needs no budget.
	Models map[llm.Role][]*llm.Model `json:"-"`
}

// NewPlan checks a run of the given kind and estimates it, without calling a model.
// It refuses caps that buy too few examples for an interval.
func NewPlan(kind string, config Config, caps budget.Amount) (Plan, error) {
	g, err := newGrid(kind, config)
	if err != nil {
		return Plan{}, err
	}
	return g.plan(caps)
}

func (g *grid) plan(caps budget.Amount) (Plan, error) {
	p := Plan{
		Kind: g.kind, Budget: caps, Entrants: g.entrants, Judges: g.judgeNames(), Repeats: g.repeats, Sample: g.sample,
		Related: evaluator.Relations(g.targets, g.judgeModels()), Models: map[llm.Role][]*llm.Model{},
	}
	for i, example := range g.order {
		jobs := g.jobs(example)
		for _, j := range jobs {
			if role := j.role(); j.Model != nil && !slices.Contains(p.Models[role], j.Model) {
				p.Models[role] = append(p.Models[role], j.Model)
				p.WholeSample = p.WholeSample.Add(j.Model.Estimate(llm.Request{}, probeTokens))
			}
		}
		bought := p.Examples == i && run.Fits(caps, p.WholeSample, runJobs(jobs))
		for _, j := range jobs {
			p.WholeSample = p.WholeSample.Add(j.Estimate)
			switch {
			case !bought:
			case j.judge == noJudge:
				p.Answers, p.AnswerCost = p.Answers+1, p.AnswerCost.Add(j.Estimate)
			default:
				p.Grades++
			}
		}
		if bought {
			p.Examples, p.Estimate = i+1, p.WholeSample
		}
	}
	if tests := len(g.testedPairs()); tests > 0 && len(g.judges) > 0 {
		p.Detectable = stats.DetectableAt(stats.Alpha/float64(tests), p.Examples, evaluator.TraitsOf(g.task).PairSD)
	}
	if err := llm.CheckPrices(caps, slices.Concat(p.Models[llm.Target], p.Models[llm.Judge])...); err != nil {
		return p, err
	}
	if p.Examples < min(2, len(g.order)) {
		return p, fault.WithHint(
			fault.Misusef("a budget of %s buys nothing to compare: each example takes about %s", caps, p.WholeSample.Scale(1/float64(len(g.order))).In(caps)),
			fmt.Sprintf("raise the budget, or use fewer prompts, targets or judges; all %d examples take about %s", len(g.order), p.WholeSample.In(caps)))
	}
	return p, nil
}

// probeTokens is about the length of the reply to a probe.
const probeTokens = 16

func (g *grid) judgeNames() []string {
	names := make([]string, len(g.judges))
	for i, judge := range g.judges {
		names[i] = judge.name
	}
	return names
}
