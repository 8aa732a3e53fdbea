//go:build live && linux

package live

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"hone/llm"
	"hone/llm/provider"
)

// TestProvider checks what the mocks of these two servers take for granted.
func TestProvider(t *testing.T) {
	inParallel(t)
	t.Run("llamacpp", func(t *testing.T) { checkProvider(t, onLlamaCpp(startLlamaCpp(t, large), large)) })
	t.Run("ollama", func(t *testing.T) { checkProvider(t, onOllama(startOllama(t), large)) })
}

func checkProvider(t *testing.T, spec provider.Spec) {
	model, err := provider.New(spec)
	must(t, err)
	ask := func(text string, maxTokens int, schema *llm.Schema) (llm.Reply, error) {
		return model.Provider.Complete(t.Context(), llm.Request{
			Messages:  []llm.Message{{Role: llm.User, Text: text}},
			MaxTokens: maxTokens, Temperature: new(0.0), Schema: schema,
		})
	}

	reply, err := ask("Tell a long story about the sea.", 5, nil)
	if err != nil || reply.Finish != llm.CutOff || reply.Usage.Output != 5 || reply.Usage.Input < 8 {
		t.Errorf("under a cap of 5 tokens: %+v, %v", reply, err)
	}

	reply, err = ask("Is the sea wet?", 100, &llm.Schema{Name: "verdict", Definition: []byte(
		`{"type":"object","properties":{"wet":{"type":"boolean"}},"required":["wet"],"additionalProperties":false}`)})
	var verdict struct{ Wet *bool }
	if err != nil || json.Unmarshal([]byte(reply.Message.Text), &verdict) != nil || verdict.Wet == nil {
		t.Errorf("under a schema: %+v, %v", reply, err)
	}

	_, err = ask(strings.Repeat("wave ", 20_000), 5, nil)
	if failure, ok := errors.AsType[*llm.Error](err); !ok || failure.Class != llm.TooLong || failure.MaybeBilled {
		t.Errorf("past the context: %v", err)
	}
}
