package search

import (
	"context"
	"encoding/gob"

	"hone/budget"
	"hone/evaluator"
	"hone/mutate"
)

// step is one piece of work that the core asks for.
type step struct {
	Number  int
	Work    work
	Account account
	Nominal budget.Amount
}

// work holds all that a worker needs, so that doing it again makes the same calls.
type work interface {
	do(ctx context.Context, w worker) (outcome, error)
}

// outcome is what the core is told of a step. Each kind of work fills the fields that it needs.
type outcome struct {
	Cost     budget.Amount `json:"cost"`
	Overhead budget.Amount `json:"overhead,omitzero"` // see purse.Overhead
	Refused  bool          `json:"refused,omitempty"` // the budget ran out first

	Marks       []mark                 `json:"marks,omitempty"`
	Evaluations []evaluator.Evaluation `json:"evaluations,omitempty"`
	Children    []mutate.Child         `json:"children,omitempty"`
	Links       []int                  `json:"links,omitempty"`
}

// mark is as much of an evaluation as the search needs.
type mark struct {
	evaluator.Failure
	Value  float64   `json:"value"`            // of the objective
	Credit []float64 `json:"credit,omitempty"` // by criterion
	// Remark describes a poor answer whose loss the criteria do not explain.
	Remark string `json:"remark,omitempty"`
}

func (m mark) graded() bool { return m.Missing == "" }

// The names are part of the run format.
func init() {
	for name, value := range map[string]any{
		"check": gradingCheck{}, "trial": trial{}, "pair": pair{}, "demonstration": demonstration{},
		"breeding": breeding{}, "edit": directiveEdit{}, "linking": linking{}, "sifting": sifting{},
		"capo": &capo{}, "directives": &directives{},
	} {
		gob.RegisterName("search."+name, value)
	}
}
