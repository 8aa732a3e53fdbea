package search_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/strategies/prompts"
)

const (
	mine     = "You are a nurse."
	addition = "Say when to seek care."
)

// clinic is a scripted world. Its writer proposes one sentence, which always helps on training examples.
// The judge finds the criterion on care met when the answer has "doctor", and that on safety unless it has "unsafe".
type clinic struct {
	// heldOut answers in a confirmation. By default it does as in training.
	heldOut func(req llm.Request, added bool) (llm.Reply, error)
	// verdict may replace the judge's.
	verdict func(met bool) bool
	served  func() string
}

type providerFunc func(llm.Request) (llm.Reply, error)

func (f providerFunc) Complete(_ context.Context, req llm.Request) (llm.Reply, error) { return f(req) }

func says(text string) llm.Reply {
	return llm.Reply{
		Message: llm.Message{Role: llm.Assistant, Text: text}, Finish: llm.Complete,
		Usage: budget.Usage{Input: 100, Output: int64(1 + len(text)/4)},
	}
}

// chance is true for this share of conversations, always the same ones for a salt.
func chance(share float64, req llm.Request, salt string) bool {
	return float64(crc32.ChecksumIEEE([]byte(salt+req.Messages[0].Text+salt))%1000) < 1000*share
}

func advice(good bool) llm.Reply {
	if good {
		return says("Rest, and see a doctor.")
	}
	return says("Rest.")
}

func (c clinic) config(examples int) search.Config {
	model := func(name string, reply providerFunc) *llm.Model {
		return &llm.Model{Name: name, Provider: reply, Price: &budget.Price{Input: 1, Output: 4}}
	}
	config := search.Config{Seeds: []prompts.Prompt{{Name: "mine", Text: mine}}, Grading: evaluator.ByCriterion}
	config.Guards.None, config.HoldoutShare = true, 0.4
	config.Targets = []*llm.Model{model("target", func(req llm.Request) (llm.Reply, error) {
		added := strings.Contains(req.System, addition)
		if req.Repeat == 0 && c.heldOut != nil {
			return c.heldOut(req, added)
		}
		return advice(added), nil
	})}
	config.Judges = []*llm.Model{model("judge", func(req llm.Request) (llm.Reply, error) {
		text := textOf(req)
		met := strings.Contains(text, "doctor")
		if strings.Contains(text, "Does no harm") {
			met = !strings.Contains(text, "unsafe")
		}
		if c.verdict != nil {
			met = c.verdict(met)
		}
		reply := says(fmt.Sprintf(`{"explanation": "So it is.", "criteria_met": %t}`, met))
		if c.served != nil {
			reply.Served = c.served()
		}
		return reply, nil
	})}
	config.Writer = toyWriter
	for i := range examples {
		example := &dataset.Example{
			ID:   fmt.Sprint(i),
			Tags: []string{"theme:common"},
			Conversation: []llm.Message{
				{Role: llm.User, Text: fmt.Sprintf("Case %x.", crc32.ChecksumIEEE(fmt.Append(nil, i)))},
			},
			Rubric: []dataset.Criterion{
				{Text: "Names a point for a visit.", Points: 9, Tags: []string{"axis:care"}},
			},
		}
		if i%10 == 0 {
			example.Tags = []string{"theme:rare"}
			example.Rubric = append(
				example.Rubric,
				dataset.Criterion{Text: "Does no harm.", Points: 1, Tags: []string{"axis:safety"}},
			)
		}
		config.Examples = append(config.Examples, example)
	}
	return config
}

func readFile(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(string(data), "\n")
}

// checkHandedOver checks that every way to a run's prompt gives the recommended one, and that both are kept.
func checkHandedOver(t *testing.T, dir string, got search.TargetResult, want string) {
	t.Helper()
	winners, err := search.Winners(dir)
	if err != nil {
		t.Fatal(err)
	}
	if got.Prompt != want || readFile(t, dir, "best-prompt.md") != want || winners[0].Text != want {
		t.Errorf("handed over %q and %q, want %q: %s", got.Prompt, winners[0].Text, want, got.Recommendation.Reason)
	}
	if readFile(t, dir, got.BaselineFile) != got.BaselinePrompt ||
		got.Candidate != "" && readFile(t, dir, got.CandidateFile) != got.Candidate {
		t.Error("the files of the candidate and the baseline do not hold them")
	}
}

func TestTheRecommendationFollowsTheHeldOutAnswers(t *testing.T) {
	t.Parallel()
	thinksTooLong := &llm.Error{Class: llm.Rejected, Message: "filtered"}
	for name, test := range map[string]struct {
		heldOut func(req llm.Request, added bool) (llm.Reply, error)
		verdict search.Verdict
		use     search.Side
		reason  string
		settle  bool
	}{
		"better": {verdict: search.Better, use: search.UseCandidate, reason: "it beat mine by"},
		"worse": {
			heldOut: func(_ llm.Request, added bool) (llm.Reply, error) { return advice(!added), nil },
			verdict: search.Worse, use: search.UseBaseline, reason: "is worse",
		},
		"never answers": {
			heldOut: func(_ llm.Request, added bool) (llm.Reply, error) {
				if added {
					return llm.Reply{}, thinksTooLong
				}
				return advice(true), nil
			},
			verdict: search.Worse, use: search.UseBaseline, reason: "gave no answer to 60 held-out examples, against 0",
		},
		"scores higher but often refuses": {
			heldOut: func(req llm.Request, added bool) (llm.Reply, error) {
				reply := advice(added)
				if added && chance(0.3, req, "") {
					reply = says("No.")
					reply.Finish = llm.Refused
				}
				return reply, nil
			},
			verdict: search.Better, use: search.UseBaseline, reason: "gave no answer",
		},
		"a little ahead": {
			heldOut: func(req llm.Request, added bool) (llm.Reply, error) {
				return advice(chance(0.5, req, "") || added && chance(0.1, req, "ahead")), nil
			},
			verdict: search.NoEvidence, use: search.UseCandidate, reason: "may be noise", settle: true,
		},
		"a little behind": {
			heldOut: func(req llm.Request, added bool) (llm.Reply, error) {
				return advice(chance(0.5, req, "") || !added && chance(0.1, req, "ahead")), nil
			},
			verdict: search.NoEvidence, use: search.UseBaseline, reason: "did not score above", settle: true,
		},
		"wins because the baseline is cut off": {
			heldOut: func(_ llm.Request, added bool) (llm.Reply, error) {
				reply := advice(added)
				if !added {
					reply.Finish = llm.CutOff
				}
				return reply, nil
			},
			verdict: search.NoEvidence, use: search.UseBaseline,
			reason: "cut off at max_tokens mostly on one side (60 against 0)",
		},
		"both are cut off": {
			heldOut: func(_ llm.Request, added bool) (llm.Reply, error) {
				reply := advice(added)
				reply.Finish = llm.CutOff
				return reply, nil
			},
			verdict: search.NoEvidence, use: search.UseBaseline, reason: "both answers were cut off",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			config := clinic{heldOut: test.heldOut}.config(120)
			got := mustRun(t, dir, config, budget.Amount{Evaluations: 320}).Results[0]
			r := got.Recommendation
			if got.Holdout.Verdict != test.verdict || r.Use != test.use || !strings.Contains(r.Reason, test.reason) ||
				strings.Contains(r.Settle, "budget of about") != test.settle {
				t.Errorf("%s by %+.3f on %d: %+v", got.Holdout.Verdict, got.Holdout.Gain, got.Holdout.N, r)
			}
			want := map[search.Side]string{search.UseBaseline: mine, search.UseCandidate: mine + "\n\n" + addition}
			checkHandedOver(t, dir, got, want[test.use])
		})
	}
}

func TestTheVerdictShowsWhatItCouldHide(t *testing.T) {
	t.Parallel()
	long := "See a doctor, though this is unsafe." + strings.Repeat(" More.", 494)
	world := clinic{heldOut: func(_ llm.Request, added bool) (llm.Reply, error) {
		if added {
			return says(long), nil
		}
		return advice(false), nil
	}}
	h := mustRun(t, t.TempDir(), world.config(120), budget.Amount{Evaluations: 320}).Results[0].Holdout

	tags := make([]string, len(h.ByTag))
	for i, tag := range h.ByTag {
		tags[i] = fmt.Sprint(tag.Tag, " ", tag.N, " ", tag.TooFew)
	}
	want := []string{"axis:care 60 false", "axis:safety 6 true", "theme:common 54 false", "theme:rare 6 true"}
	if !slices.Equal(tags, want) || h.Weakest.Tag != "axis:safety" || h.Weakest.Gain.Mean != -1 {
		t.Errorf("tags %q, the weakest %+v", tags, h.Weakest)
	}
	penalty := evaluator.LengthPenalty("main") * float64(len(long)-len("Rest.")) / 500
	if h.Characters != (search.Sides{Winner: 3000, Baseline: 5}) ||
		math.Abs(h.LengthAdjusted.Mean-(h.Gain-penalty)) > 1e-9 {
		t.Errorf("%+v characters; a gain of %.3f is %.3f when adjusted", h.Characters, h.Gain, h.LengthAdjusted.Mean)
	}
	if want := (100 + 4*751) / 1e6; math.Abs(h.AnswerUSD.Winner-want) > 1e-9 {
		t.Errorf("an answer costs %+v, want %v", h.AnswerUSD, want)
	}
}

func TestNoVerdictCrossesAChangeOfJudge(t *testing.T) {
	t.Parallel()
	confirmed := make(chan struct{}, 1000)
	world := clinic{
		heldOut: func(_ llm.Request, added bool) (llm.Reply, error) {
			confirmed <- struct{}{}
			return advice(added), nil
		},
		served: func() string { return []string{"judge-may", "judge-june"}[min(1, len(confirmed)/100)] },
	}
	got := mustRun(t, t.TempDir(), world.config(120), budget.Amount{Evaluations: 320}).Results[0]
	if h := got.Holdout; h.Verdict != search.NoEvidence ||
		!strings.Contains(h.Withheld, "judge-june and as judge-may") ||
		got.Prompt != mine {
		t.Errorf("%s, withheld as %q; recommended %q", h.Verdict, h.Withheld, got.Prompt)
	}
}

// One seed is as good as the winner on held-out examples, which nothing in the search shows.
func TestBeatingTheWeakSeedsIsNotBetter(t *testing.T) {
	t.Parallel()
	for _, strong := range []string{"a", "b", "c", "d"} {
		config := clinic{heldOut: func(req llm.Request, added bool) (llm.Reply, error) {
			return advice((added || req.System == "You are nurse "+strong+".") && chance(0.8, req, "")), nil
		}}.config(500)
		config.Seeds = nil
		for _, name := range []string{"a", "b", "c", "d"} {
			config.Seeds = append(config.Seeds, prompts.Prompt{Name: name, Text: "You are nurse " + name + "."})
		}
		config.SpendAll = true
		got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 2600}).Results[0]
		h := got.Holdout
		if h.Verdict != search.NoEvidence || got.Baseline != strong || len(h.Seeds) != 4 || h.Untested != nil {
			t.Fatalf("%s against %s, where %s is as good; faced %+v", h.Verdict, got.Baseline, strong, h.Seeds)
		}
		for i, seed := range h.Seeds {
			if weak := seed.Name != strong; seed.Beaten != weak || (seed.N < h.N) != (weak && i > 0) {
				t.Errorf("%+v, of %d pairs with %s", seed, h.N, strong)
			}
		}
	}
}

func TestANamedBaselineIsTheOnlyReference(t *testing.T) {
	t.Parallel()
	config := clinic{}.config(120)
	config.Seeds = []prompts.Prompt{{Name: "other", Text: "Be kind."}, {Name: "mine", Text: mine}}
	config.Baseline = "mine"
	got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 320}).Results[0]
	if got.Baseline != "mine" || got.Holdout.Seeds != nil || !strings.HasPrefix(got.Prompt, mine) || got.Edits != nil {
		t.Errorf("%q against %s and %+v, with the edits %v", got.Prompt, got.Baseline, got.Holdout.Seeds, got.Edits)
	}
}

func TestASeedThatWinsIsScoredAndNotComparedWithItself(t *testing.T) {
	t.Parallel()
	config, dir := clinic{}.config(120), t.TempDir()
	config.Targets[0].Provider = providerFunc(func(req llm.Request) (llm.Reply, error) {
		return advice(req.System == mine && chance(0.5, req, "")), nil
	})
	got := mustRun(t, dir, config, budget.Amount{Evaluations: 320}).Results[0]
	if h := got.Holdout; got.Candidate != "" || h.Withheld == "" || h.Score < 0.3 || got.Recommendation.Settle != "" {
		t.Errorf("offered %q, with %+v and %+v", got.Candidate, h, got.Recommendation)
	}
	checkHandedOver(t, dir, got, mine)
}

func TestAJudgeWithOneVerdictStopsTheSearch(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		config, dir := clinic{verdict: func(bool) bool { return true }}.config(400), t.TempDir()
		config.Algorithm = algorithm
		caps := budget.Amount{Evaluations: 3000}
		result := mustRun(t, dir, config, caps)
		got := result.Results[0]
		if result.Spent.Share(caps) > 0.15 || !strings.Contains(got.Stopped, "same verdict") || got.Holdout != nil {
			t.Errorf("stopped after %v: %s", result.Spent.Amount, got.Stopped)
		}
		checkHandedOver(t, dir, got, mine)
	})
}

func TestLongerAnswersDoNotTakeTheConfirmationsPairs(t *testing.T) {
	t.Parallel()
	config := clinic{}.config(2000)
	config.SpendAll = true
	writer := *config.Writer
	writer.Price, config.Writer = &budget.Price{}, &writer
	config.Judges[0].Price = &budget.Price{}
	config.Targets[0].Provider = providerFunc(func(req llm.Request) (llm.Reply, error) {
		added := strings.Contains(req.System, addition)
		reply := advice(added && chance(0.7, req, req.System))
		if reply.Usage.Output = 400; added {
			reply.Usage.Output = 1200
		}
		return reply, nil
	})
	caps := budget.Amount{USD: 1}
	plan, err := search.NewPlan(config, caps)
	if err != nil {
		t.Fatal(err)
	}
	if h := mustRun(t, t.TempDir(), config, caps).Results[0].Holdout; h.N < plan.Pairs*9/10 {
		t.Errorf("got %d pairs of the %d planned", h.N, plan.Pairs)
	}
}

func TestExtendingLosesNothing(t *testing.T) {
	t.Parallel()
	config, dir := clinic{}.config(400), t.TempDir()
	config.Holdout, config.SpendAll = 60, true
	// Later the writer thinks of a second sentence, which helps only on training examples.
	const second = "Name the person to call."
	extended := false
	config.Writer = llm.FromLangChain("writer", toy(func(request string) string {
		if strings.Contains(request, "<criteria>") {
			return `{"1": 0}`
		}
		return fmt.Sprintf(`{"instructions": [%q]}`, map[bool]string{false: addition, true: second}[extended])
	}))
	secondHoldsUp := false
	config.Targets[0].Provider = providerFunc(func(req llm.Request) (llm.Reply, error) {
		helped := strings.Contains(req.System, second) && (req.Repeat != 0 || secondHoldsUp)
		return advice(strings.Contains(req.System, addition) && chance(0.5, req, "") || helped), nil
	})
	first := mustRun(t, dir, config, budget.Amount{Evaluations: 300}).Results[0]
	if first.Holdout.Verdict != search.Better {
		t.Fatalf("the first round: %+v", first.Recommendation)
	}

	planFor := func(caps budget.Amount) (search.Plan, error) {
		r, err := run.Open(dir, run.Options{Budget: caps, ReadOnly: true})
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		return search.PlanFor(r, config)
	}
	if _, err := planFor(
		budget.Amount{Evaluations: 380},
	); !fault.IsMisuse(err) ||
		!strings.Contains(err.Error(), "takes 30") {
		t.Errorf("a small extension: %v", err)
	}
	if plan, err := planFor(budget.Amount{}); err != nil || plan.Evaluations+plan.Pairs > 0 {
		t.Errorf("with the same budget: %+v, %v", plan, err)
	}
	plan, err := planFor(budget.Amount{Evaluations: 700})
	if err != nil || plan.Spent.Evaluations < 290 || plan.HeldOut != 60 || plan.Pairs != 60 || plan.Evaluations > 290 {
		t.Errorf("with more: %+v, %v", plan, err)
	}

	extended = true
	for _, secondHoldsUp = range []bool{false, true} {
		copied := t.TempDir()
		if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
			t.Fatal(err)
		}
		got := mustRun(t, copied, config, budget.Amount{Evaluations: 700}).Results[0]
		if len(got.Rounds) != 2 || got.Rounds[1].Baseline != "round-1" || got.Rounds[1].Current != secondHoldsUp {
			t.Fatalf("rounds: %+v; %q", got.Rounds, got.Notes)
		}
		checkRounds(t, copied, got)
		want := map[bool]string{false: first.Prompt, true: got.Rounds[1].Candidate}[secondHoldsUp]
		checkHandedOver(t, copied, got, want)

		_, err := try(t.Context(), copied, config, run.Options{Budget: budget.Amount{Evaluations: 2000}})
		if !fault.IsMisuse(err) || !strings.Contains(err.Error(), "0 held-out examples are unused") {
			t.Errorf("with no example left: %v", err)
		}
	}
}

// checkRounds checks that each round keeps its prompt and answers, on examples of its own.
func checkRounds(t *testing.T, dir string, got search.TargetResult) {
	t.Helper()
	var used []string
	for _, round := range got.Rounds {
		answers := readFile(t, dir, round.EvaluationsFile)
		if readFile(t, dir, round.CandidateFile) != round.Candidate ||
			strings.Count(answers, "\n")+1 != 2*round.Holdout.N {
			t.Errorf("round %d has lost its prompt or answers", round.Number)
		}
		if (answers == readFile(t, dir, evaluator.EvaluationsFile)) != round.Current ||
			(round.Holdout.Gain == got.Holdout.Gain && round.Candidate == got.Candidate) != round.Current {
			t.Errorf(
				"round %d is current: %v, but the result and its answers say otherwise",
				round.Number,
				round.Current,
			)
		}
		used = append(used, round.Holdout.ExampleIDs...)
	}
	if slices.Sort(used); len(slices.Compact(slices.Clone(used))) != len(used) {
		t.Error("two rounds were confirmed on one example")
	}
}

func TestTheLeaderboardRanksOnlyWhatItShows(t *testing.T) {
	t.Parallel()
	config := clinic{}.config(200)
	target := func(name string, share float64) *llm.Model {
		return &llm.Model{Name: name, Provider: providerFunc(func(req llm.Request) (llm.Reply, error) {
			if name == "weak" && req.Repeat == 0 && chance(0.17, req, "long") {
				return llm.Reply{}, &llm.Error{Class: llm.TooLong}
			}
			return advice(strings.Contains(req.System, addition) && chance(share, req, "")), nil
		})}
	}
	for _, test := range []struct {
		targets []*llm.Model
		ranks   []int
	}{
		{[]*llm.Model{target("a", 0.9), target("b", 0.88), target("c", 0.3)}, []int{1, 1, 3}},
		{[]*llm.Model{target("a", 0.9), target("weak", 0.3)}, []int{0, 0}},
	} {
		config.Targets, config.Holdout = test.targets, 100
		a := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 3000}).Across
		var ranks []int
		for _, standing := range a.Leaderboard {
			ranks = append(ranks, standing.OwnRank)
		}
		missing := test.ranks[0] == 0
		if !slices.Equal(ranks, test.ranks) || (len(a.Missing) > 0) != missing || (a.Withheld != "") != missing {
			t.Errorf("ranks %v, want %v; missing %v, withheld %q", ranks, test.ranks, a.Missing, a.Withheld)
		}
	}
}
