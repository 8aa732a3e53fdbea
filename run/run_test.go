package run_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hone/budget"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
)

func TestNoBudgetNoRun(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	for _, options := range []run.Options{{}, {Budget: budget.Amount{USD: -1}},
		{Budget: dollar.Budget, Concurrency: -1}} {
		if _, err := run.Open(dir, options); !fault.IsMisuse(err) {
			t.Errorf("%+v: got %v, want misuse", options, err)
		}
	}
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a refused run left a folder: %v", err)
	}
	e := new(echo)
	for _, options := range []run.Options{{NoCalls: true}, {}} {
		if _, err := session(t.Context(), dir, options, e, 1); !fault.IsMisuse(err) || e.calls > 0 || !run.Exists(dir) {
			t.Errorf("%+v: got %v after %d calls", options, err, e.calls)
		}
	}
}

func TestResumeReplacesOnlyTheCapsThatAreGiven(t *testing.T) {
	dir := t.TempDir()
	for _, test := range []struct{ given, want budget.Amount }{
		{budget.Amount{USD: 10, Calls: 5}, budget.Amount{USD: 10, Calls: 5}},
		{budget.Amount{USD: 20, Time: time.Hour}, budget.Amount{USD: 20, Calls: 5, Time: time.Hour}},
		{budget.Amount{}, budget.Amount{USD: 20, Calls: 5, Time: time.Hour}},
	} {
		r := open(t, dir, run.Options{Budget: test.given})
		if r.Caps() != test.want {
			t.Errorf("given %v: caps %v, want %v", test.given, r.Caps(), test.want)
		}
		must(t, r.Close())
	}
}

func TestTimeCapCoversAllSittingsButNotTheBreaks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, options := t.TempDir(), run.Options{Budget: budget.Amount{Time: 5 * time.Second}}
		for i, want := range []error{nil, nil, budget.ErrExhausted} {
			r := open(t, dir, options)
			time.Sleep(2 * time.Second)
			if _, err := r.Client().Call(t.Context(), new(echo).model(), asking(i)); !errors.Is(err, want) {
				t.Errorf("after %v: got %v, want %v", r.Spent().Time, err, want)
			}
			must(t, r.Close())
			time.Sleep(time.Hour)
		}
	})
}

func TestFolderThatIsNoRunsIsLeftAlone(t *testing.T) {
	for name, wantErr := range map[string]string{"notes.txt": "is not empty", "store": "is not empty",
		".DS_Store": ""} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		_, err := session(t.Context(), dir, dollar, new(echo), 0)
		if wantErr == "" {
			must(t, err)
			continue
		}
		if entries, _ := os.ReadDir(dir); !fault.IsMisuse(err) || !strings.Contains(err.Error(), wantErr) ||
			len(entries) != 1 {
			t.Errorf("%s: got %v, leaving %v", name, err, entries)
		}
		if _, err := run.Open(filepath.Join(dir, name), dollar); !fault.IsMisuse(err) {
			t.Errorf("a file as the folder: got %v", err)
		}
		if _, err := run.ReadStatus(dir); !fault.IsMisuse(err) {
			t.Errorf("its status: got %v", err)
		}
	}
}

func TestFolderIsPrivateAndHoldsNoKey(t *testing.T) {
	dir, e := t.TempDir(), &echo{Key: "sk-secret"}
	must(t, os.Chmod(dir, 0o755))
	r := open(t, dir, dollar)
	model := e.model()
	model.Endpoint = "https://example.com/?key=sk-secret"
	must(t, r.Freeze("test", model))
	must(t, r.Client().Probe(t.Context(), llm.Judge, model))
	must(t, r.WriteFile("prompts/best.md", func(io.Writer) error { return nil }))
	must(t, errors.Join(r.Publish(r.Summarize(run.Done)), r.Close()))

	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("sk-secret")) {
			t.Errorf("%s holds the key", path)
		}
		return err
	}))
}

func TestChangedSettingsAreRefusedByName(t *testing.T) {
	type settings struct {
		Seed    uint64       `json:"seed"`
		Data    string       `json:"data_hash"`
		Targets []*llm.Model `json:"targets"`
		Judges  []string     `json:"judges"`
	}
	dir, hash := t.TempDir(), strings.Repeat("a", 64)
	r := open(t, dir, dollar)
	must(t, errors.Join(r.Freeze("search", settings{1 << 60, hash, []*llm.Model{{Name: "m"}}, nil}), r.Close()))

	r = open(t, dir, dollar)
	must(t, r.Freeze("search", settings{1 << 60, hash, []*llm.Model{{Name: "m", RPM: 5, Endpoint: "new"}}, []string{}}))
	err := r.Freeze("search", settings{1<<60 + 1, hash + "b", []*llm.Model{{Name: "m", MaxTokens: 9}}, nil})
	want := "data_hash changed; seed was 1152921504606846976, is now 1152921504606846977; " +
		"targets[0].max_tokens was unset, is now 9"
	if !fault.IsMisuse(err) || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
	if err := r.Freeze("compare", nil); !fault.IsMisuse(err) ||
		!strings.Contains(err.Error(), "search, not of compare") {
		t.Errorf("another kind: got %v", err)
	}
}

func TestStateIsReadBackInOrder(t *testing.T) {
	r := open(t, t.TempDir(), dollar)
	must(t, errors.Join(r.Save("a/1", []byte("old")), r.Save("a/2", nil), r.Save("b", []byte("kept")),
		r.DeletePrefix("a/"), r.Save("a/1", []byte("new"))))
	for key, want := range map[string]string{"a/1": "new true", "a/2": " false", "b": "kept true"} {
		if value, found, err := r.Load(key); fmt.Sprintf("%s %v", value, found) != want || err != nil {
			t.Errorf("%s: got %q, %v, %v; want %s", key, value, found, err, want)
		}
	}
}

func TestClosedRunReturnsErrors(t *testing.T) {
	r := open(t, t.TempDir(), dollar)
	must(t, errors.Join(r.Close(), r.Close()))
	_, _, loadErr := r.Load("k")
	_, callErr := job(t.Context(), r, new(echo), 1)
	for _, err := range []error{r.Save("k", nil), loadErr, callErr} {
		if err == nil || !strings.Contains(err.Error(), "closed") {
			t.Errorf("got %v", err)
		}
	}
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	r, broken := open(t, t.TempDir(), dollar), errors.New("broken")
	write := func(name, text string, err error) error {
		return r.WriteFile(name, func(w io.Writer) error { fmt.Fprint(w, text); return err })
	}
	must(t, write("best.md", "old", nil))
	err := write("best.md", strings.Repeat("new", 1<<16), broken)
	if data, _ := os.ReadFile(filepath.Join(r.Dir(), "best.md")); !errors.Is(err, broken) || string(data) != "old" {
		t.Errorf("got %v, leaving %d bytes", err, len(data))
	}
	if err := write("../outside", "", nil); err == nil {
		t.Error("wrote outside the folder")
	}
}

func TestFileNamesAreSafeAndDistinct(t *testing.T) {
	if got := run.FileName("gpt-4.1-mini"); got != "gpt-4.1-mini" {
		t.Errorf("a safe name became %q", got)
	}
	seen := map[string]bool{}
	long := strings.Repeat("x", 300)
	for _, text := range []string{"", ".", "..", "a/b", "a-b", "a:b", "A-B", "../a", "-a", "a.", "nul", "NUL.txt",
		"模型", "模", long, long + "y", run.FileName("a/b")} {
		name := run.FileName(text)
		if seen[strings.ToLower(name)] || !filepath.IsLocal(name) || len(name) > 80 ||
			strings.ContainsAny(name, `/\:`) ||
			strings.Trim(name, ".-") != name || strings.HasPrefix(name, "nul") {
			t.Errorf("%q became %q", text, name)
		}
		seen[strings.ToLower(name)] = true
	}
}

func TestStopForEachKindOfError(t *testing.T) {
	for err, want := range map[error]run.Stop{
		budget.ErrExhausted: run.Budget, llm.ErrPaused: run.Paused, context.Canceled: run.Interrupted,
		io.EOF: run.Failed,
	} {
		if got := run.StopFor(fmt.Errorf("step: %w", err)); got != want || run.StopFor(nil) != run.Done {
			t.Errorf("%v: got %q, want %q", err, got, want)
		}
	}
}
