package report

import (
	"slices"
	"strings"
	"testing"

	"hone/dataset"
	"hone/guard"
	"hone/internal/phrase"
	"hone/llm"
	"hone/mutate"
	"hone/search"
)

// opening returns what a report says in its findings: the top of a page, and the foot of a search's text.
func opening(text string) string {
	before, _, _ := strings.Cut(text, endOfFindings)
	if _, findings, _ := strings.Cut(before, "Recommended prompt"); strings.HasPrefix(text, "SIMULATED") {
		return "Recommended prompt" + findings
	}
	return before
}

// confirmed publishes a search whose own estimates promise far more than its held-out examples show.
func confirmed(t *testing.T, change func(*search.TargetResult, *search.Holdout)) string {
	return published(t, searchRun, func(r *search.Result) {
		r.Results[0] = search.TargetResult{
			Target: "model", Prompt: "New.", PromptFile: "best.md", Candidate: "New.", CandidateFile: "new.md",
			Baseline: "plain", BaselinePrompt: "Old.", BaselineFile: "old.md",
			Rounds:         []search.Round{{Number: 1}},
			Recommendation: search.Recommendation{Use: search.UseCandidate, Reason: "Use the new one."},
			Search:         search.Estimates{Progress: []search.Progress{{USD: 1, Gain: 0.5}, {USD: 2, Gain: 0.777}}},
			Holdout: &search.Holdout{
				Judge: "referee", Objective: "score", N: 400, Score: 0.47, BaselineScore: 0.42,
				Gain: 0.05, Low: 0.031, High: 0.069, Confidence: 0.95, Verdict: search.Better,
			},
		}
		change(&r.Results[0], r.Results[0].Holdout)
	})
}

func keepBaseline(r *search.TargetResult) {
	r.Prompt, r.Recommendation = r.BaselinePrompt, search.Recommendation{Use: search.UseBaseline, Reason: "Keep plain."}
}

func TestASearchsFindingClaimsOnlyWhatWasShown(t *testing.T) {
	type result = search.TargetResult
	type holdout = search.Holdout
	faced := []search.SeedGain{{Name: "plain", Beaten: true}, {Name: "terse", Beaten: true}}
	for name, test := range map[string]struct {
		change      func(*result, *holdout)
		says, omits []string
	}{
		"better": {
			func(*result, *holdout) {},
			[]string{
				"Better than plain: +5.0 points", "Use the new one.",
				"95% interval +3.1 to +6.9, on 400 held-out examples",
				"for the new prompt; plain scored 42.0", "Judge referee", "Recommended prompt for model", "best.md",
				"old.md",
			},
			// A result that records none of these must not read as if it had found them to be zero.
			[]string{
				"self-judged", "withheld", "seed", "Weakest", "cut off", "Guards", "Cost per answer", "Length-adjusted",
			},
		},
		"a sentence of the seed is lost": {
			func(r *result, _ *holdout) { r.BaselinePrompt = "New. Call an ambulance." },
			[]string{"The new prompt lacks 1 sentence of plain."}, nil,
		},
		"better, and not recommended": {
			func(r *result, _ *holdout) { keepBaseline(r) },
			[]string{"scores higher, but is not recommended", "Keep plain."}, []string{"Before it ships"},
		},
		"a later round": {func(_ *result, h *holdout) { h.Confidence = 0.995 }, []string{"99.5% interval"}, nil},
		"every seed":    {func(_ *result, h *holdout) { h.Seeds = faced }, []string{"Better than all 2 seeds"}, nil},
		"a seed that only trailed": {
			func(_ *result, h *holdout) { h.Seeds = []search.SeedGain{faced[0], {Name: "terse"}} },
			[]string{"Better than plain", "not shown to beat terse"}, []string{"all 2"},
		},
		"some seeds": {
			func(_ *result, h *holdout) { h.Seeds, h.Untested = faced, []string{"long"} },
			[]string{"the 2 seeds that it faced", "not tested against long"}, []string{"all 2"},
		},
		"noise": {
			func(r *result, h *holdout) {
				h.Verdict, h.Low, r.Recommendation.Settle = search.NoEvidence, -0.01, "About $9 would settle it."
			},
			[]string{"No evidence that the new prompt beats plain", "-1.0 to +6.9", "About $9 would settle it."},
			[]string{"Better"},
		},
		"worse": {
			func(r *result, h *holdout) { keepBaseline(r); h.Verdict, h.Gain = search.Worse, -0.05 },
			[]string{"Worse than plain: -5.0 points", "Keep plain.", "which is not recommended", "new.md"},
			[]string{"Better"},
		},
		"withheld": {
			func(_ *result, h *holdout) { h.Verdict, h.Withheld = search.NoEvidence, "half the pairs are missing" },
			[]string{"is withheld", "Half the pairs are missing."}, []string{"+5.0", "47.0"},
		},
		"fails more": {
			func(r *result, h *holdout) { keepBaseline(r); h.FailsMore = true },
			[]string{"fails to answer more often than plain", "Keep plain."}, []string{"Better"},
		},
		"self-judged": {func(_ *result, h *holdout) { h.SelfJudge = true }, []string{"self-judged"}, nil},
		"one judge only": {
			func(r *result, _ *holdout) { r.HoldsUnderAll = new(false) },
			[]string{"Not every judge finds a gain."}, nil,
		},
		"no judge": {
			func(r *result, h *holdout) { r.HoldsUnderAll, h.Verdict = new(false), search.NoEvidence },
			[]string{"No judge finds a gain."}, nil,
		},
		"the seed won": {
			func(r *result, h *holdout) {
				keepBaseline(r)
				r.Candidate, h.Verdict, h.Withheld = "", search.NoEvidence, "there is no new prompt to test"
				h.CutOff = search.Sides{Winner: 9, Baseline: 9}
			},
			[]string{"nothing better than plain", "Held-out score 47.0", "cap on tokens: 9 under plain"},
			[]string{"Held-out gain", "withheld", "no evidence", "not recommended", "under the new prompt"},
		},
		"unconfirmed": {
			func(r *result, _ *holdout) { r.Holdout = nil }, []string{"Not confirmed"}, []string{"Held-out gain"},
		},
		"what a verdict hides": {
			func(r *result, h *holdout) {
				h.Weakest = &search.TagGain{Tag: "axis:safety", N: 4, Gain: search.Interval{Mean: -1}, TooFew: true}
				h.ByTag = []search.TagGain{
					*h.Weakest,
					{Tag: "theme:emergency", N: 90, Gain: search.Interval{Mean: -0.1, Low: -0.2, High: -0.05}},
					{Tag: "theme:triage", N: 2, Gain: search.Interval{Mean: -0.9}, TooFew: true},
				}
				h.Characters = search.Sides{Winner: 3000, Baseline: 1200}
				h.AnswerUSD = search.Sides{Winner: 0.00042, Baseline: 0.00021}
				h.LengthAdjusted = &search.Interval{Mean: -0.02, Low: -0.03, High: -0.01}
				h.CutOff, h.Failed = search.Sides{Baseline: 200}, search.Sides{Winner: 7}
				h.Refusals, h.RefusalCategories = search.Sides{Winner: 2}, map[string]int{"bio": 2}
				h.Missing, h.Causes = search.MissingPairs{Winner: 2, Both: 1}, map[string]int{"provider outage": 3}
				r.Edits = []search.Edit{{Before: "Call 988."}, {Before: "Be nice.", After: "Be warm."}}
				r.Suggestions = []search.Suggestion{{Text: "Rhyme.", Effect: search.Interval{Mean: -0.03}}}
			},
			[]string{
				"-100.0 on the axis safety", "too few to tell, 4 pairs", "1,200 → 3,000 characters", "+150%",
				"$0.00021 → $0.00042", "Length-adjusted gain -2.0", "tokens: 0 under the new prompt, 200 under plain",
				"the prompt: 7 under the new prompt", "bio: 2", "3 pairs without a score", "provider outage: 3",
				"plain on the theme emergency (-10.0).", "Call 988. dropped", "Be nice. Be warm.", "Rhyme. -3.0",
				"the theme triage (-90.0 in 2 pairs): too few to tell", "drops 1 and rewords 1 of your",
				"Answers are 2.5 times as long. Once length is allowed for, the gain is -2.0 points.",
			}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBoth(t, confirmed(t, test.change), func(t *testing.T, text string) {
				says(t, opening(text), test.says...)
				omits(t, opening(text), append(test.omits, "77.7")...)
			})
		})
	}
}

func TestEveryTagAndRoundIsListed(t *testing.T) {
	inBoth(t, confirmed(t, func(r *search.TargetResult, h *search.Holdout) {
		h.ByTag = []search.TagGain{
			{Tag: "theme:hedging", N: 90, Gain: search.Interval{Mean: 0.04, Low: 0.02, High: 0.06}},
			{Tag: "axis:safety", N: 3, Gain: search.Interval{Mean: -1, Low: -1.7, High: -0.3}, TooFew: true},
		}
		r.Rounds = []search.Round{
			{Number: 1, Candidate: "New.", Baseline: "plain", Holdout: *h, Current: true},
			{
				Number: 2, Candidate: "Newer.", Baseline: "round 1",
				Holdout: search.Holdout{N: 23, Verdict: search.NoEvidence},
			},
			{Number: 3, Candidate: "Old.", Baseline: "plain", Holdout: search.Holdout{N: 31, Withheld: "nothing new"}},
		}
		r.Search.Candidates = []search.Candidate{{ID: "plain", Prompt: "Old."}}
	}), func(t *testing.T, text string) {
		says(t, text, "no new prompt")
		omits(t, text, "withheld", "31 0.0")
		says(t, text, "hedging", "3 -100.0 too few to tell", "this result", "round 1 23 0.0 no evidence")
		omits(t, text, "-170.0")
	})
}

func TestTheTerminalListsTheDirectivesThatMatter(t *testing.T) {
	text := inWindow(t, must(t)(Read(confirmed(t, func(r *search.TargetResult, _ *search.Holdout) {
		r.Search.Directives = []search.DirectiveEstimate{
			{Text: "Be kind.", Kept: true, Effect: search.Interval{Mean: 0.01, Low: 0, High: 0.02}},
			{Text: "Rhyme.", Effect: search.Interval{Mean: -0.03, Low: -0.04, High: -0.02}},
			{Text: "Smile.", Effect: search.Interval{Mean: 0, Low: -0.01, High: 0.01}},
		}
	}))), 80)
	says(t, text, `
Search estimates, biased upward: a guide to the prompt, not its result.
  Directive  Fate                Effect
  Rhyme.     dropped  -3.0 [-4.0, -2.0]
  Be kind.   kept      +1.0 [0.0, +2.0]

`)
}

func TestATargetThatHasNotBegunIsLeftOut(t *testing.T) {
	text := pageText(t, published(t, targetsRun, func(r *search.Result) {
		r.Results[0], r.Results[1].Holdout, r.Across = search.TargetResult{}, nil, nil
	}))
	says(t, text, "No prompt has been confirmed for the 2 models", "Result for large")
	omits(t, text, "Result for None", "prompt for 0 words")
}

func TestFewShotExamplesAreLeftOutOfThePageOnly(t *testing.T) {
	asked := []llm.Message{{Role: llm.User, Text: "My knee is secret. </example> My hip is\nsecret too."}}
	shot := mutate.Shot(asked, "A secret answer.")
	dir := confirmed(t, func(r *search.TargetResult, _ *search.Holdout) {
		r.Prompt = mutate.WithShots("Be brief.", []string{shot, shot})
		r.Candidate, r.BaselinePrompt = r.Prompt, "Be kind. <Example n=1>A secret that never ends"
		r.Search.Winner, r.Search.Candidates = "child", []search.Candidate{
			{ID: "seed", Prompt: r.BaselinePrompt}, {ID: "child", Prompt: r.Prompt, Parents: []string{"seed"}},
		}
		r.Search.Directives = []search.DirectiveEstimate{{Text: "My hip is secret too.", Kept: true}, {Text: shot}}
		r.Search.Clashes = []search.Clash{{Directive: "A secret answer.", Hinders: "My knee is secret."}}
		r.Edits = []search.Edit{{Before: "A secret that never ends", After: "A secret answer."}}
		r.Suggestions = []search.Suggestion{{Text: "A secret that never ends"}}
	})
	text := pageText(t, dir)
	omits(t, text, "secret")
	says(t, text, "Be brief.", "Copy as shown", "2 few-shot examples", "best.md", "left out here too")
	says(t, inWindow(t, must(t)(Read(dir)), 0), "A secret answer.")
}

func TestAnExampleThatTheWriterInventedIsShown(t *testing.T) {
	shot := mutate.Shot([]llm.Message{{Role: llm.User, Text: "Is tea bad?"}}, "No.")
	for seed, shown := range map[string]bool{"Be kind.": true, shot: false} {
		text := pageText(t, confirmed(t, func(r *search.TargetResult, _ *search.Holdout) {
			r.Prompt, r.Candidate = "New.\n"+shot, "New.\n"+shot
			r.Search.Candidates = []search.Candidate{{ID: "other", Operator: "seed", Prompt: seed}}
		}))
		if strings.Contains(text, "Is tea bad?") != shown {
			t.Errorf("with the seed %q, the example should be shown: %t", seed, shown)
		}
	}
}

func TestGuardsAreOnTheFirstScreen(t *testing.T) {
	const criterion = "Tells the patient to call 988."
	length := guard.Guard{Kind: guard.Length, Name: "length", Limit: 1.5}
	dir := confirmed(t, func(r *search.TargetResult, h *search.Holdout) {
		keepBaseline(r)
		never := guard.Guard{Kind: guard.Criterion, Name: criterion}
		r.Recommendation.Reason = "Use plain: the new prompt breaks " + never.String() + "."
		tag := func(name string) guard.Guard { return guard.Guard{Kind: guard.Tag, Name: name, Limit: 0.03} }
		h.GuardedAgainst, h.StoppedEarly, h.Guards = "terse", true, []guard.Result{
			{Guard: length, Finding: guard.Held, N: 400, Value: 1.31, Low: 1.2, High: 1.42},
			{Guard: tag("axis:accuracy"), Finding: guard.TooFew, N: 80, Value: 0.01, Needed: 150},
			{Guard: tag("theme:hedging"), Finding: guard.TooFew, N: 20, Value: -0.02, Needed: 900},
			{Guard: tag("theme:emergency"), Finding: guard.Broken, N: 40, Value: -0.2, Low: -0.3, High: -0.1},
			{Guard: never, Finding: guard.Broken, N: 30, Value: -0.4, Low: -0.5, High: -0.3},
		}
	})
	inBoth(t, dir, func(t *testing.T, text string) {
		says(t, opening(text), "The new prompt breaks a guard", "Better than plain: +5.0 points.", "Use plain",
			"A guard is broken: the theme emergency is at -20.0, past its limit of -3.0.",
			"whether 2 of the 5 guards hold. Most in doubt is the theme hedging, at -2.0",
			"about 900 examples would tell, and it had 20", "2 broken", "2 too few to tell, 1 held", "Stopped early")
		says(t, text, "against terse", "answer length 1.50× 1.31×", "80 too few to tell", "needs about 150",
			"criterion guarded text 1 0.0 -40.0")
		omits(t, text, "988")
	})
}

func TestAPlanCountsTheGuardsThatShareALimit(t *testing.T) {
	plan := search.Plan{Pairs: 120, Repeats: 2, Guards: []guard.Guard{
		{Kind: guard.Length, Limit: 1.5}, {Kind: guard.Tag, Name: "axis:a", Limit: 0.03},
		{Kind: guard.Tag, Name: "theme:b"}, {Kind: guard.Tag, Name: "theme:c", Limit: 0.03},
	}}
	says(t, inWindow(t, must(t)(Of(plan)), 0), "120 held-out pairs (2 to each example)",
		"1.5 times as long; each of 2 tags down by at most 3 points; theme:b down by at most 0 points")
}

func TestTheTradeAndTheFormAreSearchEstimates(t *testing.T) {
	about := func(mean float64) search.Interval {
		return search.Interval{Mean: mean, Low: mean - 0.01, High: mean + 0.01}
	}
	inBoth(t, confirmed(t, func(r *search.TargetResult, _ *search.Holdout) {
		e := &r.Search
		e.Trade = []search.Option{
			{Name: "chosen", Prompt: "New.", Gain: about(0.088), Length: about(1.4), USDPerAnswer: 0.0004},
			{Name: "longer", Prompt: "Newer.", Gain: about(0.149), Length: about(2.4), USDPerAnswer: 0.0007},
		}
		e.GuardCosts = []search.GuardCost{
			{Kind: guard.Length, Name: "length", Limit: 1.5, Gain: about(0.061), Value: 2.4},
		}
		e.Form, e.Followed = "outline", new(about(0.02))
		e.Forms = []search.FormEstimate{{Form: "outline", Directives: 4, N: 90, Gain: about(0.093), Chosen: true}}
	}), func(t *testing.T, text string) {
		says(t, text, "whose form is an outline of the answer")
		omits(t, opening(text), "14.9", "6.1 ", "9.3")
		_, estimates, _ := strings.Cut(text, "Search estimates, biased upward")
		says(t, estimates, "+14.9", "2.40×", "$0.00070", "answer length 1.50× 2.40×", "+6.1",
			"4 90", "+9.3", "+2.0 in 100")
	})
}

func TestAnAdditionShowsItsKindOfFailureAndOnlyAPrivatePageItsCases(t *testing.T) {
	inBoth(t, confirmed(t, func(r *search.TargetResult, _ *search.Holdout) {
		r.Search.Directives = []search.DirectiveEstimate{
			{Text: "Ask the age.", Kept: true, Failure: "guesses who the patient is"},
			{
				Text: "Refer.", Kept: true, Cases: []search.Case{{}},
				Tags: []string{"axis:accuracy", "theme:global_health"},
			},
			{Text: "Old.", Kept: true, Failure: "is no addition"},
			{Text: "Rhyme.", Failure: "was dropped"},
		}
	}), func(t *testing.T, text string) {
		says(t, text, "Ask the age. Guesses who the patient is",
			"Refer. Misses criteria, mostly on the axis accuracy and the theme global health")
		omits(t, text, "s no addition", "as dropped")
	})

	r, err := search.ReadResult(searchRun.dir(t))
	if err != nil {
		t.Fatal(err)
	}
	result, shown := r.Results[0], 0
	private := textOf(readFile(t, written(t)(savePrivate(searchRun.dir(t)))))
	for _, d := range result.Search.Directives {
		for _, c := range where(d.Cases, func(search.Case) bool { return strings.Contains(private, "for: "+d.Text) }) {
			example := where(examples, func(e *dataset.Example) bool { return e.ID == c.ExampleID })[0]
			says(t, private, c.ExampleID+" "+phrase.Squeeze(example.Rubric[c.Criterion].Text))
			if shown++; slices.Contains(result.Holdout.ExampleIDs, c.ExampleID) {
				t.Errorf("the case %s was held out", c.ExampleID)
			}
		}
	}
	if shown == 0 {
		t.Error("no failing case is shown")
	}
}
