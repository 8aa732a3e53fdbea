package strategies

import (
	"cmp"
	"fmt"
	"slices"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/stats"
	"hone/llm"
	"hone/run"
)

// probeTokens is about the length of the reply to a probe.
const probeTokens = 16

// Plan is what a budget is expected to buy. On a run that exists, its counts and costs leave out finished work.
type Plan struct {
	Kind     string        `json:"kind"`
	Budget   budget.Amount `json:"budget"`
	Spent    budget.Amount `json:"spent,omitzero"` // of Budget, by the run so far
	Entrants []Entrant     `json:"entrants"`
	Judges   []string      `json:"judges"`
	Repeats  int           `json:"repeats"`
	Sample   Sample        `json:"sample"` // without ids

	Examples int `json:"examples"`           // of Sample.Planned, those that the result is expected to have
	Finished int `json:"finished,omitempty"` // of Examples, those that the run has paid for in full
	Answers  int `json:"answers"`            // to be bought for the others
	Grades   int `json:"grades"`
	Reused   int `json:"reused,omitempty"` // further answers and grades, which other runs have finished

	Estimate    budget.Amount `json:"estimate"`     // of those, with a first cheap call to each model
	AnswerCost  budget.Amount `json:"answer_cost"`  // the targets' part of Estimate
	WholeSample budget.Amount `json:"whole_sample"` // the estimate for all of Sample.Planned

	// Look counts how often the run will then have tested its data. See [Difference.Look].
	Look int `json:"look,omitempty"`
	// Detectable is about the least true difference between two rows that so many examples will show at that look.
	Detectable float64              `json:"detectable,omitempty"`
	Related    []evaluator.Relation `json:"related,omitempty"`

	// Models are those that the run will call, by role. With none, it needs no budget.
	Models map[llm.Role][]*llm.Model `json:"-"`

	needs budget.Amount // the least caps under which the whole sample is admitted
}

// NewPlan checks a new run of the given kind and estimates it, without calling a model.
// It refuses caps that buy too few examples for an interval.
func NewPlan(kind string, config Config, caps budget.Amount) (Plan, error) {
	g, err := newGrid(kind, config, nil)
	if err != nil {
		return Plan{}, err
	}
	sources, err := run.OpenSources(config.Reuse...)
	if err != nil {
		return Plan{}, err
	}
	defer sources.Close()
	done := progress{looks: new(looks)}
	if err := g.allowFor(sources, done); err != nil {
		return Plan{}, err
	}
	return g.plan(caps, done)
}

// PlanFor is [NewPlan] for a run that exists: it allows for what the run has bought, and refuses settings that it
// cannot go on with. It fixes the run's settings as [Compare] does, so for a dry run open r read-only.
func PlanFor(r *run.Run, kind string, config Config) (Plan, error) {
	c, err := prepare(r, kind, config)
	if err != nil {
		return Plan{}, err
	}
	return c.planned, nil
}

// progress is what a run has done so far.
type progress struct {
	run     *run.Run // nil for one that is yet to begin
	earlier Result   // what it last published
	looks   *looks
}

// remaining returns the jobs of an example that the run has yet to pay for.
func (p progress) remaining(example *dataset.Example, jobs []*job) ([]*job, error) {
	if p.run == nil || len(jobs) == 0 {
		return jobs, nil
	}
	admitted, err := p.run.Admitted(itemKey(example))
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return admitted[j.ID] }), err
}

// jobKind is the answers of one target, or the grades of one judge.
type jobKind struct{ target, judge string }

// meanCosts returns what an answer and a grade have really cost in the run, which is better than any estimate.
func (p progress) meanCosts() map[jobKind]budget.Amount {
	costs, counts := map[jobKind]budget.Amount{}, map[jobKind]int{}
	add := func(kind jobKind, cost budget.Amount, count int) {
		if cost.Calls > 0 && count > 0 {
			costs[kind], counts[kind] = costs[kind].Add(cost), counts[kind]+count
		}
	}
	for _, output := range p.earlier.Outputs {
		add(jobKind{target: output.Target}, output.AnswerCost, output.Answers+output.Unanswered)
	}
	for _, row := range p.earlier.Rows {
		add(jobKind{judge: row.Judge}, row.GradeCost, row.Answers)
	}
	for kind, cost := range costs {
		costs[kind] = cost.Scale(1 / float64(counts[kind]))
	}
	return costs
}

func (g *grid) plan(caps budget.Amount, done progress) (Plan, error) {
	p := Plan{
		Kind: g.kind, Budget: caps, Entrants: g.entrants, Judges: g.judgeNames(), Repeats: g.repeats, Sample: g.sample,
		Look: max(done.looks.Latest, 1), Related: evaluator.Relations(g.targets, g.judgeModels()),
		Models: map[llm.Role][]*llm.Model{},
	}
	if done.run != nil {
		p.Spent = done.run.Spent()
	}
	meanCosts := done.meanCosts()
	for i, example := range g.order {
		all := g.jobs(example)
		jobs, err := done.remaining(example, all)
		if err != nil {
			return p, err
		}
		p.addModels(all, jobs)
		for _, j := range jobs {
			if mean, known := meanCosts[j.kind()]; known && !j.reused {
				j.Estimate.USD, j.Estimate.Tokens = mean.USD, mean.Tokens
			}
		}
		if len(jobs) > 0 {
			p.needs = run.Needs(p.Spent.Add(p.WholeSample), runJobs(jobs)).Scale(1.05) // a margin for rounding
		}
		if p.Examples == i && run.Fits(caps, p.Spent.Add(p.WholeSample), runJobs(jobs)) {
			p.buy(all, jobs, done.looks)
		}
		for _, j := range jobs {
			p.WholeSample = p.WholeSample.Add(j.Estimate)
		}
		if p.Examples > i {
			p.Estimate = p.WholeSample
		}
	}
	if tests := len(g.testedPairs()); tests > 0 && len(g.judges) > 0 {
		alpha := stats.LookAlpha(p.Look) / float64(tests)
		p.Detectable = stats.DetectableAt(alpha, p.Examples, evaluator.TraitsOf(g.task).PairSD)
	}
	if g.kind == KindCheck {
		err := cmp.Or(p.checkPrices(), g.planCheck(&p))
		return p, err
	}
	return p, p.check()
}

// addModels notes the models of an example's jobs, and allows for a probe of each that the run has yet to call.
func (p *Plan) addModels(all, remaining []*job) {
	for _, j := range all {
		if role := j.role(); j.Model != nil && !slices.Contains(p.Models[role], j.Model) {
			p.Models[role] = append(p.Models[role], j.Model)
			if slices.Contains(remaining, j) {
				p.WholeSample = p.WholeSample.Add(j.Model.Estimate(llm.Request{}, probeTokens))
			}
		}
	}
}

// buy counts an example that the budget covers.
func (p *Plan) buy(all, remaining []*job, taken *looks) {
	if p.Examples++; len(all) > 0 && len(remaining) == 0 {
		p.Finished++
	}
	for _, j := range remaining {
		switch {
		case j.reused:
			p.Reused++
		case j.judge == noJudge:
			p.Answers, p.AnswerCost = p.Answers+1, p.AnswerCost.Add(j.Estimate)
		default:
			p.Grades++
		}
		if tested := taken.Families[judgeFamily(j.Use)]; tested != nil && !j.reused {
			p.Look = max(p.Look, tested.Latest+1)
		}
	}
}

func (p *Plan) checkPrices() error {
	return llm.CheckPrices(p.Budget, slices.Concat(p.Models[llm.Target], p.Models[llm.Judge])...)
}

func (p *Plan) check() error {
	if err := p.checkPrices(); err != nil {
		return err
	}
	if p.Examples >= min(2, p.Sample.Planned) {
		return nil
	}
	each := p.WholeSample.Scale(1 / float64(p.Sample.Planned-p.Finished)).In(p.Budget)
	all := p.Spent.Add(p.WholeSample).In(p.Budget)
	if p.Spent.Calls > 0 {
		return fault.WithHint(
			fault.Misusef("with %s of %s spent, the budget buys nothing to compare: each example takes about %s more",
				p.Spent.In(p.Budget), p.Budget, each),
			fmt.Sprintf("the budget is the run's total, so raise it; all %d examples take about %s",
				p.Sample.Planned, all))
	}
	return fault.WithHint(
		fault.Misusef("a budget of %s buys nothing to compare: each example takes about %s", p.Budget, each),
		fmt.Sprintf("raise the budget, or use fewer prompts, targets or judges; all %d examples take about %s",
			p.Sample.Planned, all))
}
