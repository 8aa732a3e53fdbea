package search_test

import (
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"hone/budget"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/sim"
	"hone/strategies/prompts"
)

// oneIn picks the same share of conversations every time.
func oneIn(n uint32, req llm.Request) bool {
	return req.Role == llm.Target && req.Repeat >= 0 &&
		crc32.ChecksumIEEE([]byte(req.Messages[0].Text))%n == 0
}

func isChild(prompt string) bool {
	return !slices.ContainsFunc(prompts.Seeds(nil), func(seed prompts.Prompt) bool { return seed.Text == prompt })
}

func TestAVerdictIsWithheldWhenOneSideGoesMissing(t *testing.T) {
	t.Parallel()
	config, tap := newSearch(sim.New(14), 400)
	config.Grading = evaluator.ByRubric
	tap.intercept = func(req llm.Request, reply llm.Reply) (llm.Reply, error) {
		if req.Repeat == 0 && oneIn(5, req) && isChild(req.System) {
			reply.Message.Text += " Ungradable."
		}
		if req.Role == llm.Judge && strings.Contains(textOf(req), "Ungradable.") {
			return reply, &llm.Error{Class: llm.Rejected, Message: "flagged"}
		}
		return reply, nil
	}
	h := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 900}).Results[0].Holdout
	if h.Missing.Winner < 10 || h.Missing.Baseline > 0 || h.Withheld == "" || h.Verdict != search.NoEvidence ||
		len(h.ExampleIDs) != h.N {
		t.Errorf("n = %d, missing %+v, verdict %q, withheld %q", h.N, h.Missing, h.Verdict, h.Withheld)
	}
}

func TestAnOverflowFailsTheExampleForEveryPrompt(t *testing.T) {
	t.Parallel()
	config, tap := newSearch(sim.New(14), 400)
	config.Grading = evaluator.ByRubric
	tap.intercept = func(req llm.Request, reply llm.Reply) (llm.Reply, error) {
		if oneIn(20, req) && isChild(req.System) {
			return reply, &llm.Error{Class: llm.TooLong, Message: "too many tokens"}
		}
		return reply, nil
	}
	got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 900}).Results[0]
	if missing := got.Holdout.Missing; missing.Both == 0 || missing.Winner+missing.Baseline > 0 ||
		got.Search.Missing == 0 {
		t.Errorf("missing in confirmation %+v, in the search %d", missing, got.Search.Missing)
	}
}

func TestARunThatGetsNowherePausesAndResumes(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		config, tap := newSearch(sim.New(15), 200)
		config.Algorithm, config.Grading = algorithm, evaluator.ByRubric
		var mended atomic.Bool
		tap.intercept = func(req llm.Request, reply llm.Reply) (llm.Reply, error) {
			if oneIn(1, req) && !mended.Load() {
				return reply, &llm.Error{Class: llm.TooLong, Message: "the context holds 16 tokens"}
			}
			return reply, nil
		}
		dir, caps := t.TempDir(), budget.Amount{Evaluations: 300}
		result, err := try(t.Context(), dir, config, run.Options{Budget: caps})
		if !errors.Is(err, llm.ErrPaused) || !strings.Contains(err.Error(), string(llm.CauseTooLong)) ||
			result.Stopped != run.Paused {
			t.Fatalf("got %v", err)
		}
		mended.Store(true)
		if got := mustRun(t, dir, config, caps).Results[0]; got.Search.Evaluations < 100 || got.Holdout == nil {
			t.Errorf("once mended: %d evaluations, held out %+v", got.Search.Evaluations, got.Holdout)
		}
	})
}

func TestTheCheckChoosesTheGrading(t *testing.T) {
	t.Parallel()
	invert := strings.NewReplacer("true", "false", "false", "true")
	for name, test := range map[string]struct {
		byRubric func(string) string
		want     evaluator.Grading
	}{
		"a sound judge":              {func(text string) string { return text }, evaluator.ByRubric},
		"one that is wrong on lists": {invert.Replace, evaluator.ByCriterion},
		"one that cannot write them": {func(string) string { return "All fine." }, evaluator.ByCriterion},
	} {
		config, tap := newSearch(sim.New(16), 100)
		tap.intercept = func(req llm.Request, reply llm.Reply) (llm.Reply, error) {
			if isSchema(req, "verdicts") {
				reply.Message.Text = test.byRubric(reply.Message.Text)
			}
			return reply, nil
		}
		got := mustRun(t, t.TempDir(), config, budget.Amount{USD: 1}).Results[0]
		if got.Search.Grading != test.want || test.want == evaluator.ByCriterion && got.Holdout.Grading != test.want {
			t.Errorf(
				"%s: searched by %s and confirmed by %s, after %+v",
				name,
				got.Search.Grading,
				got.Holdout.Grading,
				got.Search.GradingCheck,
			)
		}
	}
}
