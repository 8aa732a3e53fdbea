package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"hone/internal/phrase"
	"hone/internal/stats"
	"hone/report/internal/doc"
	"hone/strategies"
)

// How many rows are broken down side by side.
const (
	mostColumns        = 6
	mostColumnsInBrief = 4
)

func estimate(column string, format doc.Format, e stats.Estimate) doc.Cell {
	return doc.Estimate(column, format, e.Mean, e.Low, e.High)
}

// outputs is all that a run without judges has to show.
func (c comparison) outputs() doc.Block {
	block := doc.Block{Title: "Answers to " + phrase.Counted(len(c.Sample.IDs), "example")}
	for _, o := range c.Outputs {
		block.Table.Add(
			doc.Label("Prompt", promptName(o.Entrant)), doc.Label("Target", o.Target), doc.Count("Answers", o.Answers),
			doc.PlotFromZero(phrase.Whole, doc.Bar(doc.Series(0), 0, o.Characters, "")),
			doc.Count("Mean characters", o.Characters), dollars("Cost", o.AnswerCost.USD))
	}
	return block
}

func (c comparison) scores() doc.Block {
	s := doc.Block{Title: "Scores", Text: "Points out of 100, with 95% intervals."}
	if len(c.Differences) > 0 {
		s.Text += " Differences are paired, p is corrected for their number, and ~ marks one that may be noise."
		s.Help = "Overlapping intervals do not rule out a difference: the paired tests decide that."
	}
	if c.LengthPenalty != 0 {
		s.Text += " " + c.adjustment()
	}
	if slices.ContainsFunc(c.Rows, func(row strategies.Row) bool { return row.Score != row.Mean }) {
		s.Text += " The benchmark reports a score below 0 as 0."
	}
	for _, judge := range c.Judges {
		whole := doc.Block{Title: "Judged by " + judge, Only: doc.Page, Table: c.scoreTable(c.rows(judge), c.name)}
		whole.Blocks = []doc.Block{c.pairedTests(judge)}
		s.Blocks = append(append(s.Blocks, whole), c.byTarget(judge)...)
	}
	return s
}

func (c comparison) adjustment() string {
	return "The length adjustment takes off " + phrase.Points(c.LengthPenalty) +
		" for each 500 characters past 2,000, and adds as much below."
}

// byTarget splits a judge's table for a terminal: the prompts of each target that has several, and all other rows.
func (c comparison) byTarget(judge string) (blocks []doc.Block) {
	rows, led, lone := c.rows(judge), map[entrant]bool{}, false
	for _, target := range c.Targets {
		own := where(rows, func(row strategies.Row) bool { return row.Target == target })
		if len(own) > 0 {
			led[own[0].Entrant], lone = true, lone || len(own) == 1
		}
		if len(own) > 1 {
			blocks = append(blocks, doc.Block{Title: target + ", judged by " + judge, Only: doc.Terminal,
				Table: c.scoreTable(own, promptName)})
		}
	}
	// Whether the prompt changes which target leads.
	leads := doc.Block{Title: "Targets, judged by " + judge, Only: doc.Terminal}
	for _, prompt := range c.Prompts {
		own := where(rows, func(row strategies.Row) bool { return row.Prompt == prompt.Name })
		if len(blocks) > 1 && len(own) > 1 && c.Runs == nil {
			leads.Table.Add(doc.Label("Prompt", prompt.Name), doc.Label("First", own[0].Target),
				doc.Label("Second", own[1].Target), c.versus("Lead", own[0], own[1]))
		}
	}
	if lone {
		blocks = append(blocks, doc.Block{Title: "Judged by " + judge, Only: doc.Terminal,
			Table: c.scoreTable(where(rows, func(row strategies.Row) bool { return led[row.Entrant] }), c.name)})
	}
	return append(blocks, leads)
}

// scoreTable takes rows in order of rank.
func (c comparison) scoreTable(rows []strategies.Row, name func(entrant) string) (t doc.Table) {
	incomplete := slices.ContainsFunc(rows, func(row strategies.Row) bool { return row.Coverage < 1 })
	for _, row := range rows {
		scored, calibrated := row.N > 0, orZero(row.Calibrated)
		t.Add(
			doc.Label("Answers of", name(row.Entrant), rowBadges(row)...),
			doc.Count("n", row.N),
			doc.Plot(phrase.Points, doc.Interval(doc.Plain, row.Mean, row.Low, row.High)...).If(scored),
			doc.Estimate("Score", phrase.Points, row.Mean, row.Low, row.High).If(scored),
			c.versus("vs best", row, rows[0]).Deciding(),
			doc.Figure("Adjusted", phrase.Points, row.LengthAdjusted.Mean).If(scored && c.LengthPenalty != 0),
			doc.Count("Chars", row.Characters).Only(doc.Terminal),
			dollars("Cost", row.AnswerCost.USD+row.GradeCost.USD),
			// It is rounded down, so that 100% means all.
			doc.Figure("Coverage", phrase.Percent, math.Floor(100*row.Coverage+1e-9)/100).If(incomplete),
			doc.Estimate("Calibrated", phrase.Points, calibrated.Score, calibrated.Low, calibrated.High).
				If(calibrated.N > 0))
	}
	return t
}

func rowBadges(row strategies.Row) (badges []doc.Badge) {
	if row.SelfJudged {
		badges = append(badges, selfJudged)
	}
	if row.Withheld != "" {
		badges = append(badges, doc.Unsure.Says("not ranked"))
	}
	return badges
}

// versus says how a row stands to another of the same judge, with ~ where no difference is shown.
func (c comparison) versus(column string, row, other strategies.Row) doc.Cell {
	d, tested := c.differences[contest{row.Judge, row.Entrant, other.Entrant}]
	if d.A != row.Entrant {
		d.Mean = -d.Mean
	}
	cell := doc.Figure(column, phrase.Gain, d.Mean).With(phrase.PValue(d.AdjustedP))
	switch d.Verdict {
	case stats.Withheld:
		cell.Text, cell.Detail = stats.Withheld, ""
	case stats.NoEvidence:
		cell.Text = "~"
	}
	return cell.If(tested)
}

// level is the confidence of a test and of its interval, which rises with each look at a run.
func level(confidence float64) doc.Cell {
	return doc.Figure("Level", exactPercent, cmp.Or(confidence, usualConfidence)).Only(doc.Page)
}

func (c comparison) pairedTests(judge string) doc.Block {
	block := doc.Block{
		Folded: true, Text: "Each p is corrected for the number of tests, by Holm's method. The intervals are not.",
	}
	for _, d := range where(c.Differences, func(d strategies.Difference) bool { return d.Judge == judge }) {
		verdict, weakest := verdictBadge(d.Verdict), orZero(d.Weakest)
		block.Table.Add(
			doc.Label("Ahead", c.name(d.A)), doc.Label("Behind", c.name(d.B)),
			doc.PlotFromZero(phrase.Gain, doc.Interval(verdict.Tone, d.Mean, d.Low, d.High)...),
			estimate("Lead", phrase.Gain, d.Estimate), doc.Figure("Corrected p", phrase.PValue, d.AdjustedP),
			level(d.Confidence), doc.Label("Verdict", "", verdict).With(d.Withheld).Deciding(),
			weakestCell(tagGains(weakest)[0]).If(d.Weakest != nil))
	}
	block.Title = phrase.Counted(len(block.Table.Rows), "paired test")
	return block
}

// grids set prompts against targets, where there are several of each.
func (c comparison) grids() doc.Block {
	s := doc.Block{
		Title: "Prompt × model", Only: doc.Page,
		Text: "The score of each prompt on each target. Stronger colour is higher.",
	}
	targets := where(c.Targets, func(target string) bool { return target != strategies.Ideal.Target })
	for _, judge := range c.Judges {
		rows := where(c.ranked(judge), func(row strategies.Row) bool { return row.Entrant != strategies.Ideal })
		if len(targets) < 2 || len(rows) <= len(targets) {
			continue
		}
		low, high := rows[len(rows)-1].Mean, rows[0].Mean
		grid, lines := doc.Block{Title: "Judged by " + judge}, map[string][]doc.Cell{}
		for _, row := range rows {
			name := promptName(row.Entrant)
			if lines[name] == nil {
				line := []doc.Cell{doc.Label("Prompt", name)}
				for _, target := range targets {
					line = append(line, doc.Maybe(target, phrase.Points, nil))
				}
				lines[name] = line
				grid.Table.Add(line...)
			}
			lines[name][1+slices.Index(targets, row.Target)] = doc.Figure(row.Target, phrase.Points, row.Mean).
				Shaded((row.Mean - low) / (high - low)).Badged(rowBadges(row)...)
		}
		s.Blocks = append(s.Blocks, grid)
	}
	return s
}

func (c comparison) length() doc.Block {
	rows := c.ranked(c.judge)
	if len(rows) < 2 || c.traits.Structured {
		return doc.Block{}
	}
	plot := doc.Chart{
		Title: "Each row's score against the length of its mean answer",
		X:     doc.Axis{Label: "Characters in the mean answer", Unit: doc.InNumbers},
		Y:     doc.Axis{Label: "Score", Unit: doc.InPoints},
	}
	for i, target := range c.Targets {
		dots := doc.Curve{Name: target, Colour: doc.Series(i)}
		for _, row := range where(rows, func(row strategies.Row) bool { return row.Target == target }) {
			dots.Points = append(dots.Points, doc.Point{
				X: row.Characters, Y: row.Mean, Low: row.Low, High: row.High, Label: promptName(row.Entrant),
				Tip: fmt.Sprintf("%s\n%s points, %s characters",
					c.name(row.Entrant), phrase.Points(row.Mean), phrase.Whole(row.Characters)),
			})
		}
		if len(dots.Points) > 0 {
			plot.Curves = append(plot.Curves, dots)
		}
	}
	adjusted := doc.Block{Title: "Length-adjusted scores", Folded: true, Text: c.adjustment()}
	if c.LengthPenalty != 0 {
		for _, row := range rows {
			adjusted.Table.Add(
				c.rowName(row), doc.Count("Characters", row.Characters), doc.Figure("Score", phrase.Points, row.Mean),
				estimate("Length-adjusted", phrase.Points, row.LengthAdjusted))
		}
	}
	return doc.Block{
		Title: "Score against length", Only: doc.Page, Charts: []doc.Chart{plot}, Blocks: []doc.Block{adjusted},
		Text: "A longer answer has more chances to meet a criterion. Judged by " + c.judge + ", with 95% intervals.",
	}
}

func (c comparison) rowName(row strategies.Row) doc.Cell {
	return doc.Label("Answers of", c.name(row.Entrant), rowBadges(row)...)
}

func (c comparison) detail() doc.Block {
	rows := c.ranked(c.judge)
	byLead := doc.Block{Only: doc.Page}
	for _, d := range c.leads() {
		tags := gainsByTag(tagGains(d.ByTag...))
		tags.Title, tags.Folded = "The lead over "+c.name(d.B)+", by theme and axis", true
		byLead.Blocks = append(byLead.Blocks, tags)
	}
	return doc.Block{Title: "In detail", Text: "Judged by " + c.judge + ".", Blocks: []doc.Block{
		c.byTag(rows), byLead, c.repeats(rows), c.measures(rows), c.variance(),
	}}
}

// byTag sets the best rows side by side.
func (c comparison) byTag(rows []strategies.Row) doc.Block {
	block := doc.Block{Title: "By theme and axis"}
	if len(rows) > mostColumnsInBrief {
		block.Text = "The best rows. hone export writes a table of all."
	}
	rows = rows[:min(len(rows), mostColumns)]
	scores := map[string][]strategies.TagScore{}
	for i, row := range rows {
		for _, tag := range row.Tags {
			if scores[tag.Tag] == nil {
				scores[tag.Tag] = make([]strategies.TagScore, len(rows))
			}
			scores[tag.Tag][i] = tag
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(scores)) {
		var cells []doc.Cell
		n, few := 0, false
		for i, score := range scores[tag] {
			cell := estimate(c.name(rows[i].Entrant), phrase.Points, score.Estimate).If(score.N > 0)
			if cell.Column.Terse = true; i >= mostColumnsInBrief {
				cell = cell.Only(doc.Page)
			}
			if score.TooFew || score.N < stats.MinPairs { // format 1 marks none
				few = few || score.N > 0
				cell.Low, cell.High = "", ""
			}
			cells, n = append(cells, cell), max(n, score.N)
		}
		count := doc.Count("n", n)
		if few {
			count.Text += "*"
			block.Notes = []string{"* The examples are " + tooFew.Text + "."}
		}
		block.Table.Add(append([]doc.Cell{tagged("Tag", tag), count}, cells...)...)
	}
	return block
}

func (c comparison) repeats(rows []strategies.Row) doc.Block {
	block := doc.Block{Title: "Over repeats"}
	for _, row := range where(rows, func(row strategies.Row) bool { return len(row.WorstOf) > 1 }) {
		same, k := orZero(row.Consistency), len(row.WorstOf)
		block.Table.Add(
			c.rowName(row), doc.Figure("Score", phrase.Points, row.Mean),
			doc.Figure(fmt.Sprint("Worst of ", c.Repeats), phrase.Points, row.WorstOf[k-1]).If(k == c.Repeats),
			doc.Figure("SD between repeats", phrase.Points, same.SD).If(row.Consistency != nil),
			doc.Figure("Verdicts that repeat", phrase.Percent, same.Agreement).If(row.Consistency != nil))
	}
	return block
}

// measures gives the means of a task's own figures, unless it has tables for them.
func (c comparison) measures(rows []strategies.Row) doc.Block {
	block, means := doc.Block{Title: "In the mean answer"}, map[string]float64{}
	if c.traits.Breakdown == nil {
		for _, row := range rows {
			maps.Copy(means, row.Measures)
		}
	}
	if len(means) == 0 && !slices.ContainsFunc(rows, func(row strategies.Row) bool { return row.ToolCalls > 0 }) {
		return block
	}
	for _, row := range rows {
		calls := doc.Figure("Tool calls", phrase.Coefficient, row.ToolCalls)
		line := []doc.Cell{c.rowName(row), calls.If(row.ToolCalls > 0)}
		for _, name := range slices.Sorted(maps.Keys(means)) {
			mean, measured := row.Measures[name]
			line = append(line, doc.Figure(name, phrase.Decimal, mean).If(measured))
		}
		block.Table.Add(line...)
	}
	return block
}

func (c comparison) variance() doc.Block {
	block := doc.Block{
		Title: "Where the scores' variance comes from",
		Help:  "Over all judges. The rest is noise, and all that varies with the example.",
	}
	for _, s := range orZero(c.Variance).Shares {
		block.Table.Add(doc.Label("Source", s.Source),
			doc.PlotFromZero(phrase.Percent, doc.Bar(doc.Series(0), 0, s.Share, "")),
			doc.Figure("Share", phrase.FinePercent, s.Share))
	}
	return block
}
