package mutate

import (
	"strings"

	"hone/llm"
)

const shotsHeading = "\n\nExamples of good answers:\n\n"

// Shot sets out a conversation and a good answer as a few-shot example.
func Shot(conversation []llm.Message, answer string) string {
	var b strings.Builder
	for _, message := range conversation {
		b.WriteString(message.Role + ": " + message.Text + "\n")
	}
	return llm.Quote("example", b.String()+llm.Assistant+": "+answer)
}

// WithShots returns an instruction followed by few-shot examples.
func WithShots(instruction string, shots []string) string {
	if len(shots) == 0 {
		return instruction
	}
	return instruction + shotsHeading + strings.Join(shots, "\n\n")
}

// WithoutShots returns the instruction that [WithShots] was given.
func WithoutShots(prompt string) string {
	instruction, _, _ := strings.Cut(prompt, shotsHeading)
	return instruction
}
