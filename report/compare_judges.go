package report

import (
	"fmt"
	"maps"
	"slices"

	"hone/internal/phrase"
	"hone/internal/stats"
	"hone/report/internal/doc"
	"hone/strategies"
)

// mostPreferences is how many a terminal lists, unless more have a finding.
const mostPreferences = 12

// robustness says whether the conclusions survive a change of judge.
func (c comparison) robustness() doc.Block {
	if len(c.Agreements) == 0 {
		return doc.Block{}
	}
	agreement := doc.Block{
		Title: "Agreement", Text: "The last figure is how many points higher the first judge scores the same answers.",
		Help: "The correlations are of the answers' scores. " +
			"Kappa is of the verdicts on single criteria: 0 is chance, and 1 is full agreement.",
	}
	byTag := doc.Block{Title: "Agreement by axis and criterion", Folded: true, Only: doc.Page}
	for _, a := range c.Agreements {
		agreement.Table.Add(
			doc.Label("First", a.A), doc.Label("Second", a.B), doc.Count("Answers", a.Answers).Only(doc.Page),
			doc.Maybe("Pearson", phrase.Coefficient, a.Pearson), doc.Maybe("Spearman", phrase.Coefficient, a.Spearman),
			doc.Figure("Same verdict", phrase.Percent, a.Criteria.Same).If(a.Criteria.N > 0).Only(doc.Page),
			doc.Maybe("Kappa", phrase.Coefficient, a.Criteria.Kappa),
			estimate("First − second", phrase.Gain, a.Shift).If(a.Shift.N > 0))
		agreement.Notes = slices.Concat(agreement.Notes,
			c.ranking(a, "prompts", a.PromptRanking), c.ranking(a, "targets", a.TargetRanking))
		for _, tag := range slices.Sorted(maps.Keys(a.ByTag)) {
			on := a.ByTag[tag]
			byTag.Table.Add(tagged("Criteria", tag), doc.Label("Judges", a.A+" and "+a.B), doc.Count("Verdicts", on.N),
				doc.Figure("Same", phrase.Percent, on.Same), doc.Maybe("Kappa", phrase.Coefficient, on.Kappa))
		}
	}
	return doc.Block{
		Title: "Does it survive the judge?", Blocks: []doc.Block{c.ranks(), agreement, byTag, c.preferences()},
	}
}

// ranking says whether two judges put the prompts, or the targets, in the same order.
func (c comparison) ranking(a strategies.Agreement, what string, r *strategies.Ranking) []string {
	if r == nil {
		return nil
	}
	swap := fmt.Sprintf("%s and %s swap %d of %s of %s", a.A, a.B, r.Swapped, phrase.Counted(r.Pairs, "pair"), what)
	switch {
	case r.Swapped == 0:
		return []string{fmt.Sprintf("%s and %s put the %s in the same order.", a.A, a.B, what)}
	case len(r.Reversals) == 0:
		return []string{swap + ", which may be noise."}
	}
	return []string{fmt.Sprintf("%s, %d of them beyond chance: the first prefers %s, the second %s.",
		swap, len(r.Reversals), c.name(r.Reversals[0].UnderA), c.name(r.Reversals[0].UnderB))}
}

func (c comparison) ranks() doc.Block {
	block := doc.Block{Title: "Changes of rank", Text: "Each row's score and rank under each judge.", Only: doc.Page}
	under := make([]map[entrant]strategies.Row, len(c.Judges))
	for i, judge := range c.Judges {
		block.Legend = append(block.Legend, doc.LegendKey{Name: judge, Colour: doc.Series(i)})
		under[i] = map[entrant]strategies.Row{}
		for _, row := range c.ranked(judge) {
			under[i][row.Entrant] = row
		}
	}
	for _, first := range c.rows(c.judge) {
		line := []doc.Cell{doc.Label("Answers of", c.name(first.Entrant)), doc.Plot(phrase.Points)}
		for i, judge := range c.Judges {
			row, ranked := under[i][first.Entrant]
			rank := doc.Count(judge, row.Rank)
			if moved := first.Rank - row.Rank; moved > 0 {
				rank.Detail = fmt.Sprint("up ", moved)
			} else if moved < 0 && first.Rank > 0 {
				rank.Detail = fmt.Sprint("down ", -moved)
			}
			if line = append(line, rank.If(ranked)); ranked {
				line[1].Shapes = append(line[1].Shapes,
					doc.Dot(doc.Series(i), row.Mean, judge+": "+phrase.Points(row.Mean)))
			}
		}
		block.Table.Add(line...)
	}
	return block
}

func (c comparison) preferences() doc.Block {
	block := doc.Block{
		Title: "Does a judge favour a target?",
		Help:  "How much further ahead a judge puts a target than another judge does, in points.",
	}
	notable := func(p strategies.Preference) bool { return p.Verdict != stats.NoEvidence || p.Relation != "" }
	first := where(c.Preferences, notable)
	block.Table.Brief = max(len(first), mostPreferences)
	for _, p := range append(first, slices.DeleteFunc(slices.Clone(c.Preferences), notable)...) {
		finding := doc.Unsure.Says(p.Verdict)
		switch p.Verdict {
		case stats.NoEvidence:
			finding.Tone = doc.Plain
		case strategies.Ambiguous:
			block.Notes = []string{"The two judges disagree about the targets, " +
				"and it takes a third, of another family, to tell which one leans."}
		}
		block.Table.Add(
			doc.Label("Judge", p.Judge), doc.Label("Target", p.Target).With(p.Relation),
			doc.Label("Against", p.Against),
			doc.PlotFromZero(phrase.Gain, doc.Interval(finding.Tone, p.Mean, p.Low, p.High)...),
			estimate("Extra lead", phrase.Gain, p.Estimate),
			level(p.Confidence), doc.Label("Finding", "", finding).With(p.Withheld).Deciding())
	}
	return block
}
