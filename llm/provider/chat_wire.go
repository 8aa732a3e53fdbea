package provider

import (
	"maps"
	"slices"

	"github.com/segmentio/encoding/json"

	"hone/budget"
	"hone/llm"
)

// The chat protocol's messages. The SDK's own types take several times the CPU, and lack what other servers add.

type chatRequest struct {
	Model               string          `json:"model"`
	Messages            []chatMessage   `json:"messages"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	Temperature         *float64        `json:"temperature,omitempty"`
	ReasoningEffort     string          `json:"reasoning_effort,omitempty"`
	ResponseFormat      *responseFormat `json:"response_format,omitempty"`
	Tools               []functionTool  `json:"tools,omitempty"`
	ServiceTier         string          `json:"service_tier,omitempty"`
	PromptCacheOptions  json.RawMessage `json:"prompt_cache_options,omitempty"`

	// OpenRouter's.
	Reasoning map[string]string `json:"reasoning,omitempty"`
	Provider  map[string]any    `json:"provider,omitempty"`
	Plugins   json.RawMessage   `json:"plugins,omitempty"`
}

var (
	explicitMode  = json.RawMessage(`{"mode":"explicit"}`)
	ephemeralType = json.RawMessage(`{"type":"ephemeral"}`)
	// noCompression stops OpenRouter from cutting the middle out of a prompt that overflows.
	noCompression = json.RawMessage(`[{"id":"context-compression","enabled":false}]`)
)

type chatMessage struct {
	Role       string         `json:"role"`
	Content    any            `json:"content"` // a string or []chatPart
	ToolCalls  []chatToolCall `json:"tool_calls,omitempty"`
	ToolCallID string         `json:"tool_call_id,omitempty"`
	chatReasoning
}

// chatReasoning is the thinking that led to a tool call, which some servers want back with its result.
type chatReasoning struct {
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

// chatState is a message's ProviderState.
type chatState struct {
	chatReasoning
	ExtraContent map[string]json.RawMessage `json:"extra_content,omitempty"` // by tool call
}

type chatPart struct {
	Type                  string          `json:"type"`
	Text                  string          `json:"text,omitempty"`
	ImageURL              *imageURL       `json:"image_url,omitempty"`
	PromptCacheBreakpoint json.RawMessage `json:"prompt_cache_breakpoint,omitempty"`
	CacheControl          json.RawMessage `json:"cache_control,omitempty"`
}

type imageURL struct {
	URL string `json:"url"`
}

type chatToolCall struct {
	ID           string          `json:"id"`
	Type         string          `json:"type"`
	Function     chatFunction    `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"` // Gemini's signature, through its compatible API
}

type chatFunction struct {
	Name      string    `json:"name"`
	Arguments looseText `json:"arguments"`
}

type functionTool struct {
	Type     string   `json:"type"`
	Function llm.Tool `json:"function"`
}

func functionTools(tools []llm.Tool) []functionTool {
	var wrapped []functionTool
	for _, tool := range tools {
		tool.Parameters = parameters(tool)
		wrapped = append(wrapped, functionTool{"function", tool})
	}
	return wrapped
}

type responseFormat struct {
	Type       string     `json:"type"`
	JSONSchema jsonSchema `json:"json_schema"`
}

type jsonSchema struct {
	Name   string          `json:"name"`
	Schema json.RawMessage `json:"schema"`
	Strict bool            `json:"strict"`
}

func strictSchema(s *llm.Schema) jsonSchema { return jsonSchema{s.Name, s.Definition, true} }

type chatResponse struct {
	Choices     []chatChoice `json:"choices"`
	Usage       chatUsage    `json:"usage"`
	Model       string       `json:"model"`
	ServiceTier string       `json:"service_tier"`
}

type chatChoice struct {
	FinishReason string `json:"finish_reason"`
	Message      struct {
		Content   looseText      `json:"content"`
		Refusal   string         `json:"refusal"`
		ToolCalls []chatToolCall `json:"tool_calls"`
		Reasoning looseText      `json:"reasoning"`
		chatReasoning
	} `json:"message"`
	FilterResults json.RawMessage `json:"content_filter_results"` // Azure's
}

// filter returns the category of the filter that stopped a choice.
func (c chatChoice) filter() string {
	var results map[string]struct{ Filtered bool }
	_ = json.Unmarshal(c.FilterResults, &results) // what does not parse names no category
	for _, category := range slices.Sorted(maps.Keys(results)) {
		if results[category].Filtered {
			return c.FinishReason + ": " + category
		}
	}
	return c.FinishReason
}

// looseText is a string, which some servers send as a list of parts or, for arguments, as the object itself.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '{':
		*t = looseText(data)
		return nil
	case '[':
		var parts []struct{ Type, Text string }
		err := json.Unmarshal(data, &parts)
		for _, part := range parts {
			if part.Type == "text" {
				*t += looseText(part.Text)
			}
		}
		return err
	}
	return json.Unmarshal(data, (*string)(t))
}

type chatUsage struct {
	Prompt            int64         `json:"prompt_tokens"`
	Completion        int64         `json:"completion_tokens"`
	Total             int64         `json:"total_tokens"`
	CacheHit          int64         `json:"prompt_cache_hit_tokens"` // DeepSeek's
	PromptDetails     inputDetails  `json:"prompt_tokens_details"`
	CompletionDetails outputDetails `json:"completion_tokens_details"`
	statedCharge
}

type inputDetails struct {
	Cached     int64 `json:"cached_tokens"`
	CacheWrite int64 `json:"cache_write_tokens"`
}

type outputDetails struct {
	Reasoning int64 `json:"reasoning_tokens"`
}

func (u *chatUsage) tokens() budget.Usage {
	return budget.Usage{
		Input:      u.Prompt,
		Cached:     max(u.PromptDetails.Cached, u.CacheHit),
		CacheWrite: u.PromptDetails.CacheWrite,
		Output:     max(u.Completion, u.Total-u.Prompt), // some count reasoning in the total alone
		Reasoning:  u.CompletionDetails.Reasoning,
	}
}

// statedCharge is what routers and some hosts add to the usage.
type statedCharge struct {
	Cost        any     `json:"cost"`              // dollars, or an object that has them as total_cost
	Ticks       float64 `json:"cost_in_usd_ticks"` // xAI's
	OwnKey      bool    `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

const ticksPerDollar = 1e10

// dollars returns the charge, with the maker's bill where the user brought their own key, or zero if none is stated.
func (s statedCharge) dollars() float64 {
	if parts, isObject := s.Cost.(map[string]any); isObject {
		s.Cost = parts["total_cost"]
	}
	usd, _ := s.Cost.(float64)
	if s.OwnKey {
		usd += s.CostDetails.Upstream
	}
	return max(usd, s.Ticks/ticksPerDollar, 0)
}
