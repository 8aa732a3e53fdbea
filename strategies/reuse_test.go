package strategies

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
	"hone/run"
)

func TestReusedCallsCostNothingAndCarryTheirOrigin(t *testing.T) {
	g := newRig(t)
	config := g.config(12)
	first := g.must(Compare, config, plenty)
	source := g.next()
	config.Reuse, g.calls, g.bill = []string{source}, map[string]int{}, budget.Amount{}
	little := budget.Amount{USD: first.Spent.USD / 8}

	plan, err := NewPlan(KindCompare, config, little)
	same(t, "the plan", []any{err, plan.Examples, plan.Reused, plan.Answers + plan.Grades}, []any{nil, 12, 96, 0})
	again := g.must(Compare, config, little)
	same(t, "calls", g.calls, nil)
	same(t, "differences", again.Differences, first.Differences)
	same(t, "spent, saved and marked",
		[]any{again.Spent.USD, again.Reused[0].Run, again.Reused[0].Saved.USD, again.Outputs[0].Reused},
		[]any{g.bill.USD, filepath.Base(source), first.Spent.USD - g.bill.USD, 12})
	same(t, "origins", strings.Count(contents(t, g.dir, evaluator.EvaluationsFile), `"reused_from"`), 96)

	same(t, "removing the source", os.RemoveAll(source), nil)
	same(t, "without it", g.must(Compare, config, little).Reused, again.Reused)
	same(t, "calls without it", g.calls, nil)
}

func TestReuseMakesNoSecondRepeatAndNoFirstLook(t *testing.T) {
	g := newRig(t)
	config := g.config(10)
	config.Targets = config.Targets[:1]
	g.must(Compare, config, plenty)
	config.Reuse = []string{g.next()}
	g.must(Compare, config, plenty)
	config.Reuse, config.Repeats, g.calls = append(config.Reuse, g.next()), 2, map[string]int{}
	result := g.must(Compare, config, plenty)
	same(t, "answers bought, reused, and the look", []int{g.calls["ada"], result.Outputs[0].Reused, result.Look},
		[]int{20, 10, 2})

	both := storedAt(t, nil, config.Reuse...)
	g.next()
	spread := g.must(Grade, Config{Stored: both}, budget.Amount{}).Spreads[0]
	same(t, "two runs with one set of answers", spread.Withheld, "the runs share answers through reuse")
}

func TestReuseTakesNothingFromAnotherSnapshotOrALiveRun(t *testing.T) {
	g := newRig(t)
	config := g.config(3)
	g.snapshots = map[string]string{"ada": "-1"}
	g.must(Generate, config, plenty)
	config.Reuse, g.snapshots["ada"], g.calls = []string{g.next()}, "-2", map[string]int{}
	g.must(Generate, config, plenty)
	same(t, "calls", g.calls, map[string]int{"ada": 6})

	live, err := run.Open(config.Reuse[0], run.Options{})
	same(t, "opening", err, nil)
	defer live.Close()
	_, err = NewPlan(KindGenerate, config, plenty)
	refused(t, err, "is in use")
}

func TestRunsWithTheSameNamesAreToldApart(t *testing.T) {
	g := newRig(t)
	config := g.config(12)
	config.Targets, config.Prompts = config.Targets[:1], config.Prompts[:1]
	var dirs []string
	var means []float64
	for seed := range 3 {
		config.Seed, config.Prompts[0].Text = uint64(seed), strings.Repeat("Ask for missing context. ", seed+1)
		g.snapshots = map[string]string{"ada": fmt.Sprint("-", seed)}
		means = append(means, g.must(Compare, config, plenty).Rows[0].Mean)
		dirs = append(dirs, g.next())
	}
	names := run.Names(dirs)
	mean := (means[0] + means[1] + means[2]) / 3
	sd := math.Hypot(math.Hypot(means[0]-mean, means[1]-mean), means[2]-mean) / math.Sqrt2
	for range 2 { // the second time, from the run that graded them
		result := g.must(Grade, Config{Stored: storedAt(t, nil, dirs...)}, budget.Amount{})
		last := result.Outputs[2].Entrant
		same(t, "the last run", []any{last, *result.Runs[2].Seed, result.PromptOf(last), result.Prompts[0].Text},
			[]any{Entrant{"plain", "ada", names[2]}, uint64(2), config.Prompts[0].Text, ""})
		same(t, "tests", []any{len(result.Differences), result.Differences[0].Withheld}, []any{3, ""})
		same(t, "spread", []any{len(result.Spreads), result.Spreads[0].Mean, result.Spreads[0].SD}, []any{1, mean, sd})
		dirs = []string{g.next()}
	}
}

func TestAPromptWrappedAroundTheUsersTurnIsTheSameExample(t *testing.T) {
	file := func(name, turn string) string {
		return answersFile(t, name+"_allresults.json", fmt.Sprintf(`{"metadata":{"example_level_metadata":[
			{"prompt_id":"1","prompt":[{"role":"user","content":%q}],"completion":"Rest.",
			"rubric_items":[{"criterion":"Is kind.","points":1,"criteria_met":true}]}]}}`, turn))
	}
	data := []*dataset.Example{{
		ID: "1", Conversation: []llm.Message{{Role: llm.User, Text: "A cough?"}},
		Rubric: []dataset.Criterion{{Text: "Is kind.", Points: 1}},
	}}
	wrapped, plain := file("wrapped", "Think, then answer: A cough?"), file("plain", "A cough?")
	stored := storedAt(t, data, wrapped, plain)
	same(t, "the conversation", stored.Examples()[0].Conversation, data[0].Conversation)
	same(t, "pairs", newRig(t).must(Grade, Config{Stored: stored}, budget.Amount{}).Differences[0].N, 1)

	_, err := ReadStored(func() ([]*dataset.Example, error) { return data, nil }, plain, file("other", "A rash?"))
	if err == nil || !strings.Contains(err.Error(), "another conversation") {
		t.Errorf("another conversation gives %v", err)
	}
}
