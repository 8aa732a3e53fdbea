package run_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hone/budget"
	"hone/run"
)

// formatOne returns a copy of a run of three calls that format 1 wrote, with the settings {"model": echo}.
func formatOne(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format-1")))
	return dir
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(dir, path)) // a folder has none
		files[path] = string(data)
		return err
	}))
	return files
}

func TestOtherFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "hone-run.json"), []byte(`{"format": 3}`), 0o600))
	_, openErr := run.Open(dir, dollar)
	_, statusErr := run.ReadStatus(dir)
	for _, err := range []error{openErr, statusErr, run.ReadResult(dir, new(run.Summary))} {
		if !run.IsMisuse(err) || !strings.Contains(err.Error(), "format 3") {
			t.Errorf("got %v", err)
		}
	}
}

// If this fails, users' runs no longer resume.
func TestRunInFormatOneIsUpgradedWhole(t *testing.T) {
	dir := formatOne(t)
	stamp := filepath.Join(dir, "hone-run.json")
	old := contents(t, dir)["hone-run.json"]
	for try := range 3 {
		r, e := open(t, dir, run.Options{}), new(echo)
		must(t, r.Freeze("test", map[string]any{"model": e.model()}))
		_, err := job(t.Context(), r, e, 3)
		must(t, err)
		state, _, err := r.Load("step")
		must(t, err)
		if spent := r.Spent(); e.calls != 0 || string(state) != "7" || r.Caps() != dollar.Budget ||
			spent.USD != 0.00036 || spent.Evaluations != 3 || r.Status().Restored.Spent.Time == 0 {
			t.Errorf("%d new calls, state %q, spent %v of %v", e.calls, state, spent, r.Caps())
		}
		must(t, r.Close())
		var found struct{ Format int }
		must(t, json.Unmarshal([]byte(contents(t, dir)["hone-run.json"]), &found))
		if found.Format != run.Format || run.FirstFormat(dir) != 1 {
			t.Errorf("the folder is in format %d, and began in %d", found.Format, run.FirstFormat(dir))
		}
		if try == 0 { // as if a power cut had undone the rename
			must(t, os.WriteFile(stamp, []byte(old), 0o600))
		}
	}
}

func TestReadingLeavesFormatOneAsItIs(t *testing.T) {
	dir := formatOne(t)
	before := contents(t, dir)
	status, err := run.ReadStatus(dir)
	must(t, errors.Join(err, open(t, dir, run.Options{ReadOnly: true}).Close()))
	if status.Kind != "test" || status.Spent.Calls != 3 || !maps.Equal(before, contents(t, dir)) {
		t.Errorf("the status is %+v, or the folder has changed", status)
	}
}

func TestSettingThatFormatOneLackedIsFixedByTheFirstResume(t *testing.T) {
	r, model := open(t, formatOne(t), run.Options{}), new(echo).model()
	freeze := func(edit string) error { return r.Freeze("test", map[string]any{"model": model, "edit": edit}) }
	model.MaxTokens = 9
	if err := freeze("add"); err == nil || !strings.HasSuffix(err.Error(), ": model.max_tokens was unset, is now 9") {
		t.Errorf("a setting that format 1 had: got %v", err)
	}
	model.MaxTokens, model.Price = 0, &budget.Price{Input: 3, Output: 9}
	must(t, freeze("add"))
	if err := freeze("any"); !run.IsMisuse(err) {
		t.Errorf("a later change: got %v", err)
	}
}

func TestTruncatedResultDoesNotBlockAResume(t *testing.T) {
	dir := formatOne(t)
	must(t, os.WriteFile(filepath.Join(dir, "result.json"), []byte(`{"kind": "te`), 0o600))
	if err := run.ReadResult(dir, new(run.Summary)); !strings.Contains(run.Hint(err), "hone resume") {
		t.Errorf("got %v with the hint %q", err, run.Hint(err))
	}
	open(t, dir, run.Options{})
	if err := run.ReadResult(dir, new(run.Summary)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("once resumed: got %v", err)
	}
}
