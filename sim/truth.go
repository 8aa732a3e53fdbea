package sim

import (
	"maps"
	"slices"
)

// worthSample is how many rubrics stand for all of them. It fixes a score to about a tenth of a point.
const worthSample = 20_000

// Truth returns the mean score, unclipped, of a target's answers under a prompt: over all the
// examples that the world can make, and with a judge that never errs.
func (w *World) Truth(target, prompt string) float64 {
	return w.meanScore(target, prompt, func(shown, _ float64) float64 { return shown })
}

// Judged is [World.Truth] as one judge sees it, errors and all. It is what a run's scores and
// intervals estimate: a judge's errors shrink every true difference by several percent.
func (w *World) Judged(target, judge, prompt string) float64 {
	miss, imagine := w.errorRates(judge)
	return w.meanScore(target, prompt, func(shown, worth float64) float64 {
		met := shown*(1-miss) + (1-shown)*imagine
		if judge == w.partialJudge && target == w.favourite {
			met *= 1 - favouritism
			if worth > 0 {
				met += favouritism
			}
		}
		return met
	})
}

func (w *World) meanScore(target, prompt string, met func(shown, worth float64) float64) float64 {
	leanings, worth := w.leanings(target, prompt), w.worth()
	score := 0.0
	for _, trait := range slices.Sorted(maps.Keys(worth)) {
		score += worth[trait] * met(probability(leanings[trait]), worth[trait])
	}
	return score
}

func (w *World) measureWorth() map[string]float64 {
	rng := w.chance("worth").stream()
	worth := map[string]float64{}
	for range worthSample {
		t, theme := w.drawSituation(rng)
		rubric, possible := w.drawRubric(rng, t, theme.Name), 0.0
		for _, line := range rubric {
			possible += max(line.points, 0)
		}
		for _, line := range rubric {
			worth[line.trait] += line.points / possible / worthSample
		}
	}
	return worth
}
