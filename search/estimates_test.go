package search_test

import (
	"fmt"
	"strings"
	"testing"

	"hone/budget"
	"hone/evaluator"
	"hone/sim"
)

// coverage counts what the intervals of directives' effects get wrong.
type coverage struct {
	searches, intervals int
	missed              int // intervals that miss the truth
	misled              int // searches with an interval wholly on the wrong side of zero
}

func (c *coverage) add(t testing.TB, world *sim.World, evaluations int64) {
	config := simulatedSearch(world)
	config.Examples, config.Grading, config.SpendAll = config.Examples[:400], evaluator.ByRubric, true
	got := mustRun(t, t.TempDir(), config, budget.Amount{Evaluations: evaluations}).Results[0]
	score := func(prompt string) float64 { return world.Judged("target", "judge", prompt) }
	misled := 0
	for _, d := range got.Search.Directives {
		truth := score(got.Prompt+"\n"+d.Text) - score(got.Prompt)
		if d.Kept {
			truth = score(got.Prompt) - score(strings.Replace(got.Prompt, d.Text, "", 1))
		}
		if c.intervals++; truth < d.Effect.Low || truth > d.Effect.High {
			c.missed++
		}
		if d.Effect.High < 0 && truth >= 0 || d.Effect.Low > 0 && truth <= 0 {
			misled = 1
		}
	}
	c.searches, c.misled = c.searches+1, c.misled+misled
}

func TestSearchEstimatesCoverTheTruth(t *testing.T) {
	t.Parallel()
	var c coverage
	for seed := range uint64(2) {
		c.add(t, sim.New(seed), 300)
		c.add(t, sim.New(seed).Flat(), 300)
	}
	if c.intervals < 100 || c.missed > c.intervals/20 || c.misled > 0 {
		t.Errorf("got %+v", c)
	}
}

// BenchmarkCoverage reports how often search estimates miss, in worlds where directives work and where none does.
func BenchmarkCoverage(b *testing.B) {
	for _, flat := range []bool{false, true} {
		b.Run(fmt.Sprint("flat=", flat), func(b *testing.B) {
			var c coverage
			for seed := range uint64(40) {
				world := sim.New(seed + 1)
				if flat {
					world = world.Flat()
				}
				c.add(b, world, 1000)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(100*float64(c.missed)/float64(c.intervals), "%-of-intervals-miss")
			b.ReportMetric(100*float64(c.misled)/float64(c.searches), "%-of-searches-mislead")
		})
	}
}
