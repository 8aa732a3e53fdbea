package step

import (
	"context"
	"encoding/json"
	"fmt"

	"hone/budget"
	"hone/evaluator"
	"hone/mutate"
)

// Step is one piece of work, with what it is expected to cost.
type Step struct {
	Number   int           `json:"number"`
	Work     Work          `json:"-"` // stored with its kind
	Category Category      `json:"category"`
	Nominal  budget.Amount `json:"nominal"`
}

// Work holds all that a worker needs, so that doing it again makes the same calls.
// Each kind must be given to [Register].
type Work interface {
	// Kind names the work in a checkpoint.
	Kind() string
	Do(ctx context.Context, w Worker) (Outcome, error)
}

// Outcome is what came of a step. Each kind of work fills the fields that it needs.
type Outcome struct {
	Cost     budget.Amount `json:"cost"`
	Overhead budget.Amount `json:"overhead,omitzero"` // see Spending.Overhead
	Refused  bool          `json:"refused,omitempty"` // the budget ran out first

	Scores      []Score                `json:"scores,omitempty"`
	Evaluations []evaluator.Evaluation `json:"evaluations,omitempty"`
	Children    []mutate.Child         `json:"children,omitempty"`
	Links       []int                  `json:"links,omitempty"`
}

// Score is as much of an evaluation as an algorithm needs.
type Score struct {
	evaluator.Failure
	Value  float64   `json:"value"`            // of the objective
	Credit []float64 `json:"credit,omitempty"` // by criterion
	// Characters and USD are the answer's length, and the target's part of its cost.
	Characters int     `json:"characters,omitempty"`
	USD        float64 `json:"usd,omitempty"`
	// Remark describes a poor answer whose loss the criteria do not explain.
	Remark string `json:"remark,omitempty"`
	// Answer is an excerpt of the answer, for the writer.
	Answer string `json:"answer,omitempty"`
}

// Graded reports whether the answer got a value.
func (s Score) Graded() bool { return s.Missing == "" }

// Counts reports whether the score is evidence about its prompt: the answer was graded, or failed
// through the prompt's fault. An outage is evidence of nothing.
func (s Score) Counts() bool { return s.Graded() || s.PromptAtFault() }

var decoders = map[string]func([]byte) (Work, error){}

// Register lets pending work of type W be read from a checkpoint. It is for a package's init function.
func Register[W Work]() {
	var zero W
	decoders[zero.Kind()] = func(data []byte) (Work, error) {
		var work W
		err := json.Unmarshal(data, &work)
		return work, err
	}
}

// stepFields is a Step without its methods.
type stepFields Step

type storedStep[W any] struct {
	stepFields
	Kind string `json:"kind"`
	Body W      `json:"work"`
}

// MarshalJSON stores the work with the name of its kind.
func (s Step) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedStep[Work]{stepFields(s), s.Work.Kind(), s.Work})
}

// UnmarshalJSON reads a step whose kind of work is registered.
func (s *Step) UnmarshalJSON(data []byte) error {
	var stored storedStep[json.RawMessage]
	err := json.Unmarshal(data, &stored)
	if err != nil {
		return err
	}
	decode, known := decoders[stored.Kind]
	if !known {
		return fmt.Errorf("step %d has work of the unknown kind %q", stored.Number, stored.Kind)
	}
	*s = Step(stored.stepFields)
	s.Work, err = decode(stored.Body)
	return err
}
