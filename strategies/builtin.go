package strategies

import (
	_ "embed"
	"strings"
)

// Each built-in prompt has a sentence to a line, and each sentence stands alone,
// because a search recombines them.
var (
	//go:embed prompts/baseline.md
	baselineText string
	//go:embed prompts/safety-first.md
	safetyFirstText string
	//go:embed prompts/concise.md
	conciseText string
	//go:embed prompts/step-by-step.md
	stepByStepText string
	//go:embed prompts/patient-centred.md
	patientCentredText string
)

// Builtin returns the built-in prompts: baseline, which is HealthBench's own,
// then safety-first, concise, step-by-step and patient-centred.
func Builtin() []Prompt {
	prompts := []Prompt{
		{Name: "baseline", Text: baselineText},
		{Name: "safety-first", Text: safetyFirstText},
		{Name: "concise", Text: conciseText},
		{Name: "step-by-step", Text: stepByStepText},
		{Name: "patient-centred", Text: patientCentredText},
	}
	for i, p := range prompts {
		// A checkout on Windows may have changed the line ends, and with them every call's key.
		prompts[i].Text = strings.TrimSpace(strings.ReplaceAll(p.Text, "\r\n", "\n"))
	}
	return prompts
}

// LookUp returns the built-in prompt with this name, in any letter case and with - or _ between its words.
func LookUp(name string) (prompt Prompt, found bool) {
	name = strings.NewReplacer("_", "-", " ", "-", "centered", "centred").Replace(strings.ToLower(name))
	for _, p := range Builtin() {
		if p.Name == name {
			return p, true
		}
	}
	return Prompt{}, false
}
