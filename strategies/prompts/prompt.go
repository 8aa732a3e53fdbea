// Package prompts holds the built-in system prompts, and reads those of users.
package prompts

// Prompt is a named system prompt.
type Prompt struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Pinned holds the passages of Text that a search must keep word for word.
	// A prompt file marks them with <pin> and </pin>, which are not part of Text.
	Pinned []string `json:"pinned,omitempty"`
	// Seen holds the ids of the examples that the prompt was searched on. It is never scored on them.
	Seen []string `json:"seen,omitempty"`
	// FromFile marks one that [Load] read from a file. It is the user's own, even if a built-in one is the same.
	FromFile bool `json:"-"`
}

// Texts returns the text of each prompt.
func Texts(prompts []Prompt) []string {
	texts := make([]string, len(prompts))
	for i, prompt := range prompts {
		texts[i] = prompt.Text
	}
	return texts
}
