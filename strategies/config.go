package strategies

import (
	"cmp"
	"math"
	"slices"

	"hone/dataset"
	"hone/evaluator"
	"hone/guard"
	"hone/internal/fault"
	"hone/llm"
	"hone/strategies/prompts"
)

// MaxRepeats is the most answers that may be asked of one entrant for one example.
const MaxRepeats = 100

// Prompt is a named system prompt. Package [prompts] has the built-in ones, and reads files.
type Prompt = prompts.Prompt

// Ideal is the entrant that stands for the ideal answers in the data.
var Ideal = Entrant{Prompt: "ideal", Target: "ideal"}

// Config describes a comparison. [Generate] ignores what concerns judges, and [Grade] what concerns targets.
type Config struct {
	Task evaluator.Task // default: evaluator.Rubric
	// Examples are what to draw the sample from. Stored answers bring their own.
	Examples []*dataset.Example
	Sample   int // the most examples to use; 0 takes as many as the budget buys
	Seed     uint64

	Prompts []Prompt // default: the built-in ones for the task
	Targets []*llm.Model
	Repeats int // default: 1

	Stored *Stored // the answers that Grade grades, or that Check sets new ones against
	Ideal  bool    // also grade the examples' ideal answers, which limits the sample to those that have one

	// Retests are what Check asks, in place of Prompts and Targets. Guards are its limits against the stored answers.
	// They may name tags and criteria that only Examples have.
	Retests []Retest
	Guards  guard.Limits

	// Reuse lists the folders of runs to take finished calls from. A check takes only grades.
	Reuse []string

	Judges         []evaluator.Judge
	AllowSelfJudge bool
	// LengthPenalty is that of the length-adjusted score. Default: that of the stored answers' run,
	// or else the task's.
	LengthPenalty *float64
	// Audit is the folder of an audit. It adds a calibrated score to the rows of each judge that it covers.
	Audit string
}

// forKind fills in the defaults, and drops what this kind of run has no use for.
func (c Config) forKind(kind string) Config {
	c.Task, c.Repeats = evaluator.OrDefault(c.Task), cmp.Or(c.Repeats, 1)
	if len(c.Prompts) == 0 {
		c.Prompts = prompts.For(c.Task)
	}
	traits := evaluator.TraitsOf(c.Task)
	// Stored grades need no checks run on them again.
	graded := kind == KindGrade && traits.NeedsJudge && c.Stored != nil && len(c.Stored.judges) > 0 && !c.Ideal
	if len(c.Judges) == 0 && !graded && !traits.NeedsJudgeFor(c.pool()) {
		c.Judges = []evaluator.Judge{{}}
	}
	c.Judges = slices.Clone(c.Judges)
	for i := range c.Judges {
		c.Judges[i].Grading = cmp.Or(c.Judges[i].Grading, evaluator.ByCriterion)
	}
	switch kind {
	case KindGenerate:
		c.Stored, c.Ideal, c.Judges = nil, false, nil
	case KindGrade:
		c.Prompts, c.Targets, c.Repeats = nil, nil, 1
		if c.Stored != nil {
			c.LengthPenalty = cmp.Or(c.LengthPenalty, c.Stored.lengthPenalty)
		}
	case KindCheck:
		c = c.forCheck()
	default:
		c.Stored = nil
	}
	c.LengthPenalty = cmp.Or(c.LengthPenalty, &traits.LengthPenalty)
	return c
}

// NeedsBudget reports whether a run of this kind would answer or grade anything, if only by checks.
func (c Config) NeedsBudget(kind string) bool {
	c = c.forKind(kind)
	return len(c.Targets)+len(c.Judges) > 0
}

// pool returns the examples to draw the sample from.
func (c Config) pool() []*dataset.Example {
	if c.Stored != nil {
		return c.Stored.examples
	}
	return c.Examples
}

func (c Config) check(kind string) error {
	switch {
	case !IsKind(kind):
		return fault.Misusef("%q is not a kind of comparison", kind)
	case c.Sample < 0:
		return fault.Misusef("examples is %d, and cannot be negative", c.Sample)
	case c.Repeats < 1 || c.Repeats > MaxRepeats:
		return fault.Misusef("repeats is %d, and must be from 1 to %d", c.Repeats, MaxRepeats)
	case math.IsNaN(*c.LengthPenalty) || math.Abs(*c.LengthPenalty) > 1:
		return fault.Misusef("the length penalty is %g, and must be from -1 to 1", *c.LengthPenalty)
	case kind == KindGrade && c.Stored == nil && !c.Ideal:
		return fault.WithHint(fault.Misusef("there are no answers to grade"),
			"name a run or a file of answers, or pass --ideal")
	case kind == KindCheck && (c.Stored == nil || len(c.Stored.examples) == 0):
		return fault.Misusef("there are no stored answers to check against")
	case kind != KindGrade && (len(c.Targets) == 0 || slices.Contains(c.Targets, nil)):
		return fault.WithHint(fault.Misusef("there is no target to answer"), "name one with --target")
	case kind != KindGenerate && len(c.Judges) == 0 && (c.Stored == nil || len(c.Stored.judges) == 0 || c.Ideal):
		return fault.WithHint(fault.Misusef("there is no judge to grade the answers"), "name one with --judge")
	case c.Stored != nil && c.Stored.task != "" && c.Stored.task != c.Task.Name():
		return fault.WithHint(fault.Misusef("the answers are to the task %s, not %s", c.Stored.task, c.Task.Name()),
			"use the task and the data of the run that made them")
	}
	if err := c.checkJudges(); err != nil {
		return err
	}
	return cmp.Or(
		distinct("prompts", c.Prompts, func(p Prompt) string { return p.Name }),
		distinct("targets", c.Targets, func(m *llm.Model) string { return m.Name }),
		distinct("judges", c.Judges, evaluator.Judge.Name),
		dataset.Check(c.pool()),
	)
}

func (c Config) checkJudges() error {
	traits := evaluator.TraitsOf(c.Task)
	for _, judge := range c.Judges {
		switch {
		case judge.Model == nil && traits.NeedsJudgeFor(c.pool()):
			return fault.Misusef("a judge has no model")
		case judge.Grading != evaluator.ByCriterion && judge.Grading != evaluator.ByRubric:
			return fault.Misusef("grading is %q, and must be %s or %s", judge.Grading, evaluator.ByCriterion,
				evaluator.ByRubric)
		}
	}
	if len(c.Judges) == 0 {
		return nil
	}
	return traits.CheckExamples(c.pool())
}

func (c Config) variableUse() evaluator.VariableUse {
	use := evaluator.VariableUse{Examples: c.pool(), Prompts: prompts.Texts(c.Prompts), Targets: c.Targets}
	for _, judge := range c.Judges {
		use.Shown = append(use.Shown, judge.Variables...)
	}
	return use
}

// distinct refuses items that a table could not tell apart.
func distinct[T any](what string, items []T, name func(T) string) error {
	taken := map[string]bool{}
	for _, item := range items {
		switch name := name(item); {
		case name == "":
			return fault.Misusef("one of the %s has no name", what)
		case taken[name]:
			return fault.Misusef("two %s are named %q", what, name)
		default:
			taken[name] = true
		}
	}
	return nil
}
