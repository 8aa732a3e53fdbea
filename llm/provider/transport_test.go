package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"hone/llm"
)

func TestConnectionsAreKeptBetweenBursts(t *testing.T) {
	const burst = 200
	m := newMock(t, "compatible")
	model := m.model(t, Spec{})
	var clients sync.Map
	for range 2 {
		var arrived, calls sync.WaitGroup
		arrived.Add(burst)
		m.handle(func(w http.ResponseWriter, r *http.Request) {
			clients.Store(r.RemoteAddr, true)
			arrived.Done()
			arrived.Wait()
			_, _ = io.WriteString(w, m.wire["reply"])
		})
		for range burst {
			calls.Go(func() {
				if _, err := model.Provider.Complete(t.Context(), hello()); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
	}
	connections := 0
	for range clients.Range {
		connections++
	}
	if connections > burst*3/2 { // net/http gives up a connection whose write it sees finish late
		t.Errorf("%d connections for two bursts of %d calls", connections, burst)
	}
}

func TestFaultyTLSIsASetting(t *testing.T) {
	plain, untrusted := newMock(t, "compatible"), httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	for _, url := range []string{untrusted.URL, strings.Replace(plain.URL, "http:", "https:", 1)} {
		fail(t, mustNew(t, Spec{Name: "m", Provider: "compatible", BaseURL: url}), hello(), llm.Misconfigured, false)
	}
}

// BenchmarkComplete makes a call of 8 KB with a reply of 1 KB. Its time includes the loopback server's.
func BenchmarkComplete(b *testing.B) {
	text, _ := json.Marshal(strings.Repeat("Rest, and drink water.\n", 45))
	for provider, reply := range map[string]string{
		"compatible": `{"choices":[{"finish_reason":"stop","message":{"content":TEXT}}],
			"usage":{"prompt_tokens":2000,"completion_tokens":250}}`,
		"anthropic": `{"stop_reason":"end_turn","content":[{"type":"text","text":TEXT}],
			"usage":{"input_tokens":2000,"output_tokens":250}}`,
		"gemini": `{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":TEXT}]}}],
			"usageMetadata":{"promptTokenCount":2000}}`,
	} {
		b.Run(provider, func(b *testing.B) {
			body := bytes.Replace([]byte(reply), []byte("TEXT"), text, 1)
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", "application/json")
				_, _ = w.Write(body)
			}))
			defer server.Close()
			model, req := mustNew(b, Spec{Name: "m", Provider: provider, BaseURL: server.URL}), everything()
			req.Tools, req.Messages = nil, req.Messages[:2]
			req.Messages[0].Text = strings.Repeat("I have had a \"dull\" headache for days.\n", 210)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := model.Provider.Complete(context.Background(), req); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// redirected sends every request to a mock, whatever host it names.
type redirected struct {
	http.RoundTripper
	mock *mock
}

func (r redirected) RoundTrip(req *http.Request) (*http.Response, error) {
	req.URL.Host = r.mock.Listener.Addr().String()
	return r.RoundTripper.RoundTrip(req)
}

// OpenAI's SDK refuses to send a key of its own over plain HTTP.
func TestAKeyReachesASelfHostedServerOverPlainHTTP(t *testing.T) {
	m := newMock(t, "vllm")
	t.Setenv("TEST_KEY", testKey)
	model := mustNew(t, Spec{Name: "m", Provider: "vllm", BaseURL: "http://gpu.invalid:8000", APIKeyEnv: "TEST_KEY"})
	client := model.Provider.(*connection).client
	client.Transport = redirected{client.Transport, m}
	if succeed(t, model, hello()); m.last().header.Get("Authorization") != "Bearer "+testKey {
		t.Errorf("got the headers %v", m.last().header)
	}
}
