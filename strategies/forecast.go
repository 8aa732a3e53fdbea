package strategies

import "hone/forecast"

// BuiltinFor returns the built-in prompts for the task with this name: the forecast task's own, and otherwise [Builtin].
func BuiltinFor(task string) []Prompt {
	if task == forecast.Name {
		return builtinPrompts("forecast-minimal", "forecast-guideline", "forecast-timeline", "forecast-thorough")
	}
	return Builtin()
}
