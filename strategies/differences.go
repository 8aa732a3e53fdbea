package strategies

import (
	"slices"

	"hone/internal/stats"
)

// peers reports whether two entrants differ in the prompt alone or in the target alone.
func (e Entrant) peers(other Entrant) bool {
	return (e.Prompt == other.Prompt) != (e.Target == other.Target)
}

// testedPairs returns the pairs of entrants whose difference is tested.
func (g *grid) testedPairs() (pairs [][2]int) {
	alone := make([]bool, len(g.entrants))
	for b, entrant := range g.entrants {
		alone[b] = !slices.ContainsFunc(g.entrants, entrant.peers)
		for a := range b {
			if alone[a] || alone[b] || entrant.peers(g.entrants[a]) {
				pairs = append(pairs, [2]int{a, b})
			}
		}
	}
	return pairs
}

// differences returns a judge's paired differences, corrected as one family.
func (t *tally) differences(judge int) []Difference {
	var differences []Difference
	var p []float64
	for _, pair := range t.testedPairs() {
		if a, b := pair[0], pair[1]; t.columns[judge][a].graded && t.columns[judge][b].graded {
			d := t.difference(judge, a, b)
			differences, p = append(differences, d), append(p, d.P)
		}
	}
	for i, adjusted := range stats.Holm(p) {
		d := &differences[i]
		d.AdjustedP, d.Verdict = adjusted, stats.Decide(d.Mean, adjusted)
		if d.Withheld != "" {
			d.Verdict = stats.Withheld
		}
	}
	return differences
}

func (t *tally) difference(judge, a, b int) Difference {
	first, second := t.columns[judge][a], t.columns[judge][b]
	d := Difference{Judge: first.Judge, A: t.entrants[a], B: t.entrants[b]}
	var paired stats.Paired
	t.pair(&paired, first, second)
	d.Estimate, d.Missing, d.Withheld = paired.Estimate(), paired.Missing.Total(), paired.Withheld()
	if d.Mean < 0 {
		d.A, d.B, d.Estimate = d.B, d.A, d.Negated()
	}
	return d
}

// pair adds the scores of two columns to paired, example by example.
func (t *tally) pair(paired *stats.Paired, first, second *column) {
	for i, cluster := range t.clusters {
		paired.AddRepeats(cluster, scoresOf(first.answers[i]), scoresOf(second.answers[i]))
	}
}

func scoresOf(answers []answerScore) []float64 {
	scores := make([]float64, len(answers))
	for i, answer := range answers {
		scores[i] = answer.score
	}
	return scores
}
