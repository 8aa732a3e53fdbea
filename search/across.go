package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/parallel"
	"hone/llm"
	"hone/mutate"
	"hone/run"
	"hone/search/internal/step"
	"hone/strategies/prompts"
)

// acrossShare is the part of the budget kept for comparing several targets.
const acrossShare = 0.15

const acrossKey = "search/across"

// savedAcross keeps a comparison, so that resuming a finished run buys nothing.
type savedAcross struct {
	Caps   budget.Amount
	Across *Across
}

// compareTargets puts the common baseline and every winner to every target, on as many held-out examples as the money left buys.
func (j *job) compareTargets(ctx context.Context) error {
	var saved savedAcross
	data, found, err := j.run.Load(acrossKey)
	if err == nil && found {
		err = json.Unmarshal(data, &saved)
	}
	if err != nil || found && saved.Caps == j.run.Caps() {
		j.result.Across = saved.Across
		return err
	}

	j.run.Announce(run.Activity{Stage: "comparing the targets"})
	baseline := j.Seeds[max(0, slices.IndexFunc(j.Seeds, func(seed prompts.Prompt) bool { return seed.Name == "baseline" }))]
	g := grid{job: j, grading: evaluator.ByRubric, prompts: []step.Entrant{{Name: baseline.Name, Prompt: baseline.Text}}}
	results := make([]TargetResult, len(j.drivers))
	for i, d := range j.drivers {
		results[i] = d.result()
		g.prompts = append(g.prompts, step.Entrant{Name: winnerName, Prompt: results[i].Prompt})
		if d.Search.Grading == evaluator.ByCriterion {
			g.grading = evaluator.ByCriterion
		}
	}
	if err := g.fill(ctx); err != nil {
		return err
	}
	j.result.Across = g.summary()
	j.result.Across.Converged = converged(results)
	if data, err = json.Marshal(savedAcross{j.run.Caps(), j.result.Across}); err != nil {
		return err
	}
	return j.run.Save(acrossKey, data)
}

// grid holds, for each example on which all were graded, the objective by target and prompt.
type grid struct {
	*job
	grading  evaluator.Grading
	prompts  []step.Entrant // the baseline, then each target's winner
	values   [][][]float64
	clusters []string
}

// fill goes through the examples in batches that shrink with the money left, so that it starts only what it can finish.
func (g *grid) fill(ctx context.Context) error {
	const largestBatch = 64
	examples := g.heldOut[:min(len(g.heldOut), g.Holdout)]
	for len(examples) > 0 {
		n := min(len(examples), largestBatch, g.affordable())
		if n == 0 {
			return nil
		}
		rows, err := parallel.Map(examples[:n], func(example *dataset.Example) ([][]float64, error) { return g.row(ctx, example) })
		for i, row := range rows {
			if row != nil {
				g.values, g.clusters = append(g.values, row), append(g.clusters, examples[i].Cluster())
			}
		}
		if errors.Is(err, budget.ErrExhausted) {
			return nil
		} else if err != nil {
			return err
		}
		examples = examples[n:]
	}
	return nil
}

// affordable returns how many more examples to start: half of what the money left is likely to buy.
func (g *grid) affordable() int {
	var hundred budget.Amount
	for _, d := range g.drivers {
		a := step.Category{Grading: g.grading}
		hundred = hundred.Add(d.Spending.Expect(a, d.CostPerHundred(a).Scale(float64(len(g.prompts)))))
	}
	caps := g.run.Caps()
	return int(min(1e6, (1-g.run.Spent().Share(caps))*100/max(hundred.Share(caps), step.Tolerance)+1) / 2)
}

func (g *grid) row(ctx context.Context, example *dataset.Example) ([][]float64, error) {
	evaluations, err := parallel.Map(g.Targets, func(target *llm.Model) ([]evaluator.Evaluation, error) {
		w := step.Worker{Problem: g.problem(target), Client: g.run.Client()}
		return w.Evaluate(ctx, example, g.prompts, g.judges(g.grading, true)[:1])
	})
	if err != nil {
		return nil, err
	}
	row := make([][]float64, len(g.Targets))
	for t := range row {
		for _, e := range evaluations[t] {
			value, ok := g.Objective.Value(example, e.Answer, e.Grades[0])
			if !ok {
				return nil, nil
			}
			row[t] = append(row[t], value)
		}
	}
	return row, nil
}

func (g *grid) over(value func(row [][]float64) float64) Interval {
	d := differences{clusters: g.clusters}
	for _, row := range g.values {
		d.values = append(d.values, value(row))
	}
	return intervalOf(d.estimate())
}

func (g *grid) summary() *Across {
	a := &Across{Grading: g.named(g.grading), N: len(g.values)}
	if a.N < leastPairs {
		return a
	}
	score := func(t, p int) Interval { return g.over(func(row [][]float64) float64 { return row[t][p] }) }
	for t, target := range g.Targets {
		a.Leaderboard = append(a.Leaderboard, Standing{Target: target.Name, BaselineName: g.prompts[0].Name, Baseline: score(t, 0), Own: score(t, 1+t)})
		for from, source := range g.Targets {
			a.Transfer = append(a.Transfer, Transfer{
				From: source.Name, To: target.Name, Score: evaluator.Clip(score(t, 1+from).Mean),
				Gain: g.over(func(row [][]float64) float64 { return row[t][1+from] - row[t][0] }),
			})
		}
	}
	slices.SortStableFunc(a.Leaderboard, func(x, y Standing) int { return cmp.Compare(y.Baseline.Mean, x.Baseline.Mean) })
	for i := range a.Leaderboard {
		a.Leaderboard[i].BaselineRank = i + 1
	}
	slices.SortStableFunc(a.Leaderboard, func(x, y Standing) int { return cmp.Compare(y.Own.Mean, x.Own.Mean) })
	for i := range a.Leaderboard {
		s := &a.Leaderboard[i]
		s.OwnRank, s.Baseline, s.Own = i+1, s.Baseline.clipped(), s.Own.clipped()
	}
	return a
}

func (i Interval) clipped() Interval {
	return Interval{evaluator.Clip(i.Mean), evaluator.Clip(i.Low), evaluator.Clip(i.High)}
}

// converged returns the directives that more than one search kept, in any wording, the most widely kept first.
func converged(results []TargetResult) []Convergence {
	var found []Convergence
	for _, result := range results {
		for _, part := range mutate.Parse(result.Prompt, result.Pinned, math.MaxInt).Parts() {
			i := slices.IndexFunc(found, func(c Convergence) bool { return mutate.Similarity(c.Text, part.Text) >= mutate.NearDuplicate })
			switch {
			case part.Role:
			case i < 0:
				found = append(found, Convergence{part.Text, []string{result.Target}})
			case !slices.Contains(found[i].Targets, result.Target):
				found[i].Targets = append(found[i].Targets, result.Target)
			}
		}
	}
	found = slices.DeleteFunc(found, func(c Convergence) bool { return len(c.Targets) < 2 })
	slices.SortStableFunc(found, func(x, y Convergence) int { return len(y.Targets) - len(x.Targets) })
	return found
}
