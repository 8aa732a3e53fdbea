package report

import (
	"fmt"
	"strings"

	"hone/audit"
	"hone/internal/phrase"
	"hone/report/internal/doc"
)

const (
	// mostCriteria is how many criteria a terminal lists. HealthBench has 34 that physicians labelled.
	mostCriteria = 40
	// manyContradictions is the share of a judge's probabilities that may contradict its verdicts without remark.
	manyContradictions = 0.05
)

// criterionName writes a cluster's long name as words, so that a table can wrap it.
func criterionName(category string) doc.Cell {
	if name, ok := strings.CutPrefix(category, "cluster:"); ok {
		category = phrase.Spaced(name)
	}
	return doc.Label("Criterion", category)
}

// criteria shows where the judges part from each other, and from the experts.
func (a audited) criteria() doc.Block {
	gap := "the highest and the lowest judge"
	if len(a.judges) == 1 {
		gap = "the judge and the share of experts"
	}
	rates := doc.Block{
		Title:  "Met rates, widest gap first",
		Help:   "How often each criterion is found met. The gap is in points, between " + gap + ".",
		Legend: a.legend(doc.LegendKey{Name: "the share of experts", Tick: true}),
	}
	scores := doc.Block{Title: "Macro-F1 by criterion", Folded: true}
	for _, c := range a.Criteria {
		name, enough := criterionName(c.Category), c.Records >= audit.SparseBelow
		if enough {
			rates.Table.Brief = min(rates.Table.Brief+1, mostCriteria) // the sparse ones come last
		} else {
			name = name.Badged(tooFew)
		}
		if strings.HasPrefix(c.Category, "criterion:") {
			rates.Notes = []string{"The run's " + audit.CriteriaFile + " has the text of each criterion."}
		}
		plot := doc.PlotFromZero(phrase.Percent, doc.Tick(doc.Plain, c.Share, "the share of experts"))
		var met, macroF1 []doc.Cell
		for i, j := range c.Judges {
			rate, score := doc.Figure(j.Judge, phrase.FinePercent, j.Met), doc.Maybe(j.Judge, phrase.Decimal, j.MacroF1)
			score.Aside = j.Skill.Finding
			met, macroF1 = append(met, rate), append(macroF1, score)
			plot.Shapes = append(plot.Shapes, doc.Dot(doc.Series(i), j.Met, j.Judge+": "+rate.Text))
		}
		rates.Table.Add(append([]doc.Cell{
			name, doc.Count("Records", c.Records).Only(doc.Page), plot.If(enough),
			doc.Figure("Gap", phrase.Points, c.Gap),
			doc.Figure("Experts' majority", phrase.FinePercent, c.Majority),
			doc.Figure("Experts' share", phrase.FinePercent, c.Share),
		}, met...)...)
		scores.Table.Add(append([]doc.Cell{
			name, doc.Count("Records", c.Records), doc.Maybe("Experts", phrase.Decimal, c.ExpertMacroF1),
		}, macroF1...)...)
	}
	if scores.Table.Brief = rates.Table.Brief; rates.Table.Brief == 0 {
		rates.Only, scores.Only = doc.Page, doc.Page
	}
	return doc.Block{Title: "By criterion", Blocks: []doc.Block{rates, scores, a.atChance()}}
}

func (a audited) atChance() doc.Block {
	block := doc.Block{
		Title: "No better than chance", Help: "Such a judge tells nothing about the experts' labels on that criterion.",
	}
	undecided := 0
	for _, c := range a.Criteria {
		for _, j := range c.Judges {
			switch j.Skill.Finding {
			case audit.AtChance:
				block.Table.Add(criterionName(c.Category), doc.Label("Judge", j.Judge),
					within("Youden's J", phrase.SignedDecimal, &j.Skill.Interval))
			case audit.Undecided:
				undecided++
			}
		}
	}
	if len(block.Table.Rows) == 0 {
		block.Notes = []string{"No judge is shown to be, on any criterion."}
	}
	if undecided > 0 {
		block.Notes = append(block.Notes,
			fmt.Sprintf("The records are too few to tell for %s of the %s of a criterion and a judge.",
				phrase.Count(undecided), phrase.Counted(len(a.Criteria)*len(a.judges), "pair")))
	}
	return block
}

// confidence draws a reliability curve for each endpoint.
func (a audited) confidence() doc.Block {
	block := doc.Block{
		Title: "Reliability", Text: "Stated probability of met, and the points by which it passes each endpoint.",
		Help: "A judge whose probabilities can be taken at their word follows the diagonal. " +
			"Below it, the judge overstates how often a criterion is met.",
	}
	chart := func(endpoint, y string) doc.Chart {
		return doc.Chart{
			Title: "Reliability against the " + endpoint, Diagonal: true,
			X: doc.Axis{Label: "Stated probability of met", Unit: doc.InPercent},
			Y: doc.Axis{Label: y, Unit: doc.InPercent},
		}
	}
	majority, share := chart("majority", "Met by the majority"), chart("share", "Share of experts who said met")
	for i, j := range a.judges {
		c := j.Confidence
		if c == nil {
			continue
		}
		block.Table.Add(doc.Label("Judge", j.Name), doc.Figure("Mean", phrase.FinePercent, c.Mean),
			within("Over majority", phrase.Gain, &c.GapMajority), within("Over share", phrase.Gain, &c.GapShare))
		if c.Contradictions > manyContradictions {
			block.Notes = append(block.Notes, fmt.Sprintf("%s of the probabilities of %s contradict its own verdict: "+
				"it may be stating how sure it is, and not how likely the criterion is met.",
				phrase.Percent(c.Contradictions), j.Name))
		}
		majority.Curves = append(majority.Curves, reliability(j, i, func(b audit.Bin) float64 { return b.Majority }))
		share.Curves = append(share.Curves, reliability(j, i, func(b audit.Bin) float64 { return b.Share }))
		block.Charts = []doc.Chart{majority, share}
	}
	return block
}

func reliability(j audit.JudgeResult, index int, endpoint func(audit.Bin) float64) doc.Curve {
	line := doc.Curve{Name: j.Name, Colour: doc.Series(index), Join: doc.Straight}
	for _, b := range j.Confidence.Reliability {
		tip := fmt.Sprintf("%s\nstated %s, met %s\n%s",
			j.Name, phrase.Percent(b.Confidence), phrase.Percent(endpoint(b)), phrase.Counted(b.N, "record"))
		line.Points = append(line.Points, doc.Point{X: b.Confidence, Y: endpoint(b), Tip: tip})
	}
	return line
}
