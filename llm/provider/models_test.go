package provider_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"hone/budget"
	"hone/internal/suggested"
	"hone/llm"
	"hone/llm/provider"
	"hone/run"
	"hone/search"
	"hone/sim"
)

// A rule returns the words with which a server rejects a request, or "" if the request keeps it.
// The rules are those that the providers' SDKs, LiteLLM and Pydantic AI record for each model.
type rule func(request wireRequest) string

type wireRequest struct{ path, body string }

func (r wireRequest) has(text string) bool { return strings.Contains(r.body, text) }

var capField = regexp.MustCompile(`"(?:max_(?:completion_|output_)?tokens|maxOutputTokens|num_predict)":(\d+)`)

func (r wireRequest) maxTokens() int {
	n, _ := strconv.Atoi(capField.FindStringSubmatch(r.body)[1])
	return n
}

func when(broken func(wireRequest) bool, words string) rule {
	return func(r wireRequest) string {
		if broken(r) {
			return words
		}
		return ""
	}
}

func without(text, words string) rule {
	return when(func(r wireRequest) bool { return r.has(text) }, words)
}

// signedThinking is what a server sends with a tool call, and wants back with the result.
const signedThinking = "c2lnbmVk"

var (
	noTemperature = without(`"temperature":`, "`temperature` is deprecated for this model.")
	noSystemRole  = without(`"role":"system"`, "System role not supported")
	wantsThinking = when(func(r wireRequest) bool { return r.has("Normal.") && !r.has(signedThinking) },
		"A tool call came back without its reasoning.")
	smallContext = when(func(r wireRequest) bool { return len(r.body)/5+r.maxTokens() > 8192 },
		"'max_tokens' is too large. This model's maximum context length is 8192 tokens.")

	claude = []rule{noTemperature, wantsThinking, without(`"budget_tokens"`, "Use adaptive thinking.")}
	gemini = []rule{wantsThinking, without(`"thinkingBudget"`, "Thinking budget is not supported for this model.")}
	gpt    = []rule{
		noTemperature, wantsThinking, without(`"max_tokens"`, "Unsupported parameter: 'max_tokens'."),
		when(func(r wireRequest) bool { return r.has(`"tools":`) && !strings.HasSuffix(r.path, "/responses") },
			"Function tools with reasoning_effort are not supported here."),
		when(func(r wireRequest) bool { return strings.HasSuffix(r.path, "/responses") && !r.has(`"store":false`) },
			"This organization keeps no data."),
		when(func(r wireRequest) bool { return !r.has(`"service_tier":"default"`) }, "The tier would be fast."),
	}
)

// model is what a test's server knows of the one that it serves.
type model struct {
	ref    string
	rules  []rule
	thinks int    // tokens, before any text
	inline string // the format of a text that holds its thinking
}

var currentModels = []model{
	{ref: "openai/" + suggested.OpenAICheap, rules: gpt, thinks: 400},
	{ref: "openai/gpt-6.3-astra", rules: gpt, thinks: 400},
	{ref: "azure/" + suggested.OpenAICheap, rules: gpt, thinks: 400},
	{ref: "azure/gpt-6.3-astra", rules: gpt, thinks: 400},
	{ref: "anthropic/" + suggested.AnthropicCheap, rules: claude, thinks: 400},
	{ref: "anthropic/claude-opus-5-6", rules: claude, thinks: 400},
	{ref: "gemini/" + suggested.GeminiCheap, rules: gemini},
	{ref: "gemini/gemini-4-neon", rules: gemini, thinks: 400},
	{ref: "openrouter/" + suggested.OpenRouterTarget, rules: []rule{wantsThinking}, thinks: 400},
	{ref: "openrouter/anthropic/claude-opus-5.6", rules: []rule{wantsThinking}, thinks: 400},
	{ref: "compatible/deepseek-flash", thinks: 400, rules: []rule{
		wantsThinking, without(`"json_schema"`, "This response_format type is unavailable now"),
	}},
	{ref: "compatible/openai/gpt-oss-120b", thinks: 400, inline: "analysisLet me see.assistantfinal%s"},
	{ref: "vllm/Qwen/Qwen3-8B", rules: []rule{smallContext}, thinks: 400, inline: "<think>Hm.</think>\n%s"},
	{ref: "vllm/google/medgemma-27b-it", thinks: 400, inline: "<unused94>thought\nHm.<unused95>%s"},
	{ref: "llamacpp/gemma-2-2b-it", rules: []rule{noSystemRole}},
	{ref: "llamacpp/gpt-oss-120b", thinks: 400},
	{ref: suggested.LocalTarget},
	{ref: "ollama/gemma4", rules: []rule{wantsThinking}, thinks: 400},
}

// host serves one request at a time. The simulator writes the text, and the host puts it on the wire.
type host struct {
	model
	text atomic.Value
}

// simulated tells a host what the simulator says to each request, on its way there.
type simulated struct {
	llm.Provider
	host  *host
	model *llm.Model
}

func (s simulated) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	s.host.text.Store(s.say(ctx, req))
	return s.Provider.Complete(ctx, req)
}

// say returns the simulator's text. It knows a request by its schema, so one that has lost that gets each in turn.
func (s simulated) say(ctx context.Context, req llm.Request) string {
	req.Tools = nil // it would take them for a forecast's
	for _, form := range []string{
		"verdict", "verdicts", "instructions", "links", "repeats", "opposites", "same", "kept", "added", "places",
		"composition", "example", "prompt",
	} {
		reply, _ := s.model.Provider.Complete(ctx, req)
		if req.Accept == nil || req.Accept(reply) == nil {
			return reply.Message.Text
		}
		req.Schema = &llm.Schema{Name: form}
	}
	reply, _ := s.model.Provider.Complete(ctx, req)
	return reply.Message.Text
}

// replies holds, by the end of a path, the forms of a text, of a tool call, and of a cap spent on thinking.
var replies = map[string][3]string{
	"/completions": {
		`{"choices": [{"finish_reason": "stop", "message": {"content": TEXT}}],`,
		`{"choices": [{"message": {"reasoning_content": "SIGNED", "tool_calls": [{"function": {"name": "labs"}}]}}],`,
		`{"choices": [{"finish_reason": "length", "message": {"content": null}}],`,
	},
	"/responses": {
		`{"status": "completed", "output": [{"type": "message", "content": [{"type": "output_text", "text": TEXT}]}],`,
		`{"status": "completed", "output": [{"type": "reasoning", "encrypted_content": "SIGNED"},
			{"type": "function_call", "call_id": "t1", "name": "labs", "arguments": "{}"}],`,
		`{"status": "incomplete", "output": [],`,
	},
	"/messages": {
		`{"stop_reason": "end_turn", "content": [{"type": "text", "text": TEXT}],`,
		`{"stop_reason": "tool_use", "content": [{"type": "thinking", "signature": "SIGNED"},
			{"type": "tool_use", "id": "t1", "name": "labs", "input": {}}],`,
		`{"stop_reason": "max_tokens",`,
	},
	":generateContent": {
		`{"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": TEXT}]}}],`,
		`{"candidates": [{"finishReason": "STOP", "content": {"parts": [
			{"functionCall": {"name": "labs"}, "thoughtSignature": "SIGNED"}]}}],`,
		`{"candidates": [{"finishReason": "MAX_TOKENS"}],`,
	},
	"/api/chat": {
		`{"done": true, "message": {"content": TEXT},`,
		`{"done": true, "message": {"thinking": "SIGNED", "tool_calls": [{"function": {"name": "labs"}}]},`,
		`{"done": true, "done_reason": "length",`,
	},
}

const usageInEveryProtocol = `"prompt_eval_count": 99, "eval_count": OUT,
	"usage": {"prompt_tokens": 99, "completion_tokens": OUT, "input_tokens": 99, "output_tokens": OUT},
	"usageMetadata": {"promptTokenCount": 99, "candidatesTokenCount": OUT}}`

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method == http.MethodGet {
		_, _ = io.WriteString(w, `{"version": "0.24.0"}`)
		return
	}
	body, _ := io.ReadAll(r.Body)
	request := wireRequest{r.URL.Path, string(body)}
	for _, rule := range h.rules {
		if words := rule(request); words != "" {
			http.Error(w, words, http.StatusBadRequest)
			return
		}
	}
	text := h.text.Load().(string)
	form, output := 0, h.thinks+llm.LikelyTokens(len(text))
	if h.thinks > 0 && output > request.maxTokens() {
		form = 2
	} else if request.has(`"labs"`) && !request.has("Normal.") {
		form = 1
	}
	if h.inline != "" {
		text = fmt.Sprintf(h.inline, text)
	}
	quoted, _ := json.Marshal(text)
	output = min(output, request.maxTokens())
	fill := strings.NewReplacer("TEXT", string(quoted), "SIGNED", signedThinking, "OUT", strconv.Itoa(output))
	for suffix, forms := range replies {
		if strings.HasSuffix(request.path, suffix) {
			_, _ = fill.WriteString(w, forms[form]+usageInEveryProtocol)
		}
	}
}

func TestCurrentModelsWorkInEveryRoleWithOnlyTheirID(t *testing.T) {
	for _, current := range currentModels {
		t.Run(current.ref, func(t *testing.T) {
			t.Parallel()
			host, world := &host{model: current}, sim.New(1)
			server := httptest.NewServer(host)
			defer server.Close()
			as := func(role string) *llm.Model {
				spec, err := provider.Parse(current.ref)
				must(t, err)
				spec.Name, spec.BaseURL = role, server.URL
				m, err := provider.New(spec)
				must(t, err)
				if m.Price == nil && spec.Provider != "azure" && spec.Provider != "compatible" {
					t.Error("it has no price")
				}
				m.Provider = simulated{m.Provider, host, world.Model(role)}
				return m
			}
			r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{Evaluations: 40}, Concurrency: 1})
			must(t, err)
			defer r.Close()

			target := as("target")
			_, err = search.Run(t.Context(), r, search.Config{
				Examples: world.Examples(40), Targets: []*llm.Model{target}, Judges: []*llm.Model{as("judge")},
				Writer: as("writer"), AllowSelfJudge: true, SkipConfirmation: true,
			})
			must(t, err)
			accounts := r.Client().Accounts()
			for _, account := range accounts {
				if len(accounts) != 3 || account.Spent.Calls < 2 || account.Wasted != (budget.Amount{}) {
					t.Errorf("want three roles that worked and wasted nothing, got %+v", account)
				}
			}
			if missing := r.Client().Traffic().Missing; missing > 0 {
				t.Errorf("%d results are missing", missing)
			}
			usesATool(t, r.Client(), target, host)
		})
	}
}

func usesATool(t *testing.T, client *llm.Client, m *llm.Model, h *host) {
	t.Helper()
	req := llm.Request{
		Role: llm.Target, System: "Be brief.", Temperature: new(0.5), Tools: []llm.Tool{{Name: "labs"}},
		Messages: []llm.Message{{Role: llm.User, Text: "How am I?"}},
	}
	reply, err := client.Call(t.Context(), m, req)
	if must(t, err); len(reply.Message.ToolCalls) != 1 {
		t.Fatalf("got %+v, want a tool call", reply)
	}
	result := llm.Message{Role: llm.ToolResult, ToolCallID: reply.Message.ToolCalls[0].ID, Text: "Normal."}
	req.Messages = append(req.Messages, reply.Message, result)
	reply, err = client.Call(t.Context(), m, req)
	if must(t, err); reply.Message.Text != strings.TrimSpace(h.text.Load().(string)) {
		t.Errorf("got %q, want only the answer %q", reply.Message.Text, h.text.Load())
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
