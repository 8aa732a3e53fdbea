package configs

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/run"
)

func saveAndRead(t *testing.T, c *Config, dir string) *Saved {
	t.Helper()
	if err := run.WriteFile(dir, SavedFile, func(w io.Writer) error { return c.Save(w, "search", dir) }); err != nil {
		t.Fatal(err)
	}
	saved, err := ReadSaved(dir)
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestSavedSettingsComeBackTheSame(t *testing.T) {
	dir := t.TempDir()
	c := mustLoadText(t,
		cleanFile+"  - {name: '1.0', provider: vllm, price: 0, temperature: 0, timeout: 90s}\nlength_penalty: 0",
		"--data", filepath.Join(dir, "main"), "--prompts", "concise,elsewhere")
	if diff := cmp.Diff(*c, saveAndRead(t, c, dir).Settings, sameSettings); diff != "" {
		t.Error(diff)
	}

	moved := dir + "-moved"
	if err := os.Rename(dir, moved); err != nil {
		t.Fatal(err)
	}
	saved, err := ReadSaved(moved)
	if err != nil || string(saved.Settings.Data) != filepath.Join(moved, "main") {
		t.Errorf("a file inside a moved run is at %v (%v)", saved, err)
	}
}

func TestResumeKeepsWhatFlagsOverruled(t *testing.T) {
	const file = "{seed: 1, concurrency: 1, budget: 50, max_words: 10}"
	saved := saveAndRead(t, mustLoadText(t, file, "--seed", "2", "--concurrency", "2", "--budget", "5"), t.TempDir())
	path := writeFile(t, filepath.Join(t.TempDir(), DefaultFile),
		"{seed: 1, concurrency: 3, budget: 50, max_words: 20}")

	got, unheeded, err := saved.Resume(path, parseFlags(t, "--budget", "9calls"))
	if err != nil {
		t.Fatal(err)
	}
	want := &Config{
		Seed: 2, Concurrency: 3, Budget: Budget{USD: 5, Calls: 9}, MaxWords: 20,
	}
	if diff := cmp.Diff(want, got, sameSettings); diff != "" || unheeded.USD != 50 {
		t.Errorf("unheeded %+v\n%s", unheeded, diff)
	}
}

func TestToolServersThatARunDoesNotUseAreNotSaved(t *testing.T) {
	c := mustLoadText(t, "forecast: {servers: [{name: a, url: 'http://127.0.0.1:1/?key=secret'}]}")
	if servers := saveAndRead(t, c, t.TempDir()).Settings.Servers; servers != nil {
		t.Errorf("saved %v", servers)
	}
}
