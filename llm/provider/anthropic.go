package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"hone/budget"
	"hone/internal/modelid"
	"hone/llm"
)

// minThinkingBudget is the least that Anthropic takes as a thinking budget.
const minThinkingBudget = 1024

// anthropicProtocol is Anthropic's Messages API.
var anthropicProtocol = protocol{without("/messages", "/v1"), newClaude}

type claude struct {
	*connection
	messages anthropic.MessageService
}

func newClaude(c *connection) (completer, error) {
	// Not anthropic.NewClient, which would look for credentials of its own.
	// Without a timeout, the SDK refuses a large output cap unless the reply is streamed.
	return &claude{c, anthropic.NewMessageService(
		option.WithBaseURL(c.address.String()+"/"), option.WithHTTPClient(c.client), option.WithMaxRetries(0),
		option.WithRequestTimeout(max(c.spec.Timeout, queuedTimeout)),
	)}, nil
}

func (c *claude) complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	message, err := c.messages.New(ctx, c.request(req))
	if err != nil {
		return llm.Reply{}, err
	}
	return claudeReply(message)
}

func (c *claude) request(req llm.Request) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: c.spec.Model, MaxTokens: int64(req.MaxTokens)}
	if req.Temperature != nil { // the SDK has dropped the field, which older models still take
		params.SetExtraFields(map[string]any{"temperature": *req.Temperature})
	}
	if req.Schema != nil {
		params.OutputConfig.Format.SetExtraFields(map[string]any{"schema": req.Schema.Definition})
	}
	for _, tool := range req.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](parameters(tool)),
		}})
	}
	c.setThinking(&params)
	for _, t := range markedTurns(req) {
		for _, m := range t {
			addClaudeMessage(&params, m)
		}
	}
	return params
}

// setThinking turns an effort into a level, or into a budget for the models from before there were levels.
func (c *claude) setThinking(params *anthropic.MessageNewParams) {
	effort, version := c.spec.ReasoningEffort, modelid.Version(c.spec.Model)
	switch {
	case effort == "":
	case effort == "none" && c.uses(betweenTools):
		params.Thinking.OfBetweenTools = new(anthropic.NewThinkingConfigBetweenToolsParam())
	case effort == "none":
		params.Thinking.OfDisabled = &anthropic.ThinkingConfigDisabledParam{}
	case version == 0 || version >= 4.6:
		params.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{}
		params.OutputConfig.Effort = anthropic.OutputConfigEffort(strings.Replace(effort, "minimal", "low", 1))
	default:
		tokens := max(c.spec.thinkingBudget(), minThinkingBudget)
		params.Thinking = anthropic.ThinkingConfigParamOfEnabled(int64(tokens))
	}
}

// addClaudeMessage appends m to the system prompt, to the user's turn that it continues, or as a new turn.
func addClaudeMessage(params *anthropic.MessageNewParams, m llm.Message) {
	blocks := claudeBlocks(m)
	if len(blocks) == 0 {
		return
	}
	if marker := blocks[len(blocks)-1].GetCacheControl(); marker != nil && m.EndsPrefix {
		*marker = anthropic.NewCacheControlEphemeralParam()
	}
	var last anthropic.MessageParam
	if n := len(params.Messages); n > 0 {
		last = params.Messages[n-1]
	}
	switch {
	case m.Role == llm.System && blocks[0].OfText != nil:
		params.System = append(params.System, *blocks[0].OfText)
	case m.Role == llm.Assistant:
		params.Messages = append(params.Messages, anthropic.NewAssistantMessage(blocks...))
	case last.OfUser != nil:
		last.OfUser.Content = append(last.OfUser.Content, blocks...)
	default:
		params.Messages = append(params.Messages, anthropic.NewUserMessage(blocks...))
	}
}

func claudeBlocks(m llm.Message) []anthropic.ContentBlockParamUnion {
	var blocks []anthropic.ContentBlockParamUnion
	// A turn with signed thinking must go back as it came.
	var signed []json.RawMessage
	if json.Unmarshal(m.ProviderState, &signed) == nil {
		for _, block := range signed {
			blocks = append(blocks, param.Override[anthropic.ContentBlockParamUnion](block))
		}
		return blocks
	}
	if m.Role == llm.ToolResult {
		return append(blocks, anthropic.NewToolResultBlock(m.ToolCallID, cmp.Or(m.Text, "(empty)"), false))
	}
	for _, url := range m.Images {
		if mediaType, data, ok := llm.InlineImage(url); ok {
			blocks = append(blocks, anthropic.NewImageBlockBase64(mediaType, data))
		} else {
			blocks = append(blocks, anthropic.NewImageBlock(anthropic.URLImageSourceParam{URL: url}))
		}
	}
	if strings.TrimSpace(m.Text) != "" { // a blank block is an error
		blocks = append(blocks, anthropic.NewTextBlock(m.Text))
	}
	for _, call := range m.ToolCalls {
		blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, arguments(call), call.Name))
	}
	return blocks
}

func claudeReply(message *anthropic.Message) (llm.Reply, error) {
	if message == nil || message.StopReason == "" && len(message.Content) == 0 && message.Usage.InputTokens == 0 {
		return llm.Reply{}, errNoReply
	}
	u := message.Usage
	reply := llm.Reply{Finish: llm.Complete, Served: message.Model, Usage: budget.Usage{
		Input:  u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens,
		Cached: u.CacheReadInputTokens, CacheWrite: u.CacheCreationInputTokens,
		Output: u.OutputTokens, Reasoning: u.OutputTokensDetails.ThinkingTokens,
	}}
	reply.Tier = strings.Replace(string(u.ServiceTier), "standard", "default", 1)
	if u.InferenceGeo != "global" && u.InferenceGeo != "not_available" {
		reply.Region = u.InferenceGeo
	}
	switch message.StopReason {
	case "":
		return reply, abandoned()
	case anthropic.StopReasonRefusal:
		reply.Finish, reply.Refusal = llm.Refused, string(message.StopDetails.Category)
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded, anthropic.StopReasonPauseTurn:
		reply.Finish = llm.CutOff
	}
	var blocks []json.RawMessage
	for _, block := range message.Content {
		blocks = append(blocks, json.RawMessage(block.RawJSON()))
		switch block.Type {
		case "text":
			reply.Message.Text += block.Text
		case "tool_use":
			call := llm.ToolCall{ID: block.ID, Name: block.Name, Arguments: string(block.Input)}
			reply.Message.ToolCalls = append(reply.Message.ToolCalls, call)
		case "thinking", "redacted_thinking":
			reply.Thought = true
		}
	}
	var err error
	if reply.Thought && len(reply.Message.ToolCalls) > 0 {
		reply.Message.ProviderState, err = json.Marshal(blocks)
	}
	return reply, err
}
