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

// markedTurns returns a request's turns with EndsPrefix left on only as many messages as can carry
// a cache marker: the first that asks for one, and the last few.
func markedTurns(req llm.Request) []llm.Turn {
	turns := req.Turns()
	var marked []*llm.Message
	for _, t := range turns {
		for i := range t {
			if t[i].EndsPrefix {
				marked = append(marked, &t[i])
			}
		}
	}
	for i := 1; i <= len(marked)-maxCacheMarkers; i++ {
		marked[i].EndsPrefix = false
	}
	return turns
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
