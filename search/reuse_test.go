package search_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"hone/budget"
	"hone/evaluator"
	"hone/sim"
	"hone/strategies/prompts"
)

func TestASearchSpendsWhatItReusesAndConfirmsAfresh(t *testing.T) {
	t.Parallel()
	world, source, caps := sim.New(1), filepath.Join(t.TempDir(), "source"), budget.Amount{USD: 2}
	config, _ := newSearch(world, 200)
	config.Grading, config.Seeds = evaluator.ByRubric, []prompts.Prompt{{Name: "mine", Text: "Be helpful."}}
	first := mustRun(t, source, config, caps).Results[0]

	for name, seed := range map[string]uint64{"the same split": 1, "another split": 2} {
		again, tap := newSearch(world, 200)
		again.Grading, again.Seeds, again.Seed, again.Reuse = config.Grading, config.Seeds, seed, []string{source}
		dir := t.TempDir()
		result := mustRun(t, dir, again, caps)
		if tap.bill.USD > caps.USD || math.Abs(result.Spent.USD-tap.bill.USD) > 1e-9 {
			t.Errorf("%s: billed %v, and reports %v", name, tap.bill, result.Spent)
		}
		found := result.Results[0]
		if seed == 1 && (len(result.Reused) != 1 || result.Reused[0].Saved.USD+result.Spent.USD <= caps.USD) {
			t.Errorf("%s: spent %v beside %v", name, result.Spent.USD, result.Reused)
		}
		searched := func(id string) bool { return slices.Contains(first.Search.ExampleIDs, id) }
		if found.Holdout.N == 0 || slices.ContainsFunc(found.Holdout.ExampleIDs, searched) {
			t.Errorf("%s: confirmed on %v", name, found.Holdout.ExampleIDs)
		}
		for e, err := range evaluator.ReadEvaluations(dir) {
			if err != nil || e.ReusedFrom != "" {
				t.Fatalf("%s: a held-out answer comes from %q (%v)", name, e.ReusedFrom, err)
			}
		}
	}
}
