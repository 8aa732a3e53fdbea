package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"golang.org/x/sync/errgroup"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

// grader puts records to the judges.
type grader struct {
	run    *run.Run
	judges []evaluator.Judge
	spool  *spool
	// cost is what so many records took. It starts from estimates for the first few.
	cost    budget.Amount
	records int
}

// graded is a record that has come back from the judges.
type graded struct {
	item       *item
	judgements []*judgement
	cost       budget.Amount
	err        error
}

func (g *grader) keep(it *item, record Record) (err error) {
	if len(g.judges) == 0 {
		return nil
	}
	if g.records < fewestRecords {
		g.cost, g.records = g.cost.Add(total(estimate(g.judges, it, materialOf(record)))), g.records+1
	}
	if g.spool == nil {
		if g.spool, err = newSpool(g.run.Dir()); err != nil {
			return err
		}
	}
	return g.spool.add(materialOf(record))
}

func (g *grader) close() {
	if g.spool != nil {
		g.spool.close()
	}
}

// grade goes through the sample in its order, until it ends or the run must stop.
func (g *grader) grade(ctx context.Context, set *recordSet) error {
	pending, err := g.restore(set.sample)
	if err != nil || len(pending) == 0 {
		return err
	}
	if _, err := set.publish(ctx, g.run, run.Running); err != nil {
		return err
	}
	for _, model := range evaluator.Models(g.judges) {
		if err := g.run.Client().Probe(ctx, llm.Judge, model); err != nil {
			return err
		}
	}

	// Twice the slots keep them busy, and few enough records are open that a stop leaves a prefix of the order.
	window := 2 * g.run.Concurrency()
	results := make(chan graded, window)
	done, open := len(set.sample)-len(pending), 0
	nextProgress := max(firstProgress, 2*done)
	for {
		g.run.Announce(run.Activity{Stage: "grading", Done: done, Total: len(set.sample)})
		for ; err == nil && len(pending) > 0 && open < window && g.affords(open+1); open++ {
			go func(it *item) { results <- g.ask(ctx, it) }(pending[0])
			pending = pending[1:]
		}
		if open == 0 {
			if err == nil && len(pending) > 0 {
				err = budget.ErrExhausted
			}
			return err
		}
		result := <-results
		open--
		if result.err != nil {
			err = cmp.Or(err, result.err)
			continue
		}
		err = cmp.Or(err, g.accept(result))
		if done++; done == nextProgress && err == nil {
			nextProgress *= 2
			_, err = set.publish(ctx, g.run, run.Running)
		}
	}
}

// affords reports whether the budget is likely to see so many more records through every judge.
func (g *grader) affords(records int) bool {
	return g.run.Spent().Add(g.cost.Scale(float64(records)/float64(g.records))).Share(g.run.Caps()) <= 1
}

func (g *grader) ask(ctx context.Context, it *item) graded {
	m, err := g.spool.at(it.position)
	if err != nil {
		return graded{err: err}
	}
	example, answer := m.question(it)
	ctx, meter := llm.WithMeter(ctx)
	judgements := make([]*judgement, len(g.judges))
	var group errgroup.Group
	for i, judge := range g.judges {
		group.Go(func() error {
			grade, err := evaluator.Evaluator{Client: g.run.Client()}.Grade(ctx, judge, example, answer)
			judgements[i] = &judgement{
				Verdict: evaluator.Verdict{Missing: true, Explanation: grade.Missing}, USD: grade.Cost.USD,
			}
			if err == nil && grade.Missing == "" {
				judgements[i].Verdict = grade.Verdicts[0]
			}
			return err
		})
	}
	err = group.Wait()
	return graded{it, judgements, meter.Total(), err}
}

func judgementsKey(it *item) string { return "audit/" + it.key }

// accept saves a record's judgements, failures too: asking again until a judge succeeds would hide how often it fails.
func (g *grader) accept(result graded) error {
	copy(result.item.judgements, result.judgements)
	g.cost, g.records = g.cost.Add(result.cost), g.records+1
	data, err := json.Marshal(result.judgements)
	if err != nil {
		return err
	}
	return g.run.Save(judgementsKey(result.item), data)
}

// restore loads the judgements of earlier processes, and returns the records that have none.
func (g *grader) restore(sample items) (pending items, err error) {
	if len(g.judges) == 0 {
		return nil, nil
	}
	for _, it := range sample {
		data, found, err := g.run.Load(judgementsKey(it))
		if err != nil {
			return nil, err
		}
		if !found {
			pending = append(pending, it)
			continue
		}
		var judgements []*judgement
		if err := json.Unmarshal(data, &judgements); err != nil {
			return nil, fmt.Errorf("restore the verdicts on %s: %w", it.promptID, err)
		}
		copy(it.judgements, judgements)
	}
	return pending, nil
}
