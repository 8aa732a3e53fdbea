package search

import (
	"hone/dataset"
	"hone/evaluator"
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
	Seeds    []prompts.Prompt   `json:"prompts"` // default: the built-in strategies
	// Baseline names the seed that is in use: the winner is built on it and confirmed against it.
	// A lone seed is the baseline.
	Baseline string  `json:"baseline,omitempty"`
	Edit     Editing `json:"edit,omitempty"` // default: EditAdd
	// Targets each get a search of their own, with an equal part of the budget.
	Targets []*llm.Model `json:"targets"`
	// Judges all confirm the winner, and the first steers the search. An evaluator.Scorer task needs none.
	Judges []*llm.Model `json:"judges"`
	Writer *llm.Model   `json:"writer"` // default: the first judge

	Algorithm Algorithm           `json:"algorithm"` // default: Directives
	Seed      uint64              `json:"seed"`
	Objective evaluator.Objective `json:"objective"`
	// Grading is how answers are graded. By default a check on a few answers chooses.
	Grading        evaluator.Grading     `json:"grading"`
	Instruction    evaluator.Instruction `json:"instruction"`
	SteerByMean    bool                  `json:"steer_by_mean"` // every judge grades during the search too
	AllowSelfJudge bool                  `json:"allow_self_judge"`

	Holdout          int     `json:"holdout"`           // most examples to confirm on; default 500
	HoldoutShare     float64 `json:"holdout_share"`     // of the budget, set aside for them; default 0.4
	SkipConfirmation bool    `json:"skip_confirmation"` // search with all the money, and report no score

	// MaxWords caps a prompt's length. The default is 400, or a quarter more than the longest seed.
	MaxWords int `json:"max_words"`
	// SpendAll keeps a search going when more of it is unlikely to pay.
	SpendAll bool `json:"spend_all"`
}
