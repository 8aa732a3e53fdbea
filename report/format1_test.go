package report

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hone/internal/phrase"
	"hone/run"
	"hone/search"
)

// The first release recorded these folders. Their results lack every field that was added since.
const (
	recordedRuns  = "../cmd/hone/testdata/format-1.zip"
	recordedWorse = "../search/testdata/format-1/directives-worse"
)

func TestEveryKindOfFormat1HasAReport(t *testing.T) {
	archive, err := zip.OpenReader(recordedRuns)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	dir := t.TempDir()
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"search": "An earlier release made this result", "demo": "Held-out gain", "search-killed": "None yet",
		"forecast": "Where the score was lost", "compare": "Scores", "grade": "Scores", "generate": "ready to grade",
		"compare-killed": "There is no result yet", "audit": "Among the experts",
	} {
		t.Run(name, func(t *testing.T) {
			inBoth(t, filepath.Join(dir, name), func(t *testing.T, text string) {
				says(t, text, want)
				omits(t, text, "NaN", "%!", " 0% interval", "Cost per answer", "Length-adjusted gain",
					"Better than all")
			})
		})
	}
}

func TestAFormat1SearchThatDidWorseRecommendsItsBaseline(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(recordedWorse)); err != nil {
		t.Fatal(err)
	}
	var stored search.Result
	if err := run.ReadResult(dir, &stored); err != nil {
		t.Fatal(err)
	}
	old := stored.Results[0]
	inBoth(t, dir, func(t *testing.T, text string) {
		says(t, text, "Worse than "+old.Baseline+": "+phrase.Gain(old.Holdout.Gain), "Use "+old.Baseline)
	})
	// The file that is named best still holds the loser, and must not pass for the recommended prompt's.
	text := strings.ReplaceAll(phrase.Squeeze(inWindow(t, must(t)(Read(dir)), 0)), dir+string(filepath.Separator), "")
	says(t, text,
		old.Target+" "+phrase.Squeeze(old.BaselinePrompt)+" The new prompt, which is not recommended: best-prompt.md")
	omits(t, text, "Saved in")
}
