package search

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hone/dataset"
	"hone/evaluator"
	"hone/guard"
	"hone/internal/fault"
	"hone/internal/suggested"
	"hone/llm"
	"hone/strategies/prompts"
)

// Algorithm names a way to evolve prompts.
type Algorithm string

// The algorithms.
const (
	Directives Algorithm = "directives" // learns about every sentence at once
	CAPO       Algorithm = "capo"       // races whole prompts (Zehle et al., 2025)
)

// Editing is what a search may do to the user's own prompt.
type Editing string

// The kinds of editing.
const (
	EditAdd Editing = "add" // keep it whole, and only add to it
	EditAny Editing = "any" // also drop and reword its sentences, but for pinned ones
)

// Config describes a search. Only Examples, Targets and Judges are required.
// A run freezes it: resuming with any other is refused.
type Config struct {
	Task     evaluator.Task     `json:"task"` // default: evaluator.Rubric
	Examples []*dataset.Example `json:"-"`
	// Test, if set, takes the place of the split: the search uses Examples, less any that are like one of these.
	Test  []*dataset.Example `json:"-"`
	Seeds []prompts.Prompt   `json:"prompts"` // default: the built-in strategies
	// Baseline names the seed that is in use: the winner is built on it and confirmed against it.
	// A lone seed is the baseline.
	Baseline string  `json:"baseline,omitempty"`
	Edit     Editing `json:"edit,omitempty"` // default: EditAdd
	// Guards limit what the winner may cost in return for its gain. They steer the search, and are then tested.
	Guards guard.Limits `json:"guards,omitzero"`
	// Targets each get a search of their own, with an equal part of the budget.
	Targets []*llm.Model `json:"targets"`
	// Judges all confirm the winner, and the first steers the search. Checks and an evaluator.Scorer need none.
	Judges []*llm.Model `json:"judges"`
	Writer *llm.Model   `json:"writer"` // default: the first judge that writes

	Algorithm Algorithm `json:"algorithm"` // default: Directives
	Seed      uint64    `json:"seed"`
	// SplitSeed chooses the held-out examples, so that searches with different seeds can share them. Default: Seed.
	SplitSeed *uint64             `json:"split_seed,omitempty"`
	Objective evaluator.Objective `json:"objective"`
	// Grading is how answers are graded. By default a check on a few answers chooses.
	Grading        evaluator.Grading     `json:"grading"`
	Instruction    evaluator.Instruction `json:"instruction"`
	SteerByMean    bool                  `json:"steer_by_mean"` // every judge grades during the search too
	AllowSelfJudge bool                  `json:"allow_self_judge"`
	// JudgeVariables names those of an example's variables that the judges are shown.
	JudgeVariables []string `json:"judge_variables,omitempty"`

	Holdout          int     `json:"holdout"`           // most examples to confirm on; default 500
	HoldoutShare     float64 `json:"holdout_share"`     // of the budget, set aside for them; default: what pays best
	SkipConfirmation bool    `json:"skip_confirmation"` // search with all the money, and report no score

	// Reuse lists the folders of runs to take finished calls from. A confirmation takes none, and uses no example
	// that one of them was searched on.
	Reuse []string `json:"-"`

	// MaxWords caps a prompt's length. The default is 400, or a quarter more than the longest seed.
	MaxWords int `json:"max_words"`
	// SpendAll keeps a search going when more of it is unlikely to pay.
	SpendAll bool `json:"spend_all"`
}

func (c Config) withDefaults() Config {
	c.Task = evaluator.OrDefault(c.Task)
	c.Seeds = slices.Clone(c.Seeds)
	if len(c.Seeds) == 0 {
		c.Seeds = prompts.Seeds(c.Task)
	}
	if i := slices.IndexFunc(c.Judges, func(m *llm.Model) bool { return m == nil || !m.Decides }); i >= 0 {
		c.Writer = cmp.Or(c.Writer, c.Judges[i])
	}
	for i := range c.Seeds {
		c.Seeds[i].Name = cmp.Or(c.Seeds[i].Name, fmt.Sprint("seed-", i+1))
	}
	c.Algorithm, c.Edit = cmp.Or(c.Algorithm, Directives), cmp.Or(c.Edit, EditAdd)
	c.Holdout = cmp.Or(c.Holdout, defaultHoldout)
	c.SplitSeed = cmp.Or(c.SplitSeed, &c.Seed)
	return c
}

// evaluating returns the models that answer and grade.
func (c Config) evaluating() []*llm.Model { return slices.Concat(c.Targets, c.Judges) }

// batched reports whether steps wait for batches, so that the search must ask for many at once.
func (c Config) batched() bool { return slices.ContainsFunc(c.evaluating(), (*llm.Model).Batched) }

func (c Config) check() error {
	traits := evaluator.TraitsOf(c.Task)
	seeds := convert(c.Seeds, func(p prompts.Prompt) string { return p.Name })
	switch {
	case len(c.Targets) == 0:
		return fault.WithHint(errors.New("a search needs a target"), "name one, as in --target "+suggested.Target)
	case len(c.Judges) == 0 && traits.NeedsJudgeFor(slices.Concat(c.Examples, c.Test)):
		return fault.WithHint(errors.New("a search needs a judge"), "name one, as in --judge "+suggested.Judge)
	case c.Writer == nil:
		return fault.WithHint(errors.New("a search needs a writer, unless it has a judge that writes"),
			"name one, as in --writer "+suggested.Judge)
	case c.Writer.Decides:
		return llm.CheckWrites(c.Writer, "be the writer")
	case slices.Contains(c.Targets, nil) || slices.Contains(c.Judges, nil):
		return errors.New("a target or a judge is nil")
	case c.Algorithm == CAPO && c.batched():
		return fault.WithHint(errors.New("capo decides after every few answers, so in batches it would take weeks"),
			"leave out --batch, or --algorithm")
	case algorithms[c.Algorithm] == nil:
		return fmt.Errorf("the algorithm %q is not one of %s", c.Algorithm, slices.Sorted(maps.Keys(algorithms)))
	case c.Grading != "" && c.Grading != evaluator.ByCriterion && c.Grading != evaluator.ByRubric:
		return fmt.Errorf("the grading %q is neither %s nor %s", c.Grading, evaluator.ByCriterion, evaluator.ByRubric)
	case c.Edit != EditAdd && c.Edit != EditAny:
		return fmt.Errorf("edit is %q, and must be %s or %s", c.Edit, EditAdd, EditAny)
	case c.Baseline != "" && !slices.Contains(seeds, c.Baseline):
		return fmt.Errorf("the baseline %q is none of the prompts: %s", c.Baseline, strings.Join(seeds, ", "))
	case c.Holdout < 0 || c.MaxWords < 0:
		return errors.New("holdout and max_words cannot be negative")
	case !(c.HoldoutShare >= 0 && c.HoldoutShare < 1):
		return fmt.Errorf("holdout_share is %v, and must lie between 0 and 1", c.HoldoutShare)
	}
	name := func(m *llm.Model) string { return m.Name }
	return cmp.Or(
		distinct("target", convert(c.Targets, name)), distinct("judge", convert(c.Judges, name)),
		distinct("prompt", seeds), dataset.Check(c.Examples), traits.CheckExamples(slices.Concat(c.Examples, c.Test)),
	)
}

func distinct(kind string, names []string) error {
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return fmt.Errorf("the %s %q is named twice", kind, name)
		}
	}
	return nil
}
