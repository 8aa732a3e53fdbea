package report

import (
	"cmp"

	"hone/evaluator"
	"hone/internal/phrase"
	"hone/report/internal/doc"
)

var formats = map[evaluator.Unit]doc.Format{evaluator.Points: phrase.Points, evaluator.Percent: phrase.Percent}

// task adds what a task says of itself, and its own account of the scores if it gives one.
func (b *builder) task(traits evaluator.Traits) {
	if b.About, b.Caveat = traits.About, traits.Caveat; traits.Breakdown == nil {
		return
	}
	breakdown, err := traits.Breakdown(evaluator.ReadEvaluations(b.Dir))
	section := doc.Block{Title: cmp.Or(breakdown.Title, "The task's own tables"), Text: breakdown.Text}
	if err != nil { // the result stands without them; the error may hold a path, which no page may
		section.Notes = []string{"They cannot be made from the run's " + evaluator.EvaluationsFile + "."}
		section.Facts = []doc.Fact{{Label: "Error", Value: err.Error(), Only: doc.Terminal}}
	}
	for _, t := range breakdown.Tables {
		section.Blocks = append(section.Blocks, taskTable(t))
	}
	b.add(section)
}

func taskTable(t evaluator.Table) doc.Block {
	block := doc.Block{Title: t.Title, Text: t.Text, Notes: t.Notes, Folded: t.Detail}
	if t.Detail {
		block.Only = doc.Page
	}
	for _, row := range t.Rows {
		if len(row.Labels) != len(t.Labels) || len(row.Figures) != len(t.Columns) {
			continue
		}
		var labels, figures []doc.Cell
		for i, name := range t.Labels {
			labels = append(labels, doc.Label(name, row.Labels[i]))
		}
		bars, end := doc.PlotFromZero(phrase.Whole), 0.0
		block.Legend = nil
		for i, c := range t.Columns {
			format := formats[c.Unit]
			if format == nil {
				format = phrase.Whole
			}
			figures = append(figures, doc.Figure(c.Name, format, row.Figures[i]))
			if c.Bar != "" {
				colour := doc.Series(len(bars.Shapes))
				bars.Column.Ticks = format
				bars.Shapes = append(bars.Shapes, doc.Bar(colour, end, end+row.Figures[i], c.Bar))
				block.Legend, end = append(block.Legend, doc.LegendKey{Name: c.Bar, Colour: colour}), end+row.Figures[i]
			}
		}
		block.Table.Add(append(append(labels, bars), figures...)...)
	}
	return block
}
