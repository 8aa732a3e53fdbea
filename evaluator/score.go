package evaluator

import (
	"slices"
	"strings"
	"unicode/utf8"

	"hone/dataset"
)

// Score is the points of the criteria met over the sum of the positive points. It is not clipped.
// There is none when a verdict is missing or no criterion has positive points.
func Score(rubric []dataset.Criterion, verdicts []Verdict) (score float64, ok bool) {
	return scoreOf(rubric, verdicts, func(dataset.Criterion) bool { return true })
}

func scoreOf(rubric []dataset.Criterion, verdicts []Verdict, counts func(dataset.Criterion) bool) (float64, bool) {
	if len(verdicts) != len(rubric) {
		return 0, false
	}
	var earned, possible float64
	for i, c := range rubric {
		if !counts(c) {
			continue
		}
		if verdicts[i].Missing {
			return 0, false
		}
		earned += c.Points * verdicts[i].Credit
		possible += max(c.Points, 0)
	}
	if possible == 0 {
		return 0, false
	}
	return earned / possible, true
}

// TagScores returns a grade's score under each tag. An example's tag takes the whole score, and a
// criterion's tag the score of the criteria that carry it, if any of them has positive points.
func TagScores(example *dataset.Example, grade Grade) map[string]float64 {
	if grade.Missing != "" {
		return nil
	}
	scores := map[string]float64{}
	for _, tag := range example.Tags {
		scores[tag] = grade.Score
	}
	for _, c := range example.Rubric {
		for _, tag := range c.Tags {
			if _, done := scores[tag]; done {
				continue
			}
			tagged := func(c dataset.Criterion) bool { return slices.Contains(c.Tags, tag) }
			if score, ok := scoreOf(example.Rubric, grade.Verdicts, tagged); ok {
				scores[tag] = score
			}
		}
	}
	return scores
}

// IsThemeOrAxis reports whether a tag is one of those by which results are broken down.
func IsThemeOrAxis(tag string) bool {
	return strings.HasPrefix(tag, "theme:") || strings.HasPrefix(tag, "axis:")
}

// Clip limits a mean to [0, 1], as the benchmark reports it. Never clip one example, or before a difference.
func Clip(mean float64) float64 { return min(max(mean, 0), 1) }

// WorstOf returns the mean, over all subsets of k of one example's repeats, of the subset's lowest score.
// k must be between 1 and len(scores).
func WorstOf(k int, scores []float64) float64 {
	n := len(scores)
	mean, lowest := 0.0, float64(k)/float64(n) // the share of subsets in which the next score is the lowest
	for i, score := range slices.Sorted(slices.Values(scores))[:n-k+1] {
		mean += lowest * score
		lowest *= float64(n-i-k) / float64(max(n-i-1, 1))
	}
	return mean
}

// LengthAdjusted takes penalty from a score for each 500 characters of the answer past 2,000,
// and adds as much for each 500 short of it.
func LengthAdjusted(score float64, answer string, penalty float64) float64 {
	return score - penalty*float64(utf8.RuneCountInString(answer)-2000)/500
}

// LengthPenalty returns the published penalty for a data set by name, and the main set's for any other.
func LengthPenalty(data string) float64 {
	switch data {
	case "hard":
		return 0.0392
	case "consensus":
		return 0.0020
	}
	return 0.0299
}
