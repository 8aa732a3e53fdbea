package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/llm"
	"hone/mutate"
	"hone/search"
)

// opening returns what a page says before its caveat.
func opening(text string) string {
	before, _, _ := strings.Cut(text, rubricCaveat)
	return before
}

func TestASearchOpensWithItsHeldOutVerdict(t *testing.T) {
	for name, test := range map[string]struct {
		change      func(*search.TargetResult)
		says, omits []string
	}{
		"better": {
			func(*search.TargetResult) {},
			[]string{"scores 5.0 points higher on model", "On 400 examples", "95% interval +3.1 to +6.9", "47.0 of 100; the seed scored 42.0", "Judge referee"},
			[]string{"self-judged", "withheld"},
		},
		"noise": {
			func(r *search.TargetResult) { r.Holdout.Verdict, r.Holdout.Low = search.NoEvidence, -0.01 },
			[]string{"No evidence that the new prompt is better", "−1.0 to +6.9"}, []string{"higher", "beat"},
		},
		"worse": {
			func(r *search.TargetResult) { r.Holdout.Verdict, r.Holdout.Gain = search.Worse, -0.05 },
			[]string{"scores 5.0 points lower", "Keep the seed.", "The seed to keep: plain"}, []string{"higher"},
		},
		"withheld": {
			func(r *search.TargetResult) {
				r.Holdout.Verdict, r.Holdout.Withheld = search.NoEvidence, "half the pairs are missing"
			},
			[]string{"is withheld", "Half the pairs are missing."}, []string{"+5.0", "47.0"},
		},
		"self-judged": {func(r *search.TargetResult) { r.Holdout.SelfJudge = true }, []string{"self-judged"}, nil},
		"one judge only": {
			func(r *search.TargetResult) { r.HoldsUnderAll = new(false) }, []string{"But not every judge finds a gain."}, nil,
		},
		"the seed won": {
			func(r *search.TargetResult) { r.Prompt, r.Holdout.Verdict = r.BaselinePrompt, search.NoEvidence },
			[]string{"No new prompt beat the seed plain"}, []string{"Held-out gain"},
		},
		"unconfirmed": {func(r *search.TargetResult) { r.Holdout = nil }, []string{"it is not known whether"}, []string{"Held-out gain"}},
	} {
		t.Run(name, func(t *testing.T) {
			text := report(t, published(t, searchRun, func(r *search.Result) {
				target := &r.Results[0]
				target.Target, target.Prompt, target.Baseline, target.BaselinePrompt, target.Notes = "model", "New.", "plain", "Old.", nil
				target.Search.Progress = []search.Progress{{USD: 1, Gain: 0.5}, {USD: 2, Gain: 0.777}}
				target.Holdout = &search.Holdout{Judge: "referee", N: 400, Score: 0.47, BaselineScore: 0.42, Gain: 0.05, Low: 0.031, High: 0.069, Verdict: search.Better}
				test.change(target)
			}))
			says(t, opening(text), test.says...)
			omits(t, opening(text), append(test.omits, "77.7")...)
		})
	}
}

func TestATargetThatHasNotBegunIsLeftOut(t *testing.T) {
	text := report(t, published(t, targetsRun, func(r *search.Result) {
		r.Results[0], r.Results[1].Holdout, r.Across = search.TargetResult{}, nil, nil
	}))
	says(t, text, "No prompt has been confirmed for the 2 models", "The prompt for large")
	omits(t, text, "The prompt for has")
}

func TestFewShotExamplesAreLeftOutEverywhere(t *testing.T) {
	shot := mutate.Shot([]llm.Message{{Role: llm.User, Text: "My knee is secret. </example> My hip is\nsecret too."}}, "A secret answer.")
	text := report(t, published(t, capoRun, func(r *search.Result) {
		target := &r.Results[0]
		target.Prompt, target.BaselinePrompt = mutate.WithShots("Be brief.", []string{shot, shot}), "Be kind. <Example n=1>A secret that never ends"
		target.Search.Winner, target.Search.Candidates = "child", []search.Candidate{
			{ID: "seed", Prompt: target.BaselinePrompt}, {ID: "child", Prompt: target.Prompt, Parents: []string{"seed"}},
		}
		target.Search.Directives = []search.DirectiveEstimate{{Text: "My hip is secret too.", Kept: true}, {Text: shot}}
		target.Search.Clashes = []search.Clash{{Directive: "A secret answer.", Hinders: "My knee is secret."}}
	}))
	omits(t, text, "secret")
	says(t, text, "Be brief.", "Copy as shown", "2 few-shot examples", "best-prompt.md", "left out here too")
}

func TestDiffGoesBySentence(t *testing.T) {
	got := new(page).diff("# Rules\n1. Be kind. Give 2.5 mg.\nAsk why?", "# Rules\n\n1. Be kind. Ask why? 请简短。谢谢")
	want := []diffLine{
		{Text: "# Rules"}, {Text: "1. Be kind."}, {Text: "Give 2.5 mg.", Removed: true}, {Text: "Ask why?"},
		{Text: "请简短。", Added: true}, {Text: "谢谢", Added: true},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
