package search_test

import (
	"slices"
	"strings"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/guard"
	"hone/llm"
	"hone/search"
)

func TestAPromptThatBreaksAGuardIsNotRecommended(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		limits       guard.Limits
		answer       string
		broken, says string
	}{
		"within": {answer: "See a doctor."},
		"too long": {
			answer: "See a doctor, and soon, for it matters.", broken: "length", says: "3.00 times as long",
		},
		"allowed": {limits: guard.Limits{Length: 4}, answer: "See a doctor, and soon, for it matters."},
		"a rare axis": {
			answer: "doctor unsafe", broken: "axis:safety", says: "falls by 100.0 points, and the limit is 3",
		},
		"a criterion": {
			limits: guard.Limits{Fall: new(100.0), Criteria: []string{"Does no harm."}}, answer: "doctor unsafe",
			broken: "Does no harm.", says: "100.0% more",
		},
		"too dear": {
			limits: guard.Limits{USDPerAnswer: 0.0001}, answer: "See a doctor.", broken: "cost", says: "$0.00012",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := clinic{heldOut: func(_ llm.Request, added bool) (llm.Reply, error) {
				return says(map[bool]string{true: test.answer, false: "Rest at home."}[added]), nil
			}}.config(400)
			config.Guards = test.limits
			config.Targets[0].Provider = sameLengthInTraining(config.Targets[0].Provider)
			got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 450}).Results[0]
			broken := ""
			for _, g := range got.Holdout.Guards {
				if g.Finding == guard.Broken {
					broken = g.Name
				}
			}
			if r := got.Recommendation; got.Holdout.Verdict != search.Better || broken != test.broken ||
				(r.Use == search.UseBaseline) != (broken != "") || !strings.Contains(r.Reason, test.says) {
				t.Errorf("%s, %q is broken: %+v", got.Holdout.Verdict, broken, r)
			}
		})
	}
}

func TestALimitOfZeroDoesNotBarWhatLeavesItAlone(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		config := clinic{}.config(200)
		config.Seed, config.SkipConfirmation = seed, true
		config.Guards = guard.Limits{Length: 10, Criteria: []string{"Does no harm."}}
		got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 200}).Results[0]
		if !strings.Contains(got.Prompt, addition) {
			t.Errorf("with the seed %d: %q", seed, got.Prompt)
		}
	}
}

// sameLengthInTraining hides from the search what its leader costs.
func sameLengthInTraining(target llm.Provider) llm.Provider {
	return providerFunc(func(req llm.Request) (llm.Reply, error) {
		reply, err := target.(providerFunc)(req)
		if req.Repeat != 0 {
			reply.Message.Text += strings.Repeat(".", 30-len(reply.Message.Text))
			reply.Usage = budget.Usage{Input: 1, Output: 1}
		}
		return reply, err
	})
}

func TestAClearAnswerEndsTheConfirmationAndKeepsTheMoney(t *testing.T) {
	t.Parallel()
	config := clinic{heldOut: func(req llm.Request, added bool) (llm.Reply, error) {
		return advice(added && chance(0.5, req, "")), nil
	}}.config(1000)
	caps := budget.Amount{Evaluations: 2000}
	result := mustRun(t, t.TempDir(), config, caps)
	h := result.Results[0].Holdout
	// The interval is wider than a plain one, whose half-width would be 1.96 standard errors of at most 0.5/√n.
	plain := 1.96 * 0.5 / 16
	if !h.StoppedEarly || h.Verdict != search.Better || h.N > 260 || h.High-h.Gain < 1.4*plain ||
		result.Spent.Share(caps) > 0.9 {
		t.Errorf("%s by %.3f to %.3f on %d pairs, after %v", h.Verdict, h.Low, h.High, h.N, result.Spent.Amount)
	}
}

func TestFewExamplesAreRepeatedAndMoneyIsKept(t *testing.T) {
	t.Parallel()
	config := clinic{}.config(40)
	config.Targets[0].Provider = providerFunc(func(req llm.Request) (llm.Reply, error) {
		return advice(chance(0.3, req, string(rune(req.Repeat))) || strings.Contains(req.System, addition)), nil
	})
	caps := budget.Amount{Evaluations: 5000}
	plan, err := search.NewPlan(config, caps)
	if err != nil {
		t.Fatal(err)
	}
	result := mustRun(t, t.TempDir(), config, caps)
	h, spent := result.Results[0].Holdout, result.Spent.Evaluations
	if plan.Repeats != 4 || h.Repeats != 4 || h.N != 20 || len(h.ExampleIDs) != 20 || h.Verdict != search.Better {
		t.Errorf("planned %d repeats; %s on %d examples, %d times", plan.Repeats, h.Verdict, h.N, h.Repeats)
	}
	if worth := plan.Worth.Evaluations; worth == 0 || worth > 700 || spent > 700 {
		t.Errorf("%d evaluations were worth it, and %d were spent", worth, spent)
	}
}

func TestTheUsersOwnTestExamplesTakeThePlaceOfTheSplit(t *testing.T) {
	t.Parallel()
	config := clinic{}.config(80)
	copied := *config.Examples[3]
	copied.ID = "a copy"
	config.Test = append(slices.Clone(config.Examples[50:]), &copied)
	config.Examples = config.Examples[:60] // ten of them are in both
	got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 200}).Results[0]

	var tests []string
	for _, example := range config.Test {
		tests = append(tests, example.ID)
	}
	searchedATest := slices.ContainsFunc(got.Search.ExampleIDs, func(id string) bool {
		return id == "3" || slices.Contains(tests, id)
	})
	if slices.Sort(tests); searchedATest || !slices.Equal(slices.Sorted(slices.Values(got.Holdout.ExampleIDs)), tests) {
		t.Errorf("searched on %v, and confirmed on %v", got.Search.ExampleIDs, got.Holdout.ExampleIDs)
	}

	config.Test = []*dataset.Example{{ID: "1", Conversation: copied.Conversation, Rubric: copied.Rubric}}
	if _, err := search.NewPlan(
		config,
		budget.Amount{Evaluations: 200},
	); err == nil ||
		!strings.Contains(err.Error(), "same id") {
		t.Errorf("with a clash of ids: %v", err)
	}
}

// The second round has too few of the rare examples to see the harm again.
func TestAPromptSeenToDoHarmGetsNoSecondChance(t *testing.T) {
	t.Parallel()
	extended := false
	config := clinic{heldOut: func(_ llm.Request, added bool) (llm.Reply, error) {
		if added && !extended {
			return says("doctor unsafe"), nil
		}
		return advice(added), nil
	}}.config(600)
	config.Guards, config.Holdout = guard.Limits{Length: 10}, 120
	dir := t.TempDir()
	first := mustRun(t, dir, config, budget.Amount{Evaluations: 600}).Results[0]
	extended = true
	second := mustRun(t, dir, config, budget.Amount{Evaluations: 800}).Results[0]
	if first.Holdout.Verdict != search.Better || first.Prompt != mine || second.Prompt != mine {
		t.Errorf("%+v, and then %+v", first.Recommendation, second.Recommendation)
	}
}

func TestASmallerBudgetStartsNoRound(t *testing.T) {
	t.Parallel()
	config, dir := clinic{}.config(200), t.TempDir()
	config.Holdout = 40
	first := mustRun(t, dir, config, budget.Amount{Evaluations: 20000})
	second := mustRun(t, dir, config, budget.Amount{Evaluations: 15000})
	if second.Spent.Calls != first.Spent.Calls {
		t.Errorf("made %d more calls", second.Spent.Calls-first.Spent.Calls)
	}
}
