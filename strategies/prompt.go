// Package strategies holds the built-in prompts, and compares prompts across models and judges.
package strategies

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
