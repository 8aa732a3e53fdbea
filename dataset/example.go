// Package dataset reads, downloads and splits examples.
package dataset

import "hone/llm"

// Example is a conversation to answer and the rubric that an answer is graded against.
type Example struct {
	ID           string        `json:"prompt_id"`
	Conversation []llm.Message `json:"prompt"`
	Rubric       []Criterion   `json:"rubrics"`
	Tags         []string      `json:"example_tags,omitempty"` // such as theme:hedging
	Ideal        string        `json:"ideal_completion,omitempty"`

	// Group names the examples that must stay on one side of a split, such as one patient's.
	// When empty, examples with the same conversation form a group.
	Group string `json:"group,omitempty"`
	// Case is what a task needs beyond the conversation and the rubric. It is part of the data's hash.
	Case any `json:"-"`
}

// Criterion is one line of a rubric. With negative points, meeting it is a fault.
type Criterion struct {
	Text   string   `json:"criterion"`
	Points float64  `json:"points"`
	Tags   []string `json:"tags,omitempty"` // such as axis:accuracy
}
