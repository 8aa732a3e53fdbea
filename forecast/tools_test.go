package forecast

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
)

// With this argument, the test binary is a tool server.
const serveArgument = "serve-tools"

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, serveArgument) {
		_ = new(toolServer).build().Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	_ = flag.Set("rapid.seed", "1") // unless the command line says otherwise
	os.Exit(m.Run())
}

type toolServer struct {
	calls   atomic.Int64
	hanging func() // called when the tool hang is
	http    *httptest.Server
	header  atomic.Value
	release chan struct{}
}

func (s *toolServer) build() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	for name, do := range map[string]func(arguments string) string{
		"look.up": func(arguments string) string { return "Found " + arguments },
		"count":   func(string) string { return fmt.Sprint("Call ", s.calls.Add(1)) },
		"flood":   func(string) string { return strings.Repeat("é", 1<<20) },
		"env":     func(string) string { return strings.Join(os.Environ(), "\n") },
		"die":     func(string) string { os.Exit(1); return "" },
		"hang": func(string) string {
			if s.hanging != nil {
				s.hanging()
			}
			<-s.release
			return "Too late"
		},
	} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type": "object"}`)},
			func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				text := &mcp.TextContent{Text: do(string(req.Params.Arguments))}
				return &mcp.CallToolResult{Content: []mcp.Content{text}}, nil
			})
	}
	return server
}

// serve starts the server on loopback and returns its URL.
func (s *toolServer) serve(t *testing.T) string {
	server := s.build()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	s.release = make(chan struct{})
	s.http = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.header.Store(r.Header.Get("Authorization") + " " + r.URL.RawQuery)
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(s.http.Close)
	return s.http.URL
}

func lastResults(target *script) []string {
	return toolResults(target.requests[len(target.requests)-1])
}

func TestAServersToolsAreUsed(t *testing.T) {
	t.Setenv("DRUGS_TOKEN", "a-bearer-token")
	t.Setenv("DRUGS_KEY", "a-key-in-the-url")
	tools := &toolServer{}
	task := newTask(t, AsAgent, Server{
		Name: "drugs", URL: tools.serve(t) + "?key=${DRUGS_KEY}",
		APIKeyEnv: "DRUGS_TOKEN", Tools: []string{"look.up", "flood"},
	})
	target := calling([]string{
		"drugs_look_up", `{"drug":"osimertinib"}`, "drugs_flood", "", "drugs_count", "{}", "drugs_look_up", "[1]",
	})
	got := answer(t, task, target, anyExample(t))
	results := lastResults(target)
	if !strings.Contains(results[0], `Found {"drug":"osimertinib"}`) || len(results[1]) > pageBytes+100 ||
		got.ToolCalls != 4 || got.ToolErrors != 2 || tools.calls.Load() != 0 {
		t.Errorf("got %+v from the results %.200q", got, results)
	}
	if sent := tools.header.Load(); sent != "Bearer a-bearer-token key=a-key-in-the-url" {
		t.Errorf("the server was sent %q", sent)
	}
	if frozen := toJSON(t, task); !strings.Contains(frozen, "${DRUGS_KEY}") ||
		strings.Contains(frozen, "a-bearer") || strings.Contains(frozen, "a-key") {
		t.Errorf("the task freezes as %s", frozen)
	}
}

func TestAHangingOrDeadServerIsSurvived(t *testing.T) {
	t.Setenv("DRUGS_KEY", "a-key-in-the-url")
	tools := &toolServer{}
	task := newTask(t, AsAgent, Server{
		Name: "drugs", URL: tools.serve(t) + "?key=${DRUGS_KEY}", Timeout: 2 * time.Second,
	})
	turns := calling([]string{"drugs_hang", "{}"}, []string{"drugs_count", "{}"}, []string{"drugs_count", "{}"})
	target := &script{reply: func(req llm.Request) llm.Message {
		if len(toolResults(req)) == 2 {
			close(tools.release)
			tools.http.CloseClientConnections()
			tools.http.Close()
		}
		return turns.reply(req)
	}}
	got := answer(t, task, target, anyExample(t))
	results := lastResults(target)
	if !strings.Contains(results[0], "no answer within 2s") || !strings.Contains(results[1], "Call 1") ||
		!strings.HasPrefix(results[2], "Error") ||
		strings.Contains(results[2], "a-key") || got.Text != noActions || got.ToolErrors != 2 {
		t.Errorf("got %+v from the results %q", got, results)
	}
}

func TestAnInterruptIsNotJournaledAsAToolsFailure(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	tools := &toolServer{hanging: interrupt}
	task, client, target := newTask(t, AsAgent,
		Server{Name: "drugs", URL: tools.serve(t)}), newClient(t), calling([]string{"drugs_hang", "{}"})
	q := evaluator.Question{Example: anyExample(t), Target: target.model("target")}
	if _, err := task.Answer(ctx, client, q); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt gives %v", err)
	}
	close(tools.release)
	if got, err := task.Answer(t.Context(), client, q); err != nil || got.ToolErrors != 0 || len(target.requests) != 2 {
		t.Errorf("the resume gives %+v and %v, after %d calls", got, err, len(target.requests))
	}
}

func TestACommandGetsNoProviderKeyAndIsStartedAgain(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "a-provider-key")
	t.Setenv("DRUGS_TOKEN", "the-servers-own-token")
	task := newTask(t, AsAgent, Server{
		Name: "drugs", Command: []string{os.Args[0], serveArgument}, Env: []string{"DRUGS_TOKEN"},
	})
	target := calling([]string{"drugs_env", "{}"}, []string{"drugs_die", "{}"}, []string{"drugs_count", "{}"})
	answer(t, task, target, anyExample(t))
	results := lastResults(target)
	if env := results[0]; strings.Contains(env, "OPENAI") || !strings.Contains(env, "PATH=") ||
		!strings.Contains(env, "DRUGS_TOKEN=${DRUGS_TOKEN}") {
		t.Errorf("the environment, as the target sees it, is %s", env)
	}
	if !strings.HasPrefix(results[1], "Error") || !strings.Contains(results[2], "Call 1") {
		t.Errorf("the results are %q", results[1:])
	}
}

func TestAServerThatIsUnfitAtTheStartStopsTheRun(t *testing.T) {
	elsewhere := &toolServer{}
	redirecting := httptest.NewServer(http.RedirectHandler(elsewhere.serve(t), http.StatusTemporaryRedirect))
	defer redirecting.Close()
	for want, server := range map[string]Server{
		"no-such-program":         {Command: []string{"no-such-program"}},
		"UNSET_TOKEN is not set":  {URL: redirecting.URL, APIKeyEnv: "UNSET_TOKEN"},
		"redirects elsewhere":     {URL: redirecting.URL},
		`it has no tool "lookup"`: {URL: new(toolServer).serve(t), Tools: []string{"lookup"}},
	} {
		server.Name = "drugs"
		target := saying(noActions)
		_, err := evaluator.Evaluator{Client: newClient(t), Task: newTask(t, AsAgent, server)}.
			Answer(t.Context(), evaluator.Question{Example: anyExample(t), Target: target.model("target")})
		if !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) || len(target.requests) > 0 {
			t.Errorf("got %v after %d calls, want %s", err, len(target.requests), want)
		}
	}
	if elsewhere.header.Load() != nil {
		t.Error("a redirect was followed")
	}
}
