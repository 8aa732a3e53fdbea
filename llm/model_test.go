package llm_test

import (
	"testing"

	"hone/llm"
)

func TestSameSeesThroughAliases(t *testing.T) {
	// The ids in a row are one model. No two rows are.
	models := [][]string{
		{"gpt-4.1", "GPT-4.1-2025-04-14", "openai/gpt-4.1", "openrouter/openai/gpt-4.1:online"},
		{"gpt-4.1-mini", "gpt-4.1-mini-2025-04-14"},
		{"gpt-4", "gpt-4-0613"},
		{"gpt-4o", "chatgpt-4o-latest", "gpt-4o-2024-08-06"},
		{"ft:gpt-4o-2024-08-06:clinic::a1"},
		{"gpt-3.5-turbo", "gpt-35-turbo", "gpt-3.5-turbo-0125"},
		{"gpt-5", "gpt-5-chat-latest"},
		{"gpt-5.6", "gpt-5.6-sol"},
		{"gpt-5.6-luna"},
		{"o3", "o3-2025-04-16"},
		{"o3-mini"},
		{
			"claude-haiku-4-5", "anthropic/claude-haiku-4.5", "claude-4.5-haiku", "claude-haiku-4-5@20251001",
			"us.anthropic.claude-haiku-4-5-20251001-v1:0",
		},
		{"claude-sonnet-4-0", "claude-sonnet-4-20250514", "claude-4-sonnet"},
		{"claude-sonnet-4-5"},
		{
			"claude-3-5-sonnet-latest", "claude-3-5-sonnet-20241022", "claude-3-5-sonnet-v2@20241022",
			"anthropic.claude-3-5-sonnet-20241022-v2:0",
		},
		{
			"gemini-2.5-flash", "models/gemini-2.5-flash", "gemini-2.5-flash-preview-05-20",
			"gemini-2.5-flash-preview-09-2025", "gemini-2.5-flash-001",
		},
		{"gemini-2.5-flash-lite"},
		{
			"llama3.1:8b", "meta-llama/Meta-Llama-3.1-8B-Instruct", "llama3.1:8b-instruct-q4_K_M",
			"llama-3.1-8b-instant",
			"/models/Llama-3.1-8B-Instruct-Q8_0.gguf",
		},
		{"llama3.1:70b"},
		{
			"llama3.3:70b", "llama-3.3-70b-versatile", "meta-llama/Llama-3.3-70B-Instruct-Turbo", "llama-3.3-70b",
			"accounts/fireworks/models/llama-v3p3-70b-instruct", "us.meta.llama3-3-70b-instruct-v1:0",
			"@cf/meta/llama-3.3-70b-instruct-fp8-fast", "databricks-meta-llama-3-3-70b-instruct",
			"unsloth/Llama-3.3-70B-Instruct-bnb-4bit",
		},
		{"llama-4-scout-17b-16e-instruct", "us.meta.llama4-scout-17b-instruct-v1:0"},
		{"llama-4-maverick-17b-128e-instruct"},
		{"qwen3:30b", "Qwen/Qwen3-30B-A3B", "qwen3:30b-a3b-q4_K_M", "Qwen3-30B-A3B-Instruct-2507-FP8"},
		{"qwen3:32b"},
		{"gpt-oss:120b", "openai/gpt-oss-120b", "gpt-oss:120b-cloud", "openai.gpt-oss-120b-1:0"},
		{"gemma3:27b", "google/gemma-3-27b-it", "gemma3:27b-it-qat"},
		{"google/medgemma-27b-it"},
		{"grok-4"},
		{"grok-4-fast"},
		{"qwen2.5:7b", "Qwen/Qwen2.5-7B-Instruct-AWQ"},
		{"qwen2:57b"},
		{"smollm2-135m", "smollm2-135m:latest"},
		{"smollm2-360m"},
		{"model-a", "vllm/model-a", "model-a-2026-01-31", "model-a-latest"},
		{"judge-a"},
		{"checkpoint-1000"},
		{"checkpoint-1200"},
		{"llama-3-8b-step-1000"},
		{"llama-3-8b-step-1200"},
	}
	for i, row := range models {
		for j, other := range models {
			for _, a := range row {
				for _, b := range other {
					if got := llm.Same(&llm.Model{Name: "target", ID: a}, &llm.Model{Name: b}); got != (i == j) {
						t.Errorf("Same(%s, %s) = %v", a, b, got)
					}
				}
			}
		}
	}
}

func TestSameByNameOrID(t *testing.T) {
	deployed := &llm.Model{Name: "gpt-4.1", ID: "prod-east"}
	for _, other := range []*llm.Model{{Name: "judge", ID: "gpt-4.1"}, {Name: "judge", ID: "prod-east"}} {
		if !llm.Same(deployed, other) || !llm.Same(other, deployed) {
			t.Errorf("%s under the id %s is not the same as %s", deployed.Name, deployed.ID, other.ID)
		}
	}
	if llm.Same(&llm.Model{Name: "gpt-4.1", ID: "gpt-4.1-mini"}, &llm.Model{Name: "judge", ID: "gpt-4.1"}) {
		t.Error("a name outweighed a known id")
	}
}

func TestFamily(t *testing.T) {
	for id, want := range map[string]string{
		"o4-mini": "gpt", "openai/gpt-oss-20b": "gpt", "ft:gpt-4o:clinic::a1": "gpt",
		"us.anthropic.claude-opus-5": "claude", "llama3.1:8b": "llama", "google/medgemma-27b-it": "gemma",
		"Mixtral-8x7B": "mistral", "DeepSeek-R1-Distill-Qwen-7B": "deepseek",
		"ollama/mine": "", "dolphin": "", "model-a": "", "": "",
	} {
		if got := llm.Family(&llm.Model{ID: id}); got != want {
			t.Errorf("Family(%s) = %q, want %q", id, got, want)
		}
	}
}
