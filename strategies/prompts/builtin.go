package prompts

import (
	"embed"
	"strings"
)

// Each built-in prompt has a sentence to a line, and each sentence stands alone,
// because a search recombines them.
//
//go:embed builtin/*.md
var promptTexts embed.FS

// Builtin returns the built-in prompts: baseline, which is HealthBench's own,
// then safety-first, concise, step-by-step and patient-centred.
func Builtin() []Prompt {
	return builtinPrompts("baseline", "safety-first", "concise", "step-by-step", "patient-centred")
}

// BuiltinFor returns the built-in prompts for the task with this name: its own, or else [Builtin].
func BuiltinFor(task string) []Prompt {
	if task == "forecast" {
		return builtinPrompts("forecast-minimal", "forecast-guideline", "forecast-timeline", "forecast-thorough")
	}
	return Builtin()
}

// builtinPrompts returns the embedded prompts with these names.
func builtinPrompts(names ...string) []Prompt {
	prompts := make([]Prompt, len(names))
	for i, name := range names {
		prompts[i], _ = LookUp(name)
	}
	return prompts
}

// LookUp returns the built-in prompt, of any task, with this name:
// in any letter case and with - or _ between its words.
func LookUp(name string) (prompt Prompt, found bool) {
	name = strings.NewReplacer("_", "-", " ", "-", "centered", "centred").Replace(strings.ToLower(name))
	text, err := promptTexts.ReadFile("builtin/" + name + ".md")
	if err != nil {
		return Prompt{}, false
	}
	// A checkout on Windows may have changed the line ends, and with them every call's key.
	return Prompt{Name: name, Text: strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))}, true
}
