package search

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/jsonl"
	"hone/run"
	"hone/search/internal/step"
)

// While a search runs, its plain files are rewritten this often, and at once when the leader changes.
const publishEvery = 3 * time.Second

// publisher returns the function that keeps the status and the plain files current for one target.
func (j *job) publisher(d *driver) func() error {
	var published time.Time
	var announced run.Activity
	var leader string
	return func() error {
		if activity := d.activity(); activity != announced {
			announced = activity
			j.run.Announce(activity)
		}
		latest := d.Algorithm.Standing().Leader
		if latest == leader && time.Since(published) < publishEvery {
			return nil
		}
		leader, published = latest, time.Now()
		return j.publish(d, run.Running)
	}
}

// publish rewrites the plain files with one target's present state. The result comes last, since it names the others.
func (j *job) publish(d *driver, stop run.Stop) error {
	target := d.result()
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.writeRounds(d, target.Rounds); err != nil {
		return err
	}
	if target.CandidateFile == "" {
		name := d.fileName("candidate-prompt", ".md")
		delete(j.files, name)
		_ = os.Remove(filepath.Join(j.run.Dir(), name)) // an earlier leader's, if there was one
	}
	err := cmp.Or(j.writePrompt(target.PromptFile, target.Prompt),
		j.writePrompt(target.BaselineFile, target.BaselinePrompt),
		j.writePrompt(target.CandidateFile, target.Candidate))
	if err != nil {
		return err
	}
	j.result.Results[d.index], j.result.Summary = target, j.run.Summarize(stop)
	j.result.Provenance = j.result.Provenance.Observed(j.run.Client())
	return j.run.Publish(&j.result)
}

func (j *job) writePrompt(name, prompt string) error {
	if last, written := j.files[name]; name == "" || written && last == prompt {
		return nil
	}
	err := j.run.WriteFile(name, func(w io.Writer) error {
		_, err := io.WriteString(w, prompt+"\n")
		return err
	})
	if err == nil {
		j.files[name] = prompt
	}
	return err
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
	var err error
	for i, d := range j.drivers {
		state := run.Running
		if i == len(j.drivers)-1 {
			state = stop
		}
		err = cmp.Or(err, j.writeCases(d), j.publish(d, state))
	}
	j.result.Summary = j.run.Summarize(stop)
	return &j.result, err
}

// writeCases keeps the examples on which the kept directives' failures were seen, for the page with conversations.
func (j *job) writeCases(d *driver) error {
	e, failed := d.estimates(), map[string]bool{}
	if e.CasesFile == "" {
		return nil
	}
	for _, directive := range e.Directives {
		for _, c := range directive.Cases {
			failed[c.ExampleID] = true
		}
	}
	examples := slices.DeleteFunc(slices.Clone(d.training), func(e *dataset.Example) bool { return !failed[e.ID] })
	return j.run.WriteFile(e.CasesFile, func(w io.Writer) error { return dataset.Write(w, examples) })
}

// heldOutAnswers are graded answers with the examples that they answer, by their place among the held-out ones.
type heldOutAnswers struct {
	examples    map[int]*dataset.Example
	evaluations []evaluator.Evaluation
}

// answersTo returns a confirmation's answers under the candidate and these of its references.
func (c *core) answersTo(f *confirmation, references []reference) heldOutAnswers {
	a := heldOutAnswers{examples: map[int]*dataset.Example{}}
	weights := f.weights(f.Pairs)
	for k, p := range f.Pairs {
		a.examples[p.Example] = c.heldOut[p.Example]
		for i, e := range p.Evaluations {
			if weights[k] != 1 {
				e.Weight = weights[k]
			}
			if i == 0 || slices.ContainsFunc(references, func(r reference) bool { return r.Name == e.Prompt }) {
				a.evaluations = append(a.evaluations, e)
			}
		}
	}
	return a
}

// currentAnswers returns the answers behind the result: the current round's, under its candidate and its baseline.
func (c *core) currentAnswers() heldOutAnswers {
	if c.Current == 0 {
		return heldOutAnswers{}
	}
	f := &c.Confirmations[c.Current-1].confirmation
	return c.answersTo(f, []reference{f.References[c.closest(f, 0)]})
}

// writeRounds keeps each new round in a folder of its own, and the current ones where export and the report look.
func (j *job) writeRounds(d *driver, rounds []Round) error {
	for i, round := range rounds {
		if _, written := j.files[round.CandidateFile]; written {
			continue
		}
		f := &d.Confirmations[i].confirmation
		examplesFile := path.Join(path.Dir(round.EvaluationsFile), d.fileName("examples", ".jsonl"))
		if err := j.writeAnswers(examplesFile, round.EvaluationsFile, d.answersTo(f, f.References)); err != nil {
			return err
		}
		if round.Current {
			j.answers[d.index] = d.currentAnswers()
			if err := j.writeAnswers(evaluator.ExamplesFile, evaluator.EvaluationsFile, j.answers...); err != nil {
				return err
			}
		}
		if err := j.writePrompt(round.CandidateFile, round.Candidate); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) writeAnswers(examplesFile, evaluationsFile string, parts ...heldOutAnswers) error {
	byPlace := map[int]*dataset.Example{}
	var evaluations []evaluator.Evaluation
	for _, part := range parts {
		maps.Copy(byPlace, part.examples)
		evaluations = append(evaluations, part.evaluations...)
	}
	examples := convert(slices.Sorted(maps.Keys(byPlace)), func(place int) *dataset.Example { return byPlace[place] })
	if err := j.run.WriteFile(examplesFile, func(w io.Writer) error { return dataset.Write(w, examples) }); err != nil {
		return err
	}
	return j.run.WriteFile(evaluationsFile, func(w io.Writer) error {
		return jsonl.Write(w, slices.Values(evaluations))
	})
}

func (c *core) activity() run.Activity {
	a, standing := run.Activity{Stage: "searching"}, c.Algorithm.Standing()
	switch {
	case len(c.Progress) == 0:
	case c.Candidate(standing.Leader).Operator == step.SeedOperator:
		a.Best = "the seed " + standing.Leader
	default:
		gain := 100 * c.Progress[len(c.Progress)-1].Gain
		a.Best = fmt.Sprintf("%s, %+.1f points over %s (search estimate)", standing.Leader, gain, standing.Seeds[0])
	}
	switch c.Phase {
	case checking:
		a.Stage = "checking the judge"
	case confirming:
		a.Stage = "confirming on held-out examples"
	default:
	}
	if len(c.config.Targets) > 1 {
		a.Stage = c.Target.Name + ": " + a.Stage
	}
	return a
}
