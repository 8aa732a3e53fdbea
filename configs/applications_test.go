package configs

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/budget"
	"hone/llm/provider"
)

func TestApplicationsAreReadAsWrittenAndSaved(t *testing.T) {
	dir := t.TempDir()
	file := writeFile(t, filepath.Join(dir, DefaultFile), `variables: {Plan: Basic, today: 2027-01-08, zip: 01230}
models:
  - {name: app, provider: command, command: [python3, "a,b.py", 2], price: {call: $0.002}}
  - name: web
    provider: http
    url: http://127.0.0.1:1/chat
    headers: {X-Version: 1.10}
    body: {userText: "<{{input}}>", topK: 3}
`)
	c := new(Config)
	if err := c.Load(file, parseFlags(t, "--variable", "Plan=Plus, a=b")); err != nil {
		t.Fatal(err)
	}
	want := Config{
		Variables: Variables{"Plan": "Plus, a=b", "today": "2027-01-08", "zip": "01230"},
		Models: []provider.Spec{{
			Name: "app", Provider: "command", Command: []string{"python3", "a,b.py", "2"}, Dir: dir,
			Price: &budget.Price{Call: 0.002},
		}, {
			Name: "web", Provider: "http", URL: "http://127.0.0.1:1/chat",
			Headers: map[string]string{"X-Version": "1.10"}, Body: `{"topK":3,"userText":"<{{input}}>"}`,
		}},
	}
	run := t.TempDir()
	saved := saveAndRead(t, c, run)
	if diff := cmp.Diff(want, saved.Settings, sameSettings); diff != "" {
		t.Error(diff)
	}

	mine := writeFile(t, filepath.Join(dir, "mine.yaml"), "models: {name: app, provider: command, command: ./app}")
	resumed, _, err := saved.Resume(mine, parseFlags(t))
	if err != nil || resumed.ModelSavedIn(want.Models[0]) != "" || resumed.ModelSavedIn(want.Models[1]) != run {
		t.Errorf("only the entry that no file replaced comes from the run's folder: %v", err)
	}
}

func TestAnUnquotedPlaceholderIsExplained(t *testing.T) {
	for _, setting := range []string{"body: {q: {{input}}}", "headers: {X-Clinic: {{clinic}}}"} {
		_, err := loadText(t, "models:\n  - name: web\n    provider: http\n    "+setting)
		checkRefusal(t, err, ":4: models.", "put quotes around")
	}
}
