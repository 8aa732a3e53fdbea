package evaluator

import (
	"cmp"
	"iter"
	"slices"
	"sync"

	"hone/dataset"
	"hone/internal/fault"
	"hone/run"
)

// Traits are what engines and reports need to know about a task. The zero Traits are sound for any task:
// it needs no judge, grades in one way, and gives each answer one score.
//
// A [Task] states its own with a method Traits() Traits. Read them with [TraitsOf].
type Traits struct {
	// NeedsJudge makes a run without a judge an error before anything is spent.
	// Read it with [Traits.NeedsJudgeFor].
	NeedsJudge bool
	// RunsChecks says that the task decides a criterion with a [dataset.AnswerCheck] by that, without its judge.
	RunsChecks bool
	// NeedsRubric does the same for an example without criteria.
	NeedsRubric bool
	// ChoiceOfGrading says that the task follows [Judge.Grading], so a search may take the cheaper way.
	ChoiceOfGrading bool
	// PerCriterion says that a grade has a verdict for each of the example's criteria, and that its score
	// follows from them. A search then learns from the verdicts, and otherwise from the whole score.
	PerCriterion bool
	// IgnoresCase says that the task never reads [dataset.Example.Case]. A run's folder then holds all
	// that it takes to grade the answers again, or to export them in HealthBench's form.
	IgnoresCase bool
	// Structured says that an answer is data and not prose, so its length says nothing about it.
	Structured bool

	// PairSD is the usual standard deviation of the difference between two answers' scores on one example.
	// Plans use it to say what gain they can detect. Zero means unknown.
	PairSD float64
	// LengthPenalty is the default of the length-adjusted score: see [LengthAdjusted].
	LengthPenalty float64

	// Prompts are the task's built-in prompts. Default: hone's general ones.
	Prompts []Prompt
	// About tells a report's reader what the model is asked and how that is scored, in a sentence or two.
	About string
	// Role and SafetyRule, if set, stay in every prompt that a search builds from built-in prompts alone.
	// Another built-in prompt's role may take this one's place.
	Role, SafetyRule string
	// Caveat says what a score does not show. Every report carries it. Default: a general one.
	Caveat string
	// Breakdown, if set, explains a run's scores in reports, in place of the means of [Grade.Measures].
	Breakdown func(iter.Seq2[Evaluation, error]) (Breakdown, error)

	commands *Commands // those of a [Rubric]
}

// Prompt is a system prompt that comes with a task.
type Prompt struct {
	Name, Text string
	// Format1 is the text that it had in runs of format 1, if that may be another.
	Format1 string
}

// PromptIn returns a prompt's text for the run in dir. That is text itself, unless it is one of the task's
// built-in prompts and the run began with an earlier wording, under which it has paid for answers.
func (t Traits) PromptIn(dir, name, text string) string {
	for _, p := range t.Prompts {
		if p.Name == name && p.Text == text && p.Format1 != "" && run.FirstFormat(dir) == 1 {
			return p.Format1
		}
	}
	return text
}

const generalCaveat = "A score stands in for quality. The best-scoring prompt is not thereby safe to deploy."

// TraitsOf returns a task's traits, with the defaults filled in. A nil task is [Rubric].
func TraitsOf(task Task) Traits {
	var traits Traits
	switch task := OrDefault(task).(type) {
	case interface{ Traits() Traits }:
		traits = task.Traits()
	case Rubric:
		// Rubric has no such method, or a task that embeds it to grade in its own way would claim its traits.
		traits = rubricTraits
		traits.commands = task.Commands
	case *Rubric:
		return TraitsOf(*task)
	}
	traits.Caveat = cmp.Or(traits.Caveat, generalCaveat)
	return traits
}

var registry = struct {
	sync.RWMutex
	tasks []Task
}{tasks: []Task{Rubric{}}}

// Register makes a task's traits known by its name, which is all that a run's folder says of the task.
// A task's package calls it from init, so that reports and exports of its runs can follow its traits.
// The first task to take a name keeps it.
func Register(task Task) {
	registry.Lock()
	defer registry.Unlock()
	registry.tasks = append(registry.tasks, task)
}

// Registered returns the tasks that were given to [Register], after [Rubric].
func Registered() []Task {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Clone(registry.tasks)
}

// TraitsNamed returns the traits of the registered task with this name, and the defaults when there is none.
// The empty name is that of [Rubric].
func TraitsNamed(name string) Traits {
	for _, task := range Registered() {
		if name == "" || task.Name() == name {
			return TraitsOf(task)
		}
	}
	return Traits{Caveat: generalCaveat}
}

// NeedsJudgeFor reports whether it takes a judge to grade these examples. It does not when checks decide them all.
func (t Traits) NeedsJudgeFor(examples []*dataset.Example) bool {
	return t.NeedsJudge && (!t.RunsChecks || len(examples) == 0 ||
		slices.ContainsFunc(examples, func(e *dataset.Example) bool {
			return e == nil || len(e.Rubric) == 0 || slices.ContainsFunc(e.Rubric, isJudged)
		}))
}

// CheckExamples refuses examples that a task with these traits cannot grade.
func (t Traits) CheckExamples(examples []*dataset.Example) error {
	for _, example := range examples {
		if example == nil {
			continue
		}
		if t.NeedsRubric && len(example.Rubric) == 0 {
			return fault.WithHint(fault.Misusef("example %q has no rubric to grade it by", example.ID),
				"give criteria for all examples with --rubric FILE, or name the field that holds them with "+
					"--field rubrics=NAME")
		}
		for _, c := range example.Rubric {
			if t.RunsChecks && !isJudged(c) && len(c.Check.Command) > 0 {
				if _, err := t.commands.find(c.Check.Command); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
