package provider

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/openai/openai-go/v4"

	"hone/llm"
)

func TestRequestSuitsTheModel(t *testing.T) {
	marked := func(marker string) string {
		return `"messages": [{"role": "system", "content": [{"type": "text", "text": "Be brief.", ` + marker + `}]},
			{"role": "user", "content": "Hello."}]`
	}
	const explicit, ephemeral = `{"mode": "explicit"}`, `"cache_control": {"type": "ephemeral"}`
	breakpoints := `{"prompt_cache_options": ` + explicit + `, ` + marked(`"prompt_cache_breakpoint": `+explicit) + `}`
	for _, test := range []struct {
		spec      string
		reasoning int
		want      string
	}{
		{`openai, model: gpt-4.1`, 0, `{"temperature": 0.5, "reasoning_effort": null, "prompt_cache_options": null}`},
		{`openai, model: o3`, 8192, `{"temperature": null, "service_tier": "default"}`},
		{`openai, model: gpt-5-chat-latest`, 0, `{"temperature": 0.5}`},
		{`openai, model: gpt-6-luna, reasoning_effort: Low, flex: true`, 4096,
			`{"temperature": null, "reasoning_effort": "low", "service_tier": "flex"}`},
		{`openai, model: gpt-5.4, reasoning_effort: none`, 0, `{"temperature": 0.5, "reasoning_effort": "none"}`},
		{`openai, model: gpt-5.4, temperature: 0.5`, 8192, `{"temperature": 0.5}`},
		{`openai, model: gpt-6-sol`, 8192, breakpoints},
		{`azure, model: gpt-6-sol`, 8192, breakpoints},
		{`azure, model: o4-mini, deployment: prod`, 8192, `{"model": "prod", "temperature": null}`},
		{`vllm, model: openai/gpt-oss-20b`, 8192, `{"temperature": 0.5, "service_tier": null}`},
		{`vllm, model: Qwen/Qwen3-8B, reasoning_tokens: 0`, 0, `{"model": "Qwen/Qwen3-8B"}`},
		{`openrouter, model: anthropic/claude-haiku-4.5, reasoning_effort: high`, 16384,
			`{"reasoning": {"effort": "high"}, "reasoning_effort": null,
			"provider": {"max_price": {"prompt": 1, "completion": 5}}, ` + marked(ephemeral) + `}`},
		{`openrouter, model: openai/gpt-6-luna`, 8192, `{"prompt_cache_options": null, ` + marked(ephemeral) + `}`},
		{`anthropic, model: claude-haiku-4-5-20251001`, 0,
			`{"temperature": 0.5, "thinking": null, "output_config": null}`},
		{`anthropic, model: claude-haiku-4-5, reasoning_effort: low`, 4096,
			`{"temperature": null, "thinking": {"type": "enabled", "budget_tokens": 4096}}`},
		{`anthropic, model: claude-haiku-4-5, reasoning_effort: low, max_tokens: 3000`, 4096,
			`{"thinking": {"type": "enabled", "budget_tokens": 1500}}`},
		{`anthropic, model: claude-opus-4-7`, 0, `{"temperature": null}`},
		{`anthropic, model: claude-opus-5, reasoning_effort: max`, 32768,
			`{"thinking": {"type": "adaptive"}, "output_config": {"effort": "max"}}`},
		{`anthropic, model: claude-sonnet-5, reasoning_effort: none`, 0, `{"thinking": {"type": "disabled"}}`},
		{`gemini, model: gemini-2.5-flash`, 8192, `{"generationConfig":
			{"maxOutputTokens": 8392, "temperature": 0.5, "thinkingConfig": {"thinkingBudget": 8192}}}`},
		{`gemini, model: gemini-2.5-flash-lite`, 0,
			`{"generationConfig": {"maxOutputTokens": 200, "temperature": 0.5}}`},
		{`gemini, model: gemini-3.5-flash, reasoning_effort: low`, 4096,
			`{"generationConfig": {"maxOutputTokens": 4296, "thinkingConfig": {"thinkingLevel": "LOW"}}}`},
		{`ollama, model: "qwen3:8b"`, 8192,
			`{"think": null, "options": {"num_ctx": 24576, "num_predict": 8392, "temperature": 0.5}}`},
		{`ollama, model: "qwen3:8b", reasoning_effort: none, context_tokens: 4000`, 0,
			`{"think": false, "options": {"num_ctx": 4000, "num_predict": 200, "temperature": 0.5}}`},
		{`ollama, model: "gpt-oss:20b", reasoning_effort: low`, 4096, `{"think": "low"}`},
	} {
		t.Run(test.spec, func(t *testing.T) {
			spec := fromYAML(t, "provider: "+test.spec)
			m := newMock(t, spec.Provider)
			model, req := m.model(t, spec), hello()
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
	req.System = "Be brief."
	req.Messages = slices.Repeat([]llm.Message{{Role: llm.User, Text: "More.", EndsPrefix: true}}, 6)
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
	want := []bool{true, false, false, false, true, true, true}
	if !slices.Equal(marked, want) || !req.Messages[0].EndsPrefix {
		t.Errorf("marked %v, want %v and the request unchanged", marked, want)
	}
}

func TestFallsBackToWhatAServerAsksFor(t *testing.T) {
	for _, test := range []struct{ spec, rejects, words, then string }{
		{`compatible`, `"max_tokens"`, "Unsupported parameter. Use 'max_completion_tokens' instead.",
			`{"max_completion_tokens": 200}`},
		{`azure`, `service_tier`, "Unknown parameter: 'service_tier'.", `{"service_tier": null}`},
		{`azure, model: gpt-6-luna`, `prompt_cache`, "Unknown parameter: 'prompt_cache_options'.",
			`{"prompt_cache_options": null}`},
		{`anthropic, model: claude-sonnet-5-5, reasoning_effort: none`, `disabled`, "Use between_tools.",
			`{"thinking": {"type": "between_tools"}}`},
	} {
		spec, req := fromYAML(t, "provider: "+test.spec), hello()
		m := newMock(t, spec.Provider)
		m.handle(func(w http.ResponseWriter, _ *http.Request) {
			if strings.Contains(m.last().body, test.rejects) {
				http.Error(w, test.words, http.StatusBadRequest)
				return
			}
			_, _ = io.WriteString(w, m.wire["reply"])
		})
		model := m.model(t, spec)
		req.System = "Be brief."
		succeed(t, model, req)
		succeed(t, model, req)
		if wantFields(t, m.last().body, test.then); m.count() != 3 {
			t.Errorf("%s: %d requests for two calls, want one more", test.spec, m.count())
		}
	}
}

func TestFlexIsNeverGivenUpForADearerTier(t *testing.T) {
	m := newMock(t, "openai")
	m.answer(http.StatusBadRequest, "Invalid service_tier.")
	fail(t, m.model(t, Spec{Flex: true}), hello(), llm.Misconfigured, false)
	wantFields(t, m.last().body, `{"service_tier": "flex"}`)
}

func TestHalfAReplyIsNoAnswer(t *testing.T) {
	for provider, body := range map[string]string{
		"openrouter": `{"choices": [{"finish_reason": "error", "error": {}, "message": {"content": "Take"}}]}`,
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
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for _, test := range []struct {
		rejection rejection
		want      time.Duration
	}{
		{rejection{header: http.Header{"Retry-After": {"1.5"}}}, 1500 * time.Millisecond},
		{rejection{header: http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}}, 250 * time.Millisecond},
		{rejection{header: http.Header{"Retry-After": {inAnHour}}}, time.Hour},
		{rejection{header: http.Header{"Retry-After": {"1e99"}}}, 24 * time.Hour},
		{rejection{header: http.Header{"Retry-After": {"-3"}}}, 0},
		{rejection{header: http.Header{"Retry-After": {"NaN"}}}, 0},
		{rejection{body: `{"error": {"details": [{"retryDelay": "21s"}]}}`}, 21 * time.Second},
	} {
		if got := test.rejection.retryAfter(); got > test.want || got < test.want*9/10 {
			t.Errorf("%v: got %v, want %v", test.rejection, got, test.want)
		}
	}
}
