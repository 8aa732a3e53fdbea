package provider

import (
	"slices"

	"hone/internal/suggested"
	"hone/llm"
	"hone/llm/internal/batch"
	"hone/llm/internal/batchapi"
	"hone/llm/provider/internal/app"
)

// kind is all that sets one provider apart from the others. No other code tests for a provider's name.
type kind struct {
	name     string
	protocol protocol
	// application takes the place of a protocol, for a user's own. It fills in the model and its provider.
	application func(Spec, *llm.Model, *app.Provider) error

	baseURL    string // the default
	baseURLEnv string // where to find one, for a provider with no default
	// apiRoot replaces the protocol's, for a provider that serves it under a path of its own.
	apiRoot      func(path string) string
	ignoredQuery string   // a parameter that copied addresses carry, and the API does not need
	ownHosts     []string // domains, besides that of baseURL, whose hosts may have the usual key
	keyEnvs      []string // where the usual key is, in order
	keyHeader    string   // default: a bearer token

	priceList    string // whose list prices apply
	resells      bool   // its ids are maker/model, at that maker's prices
	regionalHost string // the domain whose subdomains are regions, with prices of their own
	local        bool   // runs on the user's own hardware: free, and may queue calls for long

	batches func(batchapi.Server) batch.Service // its batch API, if it may have one
	decides bool                                // it only answers yes-or-no questions, and bills only their input

	settings []string // those of a Spec that only some providers have
	// cacheMarker returns how a reusable prefix is marked for a model; default: not at all.
	cacheMarker func(id string) marker

	// For the chat protocol.
	openAI       bool                      // has all of OpenAI's API: its name for the cap, service tiers, Responses
	answersAnyID bool                      // with whatever model it has loaded
	extend       func(*chat, *chatRequest) // adds fields of the provider's own

	target, judge string // good first choices
}

// protocol is a way of talking to a server.
type protocol struct {
	// apiRoot turns a path as people copy it, with or without the version and the method, into the one to build on.
	apiRoot func(path string) string
	connect func(*connection) (completer, error)
}

// kinds lists the providers, with those to suggest first at the top.
var kinds = []kind{
	{
		name: "openai", protocol: chatProtocol, openAI: true, cacheMarker: openAIMarker,
		baseURL: "https://api.openai.com/v1", ownHosts: []string{"api.openai.com"},
		keyEnvs:   []string{"OPENAI_API_KEY"},
		priceList: "openai", regionalHost: "api.openai.com", settings: []string{"flex"}, batches: batchapi.OpenAI,
		target: suggested.OpenAICheap, judge: suggested.OpenAIStrong,
	},
	{
		name: "anthropic", protocol: anthropicProtocol, cacheMarker: func(string) marker { return cacheControl },
		baseURL: "https://api.anthropic.com",
		keyEnvs: []string{"ANTHROPIC_API_KEY"}, keyHeader: "X-Api-Key",
		priceList: "anthropic", batches: batchapi.Anthropic,
		target: suggested.AnthropicCheap, judge: suggested.AnthropicStrong,
	},
	{
		name: "gemini", protocol: geminiProtocol,
		baseURL: "https://generativelanguage.googleapis.com",
		keyEnvs: []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"}, keyHeader: "X-Goog-Api-Key",
		priceList: "google", settings: []string{"flex"}, batches: batchapi.Gemini,
		target: suggested.GeminiCheap, judge: suggested.GeminiStrong,
	},
	{
		name: "openrouter", protocol: chatProtocol, extend: route, cacheMarker: openRouterMarker,
		baseURL: "https://openrouter.ai/api/v1", apiRoot: chatRoot("/api/v1"),
		keyEnvs: []string{"OPENROUTER_API_KEY"},
		resells: true,
		target:  suggested.OpenRouterTarget, judge: suggested.OpenRouterJudge,
	},
	{
		name: "azure", protocol: chatProtocol, openAI: true, cacheMarker: openAIMarker,
		baseURLEnv: "AZURE_OPENAI_ENDPOINT", apiRoot: azureRoot, ignoredQuery: "api-version",
		ownHosts: []string{"openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"},
		keyEnvs:  []string{"AZURE_OPENAI_API_KEY"}, keyHeader: "Api-Key",
		settings: []string{"deployment"},
	},
	{
		name: "openai-decisions", protocol: decisionsProtocol, decides: true,
		baseURL: "https://api.openai.com/v1", ownHosts: []string{"api.openai.com"},
		keyEnvs:   []string{"OPENAI_API_KEY"},
		priceList: "openai", regionalHost: "api.openai.com",
	},
	{name: "compatible", protocol: chatProtocol, batches: batchapi.OpenAI},
	{name: "vllm", protocol: chatProtocol, baseURL: "http://127.0.0.1:8000/v1", local: true},
	{name: "llamacpp", protocol: chatProtocol, baseURL: "http://127.0.0.1:8080/v1", local: true, answersAnyID: true},
	{
		name: "ollama", protocol: ollamaProtocol, baseURL: "http://127.0.0.1:11434", local: true,
		settings: []string{"context_tokens"},
	},
	{name: "command", application: connectProgram, settings: []string{"command", "dir", "workers"}},
	{
		name: "http", application: connectEndpoint,
		settings: []string{"url", "method", "headers", "body", "answer", "workers"},
	},
}

// kindOf returns the kind of provider with this name. It has no name if there is none.
func kindOf(name string) kind {
	if i := slices.IndexFunc(kinds, func(k kind) bool { return k.name == name }); i >= 0 {
		return kinds[i]
	}
	return kind{}
}

func (s Spec) kind() kind { return kindOf(s.Provider) }

// namesWith returns the providers that have one of the settings that not all have, or all for "". They are sorted.
func namesWith(setting string) (names []string) {
	for _, k := range kinds {
		if setting == "" || slices.Contains(k.settings, setting) {
			names = append(names, k.name)
		}
	}
	slices.Sort(names)
	return names
}

// Names returns the providers that a Spec may name, sorted.
func Names() []string { return namesWith("") }

// Suggestion is a provider with two of its models, as references that [Parse] reads. Both have list prices.
type Suggestion struct {
	Provider      string
	Target, Judge string
}

// Available returns a Suggestion for each hosted provider whose key is in the environment.
func Available() []Suggestion {
	var available []Suggestion
	for _, k := range kinds {
		if k.target != "" && firstSet(k.keyEnvs) != "" {
			available = append(available, Suggestion{k.name, k.name + "/" + k.target, k.name + "/" + k.judge})
		}
	}
	return available
}
