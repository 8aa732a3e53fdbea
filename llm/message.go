package llm

import "encoding/json"

// The roles of a message. System is for conversations that carry system turns of their own.
const (
	System     = "system"
	User       = "user"
	Assistant  = "assistant"
	ToolResult = "tool"
)

// Message is one turn of a conversation.
// Providers send consecutive User messages as one turn, in order.
type Message struct {
	Role   string   `json:"role"`
	Text   string   `json:"content"`
	Images []string `json:"images,omitempty"` // data: or https: URLs

	ToolCalls  []ToolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"` // the call that a ToolResult answers
	// ProviderState is what a provider needs back with this turn, such as signed thinking.
	ProviderState json.RawMessage `json:"provider_state,omitempty"`

	// EndsPrefix says that other requests repeat everything up to the end of this message,
	// so that it is worth caching.
	EndsPrefix bool `json:"-"`
}

// Tool is a function that a model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"` // a JSON Schema
}

// ToolCall is a model's request to run a Tool.
type ToolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // meant to be JSON, as the model wrote it
}
