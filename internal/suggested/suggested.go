// Package suggested names the models that help, hints and first config files suggest, each in this one place.
// A test of the command fails when an example in the manual names another.
package suggested

// Each maker's cheap model, and a stronger one to judge it.
const (
	OpenAICheap     = "gpt-6-luna"
	OpenAIStrong    = "gpt-6.2-sol"
	AnthropicCheap  = "claude-haiku-5-5"
	AnthropicStrong = "claude-sonnet-5-5"
	GeminiCheap     = "gemini-3.5-flash-lite"
	GeminiStrong    = "gemini-3.8-flash"

	OpenRouterTarget = "openai/" + OpenAICheap
	OpenRouterJudge  = "anthropic/claude-haiku-5.5"
)

// Models as provider/model, the form that flags take.
const (
	Target      = "openai/" + OpenAICheap
	Judge       = "anthropic/" + AnthropicCheap
	OtherTarget = "gemini/" + GeminiCheap
	OtherJudge  = "openai/" + OpenAIStrong
	LocalTarget = "ollama/llama3.2"
	LocalJudge  = "ollama/gemma3:12b"
)
