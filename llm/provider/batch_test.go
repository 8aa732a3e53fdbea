package provider

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/budget"
	"hone/llm"
	"hone/llm/internal/batch"
)

func TestABatchCarriesWhatAnOrdinaryCallWould(t *testing.T) {
	for _, name := range []string{"openai", "compatible", "anthropic", "gemini"} {
		m, req := newMock(t, name), everything()
		model := m.model(t, Spec{Batch: new(true), ExtraBody: map[string]any{"top_k": 3}})
		want, conn := succeed(t, model, req), model.Provider.(*connection)
		sent := decode[map[string]any](t, m.last().body)
		delete(sent, "service_tier")

		line, err := conn.EncodeRequest(req)
		if diff := cmp.Diff(sent, decode[map[string]any](t, string(line))); err != nil || diff != "" {
			t.Errorf("%s: %v (-alone +batched):\n%s", name, err, diff)
		}
		got, err := conn.DecodeReply([]byte(m.wire["reply"]))
		if diff := cmp.Diff(want, got); err != nil || diff != "" || m.count() != 1 {
			t.Errorf("%s: %v after %d requests (-alone +batched):\n%s", name, err, m.count(), diff)
		}
	}
}

func TestOnlyModelsThatGainFromBatchesWaitForThem(t *testing.T) {
	for spec, want := range map[string]float64{
		`provider: openai, model: gpt-6-luna, batch: true`:                                   0.5,
		`provider: compatible, model: m, base_url: "http://h", batch: true, batch_rate: 0.7`: 0.7,
		`provider: openai, model: gpt-6-luna`:                                                0,
		`provider: gemini, model: gemini-4-neon, batch: true, flex: true`:                    0,
		`provider: openrouter, model: m, batch: true`:                                        0,
		`provider: openai-decisions, model: gpt-6-luna, batch: true`:                         0,
		`provider: vllm, model: m, batch: true`:                                              0,
	} {
		if m := mustNew(t, fromYAML(t, spec)); m.BatchRate != want || m.Batched() != (want > 0) {
			t.Errorf("%s: got a rate of %v, want %v", spec, m.BatchRate, want)
		}
	}
}

func TestTheKeyStaysWithItsServerInABatch(t *testing.T) {
	m, storage := newMock(t, "compatible"), newMock(t, "compatible")
	storage.answer(http.StatusOK, `{"custom_id": "a"}`)
	m.handle(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, storage.URL, http.StatusTemporaryRedirect)
	})
	service, job := m.model(t, Spec{}).Provider.(*connection).batches, &batch.Job{Outputs: []string{"f"}}

	if err := service.Upload(t.Context(), job, [][]byte{[]byte("{}")}); !batch.IsFinal(err) || storage.count() > 0 {
		t.Errorf("an upload that was redirected got %v, and made %d requests elsewhere", err, storage.count())
	}
	var id string
	err := service.Results(t.Context(), job, func(got string, _ batch.Result) { id = got })
	if err != nil || id != "a" {
		t.Fatalf("a download that was redirected got %q, %v", id, err)
	}
	if m.last().header.Get("Authorization") == "" || storage.last().header.Get("Authorization") != "" {
		t.Errorf("the server got %v, and its storage %v", m.last().header, storage.last().header)
	}
	m.answer(http.StatusUnauthorized, `{"error": {"message": "Bad key `+testKey+`"}}`)
	if err := service.Check(t.Context()); !batch.IsFinal(err) || strings.Contains(err.Error(), testKey) {
		t.Errorf("got %v", err)
	}
}

func TestGeminiFlexIsAskedForAndPricedAsServed(t *testing.T) {
	m := newMock(t, "gemini")
	model, client := m.model(t, Spec{Model: "gemini-4-neon", Flex: true}), newClient(t)
	for i, c := range []struct {
		tier string
		usd  float64
	}{{"flex", 1.5}, {"standard", 3}} {
		m.answer(http.StatusOK, `{"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": "Hi"}]}}],
			"usageMetadata": {"promptTokenCount": 100, "serviceTier": "`+c.tier+`"}}`)
		req := hello()
		req.Repeat = i
		if reply, err := client.Call(t.Context(), model, req); err != nil || reply.Cost.USD != c.usd/1e4 {
			t.Errorf("%s: got %+v, %v", c.tier, reply, err)
		}
		wantFields(t, m.last().body, `{"serviceTier": "flex"}`)
	}
}

func TestDecisions(t *testing.T) {
	m := newMock(t, "compatible")
	m.provider = "openai-decisions"
	model, req := m.model(t, Spec{Model: "gpt-6-luna"}), hello()
	req.System, req.Questions = "Grade.", []string{"Kind?", "Brief?"}
	answers := func(list string) {
		m.answer(http.StatusOK, `{"model": "gpt-6-luna", "usage": {"input_tokens": 1000}, "answers": [`+list+`]}`)
	}

	answers(`{"type": "predicate", "name": "q1", "probability": 0.25}, {"type": "refusal", "name": "q2"}`)
	client := newClient(t)
	reply, err := client.Call(t.Context(), model, req)
	if want := (budget.Amount{USD: 0.0001, Tokens: 1000, Calls: 1}); err != nil || reply.Cost != want ||
		reply.Message.Text != "[0.25,null]" || m.last().path != "/v1/decisions" {
		t.Errorf("got %+v, %v from %s", reply, err, m.last().path)
	}
	if worst := model.WorstCase(req); model.Price.Output != 0 || worst.USD > 0.001 {
		t.Errorf("output is free, yet the price is %v and the worst case %v", model.Price, worst)
	}
	wantFields(t, m.last().body, `{"model": "gpt-6-luna", "prompt_cache_options": {"mode": "explicit"},
		"input": [{"type": "message", "role": "system", "content": [{"type": "input_text", "text": "Grade."}]},
			{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hello."}]}],
		"questions": [{"type": "predicate", "name": "q1", "instructions": "Kind?"},
			{"type": "predicate", "name": "q2", "instructions": "Brief?"}]}`)

	for _, bad := range []string{
		`{"probability": 1}`, `{"probability": 1}, {}`, `{"probability": 1}, {"probability": 1.5}`,
		`{"name": "q2", "probability": 1}, {"name": "q1", "probability": 0}`,
	} {
		answers(bad)
		fail(t, model, req, llm.Unusable, true)
	}
	sent := m.count()
	if _, err := client.Call(t.Context(), model, hello()); err == nil || llm.Missing(err) || m.count() > sent {
		t.Errorf("asked to write, it got %v", err)
	}
}
