package forecast

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/store/storetest"
	"hone/llm"
	"hone/run"
)

// script is a model that replies by a function and keeps the requests that reach it.
type script struct {
	reply func(llm.Request) llm.Message

	mu       sync.Mutex
	requests []llm.Request
}

func (s *script) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	s.mu.Lock()
	req.Messages = slices.Clone(req.Messages)
	s.requests = append(s.requests, req)
	s.mu.Unlock()
	message := s.reply(req)
	message.Role = llm.Assistant
	return llm.Reply{Message: message, Finish: llm.Complete, Usage: budget.Usage{Input: 10, Output: 10}}, nil
}

func (s *script) model(name string) *llm.Model { return &llm.Model{Name: name, Provider: s} }

// seen is all the text that the model was sent.
func (s *script) seen() string {
	var all strings.Builder
	for _, req := range s.requests {
		fmt.Fprintf(&all, "%s %s\n", req.System, req.Tools)
		for _, message := range req.Messages {
			all.WriteString(message.Text + "\n")
		}
	}
	return all.String()
}

func saying(text string) *script {
	return &script{reply: func(llm.Request) llm.Message { return llm.Message{Text: text} }}
}

const noActions = `{"actions": []}`

// calling makes the calls of each turn, given as name and arguments, and then forecasts nothing.
func calling(turns ...[]string) *script {
	return &script{reply: func(req llm.Request) llm.Message {
		turn := 0
		for _, message := range req.Messages {
			if message.Role == llm.Assistant {
				turn++
			}
		}
		if turn >= len(turns) || len(req.Tools) == 0 {
			return llm.Message{Text: noActions}
		}
		var calls []llm.ToolCall
		for call := range slices.Chunk(turns[turn], 2) {
			calls = append(calls, llm.ToolCall{
				ID: fmt.Sprint("call", turn, len(calls)), Name: call[0], Arguments: call[1],
			})
		}
		return llm.Message{ToolCalls: calls}
	}}
}

var ample = run.Options{Budget: budget.Amount{Calls: 100_000}}

func newClient(t testing.TB) *llm.Client {
	t.Helper()
	r, err := run.Open(storetest.NewDisk(t).Dir, ample)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r.Client()
}

func newTask(t testing.TB, mode Mode, servers ...Server) *Task {
	t.Helper()
	settings := Defaults()
	settings.Mode, settings.Servers = mode, servers
	task, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(task.Close)
	return task
}

func answer(t *testing.T, task *Task, target *script, example *dataset.Example) evaluator.Answer {
	t.Helper()
	got, err := evaluator.Evaluator{Client: newClient(t), Task: task}.Answer(t.Context(),
		evaluator.Question{Example: example, Target: target.model("target")})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// shownToTarget is everything that a target gets to see of an example: in the prompt,
// and as an agent that reads all it can.
func shownToTarget(t *testing.T, example *dataset.Example) string {
	t.Helper()
	direct := saying(noActions)
	answer(t, newTask(t, InPrompt), direct, example)
	agent := calling(
		[]string{listEvents, `{}`, listEvents, `{"page": 2}`, listEvents, `{"from": "2024-03-10", "to": "2099"}`},
		[]string{searchEvents, `{"words": "lea"}`, searchEvents, `{"words": ""}`})
	answer(t, newTask(t, AsAgent), agent, example)
	return direct.seen() + agent.seen() + example.Conversation[0].Text
}

func dated(text string) Date {
	d, err := ParseDate(text)
	if err != nil {
		panic(err)
	}
	return d
}

func event(on string, kind Type, description string) Event {
	return Event{Date: dated(on), Type: kind, Description: description}
}

// exampleOf is a case with the cutoff 2024-03-10, one diagnosis before it, and these events.
func exampleOf(t testing.TB, events ...Event) *dataset.Example {
	t.Helper()
	example, err := Case{
		Patient: "p", Cutoff: dated("2024-03-10"),
		Events: append(events, event("2024-01-05", Diagnosis, "Lung cancer")),
	}.Example()
	if err != nil {
		t.Fatal(err)
	}
	return example
}

func anyExample(t testing.TB) *dataset.Example {
	return exampleOf(t, event("2024-03-12", Lab, "Complete blood count"))
}

// writeFiles makes a folder from names and contents.
func writeFiles(t testing.TB, namesAndTexts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(namesAndTexts, 2) {
		path := filepath.Join(dir, file[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, selection Selection, namesAndTexts ...string) ([]*dataset.Example, Skipped) {
	t.Helper()
	examples, skipped, err := Load(t.Context(), writeFiles(t, namesAndTexts...), selection)
	if err != nil {
		t.Fatal(err)
	}
	return examples, skipped
}

func truthOf(example *dataset.Example) []string {
	var lines []string
	for _, a := range example.Case.(*sealedCase).Truth {
		lines = append(lines, fmt.Sprintf("%g %s: %s", a.Day, a.Category, a.Description))
	}
	return lines
}

func recordOf(example *dataset.Example) []string {
	return strings.Split(strings.TrimSpace(example.Case.(*sealedCase).record), "\n")
}

func toJSON(t testing.TB, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
