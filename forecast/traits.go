package forecast

import (
	"embed"
	"strings"

	"hone/evaluator"
)

// Each built-in prompt has a sentence to a line, and each sentence stands alone, because a search recombines them.
//
//go:embed prompts/*.md
var promptTexts embed.FS

// format1Wording undoes the changes to the built-in prompts since runs of format 1.
var format1Wording = strings.NewReplacer(
	"Explain briefly what in the record supports the forecast.", "Explain your reasoning before you answer.")

func init() { evaluator.Register(&Task{settings: Defaults()}) }

// Traits describes the task to engines and reports.
func (*Task) Traits() evaluator.Traits {
	traits := evaluator.Traits{
		NeedsJudge: true, PerCriterion: true, Structured: true, Caveat: Caveat, Breakdown: breakdown,
		About: "A model reads a patient's record up to a cutoff date, and forecasts the clinical actions, such as " +
			"tests, drugs and procedures, in a window after it: 30 days, unless the case sets another. " +
			"Its score, out of 100, is how well they match what was really done, in content and in timing.",
	}
	for _, name := range []string{"forecast-minimal", "forecast-guideline", "forecast-timeline", "forecast-thorough"} {
		text, _ := promptTexts.ReadFile("prompts/" + name + ".md")
		// A checkout on Windows may have changed the line ends, and with them every call's key.
		clean := strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
		traits.Prompts = append(traits.Prompts,
			evaluator.Prompt{Name: name, Text: clean, Format1: format1Wording.Replace(clean)})
	}
	return traits
}
