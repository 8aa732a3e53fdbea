package search_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/sim"
	"hone/strategies/prompts"
)

func TestEveryCapHoldsAndIsUsed(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		for _, caps := range []budget.Amount{{USD: 0.8}, {Tokens: 500_000}, {Calls: 700}, {Evaluations: 333}} {
			config, tap := newSearch(sim.New(6), 600)
			config.Algorithm = algorithm
			plan, err := search.NewPlan(config, caps)
			if err != nil {
				t.Fatal(err)
			}
			result := mustRun(t, t.TempDir(), config, caps)
			spent, got := result.Spent.Amount, result.Results[0]
			if share := spent.Share(caps); share > 1 || share < 0.9 ||
				spent.USD != tap.bill.USD || spent.Calls != tap.bill.Calls {
				t.Errorf("%v: spent %v, and the bill is %v", caps, spent, tap.bill)
			}
			// An example is never left half compared for want of money.
			if h := got.Holdout; got.Search.Missing > 0 || h.N < 10 || h.Missing != (search.MissingPairs{}) {
				t.Errorf("%v: %d evaluations are missing, and %v of %d pairs", caps, got.Search.Missing, h.Missing, h.N)
			}
			if off := plan.Estimate.USD/tap.bill.USD - 1; caps.USD > 0 && math.Abs(off) > 0.25 {
				t.Errorf("%v: the plan's estimate is off by %.0f%%", caps, 100*off)
			}
		}
	})
}

func TestThePlanForetellsTheBill(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		config, tap := newSearch(sim.New(6), 600)
		config.Algorithm = algorithm
		// The plan assumes answers of a usual length, or as long as their cap.
		config.Targets[0].MaxTokens = 200
		caps := budget.Amount{Evaluations: 600}
		plan, err := search.NewPlan(config, caps)
		if err != nil {
			t.Fatal(err)
		}
		got := mustRun(t, t.TempDir(), config, caps).Results[0]
		if off := plan.Estimate.USD/tap.bill.USD - 1; math.Abs(off) > 0.25 || plan.DetectableGain <= 0 {
			t.Errorf("planned %v, billed %v", plan.Estimate, tap.bill)
		}
		if made := got.Search.Evaluations; made < plan.Evaluations*3/4 {
			t.Errorf("planned %d evaluations, made %d", plan.Evaluations, made)
		}
	})
}

func TestACapInTimeLeavesTimeToConfirm(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		synctest.Test(t, func(t *testing.T) {
			config, tap := newSearch(sim.New(7), 400)
			config.Algorithm = algorithm
			tap.intercept = func(_ llm.Request, reply llm.Reply) (llm.Reply, error) {
				time.Sleep(time.Second)
				return reply, nil
			}
			const limit = 3 * time.Minute
			result, err := try(
				t.Context(),
				t.TempDir(),
				config,
				run.Options{Budget: budget.Amount{Time: limit}, Concurrency: 4},
			)
			if err != nil {
				t.Fatal(err)
			}
			if got := result.Results[0]; result.Spent.Time > limit+time.Second || got.Search.Evaluations < 50 ||
				got.Holdout == nil ||
				got.Holdout.N < 20 {
				t.Errorf("in %v: %d evaluations, held out %+v", result.Spent.Time, got.Search.Evaluations, got.Holdout)
			}
		})
	})
}

func TestBadSearchesAreRefusedBeforeAnyCall(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*search.Config, *budget.Amount){
		"needs at least": func(_ *search.Config, caps *budget.Amount) { caps.USD = 0.03 },
		"one call to":    func(c *search.Config, _ *budget.Amount) { c.Targets[0].MaxTokens = 10_000_000 },
		"same model":     func(c *search.Config, _ *budget.Amount) { c.Judges[0].ID = "openai/target-2026-01-01" },
		"price":          func(c *search.Config, _ *budget.Amount) { c.Writer.Price = nil },
		"needs a judge":  func(c *search.Config, _ *budget.Amount) { c.Judges = nil },
		"named twice":    func(c *search.Config, _ *budget.Amount) { c.Targets = append(c.Targets, c.Targets[0]) },
		"not one of":     func(c *search.Config, _ *budget.Amount) { c.Algorithm = "gepa" },
		"over max_words": func(c *search.Config, _ *budget.Amount) { c.MaxWords = 10 },
		"0 of the 50":    func(c *search.Config, _ *budget.Amount) { c.Objective.Tag = "axis:wit" },
		"has no rubric":  func(c *search.Config, _ *budget.Amount) { c.Examples[3].Rubric = nil },
		"would never end": func(c *search.Config, _ *budget.Amount) {
			c.Targets[0].Price, c.Judges[0].Price = &budget.Price{}, &budget.Price{}
		},
		"between 0 and 1": func(c *search.Config, _ *budget.Amount) { c.HoldoutShare = 40 },
	} {
		config, tap := newSearch(sim.New(8), 50)
		caps := budget.Amount{USD: 5}
		spoil(&config, &caps)
		_, planErr := search.NewPlan(config, caps)
		_, runErr := try(t.Context(), t.TempDir(), config, run.Options{Budget: caps})
		for _, err := range []error{planErr, runErr} {
			if !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) || len(tap.requests) > 0 {
				t.Errorf("want %q and no call; got %v and %d calls", want, err, len(tap.requests))
			}
		}
	}
}

func TestASelfJudgedResultIsMarked(t *testing.T) {
	t.Parallel()
	config, _ := newSearch(sim.New(8), 50)
	config.Judges, config.AllowSelfJudge = config.Targets, true
	got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: 60}).Results[0]
	if !got.Holdout.SelfJudge || !strings.Contains(got.Notes[0], "its own answers") {
		t.Errorf("self-judged: %v, notes: %q", got.Holdout.SelfJudge, got.Notes)
	}
}

// A scorer without noise settles every question early.
func TestASearchStopsWhenMoreIsUnlikelyToPay(t *testing.T) {
	t.Parallel()
	config, tap := newSearch(sim.New(9), 100)
	config.Judges, config.Seeds = nil, []prompts.Prompt{
		{Name: "a", Text: "Say apple."},
		{Name: "b", Text: "Say pear. Say plum."},
	}
	config.Task = evaluator.Scorer{
		Goal: "Name fruit.",
		Score: func(_ context.Context, _ *dataset.Example, answer string) (float64, error) {
			return 0.5 + 0.2*float64(
				strings.Count(answer, "apple")+strings.Count(answer, "plum")-strings.Count(answer, "pear"),
			), nil
		},
	}
	tap.intercept = func(req llm.Request, reply llm.Reply) (llm.Reply, error) {
		reply.Message.Text = req.System + "."
		if req.Role == llm.Writer {
			reply.Message.Text = `{"instructions": []}`
		}
		return reply, nil
	}
	config.Guards.None = true
	caps := budget.Amount{Evaluations: 6000}
	result := mustRun(t, t.TempDir(), config, caps)
	got := result.Results[0]
	if words := strings.Fields(
		got.Prompt,
	); !slices.Equal(words, []string{"Say", "apple.", "Say", "plum."}) ||
		math.Abs(got.Holdout.Gain-0.2) > 1e-9 {
		t.Errorf("%q gains %v", got.Prompt, got.Holdout.Gain)
	}
	if result.Stopped != run.Converged || result.Spent.Share(caps) > 0.5 ||
		!strings.Contains(got.Stopped, "unlikely to pay") {
		t.Errorf("stopped (%s: %s) after %v", result.Stopped, got.Stopped, result.Spent.Amount)
	}

	config.SpendAll = true
	if result := mustRun(t, t.TempDir(), config, caps); result.Stopped != run.Budget || result.Spent.Share(caps) < 0.9 {
		t.Errorf("told to spend all, it stopped (%s) after %v", result.Stopped, result.Spent.Amount)
	}
}
