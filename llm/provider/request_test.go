package provider

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/openai/openai-go/v3"

	"hone/budget"
	"hone/llm"
)

func TestRequestSuitsTheModel(t *testing.T) {
	for _, test := range []struct {
		spec      Spec
		reasoning int
		want      string
	}{
		{Spec{Provider: "openai", Model: "gpt-4.1"}, 0, `{"temperature": 0.5, "reasoning_effort": null, "prompt_cache_options": null}`},
		{Spec{Provider: "openai", Model: "o3"}, 8192, `{"temperature": null}`},
		{Spec{Provider: "openai", Model: "gpt-5-chat-latest"}, 0, `{"temperature": 0.5}`},
		{Spec{Provider: "openai", Model: "gpt-5-mini", ReasoningEffort: "Low", Flex: true}, 4096, `{"temperature": null, "reasoning_effort": "low", "service_tier": "flex"}`},
		{Spec{Provider: "openai", Model: "gpt-5.4", ReasoningEffort: "none"}, 0, `{"temperature": 0.5, "reasoning_effort": "none"}`},
		{Spec{Provider: "openai", Model: "gpt-5.4", Temperature: new(0.5)}, 8192, `{"temperature": 0.5}`},
		{Spec{Provider: "openai", Model: "gpt-6-sol"}, 8192, `{"prompt_cache_options": {"mode": "explicit"}, "messages": [
			{"role": "system", "content": [{"type": "text", "text": "Be brief.", "prompt_cache_breakpoint": {"mode": "explicit"}}]},
			{"role": "user", "content": "Hello."}]}`},
		{Spec{Provider: "azure", Model: "o4-mini", Deployment: "prod"}, 8192, `{"model": "prod", "temperature": null}`},
		{Spec{Provider: "vllm", Model: "openai/gpt-oss-20b"}, 8192, `{"temperature": 0.5}`},
		{Spec{Provider: "vllm", Model: "Qwen/Qwen3-8B", ReasoningTokens: new(0)}, 0, `{"model": "Qwen/Qwen3-8B"}`},
		{Spec{Provider: "openrouter", Model: "anthropic/claude-haiku-4.5", ReasoningEffort: "high"}, 16384, `{"reasoning": {"effort": "high"},
			"reasoning_effort": null, "provider": {"max_price": {"prompt": 1, "completion": 5}}, "messages": [
			{"role": "system", "content": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]},
			{"role": "user", "content": "Hello."}]}`},
		{Spec{Provider: "anthropic", Model: "claude-haiku-4-5-20251001"}, 0, `{"temperature": 0.5, "thinking": null, "output_config": null}`},
		{Spec{Provider: "anthropic", Model: "claude-haiku-4-5", ReasoningEffort: "low"}, 4096, `{"temperature": null, "thinking": {"type": "enabled", "budget_tokens": 4096}}`},
		{Spec{Provider: "anthropic", Model: "claude-haiku-4-5", ReasoningEffort: "low", MaxTokens: 3000}, 4096, `{"thinking": {"type": "enabled", "budget_tokens": 1500}}`},
		{Spec{Provider: "anthropic", Model: "claude-opus-4-7"}, 0, `{"temperature": null}`},
		{Spec{Provider: "anthropic", Model: "claude-opus-5", ReasoningEffort: "max"}, 32768, `{"thinking": {"type": "adaptive"}, "output_config": {"effort": "max"}}`},
		{Spec{Provider: "anthropic", Model: "claude-sonnet-5", ReasoningEffort: "none"}, 0, `{"thinking": {"type": "disabled"}}`},
		{Spec{Provider: "gemini", Model: "gemini-2.5-flash"}, 8192, `{"generationConfig": {"maxOutputTokens": 8392, "temperature": 0.5, "thinkingConfig": {"thinkingBudget": 8192}}}`},
		{Spec{Provider: "gemini", Model: "gemini-2.5-flash-lite"}, 0, `{"generationConfig": {"maxOutputTokens": 200, "temperature": 0.5}}`},
		{Spec{Provider: "gemini", Model: "gemini-3.5-flash", ReasoningEffort: "low"}, 4096, `{"generationConfig": {"maxOutputTokens": 4296, "thinkingConfig": {"thinkingLevel": "LOW"}}}`},
		{Spec{Provider: "ollama", Model: "qwen3:8b"}, 8192, `{"think": null, "options": {"num_ctx": 24576, "num_predict": 8392, "temperature": 0.5}}`},
		{Spec{Provider: "ollama", Model: "qwen3:8b", ReasoningEffort: "none", ContextTokens: 4000}, 0, `{"think": false, "options": {"num_ctx": 4000, "num_predict": 200, "temperature": 0.5}}`},
		{Spec{Provider: "ollama", Model: "gpt-oss:20b", ReasoningEffort: "low"}, 4096, `{"think": "low"}`},
	} {
		t.Run(test.spec.Provider+"/"+test.spec.Model, func(t *testing.T) {
			m := newMock(t, test.spec.Provider)
			model, req := m.model(t, test.spec), hello()
			if model.ReasoningTokens != test.reasoning {
				t.Errorf("ReasoningTokens = %d, want %d", model.ReasoningTokens, test.reasoning)
			}
			req.System, req.Temperature, req.MaxTokens = "Be brief.", new(0.5), 200+model.ReasoningTokens
			succeed(t, model, req)
			wantFields(t, m.last().body, test.want)
		})
	}
}

// The SDK drops what it does not know, so a round trip checks our own types against OpenAI's specification.
func TestOpenAISDKKnowsEveryFieldSent(t *testing.T) {
	m := newMock(t, "openai")
	succeed(t, m.model(t, Spec{Model: "gpt-5.6-sol", Flex: true, ReasoningEffort: "none"}), everything())
	again, err := json.Marshal(decode[openai.ChatCompletionNewParams](t, m.last().body))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(decode[any](t, m.last().body), decode[any](t, string(again))); diff != "" {
		t.Errorf("(-sent +understood):\n%s", diff)
	}
}

func TestAtMostFourCacheMarkers(t *testing.T) {
	m, req := newMock(t, "anthropic"), hello()
	req.System, req.Messages = "Be brief.", slices.Repeat([]llm.Message{{Role: llm.User, Text: "More.", EndsPrefix: true}}, 6)
	succeed(t, m.model(t, Spec{}), req)
	type blocks []struct {
		Marker any `json:"cache_control"`
	}
	sent := decode[struct {
		System   blocks
		Messages []struct{ Content blocks }
	}](t, m.last().body)
	var marked []bool
	for _, block := range append(sent.System, sent.Messages[0].Content...) {
		marked = append(marked, block.Marker != nil)
	}
	if want := []bool{true, false, false, false, true, true, true}; !slices.Equal(marked, want) || !req.Messages[0].EndsPrefix {
		t.Errorf("marked %v, want %v and the request unchanged", marked, want)
	}
}

func TestLearnsWhatAServerRejects(t *testing.T) {
	const noTemperature = `{"error": {"message": "Unsupported value: 'temperature' does not support 0.5 with this model."}}`
	for name, test := range map[string]struct {
		spec      Spec
		complaint string
		class     llm.Class
		then      string
	}{
		"a default temperature":   {Spec{}, noTemperature, llm.Transient, `{"temperature": null}`},
		"the user's temperature":  {Spec{Temperature: new(0.5)}, noTemperature, llm.Misconfigured, `{"temperature": 0.5}`},
		"a patient's temperature": {Spec{}, `{"error": {"message": "Flagged: 'my temperature is 39'"}}`, llm.Rejected, `{"temperature": 0.5}`},
		"the name of the cap": {
			Spec{}, `{"error": {"message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`,
			llm.Transient, `{"max_tokens": null, "max_completion_tokens": 200}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t, "compatible")
			model := m.model(t, test.spec)
			succeed(t, model, everything())
			m.answer(http.StatusBadRequest, test.complaint)
			fail(t, model, everything(), test.class, false)
			m.answer(http.StatusOK, m.wire["reply"])
			succeed(t, model, everything())
			wantFields(t, m.last().body, test.then)
			if !strings.Contains(m.last().body, "response_format") {
				t.Error("a schema that had worked was dropped")
			}
		})
	}
}

func TestStatedCharge(t *testing.T) {
	const choice = `"choices": [{"finish_reason": "stop", "message": {"content": "Rest."}}]`
	for name, test := range map[string]struct {
		spec Spec
		rest string
		usd  float64
	}{
		"openrouter":              {Spec{Provider: "openrouter"}, `"usage": {"cost": 0.25, "cost_details": {"upstream_inference_cost": 0.5}}`, 0.25},
		"with the user's own key": {Spec{Provider: "openrouter"}, `"usage": {"cost": 0.25, "is_byok": true, "cost_details": {"upstream_inference_cost": 0.5}}`, 0.75},
		"in an unknown unit":      {Spec{Provider: "compatible"}, `"usage": {"cost": 25}`, 0},
		"flex as asked":           {Spec{Provider: "openai", Model: "o3", Flex: true}, `"service_tier": "flex", "usage": {"prompt_tokens": 1000000}`, 0},
		"flex not granted":        {Spec{Provider: "openai", Model: "o3", Flex: true}, `"service_tier": "default", "usage": {"prompt_tokens": 1000000}`, 2},
	} {
		m := newMock(t, test.spec.Provider)
		m.answer(http.StatusOK, "{"+choice+","+test.rest+"}")
		if got := succeed(t, m.model(t, test.spec), hello()).Cost; got != (budget.Amount{USD: test.usd}) {
			t.Errorf("%s: cost %+v, want $%v", name, got, test.usd)
		}
	}
}

func TestHalfAReplyIsNoAnswer(t *testing.T) {
	for provider, body := range map[string]string{
		"openrouter": `{"choices": [{"finish_reason": "error", "error": {"code": 502}, "message": {"content": "Take"}}]}`,
		"ollama":     `{"message": {"content": "Take"}, "done": false}`,
	} {
		m := newMock(t, provider)
		m.answer(http.StatusOK, body)
		fail(t, m.model(t, Spec{}), hello(), llm.Transient, true)
	}
}

func TestOllamaNeverLosesPartOfAPrompt(t *testing.T) {
	m, req := newMock(t, "ollama"), hello()
	m.version = "0.11.8"
	fail(t, m.model(t, Spec{}), req, llm.Misconfigured, false)
	req.Messages[0].Images = []string{"https://images.example/rash.png"}
	fail(t, m.model(t, Spec{}), req, llm.Rejected, false)
	if m.count() != 0 {
		t.Errorf("%d requests were sent", m.count())
	}
}

func TestLlamaCppCannotPassOneModelOffAsTwo(t *testing.T) {
	m := newMock(t, "llamacpp")
	serve := func(loaded string) {
		m.answer(http.StatusOK, `{"model": "`+loaded+`", "choices": [{"message": {"content": "Rest."}}]}`)
	}
	serve("a.gguf")
	succeed(t, m.model(t, Spec{Model: "target"}), hello())
	succeed(t, m.model(t, Spec{Model: "target"}), hello())
	fail(t, m.model(t, Spec{Model: "judge"}), hello(), llm.Misconfigured, false)
	serve("b.gguf") // as a router of several models would
	succeed(t, m.model(t, Spec{Model: "judge"}), hello())
}

func TestImageByURL(t *testing.T) {
	for provider, want := range map[string]string{
		"openai":    `"image_url":{"url":"https://images.example/rash.png?s=1"}`,
		"anthropic": `"source":{"url":"https://images.example/rash.png?s=1","type":"url"}`,
		"gemini":    `"fileData":{"fileUri":"https://images.example/rash.png?s=1","mimeType":"image/png"}`,
	} {
		m, req := newMock(t, provider), hello()
		req.Messages[0].Images = []string{"https://images.example/rash.png?s=1"}
		if succeed(t, m.model(t, Spec{}), req); !strings.Contains(m.last().body, want) {
			t.Errorf("%s: no %s in %s", provider, want, m.last().body)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for _, test := range []struct {
		complaint complaint
		want      time.Duration
	}{
		{complaint{header: http.Header{"Retry-After": {"1.5"}}}, 1500 * time.Millisecond},
		{complaint{header: http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}}, 250 * time.Millisecond},
		{complaint{header: http.Header{"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}}}, time.Hour},
		{complaint{header: http.Header{"Retry-After": {"1e99"}}}, 24 * time.Hour},
		{complaint{header: http.Header{"Retry-After": {"-3"}}}, 0},
		{complaint{header: http.Header{"Retry-After": {"NaN"}}}, 0},
		{complaint{body: `{"error": {"details": [{"retryDelay": "21s"}]}}`}, 21 * time.Second},
	} {
		if got := test.complaint.retryAfter(); got > test.want || got < test.want*9/10 {
			t.Errorf("%v: got %v, want %v", test.complaint, got, test.want)
		}
	}
}
