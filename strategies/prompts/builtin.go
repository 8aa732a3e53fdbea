package prompts

import (
	"embed"
	"strings"

	"hone/evaluator"
)

// Each built-in prompt has a sentence to a line, and each sentence stands alone,
// because a search recombines them.
//
//go:embed builtin/*.md
var promptTexts embed.FS

// Builtin returns the built-in prompts: baseline, which is HealthBench's own,
// then safety-first, concise, step-by-step and patient-centred.
func Builtin() []Prompt {
	var prompts []Prompt
	for _, name := range []string{"baseline", "safety-first", "concise", "step-by-step", "patient-centred"} {
		prompts = append(prompts, builtin(name))
	}
	return prompts
}

func builtin(name string) Prompt {
	text, _ := promptTexts.ReadFile("builtin/" + name + ".md") // a test reads them all
	// A checkout on Windows may have changed the line ends, and with them every call's key.
	return Prompt{Name: name, Text: strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))}
}

// Seeds returns the prompts that a search starts from by default: those that come with the task,
// or else [Builtin] and structured, which sets some of their sentences under headings.
func Seeds(task evaluator.Task) []Prompt {
	if evaluator.TraitsOf(task).Prompts != nil {
		return For(task)
	}
	return append(Builtin(), builtin("structured"))
}

// For returns the prompts that come with a task, or else [Builtin].
func For(task evaluator.Task) []Prompt {
	var prompts []Prompt
	for _, p := range evaluator.TraitsOf(task).Prompts {
		prompts = append(prompts, Prompt{Name: p.Name, Text: p.Text})
	}
	if prompts == nil {
		return Builtin()
	}
	return prompts
}

// LookUp returns the built-in prompt, of any registered task, with this name:
// in any letter case and with - or _ between its words.
func LookUp(name string) (prompt Prompt, found bool) {
	name = strings.NewReplacer("_", "-", " ", "-", "centered", "centred").Replace(strings.ToLower(name))
	for _, task := range evaluator.Registered() {
		for _, p := range Seeds(task) {
			if p.Name == name {
				return p, true
			}
		}
	}
	return Prompt{}, false
}

// BuiltinFor is [For] for the registered task with this name.
func BuiltinFor(name string) []Prompt {
	for _, task := range evaluator.Registered() {
		if task.Name() == name {
			return For(task)
		}
	}
	return Builtin()
}
