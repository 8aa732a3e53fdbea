package provider

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hone/budget"
	"hone/llm"
)

// TestConformance holds every provider to one contract. What each sends and receives is in testdata.
func TestConformance(t *testing.T) {
	checks := map[string]func(*testing.T, *mock){
		"sends the whole request":                  sendsTheWholeRequest,
		"reports usage as billed":                  reportsUsageAsBilled,
		"reports how a reply ended":                reportsHowAReplyEnded,
		"returns signed thinking with a result":    returnsSignedThinking,
		"classes each error in one attempt":        classesEachError,
		"passes on Retry-After":                    passesOnRetryAfter,
		"bills only what may have been processed":  billsOnlyWhatMayHaveBeenProcessed,
		"works on a server that rejects schemas":   worksWithoutSchemas,
		"names the model that answered":            namesTheModel,
		"follows no redirect":                      followsNoRedirect,
		"gives a custom address no provider's key": givesNoProviderKey,
		"sends extra_body as typed":                sendsExtraBody,
	}
	for _, provider := range Names() {
		if k := kindOf(provider); k.decides || k.application != nil { // these have tests of their own
			continue
		}
		for name, check := range checks {
			t.Run(provider+"/"+name, func(t *testing.T) { check(t, newMock(t, provider)) })
		}
	}
}

var routes = map[string]struct{ path, header, key string }{
	"openai":     {"/v1/chat/completions", "Authorization", "Bearer " + testKey},
	"compatible": {"/v1/chat/completions", "Authorization", "Bearer " + testKey},
	"vllm":       {"/v1/chat/completions", "Authorization", "Bearer " + testKey},
	"llamacpp":   {"/v1/chat/completions", "Authorization", "Bearer " + testKey},
	"openrouter": {"/api/v1/chat/completions", "Authorization", "Bearer " + testKey},
	"azure":      {"/openai/v1/chat/completions", "Api-Key", testKey},
	"anthropic":  {"/v1/messages", "X-Api-Key", testKey},
	"gemini":     {"/v1beta/models/m:generateContent", "X-Goog-Api-Key", testKey},
	"ollama":     {"/api/chat", "Authorization", "Bearer " + testKey},
}

func sendsTheWholeRequest(t *testing.T, m *mock) {
	succeed(t, m.model(t, Spec{}), everything())
	got, route := m.last(), routes[m.provider]
	if got.path != route.path || got.header.Get(route.header) != route.key {
		t.Errorf("sent to %s with %v, want %v", got.path, got.header, route)
	}
	want := decode[map[string]any](t, m.wire["request"])
	if changes, ok := m.wire["request changes"]; ok {
		for name, value := range decode[map[string]any](t, changes) {
			if want[name] = value; value == nil {
				delete(want, name)
			}
		}
	}
	if diff := cmp.Diff(want, decode[map[string]any](t, got.body)); diff != "" {
		t.Errorf("request (-want +got):\n%s", diff)
	}
	// A model writes the fields in the schema's order, and a judge must give its reason before its verdict.
	if strings.Index(got.body, `"why":`) > strings.Index(got.body, `"met":`) {
		t.Errorf("the schema's properties were reordered: %s", got.body)
	}
}

func reportsUsageAsBilled(t *testing.T, m *mock) {
	model := m.model(t, Spec{})
	want := llm.Reply{Message: llm.Message{Role: llm.Assistant, Text: "Rest."}, Finish: llm.Complete}
	want.Usage = decode[budget.Usage](t, m.wire["usage"])
	stated := cmpopts.IgnoreFields(llm.Reply{}, "Thought", "Tier", "Cost")
	got := succeed(t, model, hello())
	if !got.Thought && got.Usage.Reasoning == 0 {
		t.Error("the reply does not show that the model thought")
	}
	if diff := cmp.Diff(want, got, stated); diff != "" {
		t.Errorf("reply (-want +got):\n%s", diff)
	}
	m.answer(http.StatusOK, m.wire["no usage"])
	want.Usage = budget.Usage{}
	if diff := cmp.Diff(want, succeed(t, model, hello())); diff != "" {
		t.Errorf("reply without usage (-want +got):\n%s", diff)
	}
}

func namesTheModel(t *testing.T, m *mock) {
	m.answer(http.StatusOK, `{"model": "m-2\u001b", "modelVersion": "m-2\u001b", `+m.wire["reply"][1:])
	if got := succeed(t, m.model(t, Spec{}), hello()).Served; got != "m-2" {
		t.Errorf("Served = %q, want m-2", got)
	}
}

func reportsHowAReplyEnded(t *testing.T, m *mock) {
	for _, finish := range []llm.Finish{llm.CutOff, llm.Refused} {
		if m.provider == "ollama" && finish == llm.Refused {
			continue
		}
		m.answer(http.StatusOK, m.wire[string(finish)])
		if reply := succeed(t, m.model(t, Spec{}), hello()); reply.Finish != finish || reply.Usage.Input != 7 {
			t.Errorf("got %+v, want %s with its usage", reply, finish)
		}
	}
}

func returnsSignedThinking(t *testing.T, m *mock) {
	m.answer(http.StatusOK, m.wire["tool call"])
	model, req := m.model(t, Spec{}), hello()
	message := succeed(t, model, req).Message
	calls := message.ToolCalls
	if len(calls) != 1 || calls[0].ID == "" || calls[0].Name != "labs" || calls[0].Arguments != `{"kind":"cbc"}` {
		t.Fatalf("tool calls = %+v", calls)
	}
	id := message.ToolCalls[0].ID
	result := llm.Message{Role: llm.ToolResult, ToolCallID: id, Text: "Normal.", EndsPrefix: true}
	req.Messages = append(req.Messages, message, result)
	succeed(t, model, req)
	if body := m.last().body; !strings.Contains(body, "c2lnbmVk") || strings.Count(body, `"`+id+`"`) != 2 {
		t.Errorf("want the signature, and the id on both call and result: %s", body)
	}
}

var errorSection = regexp.MustCompile(`^(\d+) ([a-z ]+): `)

func classesEachError(t *testing.T, m *mock) {
	m.wire["502 transient: a proxy's page"] = "<html>\x1b[31m" + strings.Repeat("Bad\nGateway ", 999)
	m.wire["408 transient: maybe billed: timeout"] = ""
	m.wire["504 transient: maybe billed: a gateway's timeout"] = "<html>Gateway Time-out</html>"
	m.wire["524 transient: maybe billed: Cloudflare's timeout"] = "error code: 524"
	m.wire["522 transient: Cloudflare cannot connect"] = "<html>Connection timed out</html>"
	m.wire["503 transient: maybe billed: a proxy's timeout"] = "upstream request timeout"
	m.wire["200 transient: a maintenance page"] = "\n<!doctype html><title>Back soon. Your usage limit is safe.</title>"
	m.wire["200 transient: a maintenance line"] = "Down for maintenance"
	m.wire["200 transient: a maintenance object"] = `{"status_page": "down"}`
	m.wire["200 transient: maybe billed: only blanks"] = " \n"
	m.wire["403 rejected: a guardrail"] = `{"error": {"message": "Request blocked by guardrail."}}`
	m.wire["413 too long: a proxy's limit"] = "<html>Request Entity Too Large</html>"
	for name, body := range m.wire {
		if match := errorSection.FindStringSubmatch(name); match != nil {
			t.Run(name, func(t *testing.T) {
				status, _ := strconv.Atoi(match[1])
				m.answer(status, body)
				before := m.count()
				fail(t, m.model(t, Spec{}), hello(), llm.Class(match[2]), strings.Contains(name, "maybe billed"))
				if sent := m.count() - before; sent != 1 {
					t.Errorf("%d requests, want 1", sent)
				}
			})
		}
	}
}

func passesOnRetryAfter(t *testing.T, m *mock) {
	m.handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if got := fail(t, m.model(t, Spec{}), hello(), llm.RateLimited, false).RetryAfter; got != 7*time.Second {
		t.Errorf("RetryAfter = %v, want 7s", got)
	}
}

func billsOnlyWhatMayHaveBeenProcessed(t *testing.T, m *mock) {
	model := m.model(t, Spec{})

	m.handle(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	fail(t, model, hello(), llm.Transient, true)

	m.handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "999")
		_, _ = io.WriteString(w, "{")
	})
	fail(t, model, hello(), llm.Transient, true)

	for _, garbage := range []string{`{"choices": [{"mess`, "data: {}", strings.Repeat(" ", maxReplyBytes) + "{}"} {
		m.answer(http.StatusOK, garbage)
		fail(t, model, hello(), llm.Unusable, true)
	}

	ctx, giveUp := context.WithCancel(t.Context())
	m.handle(func(_ http.ResponseWriter, r *http.Request) {
		giveUp()
		<-r.Context().Done()
	})
	_, err := model.Provider.Complete(ctx, hello())
	wantFailure(t, err, llm.Transient, true)
	if m.count() != 6 {
		t.Errorf("%d requests for 6 attempts", m.count())
	}

	m.Close()
	pool.CloseIdleConnections()
	fail(t, model, hello(), llm.Transient, false)
}

func worksWithoutSchemas(t *testing.T, m *mock) {
	m.handle(func(w http.ResponseWriter, _ *http.Request) {
		if strings.Contains(m.last().body, "additionalProperties") {
			http.Error(w, m.wire["400 no schema"], http.StatusBadRequest)
			return
		}
		_, _ = io.WriteString(w, m.wire["reply"])
	})
	client, model, req := newClient(t), m.model(t, Spec{}), everything()
	for req.Repeat = range 2 {
		if _, err := client.Call(t.Context(), model, req); err != nil {
			t.Fatal(err)
		}
	}
	if m.count() != 3 {
		t.Errorf("%d requests for two calls, want one more", m.count())
	}
}

func followsNoRedirect(t *testing.T, m *mock) {
	elsewhere := newMock(t, m.provider)
	for _, target := range []string{elsewhere.URL + routes[m.provider].path, "/moved"} {
		m.handle(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, target, http.StatusTemporaryRedirect)
		})
		fail(t, m.model(t, Spec{}), hello(), llm.Misconfigured, false)
	}
	if m.count() != 2 || elsewhere.count() != 0 {
		t.Errorf("%d requests here and %d elsewhere, want 2 and 0", m.count(), elsewhere.count())
	}
}

func givesNoProviderKey(t *testing.T, m *mock) {
	for _, name := range []string{
		"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "AZURE_OPENAI_API_KEY", "OPENROUTER_API_KEY",
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY",
	} {
		t.Setenv(name, testKey)
	}
	model := mustNew(t, Spec{Name: "m", Provider: m.provider, BaseURL: m.URL})
	succeed(t, model, hello())
	got := m.last()
	for name, values := range got.header {
		if name == routes[m.provider].header ||
			strings.Contains(strings.Join(values, "")+got.path+got.body, testKey) {
			t.Errorf("sent %s: %v to %s", name, values, got.path)
		}
	}
	m.answer(http.StatusUnauthorized, "")
	failure := fail(t, model, hello(), llm.Misconfigured, false)
	if !strings.Contains(failure.Message, "api_key_env") {
		t.Errorf("%q does not say how to send a key", failure.Message)
	}
}

func sendsExtraBody(t *testing.T, m *mock) {
	extra := `{"chat_template_kwargs": {"enableThinking": false, "Empty": {}},
		"generation_config": {"topK": 3}, "options": {"top_k": 3}}`
	succeed(t, m.model(t, Spec{ExtraBody: decode[map[string]any](t, extra)}), hello())
	switch body := m.last().body; m.provider {
	case "gemini":
		wantFields(t, body, `{"generationConfig": {"maxOutputTokens": 200, "topK": 3}, "generation_config": null}`)
	case "ollama":
		wantFields(t, body, `{"options": {"num_ctx": 16384, "num_predict": 200, "top_k": 3}}`)
	default:
		wantFields(t, body, extra)
	}
}
