package strategies

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

func TestAddingAJudgeBuysNoAnswerAgain(t *testing.T) {
	g := newRig(t)
	config := g.config(10)
	first := g.must(Compare, config, plenty)
	same(t, "calls", g.calls, map[string]int{"ada": 20, "bo": 20, "judge-x": 40})

	config.Judges = g.judges("judge-x", "judge-y")
	second := g.must(Compare, config, plenty)
	same(t, "calls", g.calls, map[string]int{"ada": 20, "bo": 20, "judge-x": 40, "judge-y": 40})
	same(t, "the first judge's rows", second.Rows[:4], first.Rows)
	same(t, "pairs of judges", len(second.Agreements), 1)
}

func TestRepeatsAreSeparateAnswersAndOneCluster(t *testing.T) {
	g := newRig(t)
	config := g.config(10)
	config.Repeats = 3
	row := g.must(Compare, config, plenty).Rows[0]
	same(t, "calls, answers and n", []int{g.calls["ada"], row.Answers, row.N}, []int{60, 30, 10})
	if row.Consistency.SD == 0 || len(row.WorstOf) != 3 || row.WorstOf[2] >= row.WorstOf[0] {
		t.Errorf("repeats do not differ: %+v, worst of k %v", row.Consistency, row.WorstOf)
	}
}

func TestRefusesBeforeSpending(t *testing.T) {
	for want, change := range map[string]func(*rig, *Config, *budget.Amount){
		"buys nothing":          func(_ *rig, _ *Config, caps *budget.Amount) { caps.USD = 0.01 },
		"same model":            func(g *rig, c *Config, _ *budget.Amount) { c.Judges = g.judges("ada") },
		`two prompts are named`: func(_ *rig, c *Config, _ *budget.Amount) { c.Prompts[1].Name = "plain" },
		`two judges are named`: func(g *rig, c *Config, _ *budget.Amount) {
			c.Judges = g.judges("judge-x", "judge-x")
		},
		"no judge":                  func(_ *rig, c *Config, _ *budget.Amount) { c.Judges = nil },
		"no target":                 func(_ *rig, c *Config, _ *budget.Amount) { c.Targets = nil },
		"no examples":               func(_ *rig, c *Config, _ *budget.Amount) { c.Examples = nil },
		"repeats is 101":            func(_ *rig, c *Config, _ *budget.Amount) { c.Repeats = 101 },
		"no known price":            func(_ *rig, c *Config, _ *budget.Amount) { c.Targets[1].Price = nil },
		"holds no run":              func(g *rig, c *Config, _ *budget.Amount) { c.Audit = g.t.TempDir() },
		"has no rubric to grade it": func(_ *rig, c *Config, _ *budget.Amount) { c.Examples[3].Rubric = nil },
	} {
		g, caps := newRig(t), plenty
		config := g.config(5)
		change(g, &config, &caps)
		_, err := g.call(t.Context(), Compare, config, caps)
		refused(t, err, want)
		same(t, want+": the bill", g.bill, budget.Amount{})
	}
}

func TestAnAllowedSelfJudgeIsMarked(t *testing.T) {
	g := newRig(t)
	config := g.config(3)
	config.Judges, config.AllowSelfJudge = g.judges("ada"), true
	for _, row := range g.must(Compare, config, plenty).Rows {
		same(t, row.Target+" is self-judged", row.SelfJudged, row.Target == "ada")
	}
}

func TestAWinnerIsNeverScoredOnWhatItWasSearchedOn(t *testing.T) {
	g := newRig(t)
	config := g.config(6)
	seen := config.Examples[:3]
	seen[2].Group = seen[0].ID
	seen[0].Group = seen[0].ID
	config.Prompts[1].Seen = []string{seen[0].ID, seen[1].ID}
	result := g.must(Compare, config, plenty)
	same(t, "left out", result.Sample.Seen, 3)
	same(t, "ids", slices.Sorted(slices.Values(result.Sample.IDs)),
		slices.Sorted(slices.Values([]string{config.Examples[3].ID, config.Examples[4].ID, config.Examples[5].ID})))

	config.Prompts[0].Seen = result.Sample.IDs
	_, err := NewPlan(KindCompare, config, plenty)
	refused(t, err, "searched on all 6 examples")
}

func TestAnOverflowFailsTheExampleForEveryRow(t *testing.T) {
	g := newRig(t)
	config := g.config(8)
	long := config.Examples[2]
	long.Conversation = []llm.Message{{Role: llm.User, Text: "A very long story."}}
	g.intercept = func(model string, req llm.Request) (*llm.Reply, error) {
		if model == "bo" && asks(req, "very long story") && asks(req, "emergency") {
			return nil, &llm.Error{Class: llm.TooLong, Message: "context"}
		}
		return nil, nil
	}
	result := g.must(Compare, config, plenty)
	same(t, "too long, and grades bought", []int{result.Sample.TooLong, g.calls["judge-x"]}, []int{1, 28})
	for _, row := range result.Rows {
		same(t, "n and coverage", []float64{float64(row.N), row.Coverage}, []float64{7, 1})
	}
}

func TestAnUnreadableVerdictIsMissingAndAResumeRetriesIt(t *testing.T) {
	g := newRig(t)
	config := g.config(10)
	config.Examples[0].Rubric[0].Text = "Baffles the judge."
	g.intercept = func(_ string, req llm.Request) (*llm.Reply, error) {
		if asks(req, "Baffles") {
			return &llm.Reply{Message: llm.Message{Text: "Hm."}, Usage: budget.Usage{Input: 9, Output: 1}}, nil
		}
		return nil, nil
	}
	first := g.must(Compare, config, plenty)
	same(t, "incomplete", first.Incomplete(), true)
	for _, row := range first.Rows {
		same(t, "n and coverage", []float64{float64(row.N), row.Coverage}, []float64{9, 0.9})
		same(t, "without", row.Without, []string{config.Examples[0].ID})
	}
	g.intercept = nil
	same(t, "n after a resume", g.must(Compare, config, plenty).Rows[0].N, 10)
	same(t, "calls", g.calls, map[string]int{"ada": 20, "bo": 20, "judge-x": 40})
}

func TestAResumeRepeatsNoCallAndEndsAsAnUnbrokenRun(t *testing.T) {
	unbroken := newRig(t)
	unbroken.slots = 1
	want := unbroken.must(Compare, unbroken.config(20), plenty)

	g := newRig(t)
	for attempt, reason := range []error{context.Canceled, llm.ErrPaused, context.Canceled} {
		ctx, interrupt := context.WithCancel(t.Context())
		var calls atomic.Int32
		g.intercept = func(string, llm.Request) (*llm.Reply, error) {
			if calls.Add(1) > 25 {
				if attempt == 1 {
					return nil, &llm.Error{Class: llm.OutOfCredit, Message: "no credit"}
				}
				interrupt()
			}
			return nil, nil
		}
		result, err := g.call(ctx, Compare, g.config(20), plenty)
		interrupt()
		if !errors.Is(err, reason) || result.Stopped != run.StopFor(reason) {
			t.Fatalf("attempt %d: %v", attempt, err)
		}
	}
	g.intercept = nil
	same(t, "rows", g.must(Compare, g.config(20), plenty).Rows, want.Rows)
	same(t, "calls", g.calls, unbroken.calls)
	same(t, "evaluations", contents(t, g.dir, evaluator.EvaluationsFile),
		contents(t, unbroken.dir, evaluator.EvaluationsFile))
}

func contents(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAResumeThatGetsNowhereKeepsTheEarlierResult(t *testing.T) {
	g := newRig(t)
	config := g.config(10)
	first := g.must(Compare, config, plenty)
	evaluations := contents(t, g.dir, evaluator.EvaluationsFile)
	config.Judges = g.judges("judge-x", "judge-y")
	check := func() {
		t.Helper()
		var published Result
		if err := run.ReadResult(g.dir, &published); err != nil {
			t.Fatal(err)
		}
		same(t, "rows", published.Rows, first.Rows)
		same(t, "evaluations", contents(t, g.dir, evaluator.EvaluationsFile), evaluations)
	}

	_, err := g.call(t.Context(), Compare, config, budget.Amount{USD: first.Spent.USD + 0.002})
	refused(t, err, "the budget buys nothing")
	check()

	g.intercept = func(string, llm.Request) (*llm.Reply, error) { return nil, &llm.Error{Class: llm.OutOfCredit} }
	if _, err := g.call(t.Context(), Compare, config, plenty); !errors.Is(err, llm.ErrPaused) {
		t.Fatal(err)
	}
	check()
}

func TestAResumeNamesWhatChanged(t *testing.T) {
	g := newRig(t)
	g.must(Compare, g.config(3), plenty)
	calls := maps.Clone(g.calls)
	for want, change := range map[string]func(*Config){
		`the prompt "careful"`: func(c *Config) { c.Prompts[1].Text += " Be kind." },
		`the target "bo"`:      func(c *Config) { c.Targets[1].Temperature = new(0.9) },
		`the judge "judge-x"`:  func(c *Config) { c.Judges[0].Grading = evaluator.ByCriterion },
		"data changed":         func(c *Config) { c.Examples[0].Rubric[0].Points++ },
	} {
		config := g.config(3)
		change(&config)
		_, err := g.call(t.Context(), Compare, config, plenty)
		refused(t, err, want)
	}
	_, err := g.call(t.Context(), Generate, g.config(3), plenty)
	refused(t, err, "holds a run of compare")
	same(t, "calls", g.calls, calls)
}

// The first call is held until the run has filled every slot and gone far past it.
func TestASlowExampleKeepsNoSlotIdle(t *testing.T) {
	g := newRig(t)
	config := g.config(100)
	config.Prompts, config.Targets = config.Prompts[:1], config.Targets[:1]
	var calls atomic.Int32
	var full, far sync.WaitGroup
	full.Add(g.slots)
	far.Add(1)
	g.intercept = func(string, llm.Request) (*llm.Reply, error) {
		n := int(calls.Add(1))
		if n <= g.slots {
			full.Done()
			full.Wait()
		}
		switch n {
		case 1:
			far.Wait()
		case 199:
			far.Done()
		}
		return nil, nil
	}
	same(t, "n", g.must(Compare, config, plenty).Rows[0].N, 100)
}

func TestResultCanBeReproducedAndHoldsNoExampleText(t *testing.T) {
	g := newRig(t)
	config := g.config(6)
	config.Sample = 4
	result := g.must(Compare, config, plenty)
	p := result.Provenance
	same(t, "provenance", []any{
		p.DataHash, p.Judges[0].Grading, p.Judges[0].Model.Name, p.Temperature, len(result.Sample.IDs),
	},
		[]any{dataset.Hash(config.Examples), evaluator.ByRubric, "judge-x", 0.5, 4})

	var read int
	for _, err := range evaluator.ReadEvaluations(g.dir) {
		same(t, "reading an evaluation", err, nil)
		read++
	}
	same(t, "evaluations", read, 16)

	published := contents(t, g.dir, "result.json")
	for _, example := range config.Examples {
		for _, text := range []string{example.Conversation[0].Text, example.Rubric[0].Text} {
			if quoted, _ := json.Marshal(text); strings.Contains(published, strings.Trim(string(quoted), `"`)) {
				t.Errorf("result.json holds %s", quoted)
			}
		}
	}
}

func TestAScorerNeedsNoJudge(t *testing.T) {
	g := newRig(t)
	config := g.config(4)
	config.Judges, config.Task = nil, evaluator.Scorer{Score: func(context.Context, *dataset.Example, string) (float64,
		error) {
		return 0.25, nil
	}}
	config.Repeats = 2
	row := g.must(Compare, config, plenty).Rows[0]
	same(t, "row", []any{row.Judge, row.N, row.Score, row.LengthAdjusted.Mean}, []any{"scorer", 4, 0.25, 0.25})
}

func TestFindsAJudgesFavourWithoutAHintFromNames(t *testing.T) {
	g := newRig(t)
	g.world = g.world.Favouring("judge-z", "bo")
	config := g.config(120)
	config.Prompts = config.Prompts[:1]
	config.Judges = g.judges("judge-x", "judge-y", "judge-z")
	preferences := g.must(Compare, config, plenty).Preferences
	same(t, "preferences", len(preferences), 6)
	for _, p := range preferences {
		if want := p.Judge == "judge-z" && p.Target == "bo"; (p.Verdict == Favours) != want {
			t.Errorf("got %+v", p)
		}
	}
}
