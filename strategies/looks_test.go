package strategies

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"hone/budget"
	"hone/internal/stats"
	"hone/llm"
)

const (
	trials = 400
	// mostFalse is what a true rate of 5% stays within 19 times in 20.
	mostFalse = 27
)

// noise returns a standard normal value that the seed and the key determine.
func noise(seed uint64, key ...int) float64 {
	state := uint64(0)
	for _, k := range key {
		state = (state + uint64(k) + 1) * 0x9E3779B97F4A7C15
	}
	return rand.New(rand.NewPCG(seed*0xD1342543DE82EF95, state)).NormFloat64()
}

func anyVerdict(result *Result) bool {
	for _, d := range result.Differences {
		if d.Verdict == stats.Better {
			return true
		}
	}
	return false
}

// The prompts are equal over all patients, but each patient suits one of them better.
func TestUnevenGroupsGiveFewFalseVerdicts(t *testing.T) {
	for name, groupOf := range map[string]func(int) int{
		"one patient has 80 of 120 examples": func(i int) int { return max(i, 79) },
		"one has 30, and the others 3 each":  func(i int) int { return max(i, 29) / 3 },
	} {
		l := layout{prompts: two, targets: one, judges: judged, examples: 120}
		l.group = func(i int) string { return fmt.Sprint(groupOf(i)) }
		wrong := 0
		for seed := range uint64(trials) {
			if anyVerdict(l.tabulate(t, func(p place) float64 {
				prompt := int(p.prompt[0])
				return 0.1*noise(seed, 0, prompt, groupOf(p.example)) + 0.13*noise(seed, 1, prompt, p.example)
			})) {
				wrong++
			}
		}
		if t.Logf("%s: %d of %d trials give a verdict", name, wrong, trials); wrong > mostFalse {
			t.Fail()
		}
	}
}

func TestEightLooksGiveFewFalseVerdicts(t *testing.T) {
	for name, grow := range map[string]func(l *layout, look int){
		"more examples": func(l *layout, look int) { l.examples = 12 * look },
		"more repeats":  func(l *layout, look int) { l.repeats = look },
		"more prompts": func(l *layout, look int) {
			l.prompts = append(l.prompts[:look:look], string(rune('a'+look)))
		},
	} {
		wrong := 0
		for seed := range uint64(trials) {
			l := layout{prompts: two, targets: one, judges: judged, examples: 12, looks: new(looks)}
			found := false
			for look := 1; look <= 8; look++ {
				grow(&l, look)
				result := l.tabulate(t, func(p place) float64 {
					return noise(seed, int(p.prompt[0]), p.example, p.repeat)
				})
				same(t, "look", result.Look, look)
				found = found || anyVerdict(result)
			}
			if found {
				wrong++
			}
		}
		if t.Logf("%s: %d of %d trials give a verdict at any look", name, wrong, trials); wrong > mostFalse {
			t.Fail()
		}
	}
}

func TestAVerdictKeepsTheLookThatFoundIt(t *testing.T) {
	score := func(p place) float64 {
		return map[string]float64{"a": 0.4 + float64(p.example%2*2-1), "c": -0.01 * float64(p.example%2)}[p.prompt]
	}
	l := layout{prompts: two, targets: one, judges: judged, examples: 40, looks: new(looks)}
	first := l.tabulate(t, score).Differences[0]
	l.examples = 42
	grown := l.tabulate(t, score)
	d := grown.Differences[0]
	if d.P < stats.LookAlpha(2) || d.Low <= 0 {
		t.Errorf("the second look alone should not show %+v", d.Estimate)
	}
	same(t, "verdicts and looks", []any{first.Verdict, d.Verdict, d.Look, d.Confidence, grown.Look},
		[]any{stats.Better, stats.Better, 1, 0.96, 2})

	l.looks = &looks{Latest: 2}
	d = l.tabulate(t, score).Differences[0]
	same(t, "first seen at the second look", []any{d.Verdict, d.Confidence, d.Low < 0},
		[]any{stats.NoEvidence, 0.995, true})
}

func TestOnlyNewDataInAFinishedRunTakesALook(t *testing.T) {
	g := newRig(t)
	config := g.config(30)
	config.Targets, config.Sample = config.Targets[:1], 6
	look := func(what string, want int) {
		t.Helper()
		plan := g.planFor(config, plenty)
		same(t, what, []int{plan.Look, g.must(Compare, config, plenty).Look}, []int{want, want})
	}
	look("at first", 1)
	look("again", 1)
	config.Judges = g.judges("judge-x", "judge-y")
	look("with another judge", 1)

	config.Sample, g.slots = 30, 1
	ctx, interrupt := context.WithCancel(t.Context())
	var calls atomic.Int32
	g.intercept = func(string, llm.Request) (*llm.Reply, error) {
		if calls.Add(1) > 40 {
			interrupt()
		}
		return nil, nil
	}
	result, err := g.call(ctx, Compare, config, plenty)
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	same(t, "interrupted", []any{result.Look, result.Differences[0].Withheld}, []any{1, unfinished})
	look("with more examples", 2)

	stored := storedAt(t, nil, g.next())
	same(t, "graded elsewhere", g.must(Grade, Config{Stored: stored}, budget.Amount{}).Differences[0].Look, 2)
}
