package search

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"hone/dataset"
	"hone/evaluator"
	"hone/run"
)

// While a search runs, its plain files are rewritten this often, and at once when the leader changes.
const publishEvery = 3 * time.Second

// job is one call of [Run]: a driver for each target, and the result that they keep current.
type job struct {
	*setup
	run     *run.Run
	drivers []*driver

	mu     sync.Mutex
	result Result
}

func newJob(s *setup, r *run.Run) *job {
	j := &job{setup: s, run: r, result: Result{
		Algorithm: s.Algorithm, Results: make([]TargetResult, len(s.Targets)),
		Provenance: evaluator.Describe(s.Task, s.Examples, s.Targets, s.judges(s.Grading, true)),
	}}
	for i, target := range s.Targets {
		d := &driver{core: newCore(s, target, uint64(i)), run: r, index: i}
		var published time.Time
		var announced run.Activity
		var leader string
		d.changed = func() error {
			if activity := d.activity(); activity != announced {
				announced = activity
				r.Announce(activity)
			}
			winner, _ := d.standing()
			if winner == leader && time.Since(published) < publishEvery {
				return nil
			}
			leader, published = winner, time.Now()
			return j.publish(d, run.Running)
		}
		j.drivers = append(j.drivers, d)
	}
	return j
}

// publish rewrites the plain files with one target's present state.
func (j *job) publish(d *driver, stop run.Stop) error {
	target := d.result()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.result.Results[d.index], j.result.Summary = target, j.run.Summarize(stop)
	err := j.run.WriteFile(target.PromptFile, func(w io.Writer) error {
		_, err := io.WriteString(w, target.Prompt+"\n")
		return err
	})
	if err != nil {
		return err
	}
	return j.run.Publish(&j.result)
}

// finish writes the files of a run that has stopped, for this reason.
func (j *job) finish(cause error) (*Result, error) {
	stop := run.StopFor(cause)
	if cause == nil {
		stop = run.Converged
		if slices.ContainsFunc(j.drivers, func(d *driver) bool { return d.Round.Converged == "" }) {
			stop = run.Budget
		}
	}
	err := j.writeHeldOut()
	for i, d := range j.drivers {
		state := run.Running
		if i == len(j.drivers)-1 {
			state = stop
		}
		err = cmp.Or(err, j.publish(d, state))
	}
	j.result.Summary = j.run.Summarize(stop)
	return &j.result, err
}

// writeHeldOut keeps the confirmations' answers and verdicts where export and the report find them.
func (j *job) writeHeldOut() error {
	var numbers []int
	var evaluations []evaluator.Evaluation
	for _, d := range j.drivers {
		for _, p := range d.Confirmed.Pairs {
			numbers, evaluations = append(numbers, p.Example), append(evaluations, p.Evaluations...)
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	slices.Sort(numbers)
	var examples []*dataset.Example
	for _, number := range slices.Compact(numbers) {
		examples = append(examples, j.heldOut[number])
	}
	return evaluator.WriteEvaluations(j.run, examples, slices.Values(evaluations))
}

func (c *core) activity() run.Activity {
	a := run.Activity{Stage: "searching"}
	if winner, baseline := c.standing(); winner != baseline && len(c.Progress) > 0 {
		a.Best = fmt.Sprintf("%s, %+.1f points over %s (search estimate)", winner, 100*c.Progress[len(c.Progress)-1].Gain, baseline)
	} else if len(c.Progress) > 0 {
		a.Best = "the seed " + winner
	}
	switch c.Phase {
	case checking:
		a.Stage = "checking the judge"
	case confirming:
		a.Stage = "confirming on held-out examples"
	default:
	}
	if len(c.Targets) > 1 {
		a.Stage = c.Target.Name + ": " + a.Stage
	}
	return a
}
