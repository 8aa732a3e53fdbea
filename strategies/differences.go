package strategies

import (
	"slices"

	"hone/internal/stats"
)

// peers reports whether two entrants differ in the prompt alone or in the target alone.
func (e Entrant) peers(other Entrant) bool {
	return (e.Prompt == other.Prompt) != (e.Target == other.Target)
}

// matches returns the pairs of entrants whose difference is tested.
func (g *grid) matches() (pairs [][2]int) {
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
	for _, pair := range t.matches() {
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
	d.Estimate = t.estimate(func(i int) (float64, bool) {
		x, hasX := first.score.at(i)
		y, hasY := second.score.at(i)
		return x - y, hasX && hasY
	})
	if d.Mean < 0 {
		d.A, d.B, d.Mean, d.Low, d.High = d.B, d.A, -d.Mean, -d.High, -d.Low
	}
	var lost losses
	lost.add(first, second)
	d.Missing, d.Withheld = lost.first+lost.second+lost.both, lost.withhold()
	return d
}

// losses counts pairs of answers by the side that has no score. It counts every repeat,
// since an example whose worst repeats are lost still has a score, and too high a one.
type losses struct{ neither, first, second, both int }

func (l *losses) add(first, second *column) {
	for i := range first.marks {
		a, b := unscored(first.marks[i]), unscored(second.marks[i])
		both := min(a, b)
		l.first, l.second, l.both = l.first+a-both, l.second+b-both, l.both+both
		l.neither += max(len(first.marks[i]), len(second.marks[i])) - max(a, b)
	}
}

func (l *losses) withhold() string { return stats.Withhold(l.neither, l.first, l.second, l.both) }
