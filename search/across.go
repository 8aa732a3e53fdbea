package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
	"hone/mutate"
	"hone/run"
	"hone/search/internal/step"
)

const acrossKey = "search/across"

// savedAcross keeps a comparison, so that resuming a finished run buys nothing.
type savedAcross struct {
	Caps   budget.Amount `json:"caps"`
	Cost   budget.Amount `json:"cost"` // of all such comparisons in the run
	Across *Across       `json:"across"`
}

func (j *job) loadAcross() error {
	data, found, err := j.run.Load(acrossKey)
	if err != nil || !found {
		return err
	}
	if err := json.Unmarshal(data, &j.across); err != nil {
		return err
	}
	if j.across.Across.upgrade(); j.across.Caps == j.run.Caps() {
		j.result.Across = j.across.Across
	}
	return nil
}

// compareTargets puts a common baseline and every target's recommended prompt to every target,
// on as many held-out examples as the money left buys.
func (j *job) compareTargets(ctx context.Context) error {
	if j.result.Across != nil {
		return nil
	}
	j.run.Announce(run.Activity{Stage: "comparing the targets"})
	seeds := j.drivers[0].Seeds
	common := cmp.Or(j.config.Baseline, "baseline")
	baseline := seeds[max(0, slices.IndexFunc(seeds, func(seed step.Seed) bool { return seed.Name == common }))]
	g := grid{job: j, grading: evaluator.ByRubric}
	g.prompts = []step.Entrant{{Name: baseline.Name, Prompt: baseline.Text}}
	results := convert(j.drivers, (*driver).result)
	for i, d := range j.drivers {
		g.prompts = append(g.prompts, step.Entrant{Name: winnerName, Prompt: results[i].Prompt})
		if d.Grading == evaluator.ByCriterion {
			g.grading = evaluator.ByCriterion
		}
	}
	across := &Across{Grading: j.named(g.grading), Missing: map[string]int{}, Converged: converged(results), Look: 1}
	if j.across.Across != nil {
		across.Look = j.across.Across.Look + 1
	}
	before := j.run.Spent()
	err := run.Schedule(llm.LimitReuse(ctx, nil), j.run, g.items, func(r row) error {
		g.keep(r, across)
		return nil
	})
	if err != nil && !errors.Is(err, budget.ErrExhausted) {
		return err
	}
	g.summarise(across)
	j.result.Across = across
	data, err := json.Marshal(savedAcross{j.run.Caps(), j.across.Cost.Add(j.run.Spent().Sub(before)), across})
	if err != nil {
		return err
	}
	return j.run.Save(acrossKey, data)
}

// grid holds the objective of each example, by target and prompt.
type grid struct {
	*job
	grading evaluator.Grading
	prompts []step.Entrant // the baseline, then each target's own

	rows   []row
	served evaluator.ServedModels
}

type row struct {
	example     *dataset.Example
	evaluations [][]evaluator.Evaluation
	values      [][]float64
	complete    bool
}

func (g *grid) items(yield func(run.Item[row], error) bool) {
	for _, example := range g.heldOut[:min(g.confirmable, g.config.Holdout)] {
		r := row{example: example, evaluations: make([][]evaluator.Evaluation, len(g.drivers))}
		item := run.Item[row]{Key: acrossKey + "/admitted/" + example.ID, Answers: len(g.drivers) * len(g.prompts)}
		for t, d := range g.drivers {
			category := step.Category{Grading: g.grading}
			nominal := d.EvaluationCost(category, example).Scale(float64(len(g.prompts)))
			item.Jobs = append(item.Jobs, &run.Job{
				ID:    xxhash.Sum64(fmt.Append(nil, t, g.prompts)),
				Model: d.Target, Estimate: d.Spending.Expect(category, nominal),
				Do: func(ctx context.Context) (_ *budget.Amount, err error) {
					w := step.Worker{Problem: d.Problem, Client: g.run.Client()}
					r.evaluations[t], err = w.Evaluate(ctx, example, g.prompts, g.judges(g.grading, true)[:1])
					return nil, err
				},
			})
		}
		item.Do = func(do func([]*run.Job) error) (row, error) { return r, do(item.Jobs) }
		if !yield(item, nil) {
			return
		}
	}
}

func (g *grid) keep(r row, across *Across) {
	var cause string
	for _, answers := range r.evaluations {
		values := values(g.config.Objective, r.example, answers, 0)
		for p, e := range answers {
			g.served.Add(e)
			if math.IsNaN(values[p]) {
				cause = cmp.Or(string(e.Grades[0].Why()), cause, "no score")
			}
		}
		r.values = append(r.values, values)
	}
	if r.complete = cause == ""; r.complete {
		across.N++
	} else {
		across.Missing[cause]++
	}
	r.evaluations = nil
	g.rows = append(g.rows, r)
}

// mean estimates a figure over the examples that have every grade.
func (g *grid) mean(figure func(values [][]float64) float64) Interval {
	var sample stats.Sample
	for _, r := range g.rows {
		if r.complete {
			sample.Add(g.clusters[r.example.ID], figure(r.values))
		}
	}
	return intervalOf(sample.Estimate())
}

func (g *grid) summarise(a *Across) {
	if a.N < stats.MinPairs {
		a.Withheld = fmt.Sprintf("%d examples with every grade are too few", a.N)
		return
	}
	score := func(t, p int) Interval { return g.mean(func(values [][]float64) float64 { return values[t][p] }) }
	baselineRanks, whyNot := g.ranks(func(int) int { return 0 }, a.Look)
	ownRanks, whyNotOwn := g.ranks(func(t int) int { return 1 + t }, a.Look)
	if changed := g.served.Changed(); len(changed) > 0 {
		a.Withheld = "a model changed behind its name: " + changed[0].String()
	}
	if a.Withheld = cmp.Or(a.Withheld, whyNot, whyNotOwn); a.Withheld != "" {
		clear(baselineRanks)
		clear(ownRanks)
	}
	for t, target := range g.config.Targets {
		a.Leaderboard = append(a.Leaderboard, Standing{
			Target: target.Name, BaselineName: g.prompts[0].Name,
			Baseline: score(t, 0), BaselineRank: baselineRanks[t], Own: score(t, 1+t), OwnRank: ownRanks[t],
		})
		for from, source := range g.config.Targets {
			a.Transfer = append(a.Transfer, Transfer{
				From: source.Name, To: target.Name, Score: evaluator.Clip(score(t, 1+from).Mean),
				Gain: g.mean(func(values [][]float64) float64 { return values[t][1+from] - values[t][0] }),
			})
		}
	}
	slices.SortStableFunc(a.Leaderboard, func(x, y Standing) int { return cmp.Compare(y.Own.Mean, x.Own.Mean) })
	for i := range a.Leaderboard {
		s := &a.Leaderboard[i]
		s.Baseline, s.Own = s.Baseline.clipped(), s.Own.clipped()
	}
}

// ranks tests every two targets, each under the prompt that promptOf gives it, with Holm's correction.
// It also says why they cannot be ranked, if so.
func (g *grid) ranks(promptOf func(target int) int, look int) (ranks []int, withheld string) {
	var behind []int
	var p []float64
	for a := range g.drivers {
		for b := range a {
			var paired stats.Paired
			for _, r := range g.rows {
				paired.Add(g.clusters[r.example.ID], r.values[a][promptOf(a)], r.values[b][promptOf(b)])
			}
			e, loser := paired.Estimate(), a
			if e.Mean > 0 {
				loser = b
			}
			behind, p, withheld = append(behind, loser), append(p, e.P), cmp.Or(withheld, paired.Withheld())
		}
	}
	ranks = slices.Repeat([]int{1}, len(g.drivers))
	for i, adjusted := range stats.Holm(p) {
		ranks[behind[i]] += count(adjusted < stats.LookAlpha(look))
	}
	return ranks, withheld
}

func (i Interval) clipped() Interval {
	return Interval{evaluator.Clip(i.Mean), evaluator.Clip(i.Low), evaluator.Clip(i.High)}
}

// converged returns the directives that more than one search kept, in any wording, the most widely kept first.
func converged(results []TargetResult) []Convergence {
	var found []Convergence
	for _, result := range results {
		for _, part := range mutate.Parse(result.Prompt, result.Pinned, math.MaxInt).Parts() {
			i := slices.IndexFunc(found, func(c Convergence) bool {
				return mutate.Similarity(c.Text, part.Text) >= mutate.NearDuplicate
			})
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
