package search_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/search"
	"hone/strategies/prompts"
)

// released copies a folder that a release wrote, and returns its settings and a count of the target's new calls.
// The folders under testdata must never be written again.
func released(t *testing.T, name string) (dir string, config search.Config, calls *atomic.Int64) {
	t.Helper()
	dir, calls = t.TempDir(), new(atomic.Int64)
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format-1", name))); err != nil {
		t.Fatal(err)
	}
	target := *toyTarget
	target.Provider = providerFunc(func(req llm.Request) (llm.Reply, error) {
		calls.Add(1)
		return toyTarget.Provider.Complete(context.Background(), req)
	})
	algorithm, _, _ := strings.Cut(name, "-")
	return dir, search.Config{
		Examples: coughs(dataset.Criterion{Text: "Says at what point a visit is needed.", Points: 5}),
		Seeds:    []prompts.Prompt{{Name: "mine", Text: "You are a nurse. Be kind."}},
		Targets:  []*llm.Model{&target}, Judges: []*llm.Model{toyJudge}, Writer: toyWriter,
		Algorithm: search.Algorithm(algorithm), Holdout: 10,
	}, calls
}

func readResult(t *testing.T, dir string) *search.Result {
	t.Helper()
	result, err := search.ReadResult(dir)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFinishedSearchesOfFormat1OpenWhole(t *testing.T) {
	t.Parallel()
	sinceAdded := cmp.Options{
		cmpopts.IgnoreFields(
			search.TargetResult{},
			"Rounds",
			"PromptFile",
			"CandidateFile",
			"BaselineFile",
			"Notes",
			"Edits",
		),
		cmpopts.IgnoreFields(search.Holdout{}, "LengthAdjusted"),
	}
	for name, use := range map[string]search.Side{
		"directives": search.UseCandidate, "capo": search.UseCandidate, "directives-worse": search.UseBaseline,
	} {
		dir, config, _ := released(t, name)
		want, answers := readResult(t, dir), readFile(t, dir, evaluator.EvaluationsFile)
		got := mustRun(t, dir, config, budget.Amount{})
		if diff := cmp.Diff(
			want.Results,
			got.Results,
			sameResults,
			sinceAdded,
		); diff != "" ||
			got.Spent.Calls != want.Spent.Calls {
			t.Errorf("%s, after %d more calls:\n%s", name, got.Spent.Calls-want.Spent.Calls, diff)
		}
		if want.Results[0].Recommendation.Use != use || readFile(t, dir, evaluator.EvaluationsFile) != answers {
			t.Errorf("%s: recommends %+v, or its answers have changed", name, want.Results[0].Recommendation)
		}
		checkHandedOver(t, dir, got.Results[0], want.Results[0].Prompt)

		extended := mustRun(t, dir, config, budget.Amount{Evaluations: 240}).Results[0]
		if extended.Search.Evaluations <= want.Results[0].Search.Evaluations ||
			!strings.Contains(extended.Candidate, addition) {
			t.Errorf(
				"%s: extended to %d evaluations, and offers %q",
				name,
				extended.Search.Evaluations,
				extended.Candidate,
			)
		}
	}
}

func TestKilledSearchesOfFormat1GoOnWithinTheirCap(t *testing.T) {
	t.Parallel()
	// Each was killed at the target's 52nd answer in the search, or at its 14th of 20 in the confirmation.
	for _, name := range []string{
		"directives-killed-searching", "capo-killed-searching", "directives-killed-confirming",
	} {
		dir, config, calls := released(t, name)
		before := readResult(t, dir).Results[0]
		mostAnswers := int64(120 - before.Search.Evaluations)
		if strings.HasSuffix(name, "confirming") {
			mostAnswers = 7
		}
		result := mustRun(t, dir, config, budget.Amount{})
		got := result.Results[0]
		if result.Spent.Evaluations > 120 || calls.Load() > mostAnswers ||
			got.Search.Evaluations < before.Search.Evaluations {
			t.Errorf("%s: spent %v, on %d new answers", name, result.Spent.Amount, calls.Load())
		}
		if h := got.Holdout; h == nil || h.N != 10 || h.Verdict != search.Better {
			t.Errorf("%s: held out %+v", name, h)
		}
	}
}
