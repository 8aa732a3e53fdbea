// Package audit measures how far a judge can be trusted, against labels that experts gave.
//
// [Run] puts labelled records to judges, or takes verdicts made elsewhere, and reports their agreement with
// the experts and with each other. The records are HealthBench's, labelled by physicians ([ReadMeta]), or a
// blinded sample of your own run (package labels) that your own experts have labelled ([ReadLabels]).
//
// A finished audit then serves other runs: [Exclusions] lists the criteria that a search should not chase,
// and [LoadCalibration] moves a judge's scores onto the experts' scale.
package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"

	"hone/audit/calibration"
	"hone/budget"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/stats"
	"hone/run"
)

// Config says what to audit. With no Judges, an audit calls no model and needs no budget.
type Config struct {
	// Records is ranged over once for a plan and once for a run.
	Records iter.Seq2[Record, error]
	// Judges are the models to call. One model under two instructions is an A/B test.
	Judges []evaluator.Judge
	// Verdicts are files of verdicts that were made elsewhere.
	Verdicts []string
	// Sample is the most records to use. Zero means all that the budget buys. It may change when a run resumes.
	Sample int
	// Splits is [calibration.Options.Splits] for each judge.
	Splits int
	Seed   uint64
	// Reuse lists the folders of runs to take finished calls from.
	Reuse []string
}

func (c Config) check() error {
	switch {
	case c.Records == nil:
		return fault.Misusef("there are no records to audit")
	case c.Sample < 0:
		return fault.Misusef("the sample cannot be negative")
	case len(c.Judges) > maxJudges:
		return fault.Misusef("an audit takes at most %d judges, not %d", maxJudges, len(c.Judges))
	}
	if err := (calibration.Options{Splits: c.Splits}).Check(); err != nil {
		return err
	}
	listed := map[string]bool{}
	for i, judge := range c.Judges {
		switch {
		case judge.Model == nil:
			return fault.Misusef("judge %d has no model", i+1)
		case judge.Grading == evaluator.ByRubric:
			return fault.Misusef("an audit grades one criterion at a time, so it cannot use rubric grading")
		case listed[judge.Name()]:
			return fault.Misusef("judge %q is listed twice", judge.Name())
		}
		listed[judge.Name()] = true
	}
	return nil
}

// Run starts, resumes or extends an audit, and publishes its result. A spent budget is no error.
// On a pause or an interrupt it returns the result so far with the error.
func Run(ctx context.Context, r *run.Run, c Config) (*Result, error) {
	g := &grader{run: r, judges: c.Judges, spool: spool{dir: r.Dir()}}
	defer g.spool.close()
	r.Announce(run.Activity{Stage: "reading records"})
	set, err := readRecordSet(c, g.setAside)
	if err != nil {
		return nil, err
	}
	if err := set.restore(r, c); err != nil {
		return nil, err
	}
	if err := set.restoreLooks(r); err != nil {
		return nil, err
	}

	if _, err := r.Reuse(c.Reuse); err != nil {
		return nil, err
	}
	stopped := g.grade(ctx, set)
	if run.StopFor(stopped).Finished() {
		set.splits = c.Splits // they take seconds, which an interrupt should not wait for
	}
	r.Announce(run.Activity{Stage: "calibrating"})
	result, err := set.publish(context.WithoutCancel(ctx), r, run.StopFor(stopped))
	if errors.Is(stopped, budget.ErrExhausted) {
		stopped = nil
	}
	return result, cmp.Or(stopped, err)
}

// publish writes the run's result. Once the run has stopped, it also calibrates and writes the verdicts.
func (set *recordSet) publish(ctx context.Context, r *run.Run, stop run.Stop) (_ *Result, err error) {
	var alpha float64
	if stop.Finished() {
		if alpha, err = set.takeLook(r); err != nil {
			return nil, err
		}
	}
	result := set.analyse(alpha)
	if stop != run.Running {
		if err := cmp.Or(set.writeFiles(r), set.calibrate(ctx, result)); err != nil {
			return nil, err
		}
	}
	result.Summary = r.Summarize(stop)
	result.Simulated = result.Simulated || set.simulated
	return result, r.Publish(result)
}

const looksKey = "audit/looks"

// restoreLooks loads the numbers of records at which the judges have been tested against each other.
func (set *recordSet) restoreLooks(r *run.Run) error {
	data, found, err := r.Load(looksKey)
	if err != nil {
		return err
	}
	if found {
		return json.Unmarshal(data, &set.looks)
	}
	var earlier Result // of format 1, which counted no looks
	if run.ReadResult(r.Dir(), &earlier) == nil && earlier.Stopped.Finished() {
		return set.addLook(r, earlier.Data.Judged)
	}
	return nil
}

// takeLook returns the level at which to test the records judged so far, so that the chance of a false verdict
// stays within [stats.Alpha] however often the audit is extended.
func (set *recordSet) takeLook(r *run.Run) (alpha float64, err error) {
	judged := len(set.judged())
	if !slices.Contains(set.looks, judged) {
		err = set.addLook(r, judged)
	}
	look := 1 + slices.Index(set.looks, judged)
	if look == 1 && judged == len(set.items) { // there can be no other
		return stats.Alpha, err
	}
	return stats.LookAlpha(look), err
}

func (set *recordSet) addLook(r *run.Run, judged int) error {
	set.looks = append(set.looks, judged)
	data, err := json.Marshal(set.looks)
	if err != nil {
		return err
	}
	return r.Save(looksKey, data)
}
