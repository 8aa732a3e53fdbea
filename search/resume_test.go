package search_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/store/storetest"
	"hone/llm"
	"hone/run"
	"hone/search"
	"hone/sim"
	"hone/strategies/prompts"
)

// sameResults leaves out the dollars, which a crash raises.
var sameResults = cmp.Options{cmpopts.EquateEmpty(), cmpopts.IgnoreFields(search.Progress{}, "USD")}

func TestConcurrencyAndInterruptionsChangeNothing(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		config, _ := newSearch(sim.New(10), 300)
		config.Algorithm = algorithm
		caps := budget.Amount{Evaluations: 900}
		want, err := try(t.Context(), t.TempDir(), config, run.Options{Budget: caps, Concurrency: 1})
		if err != nil {
			t.Fatal(err)
		}

		config, tap := newSearch(sim.New(10), 300)
		config.Algorithm = algorithm
		dir, interruptions := t.TempDir(), 0
		var got *search.Result
		for err = context.Canceled; errors.Is(err, context.Canceled); interruptions++ {
			ctx, interrupt := context.WithCancel(t.Context())
			var calls atomic.Int64
			tap.intercept = func(_ llm.Request, reply llm.Reply) (llm.Reply, error) {
				if calls.Add(1) == 250 {
					interrupt()
				}
				return reply, nil
			}
			got, err = try(ctx, dir, config, run.Options{Budget: caps, Concurrency: 64})
			interrupt()
			if saved, _ := os.ReadFile(
				filepath.Join(dir, "best-prompt.md"),
			); got != nil &&
				string(saved) != got.Results[0].Prompt+"\n" {
				t.Errorf("after an interruption the prompt's file holds %q", saved)
			}
		}
		if err != nil || interruptions < 5 || tap.repeats > 0 || got.Spent.USD != want.Spent.USD {
			t.Fatalf("%v after %d interruptions, with %d calls repeated", err, interruptions, tap.repeats)
		}
		if diff := cmp.Diff(want.Results, got.Results, sameResults); diff != "" {
			t.Error(diff)
		}
	})
}

// What the probe shows of a model's thinking changes the estimates, and with them the steps under a cap in dollars.
func TestAThinkingModelResumesInANewProcessToTheSameResult(t *testing.T) {
	t.Parallel()
	once := func(dir string, interruptAt int64) (*search.Result, error) {
		config, tap := newSearch(sim.New(10), 300)
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		var calls atomic.Int64
		tap.intercept = func(_ llm.Request, reply llm.Reply) (llm.Reply, error) {
			if calls.Add(1) == interruptAt {
				interrupt()
			}
			reply.Usage = budget.Usage{Input: 500, Output: 900, Reasoning: 600}
			return reply, nil
		}
		return try(ctx, dir, config, run.Options{Budget: budget.Amount{USD: 1.5}})
	}
	want, err := once(t.TempDir(), -1)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if _, err := once(dir, want.Spent.Calls/2); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	got, err := once(dir, -1)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want.Results[0].Search, got.Results[0].Search, sameResults); diff != "" {
		t.Error(diff)
	}
}

func TestACrashAtAnyWriteResumesToTheSameResult(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		world := sim.New(11)
		small := func() (search.Config, *tap) {
			config, tap := newSearch(world, 16)
			config.Algorithm, config.Holdout, config.Grading = algorithm, 2, evaluator.ByRubric
			config.Seeds = []prompts.Prompt{{Name: "short", Text: "Use plain words. Name the warning signs."}}
			return config, tap
		}
		options := run.Options{Budget: budget.Amount{Evaluations: 21}, Concurrency: 2}
		config, _ := small()
		want := mustRun(t, t.TempDir(), config, options.Budget)

		for k := 1; ; k++ {
			config, tap := small()
			disk := storetest.NewDisk(t)
			disk.CrashAt(k)
			_, _ = try(t.Context(), disk.Dir, config, options)
			if !disk.Reboot() {
				t.Logf("crashed at each of %d writes", k-1)
				return
			}
			got, err := try(t.Context(), disk.Dir, config, options)
			if err != nil || tap.repeats > options.Concurrency || got.Spent.USD < tap.bill.USD {
				t.Fatalf("crash at write %d: %v, with %d calls repeated", k, err, tap.repeats)
			}
			if diff := cmp.Diff(want.Results, got.Results, sameResults); diff != "" {
				t.Fatalf("crash at write %d:\n%s", k, diff)
			}
		}
	})
}

func TestAnExtendedSearchConfirmsOnFreshExamples(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm search.Algorithm) {
		config, tap := newSearch(sim.New(12), 200)
		config.Algorithm, config.Holdout, config.Grading = algorithm, 30, evaluator.ByRubric
		config.Seeds = prompts.Builtin()[:1]
		dir := t.TempDir()
		first := mustRun(t, dir, config, budget.Amount{Evaluations: 300}).Results[0]

		calls := len(tap.requests)
		again := mustRun(t, dir, config, budget.Amount{}).Results[0]
		if diff := cmp.Diff(first, again, sameResults); diff != "" || len(tap.requests) > calls {
			t.Errorf("resuming a finished run made %d calls:\n%s", len(tap.requests)-calls, diff)
		}

		second := mustRun(t, dir, config, budget.Amount{Evaluations: 700}).Results[0]
		if second.Search.Evaluations < first.Search.Evaluations+250 || len(second.Rounds) <= len(first.Rounds) {
			t.Errorf("%d then %d evaluations, in %d rounds", first.Search.Evaluations, second.Search.Evaluations,
				len(second.Rounds))
		}
		if first.Candidate != "" {
			checkRounds(t, dir, second)
		}
	})
}

func TestChangedDataOrSettingsAreRefused(t *testing.T) {
	t.Parallel()
	dir, caps := t.TempDir(), budget.Amount{Evaluations: 40}
	config, _ := newSearch(sim.New(13), 40)
	mustRun(t, dir, config, caps)
	for want, change := range map[string]func(*search.Config){
		"data":        func(c *search.Config) { c.Examples[7].Rubric[0].Text += "!" },
		"seed":        func(c *search.Config) { c.Seed++ },
		"temperature": func(c *search.Config) { c.Judges[0].Temperature = new(0.0) },
	} {
		config, _ := newSearch(sim.New(13), 40)
		change(&config)
		if _, err := try(
			t.Context(),
			dir,
			config,
			run.Options{},
		); !fault.IsMisuse(err) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("with another %s: %v", want, err)
		}
	}
}
