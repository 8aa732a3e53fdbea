package llm_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/openai"

	"hone/budget"
	"hone/llm"
	"hone/run"
)

// chainModel is a langchaingo model that keeps its last request and gives a set response.
type chainModel struct {
	llms.Model
	choices  []*llms.ContentChoice
	err      error
	messages []llms.MessageContent
	options  llms.CallOptions
}

func (m *chainModel) GenerateContent(
	_ context.Context, messages []llms.MessageContent, options ...llms.CallOption,
) (*llms.ContentResponse, error) {
	m.messages = messages
	for _, option := range options {
		option(&m.options)
	}
	return &llms.ContentResponse{Choices: m.choices}, m.err
}

func chainRequest() llm.Request {
	return llm.Request{
		System: "Be brief.", MaxTokens: 200, Temperature: new(0.5), Tools: []llm.Tool{{Name: "labs"}},
		Messages: []llm.Message{
			{Role: llm.User, Text: "Shared."},
			{Role: llm.User, Text: "Own.", Images: []string{"data:image/png;base64,aGk="}},
			{Role: llm.Assistant, ToolCalls: []llm.ToolCall{{ID: "t1", Name: "labs", Arguments: "{}"}}},
			{Role: llm.ToolResult, ToolCallID: "t1", Text: "Normal."},
		},
	}
}

func TestLangChainGetsTheWholeRequest(t *testing.T) {
	model := new(chainModel)
	if _, err := llm.FromLangChain("m", model).Provider.Complete(t.Context(), chainRequest()); err != nil {
		t.Fatal(err)
	}
	want := []llms.MessageContent{
		llms.TextParts(llms.ChatMessageTypeSystem, "Be brief."),
		{Role: llms.ChatMessageTypeHuman, Parts: []llms.ContentPart{
			llms.TextPart("Shared.\n\nOwn."), llms.BinaryPart("image/png", []byte("hi")),
		}},
		{Role: llms.ChatMessageTypeAI, Parts: []llms.ContentPart{
			llms.ToolCall{ID: "t1", Type: "function", FunctionCall: &llms.FunctionCall{Name: "labs", Arguments: "{}"}},
		}},
		{Role: llms.ChatMessageTypeTool, Parts: []llms.ContentPart{
			llms.ToolCallResponse{ToolCallID: "t1", Name: "labs", Content: "Normal."},
		}},
	}
	if diff := cmp.Diff(want, model.messages); diff != "" {
		t.Error(diff)
	}
	if o := model.options; o.MaxTokens != 200 || o.Temperature != 0.5 || len(o.Tools) != 1 {
		t.Errorf("options = %+v", o)
	}
}

func TestLangChainReply(t *testing.T) {
	anthropic := map[string]any{
		"InputTokens": 15, "CacheReadInputTokens": 60, "CacheCreationInputTokens": 25, "OutputTokens": 50,
	}
	gemini := map[string]any{
		"PromptTokens": int32(100), "CacheReadInputTokens": int32(60),
		"output_tokens": int32(1), "TotalTokens": int32(1600),
	}
	for name, test := range map[string]struct {
		choices []*llms.ContentChoice
		finish  llm.Finish
		usage   budget.Usage
	}{
		"thinking comes first": {
			[]*llms.ContentChoice{{GenerationInfo: anthropic}, {Content: "Rest.", GenerationInfo: anthropic}},
			llm.Complete, budget.Usage{Input: 100, Cached: 60, CacheWrite: 25, Output: 50},
		},
		"thinking is only in the total": {
			[]*llms.ContentChoice{{Content: "Rest.", StopReason: "FinishReasonMaxTokens", GenerationInfo: gemini}},
			llm.CutOff, budget.Usage{Input: 100, Cached: 60, Output: 1500},
		},
		"no usage": {
			[]*llms.ContentChoice{nil, {
				Content: "Rest.", StopReason: "content_filter", GenerationInfo: map[string]any{"PromptTokens": "many"},
			}},
			llm.Refused, budget.Usage{},
		},
	} {
		model := llm.FromLangChain("m", &chainModel{choices: test.choices})
		got, err := model.Provider.Complete(t.Context(), chainRequest())
		if err != nil || got.Message.Text != "Rest." || got.Finish != test.finish || got.Usage != test.usage {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestLangChainErrors(t *testing.T) {
	for _, test := range []struct {
		err         error
		class       llm.Class
		maybeBilled bool
	}{
		{errors.New("API returned unexpected status code: 429: Rate limit reached"), llm.RateLimited, false},
		{errors.New("unexpected status code: 429: You exceeded your current quota"), llm.OutOfCredit, false},
		{errors.New("unexpected status code: 401: Incorrect API key: sk-SECRET0123"), llm.Misconfigured, false},
		{errors.New("googleapi: Error 503: overloaded"), llm.Transient, false},
		{llms.NewError(llms.ErrCodeTokenLimit, "p", "too much"), llm.TooLong, false},
		{&net.OpError{Op: "dial", Err: errors.New("connection refused")}, llm.Transient, false},
		{errors.New(`Post "https://me:SECRET@host.example/?key=SECRET": EOF`), llm.Transient, true},
		{errors.New("API returned unexpected status code: 504"), llm.Transient, true},
		{errors.New("invalid character '<' looking for beginning of value"), llm.Transient, false},
		{&llm.Error{Class: llm.Rejected}, llm.Rejected, false},
	} {
		_, err := llm.FromLangChain("m", &chainModel{err: test.err}).Provider.Complete(t.Context(), chainRequest())
		got, ok := errors.AsType[*llm.Error](err)
		if !ok || got.Class != test.class || got.MaybeBilled != test.maybeBilled ||
			strings.Contains(got.Message, "SECRET") {
			t.Errorf("%v: got %#v", test.err, err)
		}
	}
}

func TestLangChainsOpenAIBackEnd(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !strings.Contains(string(body), `"url":"data:image/png;base64,aGk="`) ||
			!strings.Contains(string(body), `"max_completion_tokens":200`) {
			t.Errorf("no image or no cap in %s", body)
		}
		_, _ = io.WriteString(w, `{"choices": [{"finish_reason": "length", "message": {"content": "Rest."}}],
			"usage": {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 150,
"prompt_tokens_details": {"cached_tokens": 60}}}`)
	}))
	defer server.Close()
	model, err := openai.New(openai.WithBaseURL(server.URL), openai.WithToken("none"), openai.WithModel("m"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := llm.FromLangChain("m", model).Provider.Complete(t.Context(), chainRequest())
	if err != nil || got.Message.Text != "Rest." || got.Finish != llm.CutOff ||
		got.Usage != (budget.Usage{Input: 100, Cached: 60, Output: 50}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// The server has Claude's rules: only the default temperature, and no result without its call.
func TestLangChainsAnthropicBackEnd(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var req struct {
			Temperature float64
			Messages    []struct{ Content []struct{ Type string } }
		}
		_ = json.NewDecoder(r.Body).Decode(&req)
		var blocks []string
		for _, m := range req.Messages {
			for _, block := range m.Content {
				blocks = append(blocks, block.Type)
			}
		}
		switch got := strings.Join(blocks, " "); {
		case req.Temperature != 1:
			http.Error(w, `{"error": {"message": "temperature is deprecated for this model"}}`, http.StatusBadRequest)
		case got != "text text tool_use tool_result tool_use tool_result":
			http.Error(w, `{"error": {"message": "unexpected blocks: `+got+`"}}`, http.StatusBadRequest)
		default:
			_, _ = io.WriteString(w, `{"stop_reason": "tool_use", "usage": {"input_tokens": 9, "output_tokens": 9},
				"content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "One more."},
				{"type": "tool_use", "id": "t3", "name": "labs", "input": {}}]}`)
		}
	}))
	defer server.Close()
	model, err := anthropic.New(anthropic.WithBaseURL(server.URL), anthropic.WithToken("none"))
	if err != nil {
		t.Fatal(err)
	}
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{Calls: 9}})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()

	req := chainRequest()
	req.Messages = []llm.Message{
		{Role: llm.User, Text: "How am I?"},
		{Role: llm.Assistant, Text: "Let me look.", ToolCalls: []llm.ToolCall{{ID: "t1"}, {ID: "t2"}}},
		{Role: llm.ToolResult, ToolCallID: "t1", Text: "Normal."},
		{Role: llm.ToolResult, ToolCallID: "t2", Text: "High."},
	}
	got, err := r.Client().Call(t.Context(), llm.FromLangChain("m", model), req)
	if err != nil || got.Message.Text != "One more." || len(got.Message.ToolCalls) != 1 || !got.Thought {
		t.Errorf("got %+v, %v", got, err)
	}
}
