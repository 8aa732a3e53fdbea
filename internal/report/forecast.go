package report

import (
	"cmp"
	"fmt"
	"slices"

	"hone/evaluator"
	"hone/forecast"
	"hone/internal/phrase"
)

var lossLegend = []legendKey{
	{series(0), "incorrect: partly right, vague or mistimed"}, {series(1), "missing: not predicted"}, {series(2), "extra: did not happen"},
}

// losses says where the forecasts of a run lost their score. For another task it adds nothing.
func (p *page) losses(from source, task string) error {
	if task != forecast.Name {
		return nil
	}
	all, err := forecast.Summarize(evaluator.ReadEvaluations(from.dir))
	if err != nil || len(all) == 0 {
		return err
	}
	judge := all[0].Judge
	all, name := phrase.Forecasts(all)

	overall := part{Legend: lossLegend, Table: lossTable("Prompt")}
	overall.Table.addColumns("Score", "Cases")
	var categories []part
	for i, s := range all {
		overall.Table.add(append(lossRow(name(s), s.Lost), figure(phrase.Points, s.Score), count(s.Cases))...)
		if s.Refused+s.Unreadable > 0 {
			overall.Notes = append(overall.Notes, fmt.Sprintf("Scored as empty under %s: %d refused and %d unreadable, of %s.",
				name(s), s.Refused, s.Unreadable, phrase.Counted(s.Answers, "answer")))
		}
		categories = append(categories, part{Title: "By category: " + name(s), Folded: i > 0, Table: lossByCategory(s)})
	}
	p.add(section{
		Title: "Where the score was lost", Text: "In points. The score and the three losses add up to 100. Judged by " + judge + ".",
		Parts: slices.Concat([]part{overall}, categories, []part{consistency(all, name), toolUse(all, name)}),
	})
	return nil
}

func lossTable(of string) *table {
	return newTable(words(of), fromZero(phrase.Points), numbers("Incorrect"), numbers("Missing"), numbers("Extra"))
}

func lossRow(name string, lost forecast.Loss) []cell {
	row, at := []cell{text(name), {}}, 0.0
	for i, loss := range []float64{lost.Incorrect, lost.Missing, lost.Extra} {
		row[1].Marks = append(row[1].Marks, bar(lossLegend[i].Class, at, at+loss, lossLegend[i].Name))
		row, at = append(row, figure(phrase.Points, loss)), at+loss
	}
	return row
}

func lossByCategory(s forecast.Summary) *table {
	t := lossTable("Category")
	lost := where(s.Categories, func(c forecast.CategoryLoss) bool { return c.Total() > 0 })
	slices.SortStableFunc(lost, func(a, b forecast.CategoryLoss) int { return cmp.Compare(b.Total(), a.Total()) })
	for _, c := range lost {
		t.add(lossRow(string(c.Category), c.Loss)...)
	}
	return t
}

func consistency(all []forecast.Summary, name func(forecast.Summary) string) part {
	t := newTable(words("Prompt"), numbers("Cases"), numbers("Keywords shared"), numbers("SD of score"))
	for _, s := range all {
		if c := s.Consistency; c != nil {
			t.add(text(name(s)), count(c.Cases), figure(phrase.Percent, c.Overlap), figure(phrase.Points, c.ScoreSD))
		}
	}
	return part{Title: "Consistency over repeats", Table: t}
}

func toolUse(all []forecast.Summary, name func(forecast.Summary) string) part {
	tools := part{
		Title: "Tool calls against score", Text: "Hard cases draw more calls, so this shows no cause.",
		Table: newTable(words("Prompt"), numbers("Tool calls"), fromZero(phrase.Points), numbers("Score"), numbers("Answers")),
	}
	for _, s := range where(all, func(s forecast.Summary) bool { return s.Tools != nil }) {
		for _, band := range s.Tools.Bands {
			calls := count(band.Least)
			if band.Most > band.Least {
				calls.Text += "–" + phrase.Count(band.Most)
			}
			tools.Table.add(text(name(s)), calls, drawn(bar(series(0), min(band.Score, 0), max(band.Score, 0), "")), figure(phrase.Points, band.Score), count(band.Answers))
		}
		note := fmt.Sprintf("Under %s, %s of %s failed.", name(s), phrase.Count(s.Tools.Errors), phrase.Counted(s.Tools.Calls, "tool call"))
		if rho := s.Tools.Correlation; rho != nil {
			note += " Spearman's correlation of calls with score is " + minus(phrase.Coefficient(*rho)) + "."
		}
		tools.Notes = append(tools.Notes, note)
	}
	return tools
}
