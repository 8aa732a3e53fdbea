package provider

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"hone/budget"
	"hone/llm"
	"hone/run"
)

const testKey = "test-key-0123456789"

// mock is a provider's server on loopback. It keeps the requests that it gets.
type mock struct {
	*httptest.Server
	provider string
	wire     map[string]string // the sections of the provider's files in testdata

	mu       sync.Mutex
	handler  http.HandlerFunc
	requests []received
	version  string
}

type received struct {
	path   string
	header http.Header
	body   string
}

func newMock(t *testing.T, provider string) *mock {
	t.Helper()
	m := &mock{provider: provider, wire: map[string]string{}, version: "0.24.0"}
	files := []string{"chat", provider}
	if provider == "anthropic" || provider == "gemini" || provider == "ollama" {
		files = files[1:]
	}
	for _, name := range files {
		m.load(t, name)
	}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

// load adds the sections of a file in testdata, and answers with the reply among them.
func (m *mock) load(t *testing.T, name string) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range archive.Files {
		m.wire[section.Name] = string(section.Data)
	}
	m.answer(http.StatusOK, m.wire["reply"])
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/api/version" {
		_, _ = io.WriteString(w, `{"version": "`+m.version+`"}`)
		return
	}
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	m.requests = append(m.requests, received{r.URL.RequestURI(), r.Header, string(body)})
	handler := m.handler
	m.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	handler(w, r)
}

func (m *mock) handle(handler http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.handler = handler
}

func (m *mock) answer(status int, body string) {
	m.handle(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func (m *mock) count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.requests)
}

func (m *mock) last() received {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests[len(m.requests)-1]
}

// model returns spec's model on this server, with testKey.
func (m *mock) model(t *testing.T, spec Spec) *llm.Model {
	t.Helper()
	t.Setenv("TEST_KEY", testKey+"\n")
	spec.Name, spec.Provider, spec.BaseURL, spec.APIKeyEnv = "m", m.provider, m.URL, "TEST_KEY"
	return mustNew(t, spec)
}

func mustNew(t testing.TB, spec Spec) *llm.Model {
	t.Helper()
	model, err := New(spec)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func newClient(t *testing.T) *llm.Client {
	t.Helper()
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{Calls: 10_000}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r.Client()
}

func hello() llm.Request {
	return llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "Hello."}}, MaxTokens: 200}
}

// everything uses each part of a request.
func everything() llm.Request {
	return llm.Request{
		System: "Be brief.",
		Messages: []llm.Message{
			{Role: llm.User, Text: "Shared.", EndsPrefix: true},
			{Role: llm.User, Text: "Own."},
			{Role: llm.Assistant, ToolCalls: []llm.ToolCall{{ID: "t1", Name: "labs", Arguments: `{"kind":"cbc"}`}}},
			{Role: llm.ToolResult, ToolCallID: "t1", Text: "Normal."},
			{Role: llm.Assistant, Text: "All normal."},
			{Role: llm.User, Text: "And this?", Images: []string{"data:image/png;base64,aGk="}},
		},
		Tools: []llm.Tool{{
			Name: "labs", Description: "Lab results.",
			Parameters: []byte(`{"type":"object","properties":{"kind":{"type":"string"}}}`),
		}},
		Schema: &llm.Schema{Name: "verdict", Definition: []byte(`{"type":"object","properties":` +
			`{"why":{"type":"string"},"met":{"type":"boolean"}},"required":["why","met"],` +
			`"additionalProperties":false}`)},
		MaxTokens: 200, Temperature: new(0.5),
	}
}

func succeed(t *testing.T, model *llm.Model, req llm.Request) llm.Reply {
	t.Helper()
	reply, err := model.Provider.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// fail requires an attempt to fail with the given class and billing, in one printable line that holds no key.
func fail(t *testing.T, model *llm.Model, req llm.Request, class llm.Class, maybeBilled bool) llm.Error {
	t.Helper()
	_, err := model.Provider.Complete(t.Context(), req)
	return wantFailure(t, err, class, maybeBilled)
}

func wantFailure(t *testing.T, err error, class llm.Class, maybeBilled bool) llm.Error {
	t.Helper()
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok || failure.Class != class || failure.MaybeBilled != maybeBilled {
		t.Fatalf("got %#v, want class %q with MaybeBilled %v", err, class, maybeBilled)
	}
	text := failure.Message
	if strings.Contains(text, testKey) || strings.ContainsAny(text, "\n\x1b") || len(text) > 600 {
		t.Errorf("unsafe message %q", failure.Message)
	}
	return *failure
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

// wantFields requires body to have the top-level fields of want. A null there means no such field.
func wantFields(t *testing.T, body, want string) {
	t.Helper()
	got := decode[map[string]any](t, body)
	for name, value := range decode[map[string]any](t, want) {
		if diff := cmp.Diff(value, got[name]); diff != "" {
			t.Errorf("field %s (-want +got):\n%s", name, diff)
		}
	}
}
