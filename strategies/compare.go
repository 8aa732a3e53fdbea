// Package strategies compares prompts across models and judges.
package strategies

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/shell"
	"hone/llm"
	"hone/run"
)

// Compare has every target answer the same examples under every prompt, and every judge grade each answer.
//
// It goes example by example, so a budget that runs out leaves all rows with the same ones; that is no
// error. On a pause or an interrupt it returns the result so far with the error. Called again on the
// same run it buys only what is still missing, also with more prompts, targets, judges, repeats or examples.
//
// If a target or a judge turns into another model behind its name, it stops there with an error.
func Compare(ctx context.Context, r *run.Run, config Config) (*Result, error) {
	return execute(ctx, r, KindCompare, config)
}

// Generate is the first half of [Compare]: it buys the answers and grades none.
func Generate(ctx context.Context, r *run.Run, config Config) (*Result, error) {
	return execute(ctx, r, KindGenerate, config)
}

// Grade is the second half of [Compare]: it grades config.Stored and calls no target.
// The grades that the answers already have are kept, and are compared with the new ones.
func Grade(ctx context.Context, r *run.Run, config Config) (*Result, error) {
	return execute(ctx, r, KindGrade, config)
}

// publishEvery is the least time between two results of a live run.
const publishEvery = 5 * time.Second

// comparison is the state of one call to Compare, Generate, Grade or Check.
type comparison struct {
	*grid
	// The earlier result stands until this call has come as far.
	progress
	planned    Plan
	tally      *tally
	provenance evaluator.Provenance
	served     evaluator.ServedModels
}

// errModelChanged stops a run whose further results could not be compared with those that it has.
var errModelChanged = errors.New("a model changed behind its name")

// errBehind abandons the files of a call that stopped before it had caught up with the last one.
var errBehind = errors.New("the run stopped short of its earlier result")

// prepare checks and plans a run, and fixes its settings.
func prepare(r *run.Run, kind string, config Config) (*comparison, error) {
	g, err := newGrid(kind, config, r)
	if err != nil {
		return nil, err
	}
	c := &comparison{grid: g, run: r, provenance: g.describe()}
	if err := readComparison(r.Dir(), &c.earlier); err != nil {
		return nil, err
	}
	if c.looks, err = loadLooks(r.Load, &c.earlier); err != nil {
		return nil, err
	}
	sources, err := r.Reuse(config.Reuse)
	if err != nil {
		return nil, err
	}
	if err := g.allowFor(sources, c.progress); err != nil {
		return nil, err
	}
	if c.planned, err = g.plan(r.Caps(), c.progress); err != nil {
		return nil, err
	}
	if err := g.freeze(r, c.provenance.DataHash); err != nil {
		return nil, err
	}
	c.tally = newTally(g, c.looks)
	return c, c.looks.save(r) // before a live result replaces the one that they may have come from
}

// readComparison reads the result of the run in dir, if it has one of this package's.
func readComparison(dir string, into *Result) error {
	var summary run.Summary
	if err := run.ReadResult(dir, &summary); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil || !IsKind(summary.Kind) {
		return err
	}
	return run.ReadResult(dir, into)
}

func execute(ctx context.Context, r *run.Run, kind string, config Config) (*Result, error) {
	c, err := prepare(r, kind, config)
	if err != nil {
		return nil, err
	}
	r.Announce(run.Activity{Stage: "checking the models", Total: len(c.order)})
	stopped := evaluator.Probe(ctx, r.Client(), c.planned.Models, config.AllowSelfJudge)
	outdated := func(j gridJudge) bool { return j.callable && c.stored.outdated(j.Judge, r) }
	if stopped == nil && (len(config.Reuse) > 0 || slices.ContainsFunc(c.judges, outdated)) {
		// The probe has shown which stored grades and reusable calls are by today's models. The rest are bought again.
		if c, err = prepare(r, kind, config); err != nil {
			return nil, err
		}
	}

	err = errBehind
	switch {
	case stopped != nil:
	case c.onlyTabulates():
		if stopped, err = c.collect(ctx, io.Discard); stopped == nil && err == nil {
			err = c.stored.shareWith(r)
		}
	default:
		err = r.WriteFile(evaluator.EvaluationsFile, func(w io.Writer) (err error) {
			stopped, err = c.collect(ctx, w)
			return err
		})
	}
	return c.conclude(stopped, err)
}

// onlyTabulates reports whether the run's evaluations will be exactly those of one stored file.
func (g *grid) onlyTabulates() bool {
	return g.kind == KindGrade && g.stored != nil && len(g.stored.files) == 1 &&
		len(g.order) == len(g.stored.examples) && len(g.judges) == len(g.stored.judges) &&
		!g.stored.rearranged && !g.buys()
}

func (g *grid) describe() evaluator.Provenance {
	judges := make([]evaluator.Judge, len(g.judges))
	for i, judge := range g.judges {
		judges[i] = judge.Judge
	}
	provenance := evaluator.Describe(g.task, g.data, g.targets, judges)
	provenance.Seed = &g.seed
	return provenance
}

// collect works through the sample, and writes each finished example's evaluations to w.
// It returns why the work stopped short, if it did, and whether the file must be abandoned.
func (c *comparison) collect(ctx context.Context, w io.Writer) (stopped, err error) {
	var finished []*dataset.Example
	due := time.Now().Add(publishEvery)
	c.announce(0)
	items := func(yield func(run.Item[exampleResult], error) bool) {
		for _, example := range c.order {
			if !yield(c.item(c.run.Client(), example), nil) {
				return
			}
		}
	}
	stopped = run.Schedule(ctx, c.run, items, func(s exampleResult) error {
		if changed := c.checkServed(s); changed != nil {
			return changed
		}
		if _, err = w.Write(s.lines); err != nil {
			return err
		}
		c.tally.add(s)
		finished = append(finished, s.example)
		c.announce(len(finished))
		if began := time.Now(); began.After(due) && len(c.tally.examples) > len(c.earlier.Sample.IDs) {
			err = c.run.Publish(c.result(run.Running, false))
			due = time.Now().Add(max(publishEvery, 20*time.Since(began))) // large tables take their time
		}
		return err
	})

	switch stop := run.StopFor(stopped); {
	case err != nil:
		return stopped, err
	case len(finished) == 0 && stop != run.Done,
		len(c.tally.examples) < len(c.earlier.Sample.IDs) && stop != run.Done && stop != run.Budget:
		return stopped, errBehind
	}
	return stopped, c.run.WriteFile(evaluator.ExamplesFile, func(w io.Writer) error {
		return dataset.Write(w, finished)
	})
}

// checkServed notes the models behind an example's results, and refuses a change in one that the run is paying.
func (c *comparison) checkServed(s exampleResult) error {
	for _, evaluation := range slices.Concat(s.evaluations...) {
		noteServed(&c.served, evaluation)
	}
	for _, model := range c.served.Changed() {
		paid := func(j gridJudge) bool { return j.callable && j.name == model.Name }
		asked := func(q evaluator.Question) bool { return q.Target.Name == model.Name }
		hint := "name a dated snapshot, and start a new run in another folder"
		switch {
		case model.Role == llm.Target && slices.ContainsFunc(c.questions, asked):
		case model.Role == llm.Judge && slices.ContainsFunc(c.judges, paid):
			hint = "to keep the answers, buy any that are lacking with hone generate, " +
				"and grade them all in a new run: " +
				shell.Command("grade", c.run.Dir()) + " [MORE ANSWERS] --judge MODEL"
		default:
			continue
		}
		err := fmt.Errorf("%w: %s; the result holds only what came before", errModelChanged, model)
		return fault.WithHint(err, hint)
	}
	return nil
}

func (c *comparison) announce(done int) {
	stage := map[string]string{
		KindCompare: "comparing", KindGenerate: "answering", KindGrade: "grading", KindCheck: "checking",
	}[c.kind]
	c.run.Announce(run.Activity{Stage: stage, Done: done, Total: len(c.order)})
}

// conclude publishes the result, given why the work stopped and what came of writing its files.
func (c *comparison) conclude(stopped, written error) (*Result, error) {
	behind := errors.Is(written, errBehind)
	if written != nil && !behind {
		stopped = written
	}
	stop := run.StopFor(stopped)
	final := written == nil && (stop.Finished() || errors.Is(stopped, errModelChanged))
	result := c.result(stop, final)
	if written != nil && len(c.earlier.Sample.IDs) > len(result.Sample.IDs) {
		c.earlier.Summary, c.earlier.Changed = result.Summary, result.Changed
		result = &c.earlier
	}
	if err := c.looks.save(c.run); err != nil {
		return result, err
	}
	if err := c.run.Publish(result); err != nil {
		return result, err
	}
	switch {
	case stop != run.Budget:
		return result, stopped
	case behind:
		return result, fault.WithHint(
			fault.Misusef("with %s of %s spent, the budget does not cover one example in full",
				c.run.Spent().In(c.run.Caps()), c.run.Caps()),
			"the budget is the run's total: give the same command a higher --budget, and nothing is bought twice")
	}
	return result, nil
}

// result tabulates the examples so far. Only a final result may give a new verdict.
func (c *comparison) result(stop run.Stop, final bool) *Result {
	result := &Result{
		Summary: c.run.Summarize(stop), Provenance: c.provenance.Observed(c.run.Client()), Changed: c.served.Changed(),
		Prompts: c.prompts, Judges: c.judgeNames(), Repeats: c.repeats, LengthPenalty: c.lengthPenalty,
		Sample: c.sample, Targets: c.targetNames(),
	}
	if c.stored != nil {
		result.Simulated, result.Runs = result.Simulated || c.stored.simulated, c.stored.runs
	}
	c.tally.report(result, final)
	return result
}
