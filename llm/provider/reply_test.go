package provider

import (
	"net/http"
	"strings"
	"testing"

	"hone/llm"
)

const restChoice = `"choices": [{"finish_reason": "stop", "message": {"content": "Rest."}}]`

func replyTo(t *testing.T, provider string, req llm.Request, body string) llm.Reply {
	t.Helper()
	m := newMock(t, provider)
	m.answer(http.StatusOK, body)
	return succeed(t, m.model(t, Spec{}), req)
}

func TestStatedCharge(t *testing.T) {
	for usage, want := range map[string]float64{
		`"cost": 0.25, "cost_details": {"upstream_inference_cost": 0.5}`:                  0.25,
		`"cost": 0.25, "is_byok": true, "cost_details": {"upstream_inference_cost": 0.5}`: 0.75,
		`"cost": {"total_cost": 0.25}`:                                                    0.25,
		`"cost_in_usd_ticks": 2500000000`:                                                 0.25,
		`"cost": -1`:                                                                      0,
		`"cost": "much"`:                                                                  0,
	} {
		for _, provider := range []string{"openrouter", "compatible", "openai"} {
			if got := replyTo(t, provider, hello(), "{"+restChoice+`, "usage": {`+usage+"}}").Cost.USD; got != want {
				t.Errorf("%s, %s: $%v, want $%v", provider, usage, got, want)
			}
		}
	}
}

func TestStatedTierAndRegion(t *testing.T) {
	const claude = `{"stop_reason": "end_turn", "usage": {"service_tier": "standard", "inference_geo": "%"}}`
	for _, test := range []struct{ provider, body, tier, region string }{
		{"openai", "{" + restChoice + `, "service_tier": "priority"}`, "priority", ""},
		{"anthropic", strings.Replace(claude, "%", "us", 1), "default", "us"},
		{"anthropic", strings.Replace(claude, "%", "global", 1), "default", ""},
	} {
		if got := replyTo(t, test.provider, hello(), test.body); got.Tier != test.tier || got.Region != test.region {
			t.Errorf("%s: tier %q and region %q", test.body, got.Tier, got.Region)
		}
	}
}

func TestReasoningThatIsOnlyInTheDetailsIsOutput(t *testing.T) {
	m := newMock(t, "compatible")
	model := m.model(t, Spec{})
	for _, test := range []struct {
		completion, reasoning string
		want                  int64
	}{
		{"500", "300", 500}, // the 200 tokens of text are in the count
		{"200", "150", 350}, // they cannot be
		{"200", "900", 1100},
		{"200", "20", 220}, // by now the server is known to count them apart
	} {
		m.answer(http.StatusOK, `{"choices": [{"message": {"content": "`+strings.Repeat("word", 200)+`"}}],
			"usage": {"prompt_tokens": 9, "completion_tokens": `+test.completion+`,
			"completion_tokens_details": {"reasoning_tokens": `+test.reasoning+`}}}`)
		if got := succeed(t, model, hello()).Usage.Output; got != test.want {
			t.Errorf("%+v: %d tokens", test, got)
		}
	}
}

func TestRefusalNamesItsCategory(t *testing.T) {
	for _, test := range []struct{ provider, body, want string }{
		{"anthropic", `{"stop_reason": "refusal", "stop_details": {"category": "reasoning_extraction"}}`,
			"reasoning_extraction"},
		{"gemini", `{"candidates": [{"finishReason": "ESCALATION"}]}`, "escalation"},
		{"gemini", `{"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}`, "prohibited_content"},
		{"azure", `{"choices": [{"finish_reason": "content_filter", "content_filter_results":
			{"hate": {"filtered": false}, "self_harm": {"filtered": true}}}]}`, "content_filter: self_harm"},
	} {
		if got := replyTo(t, test.provider, hello(), test.body); got.Finish != llm.Refused || got.Refusal != test.want {
			t.Errorf("got %+v, want a refusal for %s", got, test.want)
		}
	}
}

func TestAFilteredInputNamesItsCause(t *testing.T) {
	m := newMock(t, "azure")
	m.answer(http.StatusBadRequest, m.wire["400 rejected: filtered prompt"])
	_, err := newClient(t).Call(t.Context(), m.model(t, Spec{}), everything())
	if llm.CauseOf(err) != llm.CauseFiltered || m.count() != 1 {
		t.Errorf("got %v after %d requests", err, m.count())
	}
}

func TestJSONThatIsFiledAsReasoning(t *testing.T) {
	for _, test := range []struct {
		req          llm.Request
		choice, want string
	}{
		{everything(), `"message": {"content": null, "reasoning_content": "{\"met\": true}\n"}`, `{"met": true}`},
		{everything(), `"message": {"content": null, "reasoning": "{\"met\": true}"}`, `{"met": true}`},
		{everything(), `"message": {"content": null, "reasoning": "Maybe {\"met\": true}"}`, ""},
		{everything(), `"message": {"content": "{}", "reasoning": "{\"met\": true}"}`, "{}"},
		{everything(), `"message": {"reasoning": "{\"met\": true}"}, "finish_reason": "length"`, ""},
		{hello(), `"message": {"content": null, "reasoning": "{\"met\": true}"}`, ""},
	} {
		if got := replyTo(t, "vllm", test.req, `{"choices": [{`+test.choice+`}]}`).Message.Text; got != test.want {
			t.Errorf("%s: got %q, want %q", test.choice, got, test.want)
		}
	}
}

func TestGeminiMakesOneRequestForAnAttempt(t *testing.T) {
	m := newMock(t, "gemini")
	m.handle(func(w http.ResponseWriter, _ *http.Request) {
		body := m.wire["reply"]
		if m.count() == 1 {
			body = strings.Replace(body, `"STOP"`, `"CONTINUATION", "continuationToken": "bW9yZQ=="`, 1)
		}
		_, _ = w.Write([]byte(body))
	})
	if got := succeed(t, m.model(t, Spec{}), hello()); got.Finish != llm.CutOff || m.count() != 1 {
		t.Errorf("got %+v after %d requests", got, m.count())
	}
}
