package provider

import (
	"maps"
	"slices"
)

// kind is what sets one provider apart from the others.
type kind struct {
	baseURL    string   // the default
	baseURLEnv string   // where to find one, for a provider with no default
	ownHosts   []string // domains, besides that of baseURL, whose hosts may have the usual key
	keyEnvs    []string // where the usual key is, in order
	keyHeader  string   // default: a bearer token

	maker string // whose list prices apply
	local bool   // runs on the user's own hardware: free, and may queue calls for long

	target, judge string // good first choices
}

var kinds = map[string]kind{
	"openai": {
		baseURL: "https://api.openai.com/v1", ownHosts: []string{"api.openai.com"},
		keyEnvs: []string{"OPENAI_API_KEY"}, maker: "openai",
		target: "gpt-4.1-mini", judge: "gpt-4.1",
	},
	"azure": {
		baseURLEnv: "AZURE_OPENAI_ENDPOINT",
		ownHosts:   []string{"openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"},
		keyEnvs:    []string{"AZURE_OPENAI_API_KEY"}, keyHeader: "Api-Key",
	},
	"openrouter": {
		baseURL: "https://openrouter.ai/api/v1",
		keyEnvs: []string{"OPENROUTER_API_KEY"},
		target:  "openai/gpt-4.1-mini", judge: "anthropic/claude-haiku-4.5",
	},
	"anthropic": {
		baseURL: "https://api.anthropic.com",
		keyEnvs: []string{"ANTHROPIC_API_KEY"}, keyHeader: "X-Api-Key", maker: "anthropic",
		target: "claude-haiku-4-5", judge: "claude-sonnet-4-6",
	},
	"gemini": {
		baseURL: "https://generativelanguage.googleapis.com",
		keyEnvs: []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"}, keyHeader: "X-Goog-Api-Key", maker: "google",
		target: "gemini-3.1-flash-lite", judge: "gemini-3.5-flash",
	},
	"compatible": {},
	"vllm":       {baseURL: "http://127.0.0.1:8000/v1", local: true},
	"llamacpp":   {baseURL: "http://127.0.0.1:8080/v1", local: true},
	"ollama":     {baseURL: "http://127.0.0.1:11434", local: true},
}

// Names returns the providers that a Spec may name, sorted.
func Names() []string { return slices.Sorted(maps.Keys(kinds)) }

// Suggestion is a provider with two of its models, as references that [Parse] reads. Both have list prices.
type Suggestion struct {
	Provider      string
	Target, Judge string
}

// Available returns a Suggestion for each hosted provider whose key is in the environment.
func Available() []Suggestion {
	var available []Suggestion
	for _, name := range []string{"openai", "anthropic", "gemini", "openrouter"} {
		if k := kinds[name]; firstSet(k.keyEnvs) != "" {
			available = append(available, Suggestion{name, name + "/" + k.target, name + "/" + k.judge})
		}
	}
	return available
}
