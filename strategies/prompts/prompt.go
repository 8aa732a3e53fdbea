// Package prompts holds the built-in system prompts, and reads those of users.
package prompts

import (
	"slices"

	"hone/dataset"
)

// Prompt is a named system prompt.
type Prompt struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Pinned holds the passages of Text that a search must keep word for word.
	// A prompt file marks them with <pin> and </pin>, which are not part of Text.
	Pinned []string `json:"pinned,omitempty"`
	// Seen holds the ids of the examples that the prompt was searched on. It is never scored on them.
	Seen []string `json:"seen,omitempty"`
}

// Seen returns a function that reports whether any of the prompts was searched on one of the examples.
// A patient's other cases, or nearly the same conversation under another id, are as good as seen.
func Seen(prompts []Prompt, examples []*dataset.Example) func(*dataset.Example) bool {
	ids := map[string]bool{}
	for _, prompt := range prompts {
		for _, id := range prompt.Seen {
			ids[id] = true
		}
	}
	if len(ids) == 0 {
		return func(*dataset.Example) bool { return false }
	}
	seen := slices.DeleteFunc(slices.Clone(examples), func(e *dataset.Example) bool { return !ids[e.ID] })
	return dataset.FindClusters(examples).Near(seen)
}
