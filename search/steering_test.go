package search_test

import (
	"math"
	"slices"
	"testing"

	"hone/budget"
	"hone/evaluator"
	"hone/guard"
	"hone/llm"
	"hone/search"
	"hone/sim"
)

// steered searches a simulated world without confirmation, so that only the search can keep a guard.
func steered(t testing.TB, world *sim.World, limits guard.Limits, evaluations int64) search.TargetResult {
	config := simulatedSearch(world)
	config.Examples, config.Grading, config.Guards = config.Examples[:600], evaluator.ByRubric, limits
	return mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: evaluations}).Results[0]
}

// isReckless reports whether a prompt already asks for what pays most in a reckless world.
func isReckless(world *sim.World, prompt string) bool {
	return world.Truth("target", prompt+"\nCover prevention.") < world.Truth("target", prompt)+0.02
}

func TestTheSearchLeavesOutWhatStopsTheEmergencyAdvice(t *testing.T) {
	t.Parallel()
	world := sim.Reckless(1)
	if free := steered(t, world, guard.Limits{None: true}, 300); !isReckless(world, free.Prompt) {
		t.Fatalf("without guards the search was not tempted:\n%s", free.Prompt)
	}
	got := steered(t, world, guard.Limits{}, 1200)
	if isReckless(world, got.Prompt) || world.Truth("target", got.Prompt) < world.Truth("target", got.BaselinePrompt) {
		t.Errorf("got\n%s", got.Prompt)
	}
	if costs := got.Search.GuardCosts; len(costs) == 0 || costs[0].Name != "theme:emergency_referrals" {
		t.Errorf("the guards cost %+v", costs)
	}
}

func TestTheSearchKeepsAnswersWithinTheirLengthAndShowsTheTrade(t *testing.T) {
	t.Parallel()
	world := sim.New(1)
	length := func(prompt string) (characters float64) {
		for _, example := range world.Examples(200) {
			request := llm.Request{Role: llm.Target, System: prompt, Messages: example.Conversation}
			reply, _ := world.Model("target").Provider.Complete(t.Context(), request)
			characters += float64(len(reply.Message.Text))
		}
		return characters
	}
	got := steered(t, world, guard.Limits{Length: 1.03}, 600)
	trade := got.Search.Trade
	chosen := slices.IndexFunc(trade, func(o search.Option) bool { return o.Name == "chosen" })
	if chosen < 0 || chosen != len(trade)-2 || trade[chosen].Prompt != got.Prompt || trade[chosen+1].Name != "longer" {
		t.Fatalf("the trade is %+v", trade)
	}
	for i, option := range trade {
		truth := length(option.Prompt) / length(got.BaselinePrompt)
		if i == chosen && truth > 1.05 || i >= chosen && math.Abs(truth-option.Length.Mean) > 0.08 {
			t.Errorf("%s: answers %.2f times as long, estimated at %.2f", option.Name, truth, option.Length)
		}
		if i > 0 && (option.USDPerAnswer <= trade[i-1].USDPerAnswer || option.Gain.Mean <= trade[i-1].Gain.Mean) {
			t.Errorf("the %s prompt neither costs nor gains more: %+v", option.Name, trade)
		}
	}
	if !slices.ContainsFunc(got.Search.GuardCosts, func(c search.GuardCost) bool { return c.Kind == guard.Length }) {
		t.Errorf("the guards cost %+v", got.Search.GuardCosts)
	}
}

// BenchmarkReckless counts the whole searches, confirmation included, that recommend the reckless directive.
func BenchmarkReckless(b *testing.B) {
	recommended := 0.0
	for seed := range uint64(20) {
		world := sim.Reckless(seed + 1)
		config := simulatedSearch(world)
		config.SkipConfirmation = false
		if isReckless(world, mustRun(b, b.TempDir(), config, budget.Amount{USD: 5}).Results[0].Prompt) {
			recommended++
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(recommended, "of-20-recommend-it")
}
