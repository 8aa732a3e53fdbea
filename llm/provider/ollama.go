package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"hone/budget"
	"hone/llm"
)

// ollamaContextTokens is the default context, before room to think. Ollama's own, 4,096 on most machines,
// is too small for a conversation with its answer and rubric.
const ollamaContextTokens = 16384

// ollamaProtocol is Ollama's native one. Its OpenAI-compatible one cannot set the context,
// and cuts the start of a prompt that overflows it, which is where the system prompt is.
var ollamaProtocol = protocol{without("/chat", "/api", "/v1"), newOllama}

type ollama struct {
	*connection
	contextTokens int
	think         any
	recent        atomic.Bool // the server is known to be able to refuse a prompt that overflows
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []ollamaMessage `json:"messages"`
	Tools    []functionTool  `json:"tools,omitempty"`
	Format   json.RawMessage `json:"format,omitempty"`
	Think    any             `json:"think,omitempty"`
	Options  ollamaOptions   `json:"options"`
	Stream   bool            `json:"stream"`
	Truncate bool            `json:"truncate"`
	Shift    bool            `json:"shift"`
}

type ollamaOptions struct {
	NumCtx      int      `json:"num_ctx"`
	NumPredict  int      `json:"num_predict,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
}

type ollamaMessage struct {
	Role       string           `json:"role"`
	Content    string           `json:"content"`
	Thinking   string           `json:"thinking,omitempty"`
	Images     []string         `json:"images,omitempty"`
	ToolCalls  []ollamaToolCall `json:"tool_calls,omitempty"`
	ToolName   string           `json:"tool_name,omitempty"`
	ToolCallID string           `json:"tool_call_id,omitempty"`
}

type ollamaToolCall struct {
	ID       string `json:"id,omitempty"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
}

type ollamaResponse struct {
	Model           string        `json:"model"`
	Message         ollamaMessage `json:"message"`
	Done            bool          `json:"done"`
	DoneReason      string        `json:"done_reason"`
	PromptEvalCount int64         `json:"prompt_eval_count"`
	EvalCount       int64         `json:"eval_count"`
}

func newOllama(c *connection) (completer, error) {
	o := &ollama{connection: c}
	o.contextTokens = cmp.Or(c.spec.ContextTokens, ollamaContextTokens+c.spec.reasoningTokens())
	switch effort := c.spec.ReasoningEffort; {
	case effort == "":
	case effort != "none" && strings.Contains(c.spec.Model, "gpt-oss"): // it has levels; the rest think or do not
		o.think = effort
	default:
		o.think = effort != "none"
	}
	return o, nil
}

func (o *ollama) complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	body, err := o.request(req)
	if err != nil {
		return llm.Reply{}, &llm.Error{Class: llm.Rejected, Message: err.Error()}
	}
	if err := o.checkVersion(ctx); err != nil {
		return llm.Reply{}, err
	}
	var response ollamaResponse
	if err := o.call(ctx, http.MethodPost, "/api/chat", body, &response); err != nil {
		return llm.Reply{}, err
	}
	return response.reply(req)
}

// checkVersion refuses a server so old that it would ignore "truncate": false.
func (o *ollama) checkVersion(ctx context.Context) error {
	if o.recent.Load() {
		return nil
	}
	var server struct{ Version string }
	ctx, attempt := beginAttempt(ctx)
	if err := o.call(ctx, http.MethodGet, "/api/version", nil, &server); err != nil {
		failure := attempt.failure(err)
		failure.MaybeBilled = false
		return failure
	}
	var major, minor int
	_, err := fmt.Sscanf(server.Version, "%d.%d", &major, &minor)
	if err == nil && major == 0 && minor > 0 && minor < 13 { // a build from source is 0.0.0
		message := "Ollama " + server.Version + " cuts a long prompt short in silence: upgrade to 0.13 or later"
		return &llm.Error{Class: llm.Misconfigured, Message: message}
	}
	o.recent.Store(true)
	return nil
}

func (o *ollama) call(ctx context.Context, method, path string, body []byte, into any) error {
	req, err := http.NewRequestWithContext(ctx, method, o.address.String()+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := o.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	return json.NewDecoder(resp.Body).Decode(into)
}

func (o *ollama) request(req llm.Request) ([]byte, error) {
	r := ollamaRequest{
		Model: o.spec.Model, Tools: functionTools(req.Tools), Think: o.think,
		Options: ollamaOptions{o.contextTokens, req.MaxTokens, req.Temperature},
	}
	if req.Schema != nil {
		r.Format = req.Schema.Definition
	}
	for _, t := range req.Turns() {
		m := ollamaMessage{Role: t.Role(), Content: t.Text()}
		if t.Role() == llm.ToolResult {
			m.ToolCallID, m.ToolName = t[0].ToolCallID, toolName(req, t[0].ToolCallID)
		}
		_ = json.Unmarshal(t[0].ProviderState, &m.Thinking) // no state, no thinking
		for _, call := range t[0].ToolCalls {
			sent := ollamaToolCall{ID: call.ID}
			sent.Function.Name, sent.Function.Arguments = call.Name, arguments(call)
			m.ToolCalls = append(m.ToolCalls, sent)
		}
		for _, url := range t.Images() {
			_, data, ok := llm.InlineImage(url)
			if !ok {
				return nil, errors.New("the ollama provider takes an image only as a base64 data: URL")
			}
			m.Images = append(m.Images, data)
		}
		r.Messages = append(r.Messages, m)
	}
	return json.Marshal(r)
}

func (r *ollamaResponse) reply(req llm.Request) (llm.Reply, error) {
	if !r.Done && r.Model == "" && r.Message.Content == "" {
		return llm.Reply{}, errNoReply
	} else if !r.Done {
		return llm.Reply{}, abandoned()
	}
	reply := llm.Reply{
		Message: llm.Message{Text: r.Message.Content}, Finish: llm.Complete,
		Served: r.Model, Thought: r.Message.Thinking != "",
		Usage: budget.Usage{Input: r.PromptEvalCount, Output: r.EvalCount},
	}
	if r.DoneReason == "length" {
		reply.Finish = llm.CutOff
	}
	for i, call := range r.Message.ToolCalls {
		reply.Message.ToolCalls = append(reply.Message.ToolCalls, llm.ToolCall{
			ID: cmp.Or(call.ID, callID(req, i)), Name: call.Function.Name, Arguments: string(call.Function.Arguments),
		})
	}
	var err error
	if len(r.Message.ToolCalls) > 0 && r.Message.Thinking != "" {
		reply.Message.ProviderState, err = json.Marshal(r.Message.Thinking)
	}
	return reply, err
}
