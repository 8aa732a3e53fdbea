package llm

import (
	"encoding/json"
	"strings"
)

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

// Turn is the messages that a server sees as one. Only a System or User turn has several.
type Turn []Message

// Turns returns a copy of the conversation, led by the system prompt, as a [Provider] sends it.
// The system prompt ends a prefix.
func (r Request) Turns() []Turn {
	turns := make([]Turn, 0, len(r.Messages)+1)
	if r.System != "" {
		turns = append(turns, Turn{{Role: System, Text: r.System, EndsPrefix: true}})
	}
	for _, m := range r.Messages {
		if last := len(turns) - 1; last >= 0 && turns[last].Role() == m.Role && (m.Role == User || m.Role == System) {
			turns[last] = append(turns[last], m)
		} else {
			turns = append(turns, Turn{m})
		}
	}
	return turns
}

// Role returns who speaks in the turn.
func (t Turn) Role() string { return t[0].Role }

// Text returns the texts of the turn as paragraphs.
func (t Turn) Text() string {
	texts := make([]string, 0, len(t))
	for _, m := range t {
		if m.Text != "" {
			texts = append(texts, m.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Images returns the images of the turn, in order.
func (t Turn) Images() []string {
	var images []string
	for _, m := range t {
		images = append(images, m.Images...)
	}
	return images
}

// InlineImage splits a base64 data: URL. It reports false for any other URL.
func InlineImage(url string) (mediaType, base64 string, ok bool) {
	rest, isData := strings.CutPrefix(url, "data:")
	mediaType, base64, ok = strings.Cut(rest, ";base64,")
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return mediaType, base64, ok && isData
}
