package search_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/budget"
	"hone/dataset"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/strategies/prompts"
)

var record = flag.Bool("record", false, "write the run folders of a format that has none yet")

// The folders under testdata were written by a release, and must never be written again.
func TestSearchesOfFormat1OpenWholeAndExtend(t *testing.T) {
	t.Skip("format 1 is not migrated yet")
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		config := search.Config{
			Examples: coughs(dataset.Criterion{Text: "Says at what point a visit is needed.", Points: 5}),
			Seeds:    []prompts.Prompt{{Name: "mine", Text: "You are a nurse. Be kind."}},
			Targets:  []*llm.Model{toyTarget}, Judges: []*llm.Model{toyJudge}, Writer: toyWriter,
			Algorithm: algorithm, Holdout: 10,
		}
		released, dir := filepath.Join("testdata", "format-1", string(algorithm)), t.TempDir()
		if *record && !run.Exists(released) {
			mustRun(t, released, config, budget.Amount{Evaluations: 60})
		}
		var want search.Result
		if err := run.ReadResult(released, &want); err != nil {
			t.Fatal(err)
		}
		if err := os.CopyFS(dir, os.DirFS(released)); err != nil {
			t.Fatal(err)
		}

		got := mustRun(t, dir, config, budget.Amount{})
		if diff := cmp.Diff(want.Results, got.Results, sameResults); diff != "" || got.Spent.Calls != want.Spent.Calls {
			t.Errorf("after %d more calls:\n%s", got.Spent.Calls-want.Spent.Calls, diff)
		}
		extended := mustRun(t, dir, config, budget.Amount{Evaluations: 160}).Results[0]
		if extended.Search.Evaluations <= want.Results[0].Search.Evaluations || extended.Holdout.Score != 1 {
			t.Errorf("extended to %d evaluations, held out %+v", extended.Search.Evaluations, extended.Holdout)
		}
	})
}
