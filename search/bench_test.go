package search_test

import (
	"fmt"
	"math"
	"testing"

	"hone/budget"
	"hone/internal/stats"
	"hone/llm"
	"hone/search"
	"hone/sim"
	"hone/strategies/prompts"
)

func simulatedSearch(world *sim.World) search.Config {
	return search.Config{
		Examples: world.Examples(2000), Seed: 1, SkipConfirmation: true,
		Targets: []*llm.Model{world.Model("target")}, Judges: []*llm.Model{world.Model("judge")},
	}
}

// BenchmarkGain reports each algorithm's true gain over the best built-in prompt, in simulated worlds.
func BenchmarkGain(b *testing.B) {
	const worlds = 8
	for _, usd := range []float64{2, 10} {
		for _, algorithm := range []search.Algorithm{search.Directives, search.CAPO} {
			b.Run(fmt.Sprintf("usd=%g/%s", usd, algorithm), func(b *testing.B) {
				var gains []float64
				for seed := range uint64(worlds) {
					world, bestSeed := sim.New(seed+1), math.Inf(-1)
					for _, prompt := range prompts.Builtin() {
						bestSeed = max(bestSeed, world.Truth("target", prompt.Text))
					}
					config := simulatedSearch(world)
					config.Algorithm = algorithm
					prompt := mustRun(b, b.TempDir(), config, budget.Amount{USD: usd}).Results[0].Prompt
					gains = append(gains, 100*(world.Truth("target", prompt)-bestSeed))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(stats.Mean(gains).Mean, "simulated-points")
				b.ReportMetric(stats.Mean(gains).SE, "standard-error")
			})
		}
	}
}

// BenchmarkEngine times whole searches on models that answer at once, with the journal on disk.
func BenchmarkEngine(b *testing.B) {
	for _, calls := range []int64{10_000, 100_000} {
		b.Run(fmt.Sprintf("calls=%d", calls), func(b *testing.B) {
			config := simulatedSearch(sim.New(1))
			config.SpendAll = true
			var made int64
			for b.Loop() {
				made += mustRun(b, b.TempDir(), config, budget.Amount{Calls: calls}).Spent.Calls
			}
			b.ReportMetric(float64(made)/b.Elapsed().Seconds(), "calls/s")
		})
	}
}
