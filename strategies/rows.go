package strategies

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"hone/audit"
	"hone/evaluator"
	"hone/internal/stats"
)

// Tuning constants, both guesses.
const (
	// leastCoverage is the share of its answers that a row must have scores for to be ranked.
	leastCoverage = 0.8
	// leastShared is the share of the sample that the ranked rows keep, whatever single rows lack.
	leastShared = 0.5
)

// rows returns a judge's rows, the best first.
func (t *tally) rows(judge int, outputs []Output) []Row {
	shared, ranked := t.shared(t.columns[judge])
	var rows []Row
	for e, c := range t.columns[judge] {
		if !t.hasRow(judge, e) {
			continue
		}
		row := t.row(c, shared)
		row.Output, row.SelfJudged = outputs[e], t.relation(judge, outputs[e].Target) == sameModel
		row.Calibrated, row.Stated = t.calibrated(t.judges[judge].calibration, c, shared), t.stated(judge, e)
		if row.Withheld = t.modelChange(row.Judge, row.Entrant); row.Withheld == "" && !ranked[c] {
			row.Withheld = fmt.Sprintf("only %.0f%% of its answers have a score", math.Floor(100*row.Coverage))
		}
		rows = append(rows, row)
	}
	rank(rows)
	return rows
}

// hasRow is false for a stored judge that never saw an entrant's answers.
func (t *tally) hasRow(judge, entrant int) bool {
	return t.columns[judge][entrant].graded || t.outputs[entrant].Answers == 0
}

func (t *tally) calibrated(calibration *audit.Calibration, c *column, shared []bool) *audit.CalibratedScore {
	if calibration == nil {
		return nil
	}
	sums := calibration.NewTally(t.grid.clusters)
	for i, answers := range c.answers {
		for _, m := range answers {
			if shared[i] && !math.IsNaN(m.score) {
				sums.Add(t.examples[i], evaluator.Grade{Score: m.score, Verdicts: m.verdicts})
			}
		}
	}
	return new(sums.Result())
}

// stated returns what the source of a row's grades said of them.
func (g *grid) stated(judge, entrant int) map[string]float64 {
	if g.kind != KindGrade || g.stored == nil || judge >= len(g.stored.judges) || entrant >= len(g.stored.about) {
		return nil
	}
	return g.stored.about[entrant].stated[g.stored.judges[judge].Name()]
}

// shared chooses the rows that can be ranked, and the examples that all of them have a score for.
// Were each row scored on what it happens to have, losing its hard examples would lift it.
func (t *tally) shared(columns []*column) (shared []bool, ranked map[*column]bool) {
	shared, ranked = slices.Repeat([]bool{true}, len(t.examples)), map[*column]bool{}
	coverage := map[*column]float64{}
	for _, c := range columns {
		coverage[c] = c.coverage()
	}
	fullestFirst := func(a, b *column) int { return cmp.Compare(coverage[b], coverage[a]) }
	for _, c := range slices.SortedStableFunc(slices.Values(columns), fullestFirst) {
		narrowed, left := make([]bool, len(shared)), 0
		for i := range shared {
			if _, scored := c.score.at(i); scored && shared[i] {
				narrowed[i] = true
				left++
			}
		}
		if coverage[c] >= leastCoverage && float64(left) >= leastShared*float64(len(shared)) {
			shared, ranked[c] = narrowed, true
		}
	}
	return shared, ranked
}

func (c *column) coverage() float64 {
	var asked, scored int
	for _, answers := range c.answers {
		_, missing := stats.MeanPresent(scoresOf(answers))
		asked, scored = asked+len(answers), scored+len(answers)-missing
	}
	return float64(scored) / float64(max(asked, 1))
}

// rank orders rows by their means, those without a rank last. Equal means share a rank.
func rank(rows []Row) {
	key := func(row Row) float64 {
		if row.Withheld != "" {
			return math.Inf(-1)
		}
		return row.Mean
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(key(b), key(a)) })
	for i := range rows {
		switch {
		case rows[i].Withheld != "":
		case i > 0 && rows[i].Mean == rows[i-1].Mean:
			rows[i].Rank = rows[i-1].Rank
		default:
			rows[i].Rank = i + 1
		}
	}
}

// row scores a column on the shared examples.
func (t *tally) row(c *column, shared []bool) Row {
	over := func(s series) Estimate {
		return t.estimate(func(i int) (float64, bool) {
			value, ok := s.at(i)
			return value, ok && shared[i]
		})
	}
	row, score := c.Row, over(c.score)
	row.N, row.Score = score.N, evaluator.Clip(score.Mean)
	row.Mean, row.Low, row.High = score.Mean, score.Low, score.High
	row.UngradedByCause = maps.Clone(row.UngradedByCause)
	row.Coverage, row.LengthAdjusted = c.coverage(), over(c.adjusted)
	for _, tag := range slices.Sorted(maps.Keys(c.tags)) {
		if e := over(c.tags[tag]); e.N > 0 {
			row.Tags = append(row.Tags, TagScore{tag, evaluator.Clip(e.Mean), e, e.N < stats.MinPairs})
		}
	}
	row.Measures = map[string]float64{}
	for name, values := range c.measures {
		if e := over(values); e.N > 0 {
			row.Measures[name] = e.Mean
		}
	}

	var scores [][]float64 // by example, then repeat
	byToolCalls := map[int][]float64{}
	for i, answers := range c.answers {
		if _, scored := c.score.at(i); !scored || !shared[i] {
			row.Without = append(row.Without, t.examples[i].ID)
			continue
		}
		repeats := make([]float64, 0, len(answers))
		for _, m := range answers {
			if !math.IsNaN(m.score) {
				repeats, byToolCalls[m.toolCalls] = append(repeats, m.score), append(byToolCalls[m.toolCalls], m.score)
			}
		}
		scores = append(scores, repeats)
	}
	if sd, repeated := pooledSD(scores); repeated {
		row.WorstOf, row.Consistency = worstOf(scores), &Consistency{SD: sd, Agreement: over(c.agreement).Mean}
	}
	row.ByToolCalls = toolUse(byToolCalls)
	return row
}

// pooledSD returns the standard deviation between the repeats of an example, if any has several.
func pooledSD(scores [][]float64) (sd float64, ok bool) {
	squares, freedom := 0.0, 0
	for _, repeats := range scores {
		mean := stats.Average(repeats)
		for _, score := range repeats {
			squares += (score - mean) * (score - mean)
		}
		freedom += len(repeats) - 1
	}
	return math.Sqrt(squares / float64(max(freedom, 1))), freedom > 0
}

// worstOf returns the worst of k for each k that nearly all examples have repeats for.
func worstOf(scores [][]float64) (worst []float64) {
	for k := 1; ; k++ {
		var values []float64
		for _, repeats := range scores {
			if len(repeats) >= k {
				values = append(values, evaluator.WorstOf(k, repeats))
			}
		}
		if float64(len(values)) < leastCoverage*float64(len(scores)) {
			return worst
		}
		worst = append(worst, evaluator.Clip(stats.Average(values)))
	}
}

func toolUse(scoresByCalls map[int][]float64) []ToolUse {
	var uses []ToolUse
	for _, calls := range slices.Sorted(maps.Keys(scoresByCalls)) {
		uses = append(uses, ToolUse{calls, len(scoresByCalls[calls]), stats.Average(scoresByCalls[calls])})
	}
	if len(uses) == 1 && uses[0].Calls == 0 {
		return nil
	}
	return uses
}
