// Package dataset reads, downloads and splits examples.
//
// An [Example] is a conversation with a rubric, in HealthBench's form. [Load] takes the name of
// an official set or a user's own file, [Check] holds examples built in code to the same rules,
// and [Split] sets some aside for an honest final score. No result depends on a file's order.
package dataset

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"hone/llm"
)

// Example is a conversation to answer and the rubric that an answer is graded against.
type Example struct {
	ID           string        `json:"prompt_id"`
	Conversation []llm.Message `json:"prompt"`
	Rubric       []Criterion   `json:"rubrics"`
	Tags         []string      `json:"example_tags,omitempty"` // such as theme:hedging
	Ideal        string        `json:"ideal_completion,omitempty"`
	// Answer is the assistant's turn at the end of a log, which can be graded as it stands.
	Answer string `json:"stored_answer,omitempty"`
	// Variables fill a prompt's placeholders. They are a file's other fields, and no part of the data's [Hash].
	Variables map[string]string `json:"variables,omitempty"`

	// Group names examples that are not independent, such as one patient's. See [FindClusters].
	Group string `json:"group,omitempty"`
	// Case is what a task needs beyond the conversation and the rubric. It is part of the data's hash.
	Case any `json:"-"`
}

// Criterion is one line of a rubric. With negative points, meeting it is a fault.
type Criterion struct {
	Text   string   `json:"criterion"`
	Points float64  `json:"points"`
	Tags   []string `json:"tags,omitempty"` // such as axis:accuracy
	// Check, if set, decides the criterion, and no judge is shown it.
	Check *AnswerCheck `json:"check,omitempty"`
}

const themeTag = "theme:"

// Theme returns the name in the example's theme tag, such as "hedging", or "" when it has none.
func (e *Example) Theme() string {
	for _, tag := range e.Tags {
		if theme, ok := strings.CutPrefix(tag, themeTag); ok {
			return theme
		}
	}
	return ""
}

// Possible returns the sum of the rubric's positive points, by which a score is divided.
func (e *Example) Possible() float64 {
	sum := 0.0
	for _, c := range e.Rubric {
		sum += max(c.Points, 0)
	}
	return sum
}

// Hash identifies a set of examples by all that they hold but their Variables, in any order.
func Hash(examples []*Example) string {
	digests := make([]string, len(examples))
	for i, e := range examples {
		digests[i] = e.digest()
	}
	slices.Sort(digests)
	sum := sha256.Sum256([]byte(strings.Join(digests, "")))
	return hex.EncodeToString(sum[:])
}

// digest needs an example that has a JSON form, which Check ensures.
func (e *Example) digest() string {
	hash, held := sha256.New(), *e
	held.Variables = nil
	_ = json.NewEncoder(hash).Encode([]any{held, e.Case})
	return hex.EncodeToString(hash.Sum(nil))
}
