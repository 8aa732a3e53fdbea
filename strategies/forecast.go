package strategies

import (
	_ "embed" // the prompts
	"strings"

	"hone/forecast"
)

var (
	//go:embed prompts/forecast-minimal.md
	forecastMinimalText string
	//go:embed prompts/forecast-guideline.md
	forecastGuidelineText string
	//go:embed prompts/forecast-timeline.md
	forecastTimelineText string
	//go:embed prompts/forecast-thorough.md
	forecastThoroughText string
)

// BuiltinFor returns the built-in prompts for the task with this name: the forecast task's own, and otherwise [Builtin].
func BuiltinFor(task string) []Prompt {
	if task == forecast.Name {
		return forecastPrompts()
	}
	return Builtin()
}

// forecastPrompts do not state the form of the reply, which the task does.
func forecastPrompts() []Prompt {
	prompts := []Prompt{
		{Name: "forecast-minimal", Text: forecastMinimalText},
		{Name: "forecast-guideline", Text: forecastGuidelineText},
		{Name: "forecast-timeline", Text: forecastTimelineText},
		{Name: "forecast-thorough", Text: forecastThoroughText},
	}
	for i, p := range prompts {
		prompts[i].Text = strings.TrimSpace(strings.ReplaceAll(p.Text, "\r\n", "\n"))
	}
	return prompts
}
