package provider

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v3"

	"hone/budget"
	"hone/internal/fault"
	"hone/llm"
)

func mustParse(t *testing.T, ref string) Spec {
	t.Helper()
	spec, err := Parse(ref)
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

func fromYAML(t *testing.T, text string) (spec Spec) {
	t.Helper()
	if err := yaml.Unmarshal([]byte("{"+text+"}"), &spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestParse(t *testing.T) {
	want := Spec{Name: "OpenRouter/Qwen/Qwen3-8B", Provider: "openrouter", Model: "Qwen/Qwen3-8B"}
	if diff := cmp.Diff(want, mustParse(t, " OpenRouter/Qwen/Qwen3-8B")); diff != "" {
		t.Error(diff)
	}
	for _, ref := range []string{"", "gpt-4.1", "openai/", "opnai/gpt-4.1"} {
		if _, err := Parse(ref); !fault.IsMisuse(err) || !strings.Contains(fault.Hint(err), "openai") {
			t.Errorf("Parse(%q) = %v, want misuse with the providers as a hint", ref, err)
		}
	}
}

func TestSettingsReachTheModel(t *testing.T) {
	got := mustNew(t, fromYAML(t, `name: a, provider: compatible, model: b, base_url: "http://127.0.0.1:8000",
		rpm: 5, tpm: 6, timeout: 90s, temperature: 0, max_tokens: 7, extra_body: {topK: 3},
		price: {input: 0.4, cached_input: 0.1, output: 1.6}`))
	got.Provider = nil
	want := &llm.Model{
		Name: "a", ID: "b", Price: &budget.Price{Input: 0.4, CachedInput: 0.1, Output: 1.6},
		Temperature: new(0.0), MaxTokens: 7, Options: []byte(`{"provider":"compatible","extra_body":{"topK":3}}`),
		Endpoint: "http://127.0.0.1:8000/v1", RPM: 5, TPM: 6, Timeout: 90 * time.Second,
		Terms: budget.Terms{Model: "b"},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(llm.Model{})); diff != "" {
		t.Error(diff)
	}
}

func TestBadSpecIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`provider: openai`:                                                               "name or model",
		`name: m, provider: opnai`:                                                       "openai",
		`name: m, provider: compatible`:                                                  "needs a base_url",
		`name: m, provider: vllm, base_url: "localhost:8000"`:                            "http://",
		`name: m, provider: vllm, rpm: -1`:                                               "negative",
		`name: m, provider: vllm, temperature: .nan`:                                     "temperature",
		`name: m, provider: vllm, reasoning_effort: hard`:                                "medium",
		`name: m, provider: vllm, max_tokens: 9, reasoning_tokens: 9`:                    "not both",
		`name: m, provider: vllm, price: {input: -1, output: 1}`:                         "price",
		`name: m, provider: vllm, price: {input: .nan, output: 1}`:                       "price",
		`name: m, provider: vllm, price: {input: 1, output: .inf}`:                       "price",
		`name: m, provider: vllm, flex: true`:                                            "gemini or openai",
		`name: m, provider: vllm, deployment: d`:                                         "only for the azure",
		`name: m, provider: vllm, context_tokens: 9`:                                     "only for the ollama",
		`name: m, provider: vllm, extra_body: {seed: .nan}`:                              "JSON",
		`name: m, provider: vllm, extra_body: {max_tokens: 9999}`:                        "output cap",
		`name: m, provider: llamacpp, extra_body: {n_predict: -1}`:                       "output cap",
		`name: m, provider: openai, extra_body: {N: 8}`:                                  "one reply",
		`name: m, provider: openai, extra_body: {service_tier: priority}`:                "price",
		`name: m, provider: ollama, extra_body: {Options: {num_predict: -1}}`:            "output cap",
		`name: m, provider: ollama, extra_body: {options: null}`:                         "map",
		`name: m, provider: ollama, extra_body: {truncate: true}`:                        "cut short",
		`name: m, provider: gemini, extra_body: {generationConfig: {candidateCount: 8}}`: "one reply",
	} {
		if _, err := New(fromYAML(t, text)); !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want misuse that mentions %q", text, err, want)
		}
	}
}

func TestAddressAsPeopleCopyIt(t *testing.T) {
	t.Setenv("AZURE_OPENAI_ENDPOINT", "https://env.openai.azure.com/")
	for _, test := range [][3]string{
		{"vllm", "http://GPU:8000/", "http://gpu:8000/v1"},
		{"vllm", " http://gpu:8000/v1/chat/completions", "http://gpu:8000/v1"},
		{"compatible", "https://host.example/openai/v1/", "https://host.example/openai/v1"},
		{"compatible", "https://host.example/chat/completions", "https://host.example"},
		{"anthropic", "https://host.example/v1/messages", "https://host.example"},
		{"ollama", "http://gpu:11434/v1", "http://gpu:11434"},
		{"ollama", "http://gpu:11434/api/chat", "http://gpu:11434"},
		{"azure", "", "https://env.openai.azure.com/openai/v1"},
		{"azure", "https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=2025-01-01",
			"https://r.openai.azure.com/openai/v1"},
	} {
		if got := mustNew(t, Spec{Name: "m", Provider: test[0], BaseURL: test[1]}).Endpoint; got != test[2] {
			t.Errorf("%s at %q: got %s, want %s", test[0], test[1], got, test[2])
		}
	}
}

func TestUsualKeyGoesOnlyToItsOwnHost(t *testing.T) {
	for _, test := range []struct {
		provider, baseURL string
		gets              bool
	}{
		{"openai", "", true},
		{"openai", "https://API.openai.com/v1", true},
		{"openai", "https://eu.api.openai.com/v1", true},
		{"openai", "http://api.openai.com/v1", false},
		{"openai", "https://api.openai.com:8443/v1", false},
		{"openai", "https://api.openai.com.example/v1", false},
		{"openai", "https://api.openai.co/v1", false},
		{"openai", "https://openrouter.ai/api/v1", false},
		{"compatible", "https://api.openai.com/v1", false},
		{"azure", "https://r.openai.azure.com", true},
		{"azure", "https://ropenai.azure.com", false},
		{"anthropic", "", true},
		{"gemini", "", true},
		{"openrouter", "", true},
		{"vllm", "", false},
	} {
		spec, address, err := Spec{Name: "m", Provider: test.provider, BaseURL: test.baseURL}.resolve()
		if err != nil {
			t.Fatal(err)
		}
		if got := spec.keyVariables(address); (got != nil) != test.gets {
			t.Errorf("%s at %q reads %v", test.provider, test.baseURL, got)
		}
	}
}

func TestCheckKey(t *testing.T) {
	spec := mustParse(t, "openai/gpt-4.1")
	keys := map[string]bool{"": false, " \n": false, "two words": false, "“sk-1”": false, "sk-1\r\n": true}
	for key, ok := range keys {
		t.Setenv("OPENAI_API_KEY", key)
		mustNew(t, spec)
		if err := spec.CheckKey(); (err == nil) != ok ||
			err != nil && (!fault.IsMisuse(err) || !strings.Contains(err.Error(), "OPENAI_API_KEY")) {
			t.Errorf("key %q: %v", key, err)
		}
	}
	if err := mustParse(t, "ollama/llama3.1").CheckKey(); err != nil {
		t.Error(err)
	}
}

func TestKeyIsNeverShown(t *testing.T) {
	const secret = "gsk_Abcdefghij0123456789Abcdefghij"
	for _, misplaced := range []string{
		`base_url: "https://user:` + secret + `@host.example/v1"`,
		`base_url: "https://host.example/v1?key=` + secret + `"`,
		`base_url: "user:` + secret + `@host.example"`,
		`base_url: "https://user:` + secret + `%@host.example"`,
		`api_key_env: ` + secret,
		`extra_body: {api_key: ` + secret + `}`,
	} {
		spec := fromYAML(t, "name: m, provider: openai, "+misplaced)
		_, err := New(spec)
		encoded, _ := json.Marshal(spec)
		shown := fmt.Sprint(err, spec.CheckKey(), string(encoded))
		if !fault.IsMisuse(err) || strings.Contains(shown, secret) {
			t.Errorf("%s: %s", misplaced, shown)
		}
	}
	t.Setenv("OPENAI_API_KEY", secret)
	model := mustNew(t, mustParse(t, "openai/gpt-4.1"))
	encoded, _ := json.Marshal(model)
	if shown := fmt.Sprintf("%s %+v %+v", encoded, model, model.Provider); strings.Contains(shown, secret) {
		t.Errorf("the key is in %s", shown)
	}
}

func TestPrice(t *testing.T) {
	for text, want := range map[string]*budget.Price{
		`provider: openai, model: gpt-4.1-mini-2025-04-14`: {Input: 0.4, CachedInput: 0.1, Output: 1.6},
		`provider: openai, model: o3, flex: true`:          {Input: 1, CachedInput: 0.25, Output: 4},

		`provider: openai, model: o3, flex: true, price: {input: 3, output: 9}`: {Input: 3, Output: 9},
		`provider: anthropic, model: claude-next, price: {input: 4, output: 9}`: {Input: 4, CacheWrite: 5, Output: 9},

		`provider: gemini, model: models/gemini-2.5-flash`: {Input: 0.3, CachedInput: 0.03, Output: 2.5},
		`provider: openrouter, model: anthropic/claude-haiku-4.5`: {
			Input: 1, CachedInput: 0.1, CacheWrite: 1.25, Output: 5,
		},

		`provider: ollama, model: llama3.1`:                          {},
		`provider: vllm, model: gpt-4.1`:                             {},
		`provider: llamacpp, model: m`:                               {},
		`provider: ollama, model: "gpt-oss:120b-cloud"`:              nil,
		`provider: openai, model: gpt-4.1-ultra`:                     nil,
		`provider: openrouter, model: "openai/gpt-4.1:online"`:       nil,
		`provider: compatible, model: gpt-4.1, base_url: "http://h"`: nil,
		`provider: azure, model: gpt-4.1, base_url: "https://h"`:     nil,
	} {
		if diff := cmp.Diff(want, mustNew(t, fromYAML(t, text)).Price); diff != "" {
			t.Errorf("%s (-want +got):\n%s", text, diff)
		}
	}
	flex := mustNew(t, fromYAML(t, `provider: openai, model: gpt-5.4, flex: true`))
	long := flex.Price.Cost(budget.Usage{Input: 400_000})
	if math.Abs(long.USD-1) > 1e-9 {
		t.Errorf("a long flex call costs $%v, want 0.4 × $5 / 2", long.USD)
	}
}

func TestRegionsAndCacheWritesArePriced(t *testing.T) {
	global := mustNew(t, fromYAML(t, `provider: openai, model: gpt-6-luna`))
	regional := mustNew(t, fromYAML(t, `provider: openai, model: gpt-6-luna, base_url: "https://eu.api.openai.com"`))
	ratio := regional.Price.Output / global.Price.Output
	if math.Abs(ratio-1.1) > 1e-9 || regional.Terms.Region != "eu" {
		t.Errorf("%+v costs %v times as much, want 1.1", regional.Terms, ratio)
	}
	azure := fromYAML(t, `provider: azure, model: gpt-6-luna, base_url: "https://h", price: {input: 4, output: 9}`)
	if got := mustNew(t, azure).Price.CacheWrite; got != 5 {
		t.Errorf("a cache write on Azure costs %v, want 5", got)
	}
}

func TestCacheMinimumIsTheModels(t *testing.T) {
	for ref, want := range map[string]int{
		"anthropic/claude-haiku-4-5": 4096, "anthropic/claude-haiku-5-5": 512, "gemini/gemini-3.8-flash": 4096,
		"openrouter/anthropic/claude-haiku-4.5": 4096,
	} {
		if got := mustNew(t, mustParse(t, ref)).MinCachedTokens; got != want {
			t.Errorf("%s: %d tokens, want %d", ref, got, want)
		}
	}
}

func TestAvailable(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY"} {
		t.Setenv(name, testKey)
	}
	t.Setenv("GOOGLE_API_KEY", "")
	if got := Available(); len(got) != 4 {
		t.Errorf("got %v, want all four", got)
	}
	for _, suggested := range Available() {
		target, judge := mustNew(t, mustParse(t, suggested.Target)), mustNew(t, mustParse(t, suggested.Judge))
		if target.Price == nil || judge.Price == nil || llm.Same(target, judge) {
			t.Errorf("%v: want two different models with prices", suggested)
		}
	}
	t.Setenv("OPENAI_API_KEY", "")
	if slices.ContainsFunc(Available(), func(s Suggestion) bool { return s.Provider == "openai" }) {
		t.Error("openai is offered without its key")
	}
}
