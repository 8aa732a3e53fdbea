package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/segmentio/encoding/json"

	"hone/budget"
	"hone/llm"
)

// OpenAI's Responses protocol, for the requests that its chat protocol does not take.

type responsesRequest struct {
	Model              string            `json:"model"`
	Input              []any             `json:"input"` // responsesItem, or the JSON of an earlier reply's item
	MaxOutputTokens    int               `json:"max_output_tokens"`
	Temperature        *float64          `json:"temperature,omitempty"`
	Reasoning          map[string]string `json:"reasoning,omitempty"`
	Tools              []responsesTool   `json:"tools,omitempty"`
	Text               *responsesText    `json:"text,omitempty"`
	ServiceTier        string            `json:"service_tier,omitempty"`
	PromptCacheOptions json.RawMessage   `json:"prompt_cache_options,omitempty"`
	// Unless Store is false, OpenAI keeps the conversation. Its reasoning then travels with it, encrypted.
	Store   bool     `json:"store"`
	Include []string `json:"include"`
}

type responsesTool struct {
	Type string `json:"type"`
	llm.Tool
	Strict bool `json:"strict"` // a tool's schema is the user's, and need not meet the strict rules
}

type responsesText struct {
	Format struct {
		Type string `json:"type"`
		jsonSchema
	} `json:"format"`
}

// responsesItem is a message, a call of a tool or its result, as it is sent.
type responsesItem struct {
	Type      string  `json:"type"`
	Role      string  `json:"role,omitempty"`
	Content   any     `json:"content,omitempty"` // a string or []responsesPart
	CallID    string  `json:"call_id,omitempty"`
	Name      string  `json:"name,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	Output    *string `json:"output,omitempty"`
}

type responsesPart struct {
	Type                  string          `json:"type"`
	Text                  string          `json:"text,omitempty"`
	ImageURL              string          `json:"image_url,omitempty"`
	Detail                string          `json:"detail,omitempty"`
	PromptCacheBreakpoint json.RawMessage `json:"prompt_cache_breakpoint,omitempty"`
}

type responsesReply struct {
	Model       string            `json:"model"`
	Status      string            `json:"status"`
	ServiceTier string            `json:"service_tier"`
	Output      []json.RawMessage `json:"output"`
	Incomplete  struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Error struct{ Code, Message string } `json:"error"`
	Usage responsesUsage                 `json:"usage"`
}

type responsesUsage struct {
	Input         int64         `json:"input_tokens"`
	Output        int64         `json:"output_tokens"`
	InputDetails  inputDetails  `json:"input_tokens_details"`
	OutputDetails outputDetails `json:"output_tokens_details"`
	statedCharge
}

func (u responsesUsage) tokens() budget.Usage {
	return budget.Usage{
		Input: u.Input, Cached: u.InputDetails.Cached, CacheWrite: u.InputDetails.CacheWrite,
		Output: u.Output, Reasoning: u.OutputDetails.Reasoning,
	}
}

// responsesOutput is an item of a reply.
type responsesOutput struct {
	Type      string                                 `json:"type"`
	Phase     string                                 `json:"phase"`
	Content   []struct{ Type, Text, Refusal string } `json:"content"`
	CallID    string                                 `json:"call_id"`
	Name      string                                 `json:"name"`
	Arguments string                                 `json:"arguments"`
	Encrypted string                                 `json:"encrypted_content"`
}

// needsResponses reports whether the chat protocol would reject req. From GPT-5.4 on it takes tools only while
// reasoning is off, and from GPT-5.6 on reasoning is on by default.
func (c *chat) needsResponses(req llm.Request) bool {
	if c.uses(responsesAPI) {
		return true
	}
	id, effort := c.spec.Model, c.spec.ReasoningEffort
	usesTools := len(req.Tools) > 0 ||
		slices.ContainsFunc(req.Messages, func(m llm.Message) bool { return len(m.ToolCalls) > 0 })
	return c.kind.openAI && usesTools && effort != "none" &&
		(atLeast(id, "gpt", 5.6) || atLeast(id, "gpt", 5.4) && effort != "")
}

func (c *chat) respond(ctx context.Context, req llm.Request) (llm.Reply, error) {
	var response responsesReply
	if err := c.post(ctx, "responses", c.responsesRequest(req), &response); err != nil {
		return llm.Reply{}, err
	}
	return response.reply()
}

func (c *chat) responsesRequest(req llm.Request) *responsesRequest {
	r := &responsesRequest{
		Model: c.model(), MaxOutputTokens: req.MaxTokens, Temperature: req.Temperature,
		ServiceTier: c.serviceTier(), PromptCacheOptions: c.cacheOptions(),
		Include: []string{"reasoning.encrypted_content"},
	}
	if effort := c.spec.ReasoningEffort; effort != "" {
		r.Reasoning = map[string]string{"effort": effort}
	}
	for _, tool := range functionTools(req.Tools) {
		r.Tools = append(r.Tools, responsesTool{Type: tool.Type, Tool: tool.Function})
	}
	if req.Schema != nil {
		r.Text = new(responsesText)
		r.Text.Format.Type, r.Text.Format.jsonSchema = "json_schema", strictSchema(req.Schema)
	}
	// The system prompt is a message too: the newest models put `instructions` outside the cached prefix.
	for _, t := range markedTurns(req) {
		r.Input = append(r.Input, c.responsesItems(t)...)
	}
	return r
}

func (c *chat) responsesItems(t llm.Turn) (items []any) {
	// A turn with encrypted reasoning must go back as it came.
	var earlier []json.RawMessage
	if json.Unmarshal(t[0].ProviderState, &earlier) == nil {
		for _, item := range earlier {
			items = append(items, item)
		}
		return items
	}
	switch t.Role() {
	case llm.ToolResult:
		return []any{responsesItem{Type: "function_call_output", CallID: t[0].ToolCallID, Output: new(t.Text())}}
	case llm.Assistant:
		if text := t.Text(); text != "" {
			items = append(items, responsesItem{Type: "message", Role: llm.Assistant, Content: text})
		}
		for _, call := range t[0].ToolCalls {
			items = append(items, responsesItem{
				Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: string(arguments(call)),
			})
		}
		return items
	}
	var parts []responsesPart
	for _, part := range c.parts(t) {
		if part.ImageURL != nil {
			parts = append(parts, responsesPart{Type: "input_image", ImageURL: part.ImageURL.URL, Detail: "auto"})
			continue
		}
		parts = append(parts, responsesPart{
			Type: "input_text", Text: part.Text, PromptCacheBreakpoint: part.PromptCacheBreakpoint,
		})
	}
	if len(parts) == 0 {
		return nil
	}
	return []any{responsesItem{Type: "message", Role: t.Role(), Content: parts}}
}

func (r *responsesReply) reply() (llm.Reply, error) {
	u := r.Usage
	reply := llm.Reply{
		Finish: llm.Complete, Served: r.Model, Tier: r.ServiceTier, Cost: budget.Amount{USD: u.dollars()},
		Usage: u.tokens(),
	}
	switch {
	case r.Status == "" && r.Output == nil && u.Input == 0:
		return reply, errNoReply
	case r.Incomplete.Reason == "content_filter":
		reply.Finish, reply.Refusal = llm.Refused, r.Incomplete.Reason
	case r.Status == "incomplete":
		reply.Finish = llm.CutOff
	case r.Status != "completed" && r.Status != "":
		failure := abandoned()
		failure.Message += ": " + cmp.Or(r.Error.Message, r.Status)
		return reply, failure
	}
	return reply, r.readOutput(&reply)
}

// readOutput fills in the reply's message. Commentary is what a model says on its way to the answer.
func (r *responsesReply) readOutput(reply *llm.Reply) (err error) {
	var commentary string
	message, encrypted := &reply.Message, false
	for _, raw := range r.Output {
		var item responsesOutput
		if err := json.Unmarshal(raw, &item); err != nil {
			return err
		}
		switch item.Type {
		case "reasoning":
			reply.Thought, encrypted = true, encrypted || item.Encrypted != ""
		case "function_call":
			call := llm.ToolCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments}
			message.ToolCalls = append(message.ToolCalls, call)
		case "message":
			text := &message.Text
			if item.Phase == "commentary" {
				text = &commentary
			}
			for _, part := range item.Content {
				*text += part.Text + part.Refusal
				if part.Type == "refusal" {
					reply.Finish = llm.Refused
				}
			}
		}
	}
	if len(message.ToolCalls) == 0 {
		return nil
	}
	message.Text = commentary + message.Text
	if encrypted {
		message.ProviderState, err = json.Marshal(r.Output)
	}
	return err
}
