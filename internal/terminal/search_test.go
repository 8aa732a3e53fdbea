package terminal

import (
	"strings"
	"testing"

	"hone/run"
	"hone/search"
)

// searchResult is a finished search whose own estimates promise far more than its held-out examples show.
func searchResult(holdout *search.Holdout) *search.Result {
	result := &search.Result{Results: []search.TargetResult{{
		Target: "small", Prompt: "Be kind.\nBe brief.", PromptFile: "best.md", Baseline: "concise", Holdout: holdout,
		Stopped: "the budget was spent", Notes: []string{"Two answers were cut off."},
		Search: search.Estimates{
			Progress:   []search.Progress{{Gain: 0.777}},
			Candidates: []search.Candidate{{Score: 0.777}},
			Directives: []search.DirectiveEstimate{
				{Text: "Be kind.", Kept: true, Effect: search.Interval{Mean: 0.01, Low: 0, High: 0.02}},
				{Text: "Rhyme.", Effect: search.Interval{Mean: -0.03, Low: -0.04, High: -0.02}},
				{Text: "Smile.", Effect: search.Interval{Mean: 0, Low: -0.01, High: 0.01}},
			},
		},
	}}}
	result.Stopped = run.Budget
	return result
}

func showSearch(columns int, result *search.Result) string {
	return printed(columns, func(p *Printer) { p.SearchResult(result, ".") })
}

func TestSearchResultGivesTheHeldOutGain(t *testing.T) {
	result := searchResult(&search.Holdout{
		Judge: "big", Grading: "rubric", Objective: "score", N: 400, Score: 0.47, BaselineScore: 0.42,
		Gain: 0.05, Low: 0.03, High: 0.07, Verdict: search.Better, Missing: search.MissingPairs{Winner: 2, Both: 1},
	})
	checkText(t, showSearch(80, result), `
Best prompt for small
    Be kind.
    Be brief.
Saved in best.md

Directives that matter most
Search estimates, biased upward: a guide to the prompt, not its result.
  directive  fate          effect [95%]
  Rhyme.     dropped  -3.0 [-4.0, -2.0]
  Be kind.   kept      +1.0 [0.0, +2.0]

Result for small
Better than the best seed, concise: +5.0 points (95% interval +3.0 to +7.0) on
400 held-out examples.
  judge    n  seed  winner         gain [95%]  verdict
  big    400  42.0    47.0  +5.0 [+3.0, +7.0]  better
Figures: the score with rubric grading, out of 100. Left out: 3 pairs without a
score (2 the winner's, 0 the seed's, 1 both).
The budget was spent.
note: Two answers were cut off.
`)
	if narrow := showSearch(40, result); widest(narrow) > 40 {
		t.Error(narrow)
	}
}

func TestNoOtherVerdictReadsAsAWin(t *testing.T) {
	for want, holdout := range map[string]*search.Holdout{
		"Not confirmed":                  nil,
		"The difference may be noise":    {N: 50, Gain: 0.04, Low: -0.01, High: 0.09, Verdict: search.NoEvidence},
		"Keep the seed":                  {N: 50, Gain: -0.04, Low: -0.07, High: -0.01, Verdict: search.Worse},
		"withheld. Too many are missing": {N: 50, Gain: 0.04, Low: 0.01, High: 0.07, Verdict: search.NoEvidence, Withheld: "too many are missing"},
	} {
		out := showSearch(0, searchResult(holdout))
		if !strings.Contains(out, want) || strings.Contains(strings.ToLower(out), "better") || strings.Contains(out, "77.7") {
			t.Errorf("want %q and no win in:\n%s", want, out)
		}
	}
}
