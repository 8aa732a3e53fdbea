package provider

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/openai/openai-go/v4/responses"

	"hone/budget"
	"hone/llm"
)

func newResponsesMock(t *testing.T, provider string) *mock {
	t.Helper()
	m := newMock(t, provider)
	m.load(t, "responses")
	return m
}

func TestResponsesCarriesToolsForModelsThatReason(t *testing.T) {
	for _, provider := range []string{"openai", "azure"} {
		m := newResponsesMock(t, provider)
		got := succeed(t, m.model(t, Spec{Model: "gpt-6-luna", ReasoningEffort: "low"}), everything())
		want := llm.Reply{
			Message: llm.Message{Role: llm.Assistant, Text: "Rest."}, Finish: llm.Complete,
			Served: "gpt-6-luna-2026-09-22", Thought: true, Tier: "default",
			Usage: budget.Usage{Input: 100, Cached: 60, CacheWrite: 25, Output: 50, Reasoning: 30},
		}
		if diff := cmp.Diff(want, got); diff != "" || !strings.HasSuffix(m.last().path, "/v1/responses") {
			t.Errorf("reply from %s (-want +got):\n%s", m.last().path, diff)
		}
		sent := decode[any](t, m.last().body)
		if diff := cmp.Diff(decode[any](t, m.wire["request"]), sent); diff != "" {
			t.Errorf("request (-want +got):\n%s", diff)
		}
		// The SDK drops what it does not know, so a round trip checks the request against OpenAI's specification.
		again, _ := json.Marshal(decode[responses.ResponseNewParams](t, m.last().body))
		if diff := cmp.Diff(sent, decode[any](t, string(again))); diff != "" {
			t.Errorf("(-sent +understood):\n%s", diff)
		}
	}
}

func TestResponsesGetsEncryptedReasoningBack(t *testing.T) {
	m, req := newResponsesMock(t, "openai"), hello()
	m.answer(http.StatusOK, m.wire["tool call"])
	model := m.model(t, Spec{Model: "gpt-6.2-sol"})
	req.Tools = everything().Tools
	message := succeed(t, model, req).Message
	req.Tools = nil // as for a last turn
	req.Messages = append(req.Messages, message, llm.Message{Role: llm.ToolResult, ToolCallID: message.ToolCalls[0].ID})
	succeed(t, model, req)
	wantFields(t, m.last().body, `{"store": false, "input": [
		{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hello."}]},
		{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2lnbmVk"},
		{"type": "function_call", "id": "fc_1", "call_id": "t9", "name": "labs", "arguments": "{\"kind\":\"cbc\"}"},
		{"type": "function_call_output", "call_id": "t9", "output": ""}]}`)
}

func TestResponsesReportsHowAReplyEnded(t *testing.T) {
	m := newResponsesMock(t, "openai")
	model := m.model(t, Spec{Model: "gpt-6-luna"})
	for _, finish := range []llm.Finish{llm.CutOff, llm.Refused} {
		m.answer(http.StatusOK, m.wire[string(finish)])
		if reply := succeed(t, model, everything()); reply.Finish != finish || reply.Usage.Input != 7 {
			t.Errorf("got %+v, want %s with its usage", reply, finish)
		}
	}
	m.answer(http.StatusOK, m.wire["failed"])
	reply, err := model.Provider.Complete(t.Context(), everything())
	if wantFailure(t, err, llm.Transient, true); reply.Usage.Output != 9 {
		t.Errorf("a failure lost its usage: %+v", reply)
	}
}

func TestAServerCanAskForResponses(t *testing.T) {
	m := newResponsesMock(t, "compatible")
	m.handle(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/responses" {
			http.Error(w, "This model is only supported in v1/responses.", http.StatusNotFound)
			return
		}
		_, _ = io.WriteString(w, m.wire["reply"])
	})
	if got := succeed(t, m.model(t, Spec{}), hello()).Message.Text; got != "Rest." {
		t.Errorf("got %q", got)
	}
}
