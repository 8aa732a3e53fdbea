package forecast_test

import (
	"archive/zip"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/forecast"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/strategies"
)

// toy plays the target or the judge as the archive's models did, and keeps the system prompts that it was sent.
type toy struct {
	mu      sync.Mutex
	systems []string
}

func (m *toy) Complete(_ context.Context, req llm.Request) (llm.Reply, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.systems = append(m.systems, req.System)
	message := llm.Message{Role: llm.Assistant}
	switch {
	case req.Role != llm.Target:
		message.Text = `{"1": [{"actual": 1, "agreement": 3}]}`
	case len(req.Tools) > 0 && req.Messages[len(req.Messages)-1].Role != llm.ToolResult:
		message.ToolCalls = []llm.ToolCall{{ID: "1", Name: "list_events", Arguments: "{}"}}
	default:
		message.Text = `{"actions": [{"description": "Blood count", "day": 2}]}`
	}
	return llm.Reply{Message: message, Finish: llm.Complete, Usage: budget.Usage{Input: 100, Output: 10}}, nil
}

func (m *toy) model(name string) *llm.Model { return &llm.Model{Name: name, Provider: m} }

// releasedRun is a run that the first release made, opened again with models like those that it had.
type releasedRun struct {
	*run.Run
	examples      []*dataset.Example
	task          *forecast.Task
	target, judge *toy
}

// openReleased opens a copy of a folder in the archive, which must never be written again.
func openReleased(t *testing.T, name string, mode forecast.Mode) releasedRun {
	t.Helper()
	archive, err := zip.OpenReader(filepath.Join("testdata", "format1.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	dir := t.TempDir()
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
	// Each record has a proposal, which that release took for an action.
	selection := forecast.Selection{Cutoff: "2024-03-10", Format1: true}
	examples, _, err := forecast.Load(t.Context(), filepath.Join(dir, "records.ndjson"), selection)
	if err != nil {
		t.Fatal(err)
	}
	r, err := run.Open(filepath.Join(dir, name), run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	settings := forecast.Defaults()
	settings.Mode = mode
	task, err := forecast.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	return releasedRun{r, examples, task, &toy{}, &toy{}}
}

func (r releasedRun) newCalls() int { return len(r.target.systems) + len(r.judge.systems) }

func TestComparisonsOfFormat1BuyNoFinishedCallAgain(t *testing.T) {
	// The unbroken run made 83 calls, and its twin was killed in a tool loop after 61.
	for name, want := range map[string]int{"finished-compare": 0, "killed-compare": 83 - 61} {
		r := openReleased(t, name, forecast.AsAgent)
		result, err := strategies.Compare(t.Context(), r.Run, strategies.Config{
			Task: r.task, Examples: r.examples, Sample: 10,
			Targets: []*llm.Model{r.target.model("target")}, Judges: []evaluator.Judge{{Model: r.judge.model("judge")}},
		})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if len(result.Rows) != 4 || result.Rows[3].N != 10 || r.newCalls() != want {
			t.Errorf("%s: %d new calls, not %d, gave %+v", name, r.newCalls(), want, result.Rows)
		}
	}
}

func TestSearchesOfFormat1GoOnWithinTheirCap(t *testing.T) {
	// The cap is 160 evaluations. The killed run had finished 37, and chosen sentences that have since been reworded.
	for name, answersLeft := range map[string]int{"finished-search": 0, "killed-search": 160 - 37} {
		r := openReleased(t, name, forecast.InPrompt)
		result, err := search.Run(t.Context(), r.Run, search.Config{
			Task: r.task, Examples: r.examples,
			Targets: []*llm.Model{r.target.model("target")}, Judges: []*llm.Model{r.judge.model("judge")},
		})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got, answers := result.Results[0], len(r.target.systems)
		if got.Prompt == "" || answers > answersLeft || answers < min(1, answersLeft) ||
			result.Spent.Evaluations > 160 {
			t.Errorf("%s: %d new answers, %v in all, for %q", name, answers, result.Spent.Amount, got.Prompt)
		}
		if strings.Contains(strings.Join(r.target.systems, " "), "Explain briefly what in the record") {
			t.Errorf("%s: today's wording of a seed was mixed with that of the run's start", name)
		}
	}
}
