package provider

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hone/llm"
)

// maxCacheMarkers is the most that Anthropic and OpenAI take in one request.
const maxCacheMarkers = 4

// turn is the messages that a server sees as one. Only system and user turns have several.
type turn []llm.Message

// turns returns a request's conversation, led by its system prompt. EndsPrefix is left on the
// messages that should carry a cache marker: the system prompt and the last few that ask for one.
func turns(req llm.Request) []turn {
	messages := make([]llm.Message, 0, len(req.Messages)+1)
	if req.System != "" {
		messages = append(messages, llm.Message{Role: llm.System, Text: req.System, EndsPrefix: true})
	}
	first, spare := len(messages), maxCacheMarkers-len(messages)
	messages = append(messages, req.Messages...)
	for i := len(messages) - 1; i >= first; i-- {
		if messages[i].EndsPrefix {
			messages[i].EndsPrefix = spare > 0
			spare--
		}
	}
	var all []turn
	for _, m := range messages {
		if last := len(all) - 1; last >= 0 && all[last].role() == m.Role && (m.Role == llm.User || m.Role == llm.System) {
			all[last] = append(all[last], m)
		} else {
			all = append(all, turn{m})
		}
	}
	return all
}

func (t turn) role() string { return t[0].Role }

func (t turn) text() string {
	texts := make([]string, 0, len(t))
	for _, m := range t {
		if m.Text != "" {
			texts = append(texts, m.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func (t turn) hasImages() bool {
	return slices.ContainsFunc(t, func(m llm.Message) bool { return len(m.Images) > 0 })
}

// inlineImage splits a base64 data: URL. It reports false for any other URL.
func inlineImage(url string) (mediaType, base64 string, ok bool) {
	rest, isData := strings.CutPrefix(url, "data:")
	mediaType, base64, ok = strings.Cut(rest, ";base64,")
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return mediaType, base64, ok && isData
}

// arguments returns a call's arguments for a server that takes nothing but an object, whatever the model wrote.
func arguments(call llm.ToolCall) json.RawMessage {
	if text := strings.TrimSpace(call.Arguments); strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return json.RawMessage("{}")
}

// callID names the i-th tool call of the reply to req, for a server that names none.
// It has the nine letters and digits that the strictest chat templates demand.
func callID(req llm.Request, i int) string { return fmt.Sprintf("c%04d%04d", len(req.Messages), i) }

// toolName returns the tool whose call has the given id.
func toolName(req llm.Request, id string) string {
	for _, m := range slices.Backward(req.Messages) {
		for _, call := range m.ToolCalls {
			if call.ID == id {
				return call.Name
			}
		}
	}
	return ""
}

// parameters returns a tool's schema, which servers require even of a tool that takes nothing.
func parameters(tool llm.Tool) json.RawMessage {
	if len(tool.Parameters) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return tool.Parameters
}
