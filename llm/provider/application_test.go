package provider

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"hone/budget"
	"hone/llm"
	"hone/run"
)

const (
	programVariable = "TEST_AS_PROGRAM"
	programTime     = 5 * time.Millisecond
	hostile         = "a \"b\" \\ <c> & d=e\n$(f) {{system}} ${APP_TOKEN}"
)

// TestProgram is the application that the other tests start. It takes 5 ms, says in "model" how long that really was,
// and answers with its request, or with the line in the variable reply.
func TestProgram(t *testing.T) {
	if os.Getenv(programVariable) == "" {
		t.Skip("it is only run as a worker")
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		started := time.Now()
		var request struct{ Variables map[string]string }
		_ = json.Unmarshal(lines.Bytes(), &request)
		time.Sleep(programTime)
		if reply := request.Variables["reply"]; reply != "" {
			fmt.Println(os.ExpandEnv(reply))
		} else {
			took := time.Since(started).String()
			_ = json.NewEncoder(os.Stdout).Encode(map[string]string{"text": lines.Text(), "model": took})
		}
	}
}

func programModel(t testing.TB, price *budget.Price) *llm.Model {
	t.Setenv(programVariable, "1")
	m, err := New(Spec{
		Name: "app", Provider: "command", Command: []string{os.Args[0], "-test.run=^TestProgram$"}, Price: price,
		Workers: 2, Report: func(string) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}

func openRun(t testing.TB, usd float64) *llm.Client {
	r, err := run.Open(t.TempDir(), run.Options{Budget: budget.Amount{USD: usd}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r.Client()
}

func withVariables(pairs ...string) llm.Request {
	req := llm.Request{
		Role: llm.Target, System: "Be kind.", Messages: []llm.Message{{Role: llm.User, Text: hostile}},
		Variables: map[string]string{},
	}
	for i := 0; i < len(pairs); i += 2 {
		req.Variables[pairs[i]] = pairs[i+1]
	}
	return req
}

func TestAProgramsReplies(t *testing.T) {
	t.Setenv("APP_TOKEN", "tok-0123456789")
	m := programModel(t, &budget.Price{Input: 1, Output: 2})
	for line, want := range map[string]string{
		"": `{"system":"Be kind.","messages":[{"role":"user","content":"a \"b\" \\ <c> & d=e\n$(f) {{system}} ` +
			`${APP_TOKEN}"}],"variables":{"name":"Ada Lee","reply":""}} 0 0 0`,
		`{"text": "hi", "error": null, "usd": 0.5}`:                             "hi 0 0 0.5",
		`{"text": "hi", "usage": {"input": 7, "output": 3}}`:                    "hi 7 3 0",
		`{"text": "hi", "usage": {"prompt_tokens": 7, "completion_tokens": 3}}`: "hi 7 3 0",
		`{"text": "my key is $APP_TOKEN"}`:                                      "my key is ${APP_TOKEN} 0 0 0",

		`{"error": "no Ada Lee for $APP_TOKEN"}`: "transient: no {{name}} for ${APP_TOKEN}",
		`{"error": "rate limit reached"}`:        "rate limited: rate limit reached",
		`{"answer": "hi"}`: `transient: the program wrote something other than a reply ` +
			`(it has neither "text" nor "error")`,
	} {
		reply, err := m.Provider.Complete(t.Context(), withVariables("reply", line, "name", "Ada Lee"))
		got := fmt.Sprint(reply.Message.Text, " ", reply.Usage.Input, reply.Usage.Output, reply.Cost.USD)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestAPricePerCallIsCappedAndVariablesAreInTheKey(t *testing.T) {
	m, client := programModel(t, &budget.Price{Call: 0.03}), openRun(t, 0.1)
	for _, clinic := range []string{"north", "south", "north", "east"} {
		reply, err := client.Call(t.Context(), m, withVariables("clinic", clinic))
		if err != nil || !strings.Contains(reply.Message.Text, clinic) {
			t.Fatalf("%s got %q, %v", clinic, reply.Message.Text, err)
		}
	}
	_, err := client.Call(t.Context(), m, withVariables("clinic", "west"))
	if spent := client.Spent(); !errors.Is(err, budget.ErrExhausted) || math.Abs(spent.USD-0.09) > 1e-9 {
		t.Errorf("spent %v, and then got %v", spent, err)
	}
}

func TestAnApplicationWithoutAPriceIsChargedWhatItStates(t *testing.T) {
	m, client := programModel(t, nil), openRun(t, 0.1)
	var err error
	for i := 0; err == nil && i < 20; i++ {
		_, err = client.Call(t.Context(), m, withVariables("reply", `{"text": "hi", "usd": 0.02}`, "n", fmt.Sprint(i)))
	}
	if spent := client.Spent().USD; !errors.Is(err, budget.ErrExhausted) || spent < 0.05 || spent > 0.1 {
		t.Errorf("spent %v, and then got %v", spent, err)
	}
}

// askEndpoint makes one attempt on a server that gives this response, and also returns the request that it got.
func askEndpoint(t *testing.T, spec Spec, status int, contentType, response string) (sent, got string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent = strings.TrimSpace(r.Method+" "+r.RequestURI+" "+r.Header.Get("X-Api-Key")) + " " + string(body)
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		fmt.Fprint(w, response)
	}))
	defer server.Close()
	t.Setenv("APP_URL", server.URL)
	t.Setenv("APP_TOKEN", "tok-0123456789")
	spec.Name, spec.Provider, spec.URL = "app", "http", "${APP_URL}/chat"+spec.URL
	m, err := New(spec)
	if err != nil {
		t.Fatal(err)
	}
	reply, err := m.Provider.Complete(t.Context(), withVariables("Clinic name", "A/B\r\nX: y"))
	if server.Close(); err != nil {
		return sent, err.Error()
	}
	return sent, reply.Message.Text
}

func TestTextIsEscapedForItsPlace(t *testing.T) {
	const (
		inJSON = `a \"b\" \\ <c> & d=e\n$(f) {{system}} ${APP_TOKEN}`
		turn   = `{"role":"user","content":"` + inJSON + `"}`
		inURL  = "a%20%22b%22%20%5C%20%3Cc%3E%20%26%20d%3De%0A%24%28f%29%20%7B%7Bsystem%7D%7D%20%24%7BAPP_TOKEN%7D"
	)
	as := func(contentType string) map[string]string { return map[string]string{"content-type": contentType} }
	for want, spec := range map[string]Spec{
		`POST /chat {"system":"Be kind.","messages":[` + turn + `],"variables":{"Clinic name":"A/B\r\nX: y"}}`: {},
		`POST /chat {"a":"Q\": ` + inJSON + `","b":"` + inJSON + `","c":[` + turn + `],"d":"Be kind."}`: {
			Body: `{"a":"Q\": {{input}}","b":{{ input }},"c":"{{messages}}","d":"{{system}}"}`,
		},
		`PUT /chat tok-0123456789 A/B X: y [{"role":"system","content":"Be kind."},` + turn + `]`: {
			Method: "put", Body: "{{chat}}", Headers: map[string]string{"X-Api-Key": "${APP_TOKEN} {{clinic_name}}"},
		},
		"POST /chat q=" + inURL: {Body: "q={{input}}", Headers: as("application/x-www-form-urlencoded")},
		"POST /chat <q>a &#34;b&#34; \\ &lt;c&gt; &amp; d=e&#xA;$(f) {{system}} ${APP_TOKEN}</q>": {
			Body: "<q>{{input}}</q>", Headers: as("text/xml; charset=utf-8"),
		},
		"POST /chat user: " + hostile:                    {Body: "{{transcript}}", Headers: as("text/plain")},
		"GET /chat/A%2FB%0D%0AX%3A%20y?q=" + inURL + " ": {Method: "GET", URL: "/{{clinic_name}}?q={{input}}"},
	} {
		if sent, got := askEndpoint(t, spec, 200, "application/json", `{"text": "hi"}`); sent != want || got != "hi" {
			t.Errorf("got %q from\n%s, want\n%s", got, sent, want)
		}
	}
}

func TestAnEndpointsResponses(t *testing.T) {
	const asJSON = "application/json"
	for _, c := range []struct {
		path                        string
		status                      int
		contentType, response, want string
	}{
		{"$.choices[0].text", 200, asJSON, `{"choices": [{"text": "hi"}], "error": false}`, "hi"},
		{"parts[*].text", 200, asJSON, `{"parts": [{"text": "h"}, {"text": "i"}]}`, "hi"},
		{"d", 200, "text/event-stream", "event: x\ndata: {\"d\": \"h\"}\n\ndata:{\"d\": \"i\"}\ndata: [DONE]", "hi"},
		{".", 200, "text/plain", "sent tok-0123456789", "sent ${APP_TOKEN}"},
		{"d", 200, "application/x-ndjson", "{\"d\": \"h\"}\n{\"d\": \"i", "transient: the response is not JSON"},
		{"d", 200, "application/x-ndjson", "{\"d\": \"h\"}\n{\"error\": \"broke\"}", "transient: broke"},
		{".", 200, "text/html", "<html>Back soon</html>", "transient: the server sent a web page"},
		{"a", 200, asJSON, `{"a": {"b": "hi"}}`, "misconfigured: the response has no text at a; it has text at: a.b"},
		{"", 401, asJSON, `{"error": "bad tok-0123456789"}`, "misconfigured: HTTP 401: bad ${APP_TOKEN}"},
		{"", 429, asJSON, "", "rate limited"},
		{"", 307, asJSON, "", "misconfigured: HTTP 307: redirects are not followed"},
	} {
		spec := Spec{Answer: c.path, Headers: map[string]string{"X-Api-Key": "${APP_TOKEN}"}}
		if _, got := askEndpoint(t, spec, c.status, c.contentType, c.response); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s gave %q, want %q", c.response, got, c.want)
		}
	}
}

func TestBadApplicationsAreRefusedWithoutQuotingASecret(t *testing.T) {
	const url, key = "http://127.0.0.1:1/chat", "sk-0123456789abcdef"
	for _, c := range []struct {
		want string
		spec Spec
	}{
		{"needs a command", Spec{Provider: "command"}},
		{"holds a secret", Spec{Provider: "command", Command: []string{"app", "--key=" + key}}},
		{"own sampling", Spec{Provider: "command", Command: []string{"app"}, Temperature: new(1.0)}},
		{"only for the command", Spec{Provider: "openai", Command: []string{"app"}}},
		{"needs a url", Spec{Provider: "http"}},
		{"before the path", Spec{Provider: "http", URL: "http://{{host}}/chat"}},
		{"holds a secret", Spec{Provider: "http", URL: url, Headers: map[string]string{"Authorization": key}}},
		{"holds a secret", Spec{Provider: "http", URL: url + "?api_key=" + key}},
		{"holds a secret", Spec{Provider: "http", URL: url, Body: `{"q": "{{input}}", "token": "` + key + `"}`}},
		{"not JSON", Spec{Provider: "http", URL: url, Body: `{"q": {{input}}`}},
		{"never be sent the conversation", Spec{Provider: "http", URL: url, Body: `{"q": "{{system}}"}`}},
		{"UNSET_IN_TESTS is not set", Spec{Provider: "http", URL: url + "?key=${UNSET_IN_TESTS}"}},
	} {
		c.spec.Name = "app"
		err := c.spec.CheckKey()
		saved, _ := json.Marshal(c.spec)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error()+string(saved), key) {
			t.Errorf("%s gave %v, want %q", saved, err, c.want)
		}
	}
}

// BenchmarkCommand reports what a call to a program that takes 5 ms takes beyond the program's own time:
// in the provider alone, and on the whole path with its two synced writes.
func BenchmarkCommand(b *testing.B) {
	m, client := programModel(b, nil), openRun(b, 1)
	for name, call := range map[string]func(context.Context, llm.Request) (llm.Reply, error){
		"provider":  m.Provider.Complete,
		"journaled": func(ctx context.Context, req llm.Request) (llm.Reply, error) { return client.Call(ctx, m, req) },
	} {
		b.Run(name, func(b *testing.B) {
			req := withVariables("context", strings.Repeat("A line of retrieved context. ", 40))
			req.System = strings.Repeat("A sentence of the prompt. ", 120)
			took := func() time.Duration {
				req.Repeat++
				reply, err := call(b.Context(), req)
				own, badTime := time.ParseDuration(reply.Served)
				if err != nil || badTime != nil {
					b.Fatal(err, badTime)
				}
				return own
			}
			req.Repeat = int(time.Now().UnixNano())
			took() // starts the worker
			var own time.Duration
			for b.Loop() {
				own += took()
			}
			b.ReportMetric(float64((b.Elapsed()-own).Microseconds())/float64(b.N), "µs-added/call")
		})
	}
}
