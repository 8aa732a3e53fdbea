package audit

import (
	"fmt"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
)

// Plan is what an audit is expected to do and to cost.
type Plan struct {
	Budget     budget.Amount `json:"budget"`
	Records    int           `json:"records"` // that have a label
	Categories int           `json:"categories"`
	Wanted     int           `json:"wanted"`         // records in the sample
	Done       int           `json:"done,omitempty"` // of them, those that the run has judged already
	Bought     int           `json:"bought"`         // of them, those that it should have in the end
	Judges     []JudgePlan   `json:"judges"`
	Cost       budget.Amount `json:"cost"`      // of the records still to be bought
	FullCost   budget.Amount `json:"full_cost"` // of all the records still wanted
}

// JudgePlan is one judge's part of a [Plan].
type JudgePlan struct {
	Name      string        `json:"name"`
	Elsewhere bool          `json:"elsewhere,omitempty"` // its verdicts are given
	Cost      budget.Amount `json:"cost"`
}

// NewPlan checks an audit's records and settings, and works out what caps would buy. It spends nothing.
func NewPlan(c Config, caps budget.Amount) (Plan, error) {
	set, jobs, err := readJobs(c, caps)
	if err != nil {
		return Plan{}, err
	}
	return set.plan(jobs, caps, budget.Amount{})
}

// PlanFor is [NewPlan] for a run that may have begun: it allows for what the run has judged and spent.
func PlanFor(r *run.Run, c Config) (Plan, error) {
	set, jobs, err := readJobs(c, r.Caps())
	if err != nil {
		return Plan{}, err
	}
	if err := set.restore(r, c); err != nil {
		return Plan{}, err
	}
	return set.plan(jobs, r.Caps(), r.Spent())
}

// readJobs reads the records, and returns the jobs of each by its position.
func readJobs(c Config, caps budget.Amount) (set *recordSet, jobs [][]*run.Job, err error) {
	if err := c.check(); err != nil {
		return nil, nil, err
	}
	if err := llm.CheckPrices(caps, evaluator.Models(c.Judges)...); err != nil {
		return nil, nil, err
	}
	set, err = readRecordSet(c, func(it *item, record Record) error {
		jobs = append(jobs, materialOf(record).jobs(it, c.Judges))
		return nil
	})
	return set, jobs, err
}

func (set *recordSet) plan(jobs [][]*run.Job, caps, spent budget.Amount) (Plan, error) {
	pending := set.pending()
	plan := Plan{Budget: caps, Records: len(set.items), Wanted: len(set.sample)}
	plan.Bought = len(set.sample) - len(pending)
	for range set.sample.byCategory() {
		plan.Categories++
	}
	for _, judge := range set.judges {
		plan.Judges = append(plan.Judges, JudgePlan{Name: judge.Name, Elsewhere: judge.Judge == nil})
		if judge.Judge != nil {
			plan.Done = plan.Bought
		}
	}
	needed, affordable := min(fewestRecords, plan.Wanted), true
	least := caps // that buys the records needed
	for i, it := range pending {
		before, jobs := spent.Add(plan.FullCost), jobs[it.position]
		affordable = affordable && run.Fits(caps, before, jobs)
		for judge, job := range jobs {
			plan.FullCost = plan.FullCost.Add(job.Estimate)
			if affordable {
				plan.Judges[judge].Cost = plan.Judges[judge].Cost.Add(job.Estimate)
			}
		}
		if affordable {
			plan.Bought, plan.Cost = plan.Bought+1, plan.FullCost
		} else if plan.Done+i < needed {
			least = run.Needs(before, jobs)
		}
	}
	if plan.Bought < needed && plan.Done == 0 {
		return plan, fault.WithHint(
			fault.Misusef("a budget of %s buys %d records, too few to tell anything about a judge", caps, plan.Bought),
			fmt.Sprintf("%d records need a budget of about %s, and all %d cost about %s",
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

// jobs returns a job for each judge, with what it is likely to cost and without its Do.
func (m material) jobs(it *item, judges []evaluator.Judge) []*run.Job {
	example, answer := m.question(it)
	q := evaluator.Question{Example: example, AnswerTokens: llm.LikelyTokens(len(answer.Text))}
	jobs := make([]*run.Job, len(judges))
	for i, judge := range judges {
		_, estimate := evaluator.Evaluator{}.Estimate(q, judge)
		jobs[i] = &run.Job{ID: uint64(i), Model: judge.Model, Use: judge.Name(), Estimate: estimate}
	}
	return jobs
}
