package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/llm"
	"hone/run"
)

// grader puts records to the judges.
type grader struct {
	run    *run.Run
	judges []evaluator.Judge
	spool  spool
	served evaluator.ServedModels
}

// graded is a record that has come back from the judges.
type graded struct {
	item       *item
	judgements []*judgement
}

// setAside keeps a record's text until its turn comes.
func (g *grader) setAside(_ *item, record Record) error {
	if len(g.judges) == 0 {
		return nil
	}
	return g.spool.add(materialOf(record))
}

// grade goes through the sample in its order, until it ends or the run must stop.
func (g *grader) grade(ctx context.Context, set *recordSet) error {
	pending := set.pending()
	if err := g.checkServed(set.judged()...); err != nil || len(pending) == 0 {
		return err
	}
	if _, err := set.publish(ctx, g.run, run.Running); err != nil {
		return err
	}
	g.run.Announce(run.Activity{Stage: "checking the models"})
	models := map[llm.Role][]*llm.Model{llm.Judge: evaluator.Models(g.judges)}
	if err := evaluator.Probe(ctx, g.run.Client(), models, false); err != nil {
		return err
	}

	progress := run.Activity{Stage: "grading", Done: len(set.sample) - len(pending), Total: len(set.sample)}
	g.run.Announce(progress)
	nextResult := max(firstProgress, 2*progress.Done)
	work := func(yield func(run.Item[graded], error) bool) {
		for _, it := range pending {
			if !yield(g.work(it)) {
				return
			}
		}
	}
	return run.Schedule(ctx, g.run, work, func(record graded) (err error) {
		copy(record.item.judgements, record.judgements)
		progress.Done++
		g.run.Announce(progress)
		if progress.Done == nextResult {
			nextResult *= 2
			_, err = set.publish(ctx, g.run, run.Running)
		}
		return cmp.Or(err, g.checkServed(record.item))
	})
}

// work puts one record to every judge, and saves what comes of it.
// It saves failures too: asking again until a judge succeeds would hide how often it fails.
func (g *grader) work(it *item) (run.Item[graded], error) {
	m, err := g.spool.at(it.position)
	if err != nil {
		return run.Item[graded]{}, err
	}
	example, answer := m.question(it)
	jobs, judgements := m.jobs(it, g.judges), make([]*judgement, len(g.judges))
	for i, job := range jobs {
		job.Do = func(ctx context.Context) (*budget.Amount, error) {
			grade, err := evaluator.Evaluator{Client: g.run.Client()}.Grade(ctx, g.judges[i], example, answer)
			if err != nil {
				return nil, err
			}
			if judgements[i] = judgementOf(grade); grade.Missing != "" {
				return nil, nil
			}
			return &grade.Cost, nil
		}
	}
	doAndSave := func(do func([]*run.Job) error) (graded, error) {
		if err := do(jobs); err != nil {
			return graded{}, err
		}
		data, err := json.Marshal(judgements)
		if err != nil {
			return graded{}, err
		}
		return graded{it, judgements}, g.run.Save(judgementsKey(it), data)
	}
	return run.Item[graded]{Key: "audit/admitted/" + it.key, Jobs: jobs, Do: doAndSave}, nil
}

func judgementOf(grade evaluator.Grade) *judgement {
	j := &judgement{USD: grade.Cost.USD, Served: grade.Served, Cause: grade.Why()}
	if j.Missing = grade.Missing != ""; !j.Missing {
		j.Verdict = grade.Verdicts[0]
	}
	return j
}

// checkServed stops the audit once a second model has replied under a judge's name.
func (g *grader) checkServed(records ...*item) error {
	for _, it := range records {
		for i, judge := range g.judges {
			it.judgements[i].addServed(&g.served, judge.Name())
		}
	}
	changed := g.served.Changed()
	if len(changed) == 0 {
		return nil
	}
	verdicts := shell.Word(filepath.Join(g.run.Dir(), VerdictsFile))
	return fault.WithHint(fmt.Errorf("%s, so its verdicts measure no one model", changed[0]),
		"audit a dated snapshot in a new run; --verdicts "+verdicts+" brings the other judges' verdicts along")
}

func judgementsKey(it *item) string { return "audit/" + it.key }

// restore checks that the run is of these records and settings, and loads the judgements that it has.
func (set *recordSet) restore(r *run.Run, c Config) error {
	frozen := struct {
		Data   string            `json:"data"`
		Judges []evaluator.Judge `json:"judges"`
		Seed   uint64            `json:"seed"`
	}{set.hash, c.Judges, c.Seed}
	if err := r.Freeze(Kind, frozen); err != nil {
		return err
	}
	for _, it := range set.pending() {
		data, found, err := r.Load(judgementsKey(it))
		var judgements []*judgement
		if err == nil && found {
			err = json.Unmarshal(data, &judgements)
		}
		if err != nil {
			return fmt.Errorf("restore the verdicts on record %d: %w", it.position+1, err)
		}
		for _, j := range judgements {
			if j.Missing && j.Cause == "" { // format 1 kept the server's words, which can quote the record
				j.Cause, j.Explanation = evaluator.Failure{Missing: j.Explanation}.Why(), ""
			}
		}
		copy(it.judgements, judgements)
	}
	return nil
}

// pending returns the records of the sample that have yet to be put to the models.
func (set *recordSet) pending() items {
	return slices.DeleteFunc(slices.Clone(set.sample), (*item).judged)
}
