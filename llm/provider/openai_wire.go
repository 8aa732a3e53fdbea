package provider

import (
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

type chatResponse struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content   looseText      `json:"content"`
			Refusal   string         `json:"refusal"`
			ToolCalls []chatToolCall `json:"tool_calls"`
			chatReasoning
		} `json:"message"`
	} `json:"choices"`
	Usage       chatUsage `json:"usage"`
	Model       string    `json:"model"`
	ServiceTier string    `json:"service_tier"`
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
	Prompt        int64 `json:"prompt_tokens"`
	Completion    int64 `json:"completion_tokens"`
	Total         int64 `json:"total_tokens"`
	CacheHit      int64 `json:"prompt_cache_hit_tokens"` // DeepSeek's
	PromptDetails struct {
		Cached     int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`

	// OpenRouter's. Other servers put other things under these names.
	Cost        any  `json:"cost"`
	OwnKey      bool `json:"is_byok"`
	CostDetails struct {
		Upstream float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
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

// charge returns the dollars that OpenRouter states, with the maker's bill where the user brought their own key.
func (u *chatUsage) charge() float64 {
	usd, _ := u.Cost.(float64)
	if u.OwnKey {
		usd += u.CostDetails.Upstream
	}
	return max(usd, 0)
}
