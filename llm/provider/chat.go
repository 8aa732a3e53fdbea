package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"
	"github.com/segmentio/encoding/json"

	"hone/budget"
	"hone/llm"
)

// chatProtocol is OpenAI's chat completions, as OpenAI and all who copy it speak it.
var chatProtocol = protocol{chatRoot("/v1"), func(c *connection) (completer, error) { return connectChat(c), nil }}

type chat struct {
	*connection
	sdk openai.Client
	// reasoningApart says that the server has been seen to leave reasoning out of its count of the output.
	reasoningApart atomic.Bool
}

func connectChat(c *connection) *chat {
	// Not openai.NewClient, which would read the OPENAI_* variables whatever the host.
	sdk := openai.Client{Options: []option.RequestOption{
		option.WithBaseURL(c.address.String() + "/"), option.WithHTTPClient(c.client), option.WithMaxRetries(0),
	}}
	return &chat{connection: c, sdk: sdk}
}

func (c *chat) complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if c.needsResponses(req) {
		return c.respond(ctx, req)
	}
	var response chatResponse
	if err := c.post(ctx, "chat/completions", c.request(req), &response); err != nil {
		return llm.Reply{}, err
	}
	if c.kind.answersAnyID {
		if err := c.checkLoaded(response.Model); err != nil {
			return llm.Reply{}, err
		}
	}
	return c.reply(req, &response)
}

func (c *chat) post(ctx context.Context, path string, request, response any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if err := c.sdk.Post(ctx, path, body, &body); err != nil {
		return err
	}
	return json.Unmarshal(body, response)
}

func (c *chat) request(req llm.Request) *chatRequest {
	r := &chatRequest{
		Model: c.model(), Temperature: req.Temperature, ReasoningEffort: c.spec.ReasoningEffort,
		Tools: functionTools(req.Tools), ServiceTier: c.serviceTier(), PromptCacheOptions: c.cacheOptions(),
	}
	for _, t := range markedTurns(req) {
		r.Messages = append(r.Messages, c.message(t))
	}
	if c.kind.openAI || c.uses(completionTokens) {
		r.MaxCompletionTokens = req.MaxTokens
	} else {
		r.MaxTokens = req.MaxTokens
	}
	if req.Schema != nil {
		r.ResponseFormat = &responseFormat{"json_schema", strictSchema(req.Schema)}
	}
	if c.kind.extend != nil {
		c.kind.extend(c, r)
	}
	return r
}

func (c *chat) model() string { return cmp.Or(c.spec.Deployment, c.spec.Model) }

// serviceTier names the tier wherever there are tiers, since a project's default may be one that costs more.
func (c *chat) serviceTier() string {
	switch {
	case c.spec.Flex:
		return "flex"
	case c.kind.openAI && !c.uses(noServiceTier):
		return "default"
	}
	return ""
}

// cacheOptions turns off the implicit breakpoint, with which every call would pay to cache its last message.
func (c *chat) cacheOptions() json.RawMessage {
	if c.marker == breakpoint && !c.uses(noBreakpoints) {
		return explicitMode
	}
	return nil
}

// route adds what only OpenRouter takes.
func route(c *chat, r *chatRequest) {
	r.Plugins = noCompression
	if r.ReasoningEffort != "" {
		r.Reasoning, r.ReasoningEffort = map[string]string{"effort": r.ReasoningEffort}, ""
	}
	if p := c.price; p != nil && p.Input > 0 && p.Output > 0 {
		// Its hosts charge different prices for one model. None may pass the one that the budget reserves.
		r.Provider = map[string]any{"max_price": map[string]float64{"prompt": p.Input, "completion": p.Output}}
	}
}

func (c *chat) message(t llm.Turn) chatMessage {
	m := chatMessage{Role: t.Role(), Content: c.content(t), ToolCallID: t[0].ToolCallID}
	for _, call := range t[0].ToolCalls {
		m.ToolCalls = append(m.ToolCalls, chatToolCall{
			ID: call.ID, Type: "function", Function: chatFunction{call.Name, looseText(arguments(call))},
		})
	}
	var state chatState
	if json.Unmarshal(t[0].ProviderState, &state) == nil {
		m.chatReasoning = state.chatReasoning
		for i := range m.ToolCalls {
			m.ToolCalls[i].ExtraContent = state.ExtraContent[m.ToolCalls[i].ID]
		}
	}
	return m
}

// content is plain text where it can be, since not every server takes a list of parts.
func (c *chat) content(t llm.Turn) any {
	parts := c.parts(t)
	if slices.ContainsFunc(parts, func(p chatPart) bool {
		return p.ImageURL != nil || p.CacheControl != nil || p.PromptCacheBreakpoint != nil
	}) {
		return parts
	}
	return t.Text()
}

func (c *chat) parts(t llm.Turn) []chatPart {
	var parts []chatPart
	for _, m := range t {
		for _, url := range m.Images {
			parts = append(parts, chatPart{Type: "image_url", ImageURL: &imageURL{url}})
		}
		if m.Text == "" {
			continue
		}
		part := chatPart{Type: "text", Text: m.Text}
		if m.EndsPrefix {
			part.PromptCacheBreakpoint = c.cacheOptions()
		}
		if m.EndsPrefix && c.marker == cacheControl {
			part.CacheControl = ephemeralType
		}
		parts = append(parts, part)
	}
	return parts
}

func (c *chat) reply(req llm.Request, r *chatResponse) (llm.Reply, error) {
	reply := llm.Reply{
		Finish: llm.Complete, Served: r.Model, Tier: r.ServiceTier,
		Usage: r.Usage.tokens(), Cost: budget.Amount{USD: r.Usage.dollars()},
	}
	if len(r.Choices) == 0 {
		switch {
		case reply.Usage.Input > 0:
			return reply, nil
		case r.Choices == nil:
			return reply, errNoReply
		}
		return reply, abandoned()
	}
	choice := r.Choices[0]
	message := choice.Message
	reasoning := strings.TrimSpace(cmp.Or(message.ReasoningContent, string(message.Reasoning)))
	reply.Message.Text, reply.Thought = string(message.Content), reasoning != ""
	switch choice.FinishReason {
	case "error", "abort", "insufficient_system_resource":
		return reply, abandoned()
	case "content_filter":
		reply.Finish, reply.Refusal = llm.Refused, choice.filter()
	case "length", "model_length":
		reply.Finish = llm.CutOff
	}
	if message.Refusal != "" {
		reply.Finish, reply.Message.Text = llm.Refused, cmp.Or(reply.Message.Text, message.Refusal)
	}
	// Under a schema a model cannot end its reasoning, so vLLM's parser takes all that it writes for reasoning.
	if req.Schema != nil && reply.Finish == llm.Complete && strings.TrimSpace(reply.Message.Text) == "" &&
		strings.HasPrefix(reasoning, "{") && json.Valid([]byte(reasoning)) {
		reply.Message.Text, reply.Thought = reasoning, false
	} else {
		c.countReasoning(&reply, r.Usage.Completion)
	}
	return reply, addToolCalls(&reply.Message, req, message.ToolCalls, message.chatReasoning)
}

// mostBytesPerToken is well above what any tokenizer gets from prose. It is a guess.
const mostBytesPerToken = 8

// countReasoning adds the reasoning to a reply's output where the server's count cannot have held both it and
// the text. Once a count is below the reasoning alone, it is clear that the server always keeps them apart.
func (c *chat) countReasoning(reply *llm.Reply, counted int64) {
	usage, leastText := &reply.Usage, int64(len(reply.Message.Text)+mostBytesPerToken-1)/mostBytesPerToken
	if usage.Reasoning > counted && leastText > 0 {
		c.reasoningApart.Store(true)
	}
	if usage.Reasoning > 0 && counted-usage.Reasoning < leastText || c.reasoningApart.Load() {
		usage.Output = max(usage.Output, counted+usage.Reasoning)
	}
}

// addToolCalls puts a reply's calls in m, with what the server wants back when they are answered.
func addToolCalls(m *llm.Message, req llm.Request, calls []chatToolCall, reasoning chatReasoning) (err error) {
	if len(calls) == 0 {
		return nil
	}
	state := chatState{reasoning, map[string]json.RawMessage{}}
	for i, call := range calls {
		id, f := cmp.Or(call.ID, callID(req, i)), call.Function
		m.ToolCalls = append(m.ToolCalls, llm.ToolCall{ID: id, Name: f.Name, Arguments: string(f.Arguments)})
		if call.ExtraContent != nil {
			state.ExtraContent[id] = call.ExtraContent
		}
	}
	if state.ReasoningContent != "" || len(state.ReasoningDetails) > 0 || len(state.ExtraContent) > 0 {
		m.ProviderState, err = json.Marshal(state)
	}
	return err
}
