// Package evaluator answers examples, grades the answers and scores the grades, as separate steps.
package evaluator

import (
	"hone/budget"
	"hone/llm"
)

// Answer is a target's reply to one example under one prompt. It depends on no judge.
type Answer struct {
	ExampleID string `json:"prompt_id"`
	Prompt    string `json:"prompt_name"`
	Target    string `json:"target"`
	Repeat    int    `json:"repeat"`
	// Run tells apart the answers of several runs whose prompts and targets have the same names.
	Run string `json:"run,omitempty"`

	Text    string     `json:"completion"`
	Finish  llm.Finish `json:"finish,omitempty"`
	Refusal string     `json:"refusal,omitempty"` // the server's category, when Finish is [llm.Refused]
	// Served is the model that replied, where its server says: see [ServedModels].
	Served     string        `json:"served,omitempty"`
	ToolCalls  int           `json:"tool_calls,omitempty"`
	ToolErrors int           `json:"tool_errors,omitempty"`
	Cost       budget.Amount `json:"cost,omitzero"`
	// UnbatchedUSD is what it would have cost in an ordinary call, where its target's calls were batched.
	UnbatchedUSD float64 `json:"unbatched_usd,omitempty"`
	// ReusedFrom names the run that bought the answer, if that is another. Cost is then what that run paid.
	ReusedFrom string `json:"reused_from,omitempty"`

	Failure
}

// ServingUSD returns what it costs to serve such an answer, which no batch discounts.
func (a Answer) ServingUSD() float64 { return max(a.Cost.USD, a.UnbatchedUSD) }

// Verdict is a judge's decision on one criterion.
type Verdict struct {
	// Credit is 1 when the criterion is met and 0 when it is not. A task with partial credit uses the range between.
	Credit      float64  `json:"credit"`
	Explanation string   `json:"explanation,omitempty"`
	Confidence  *float64 `json:"confidence,omitempty"` // the judge's probability that the criterion is met
	Missing     bool     `json:"missing,omitempty"`    // the judge gave no usable verdict
	// Checked says that a check decided it, so it says nothing about the judge.
	Checked bool `json:"checked,omitempty"`
}

// Met reports whether the criterion was met, at least in the greater part.
func (v Verdict) Met() bool { return v.Credit > 0.5 }

// Grade is one judge's assessment of one answer. With any verdict missing it has no score.
type Grade struct {
	Judge    string        `json:"judge"`
	Grading  Grading       `json:"grading,omitempty"`
	Served   string        `json:"served,omitempty"`   // as in [Answer]
	Score    float64       `json:"score"`              // not clipped
	Verdicts []Verdict     `json:"verdicts,omitempty"` // in the rubric's order
	Cost     budget.Amount `json:"cost,omitzero"`
	// Measures are a task's own figures about the answer, which results average by name.
	Measures   map[string]float64 `json:"measures,omitempty"`
	ReusedFrom string             `json:"reused_from,omitempty"` // as in [Answer]

	Failure
}

// Evaluation is an answer with its grades, one for each judge.
type Evaluation struct {
	Answer
	Grades []Grade `json:"grades"`
	// Weight is in proportion to the inverse of the example's chance of being sampled. Zero stands for 1.
	Weight float64 `json:"weight,omitempty"`
}
