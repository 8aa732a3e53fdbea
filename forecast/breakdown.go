package forecast

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"

	"hone/evaluator"
)

var lossColumns = []evaluator.Column{
	{Name: "Incorrect", Unit: evaluator.Points, Bar: "incorrect: partly right, vague or mistimed"},
	{Name: "Missing", Unit: evaluator.Points, Bar: "missing: not predicted"},
	{Name: "Extra", Unit: evaluator.Points, Bar: "extra: did not happen"},
}

// breakdown says where the forecasts lost their score under the first judge, best prompt first.
func breakdown(evaluations iter.Seq2[evaluator.Evaluation, error]) (evaluator.Breakdown, error) {
	all, err := Summarize(evaluations)
	if err != nil || len(all) == 0 {
		return evaluator.Breakdown{}, err
	}
	judge := all[0].Judge
	all = slices.DeleteFunc(all, func(s Summary) bool { return s.Judge != judge })
	slices.SortStableFunc(all, func(a, b Summary) int { return cmp.Compare(b.Score, a.Score) })
	if slices.ContainsFunc(all, func(s Summary) bool { return s.Target != all[0].Target }) {
		for i := range all {
			all[i].Prompt += " on " + all[i].Target
		}
	}

	tables := []evaluator.Table{lossTable(all)}
	for i, s := range all {
		tables = append(tables, categoryTable(s, i > 0))
	}
	tables = append(tables, consistencyTable(all), toolTable(all))
	return evaluator.Breakdown{
		Title: "Where the score was lost",
		Text: all[0].Prompt + " loses most to " + all[0].Lost.chief() + ". In points: the score and the three losses " +
			"add up to 100. A case is one patient at one cutoff. Judged by " + judge + ".",
		Tables: slices.DeleteFunc(tables, func(t evaluator.Table) bool { return len(t.Rows) == 0 }),
	}, nil
}

// chief names the largest cause of a loss.
func (l Loss) chief() string {
	switch max(l.Incorrect, l.Missing, l.Extra) {
	case 0:
		return "nothing"
	case l.Missing:
		return "actions that it did not predict"
	case l.Extra:
		return "predicted actions that did not happen"
	}
	return "actions that it got only partly right"
}

func row(label string, figures ...float64) evaluator.Row {
	return evaluator.Row{Labels: []string{label}, Figures: figures}
}

func lossTable(all []Summary) evaluator.Table {
	t := evaluator.Table{Labels: []string{"Prompt"}, Columns: slices.Concat(lossColumns, []evaluator.Column{
		{Name: "Score", Unit: evaluator.Points}, {Name: "Cases", Unit: evaluator.Count},
	})}
	for _, s := range all {
		t.Rows = append(t.Rows,
			row(s.Prompt, s.Lost.Incorrect, s.Lost.Missing, s.Lost.Extra, s.Score, float64(s.Cases)))
		if s.Refused+s.Unreadable > 0 {
			t.Notes = append(t.Notes,
				fmt.Sprintf("Answers scored as empty under %s: %d refused and %d unreadable, of %d.",
					s.Prompt, s.Refused, s.Unreadable, s.Answers))
		}
	}
	return t
}

func categoryTable(s Summary, detail bool) evaluator.Table {
	t := evaluator.Table{
		Title: "By category: " + s.Prompt, Labels: []string{"Category"}, Columns: lossColumns, Detail: detail,
	}
	slices.SortStableFunc(s.Categories, func(a, b CategoryLoss) int { return cmp.Compare(b.Total(), a.Total()) })
	for _, c := range s.Categories {
		if c.Total() > 0 {
			t.Rows = append(t.Rows, row(string(c.Category), c.Incorrect, c.Missing, c.Extra))
		}
	}
	return t
}

func consistencyTable(all []Summary) evaluator.Table {
	t := evaluator.Table{Title: "Consistency over repeats", Labels: []string{"Prompt"}, Columns: []evaluator.Column{
		{Name: "Cases", Unit: evaluator.Count},
		{Name: "Keywords shared", Unit: evaluator.Percent},
		{Name: "SD of score", Unit: evaluator.Points},
	}}
	t.Text = "How alike two forecasts of one case are: in the words that name their actions, and in their scores."
	for _, s := range all {
		if c := s.Consistency; c != nil {
			t.Rows = append(t.Rows, row(s.Prompt, float64(c.Cases), c.Overlap, c.ScoreSD))
		}
	}
	return t
}

func toolTable(all []Summary) evaluator.Table {
	t := evaluator.Table{
		Title:  "Tool calls against score",
		Text:   "A tool call looks something up before the forecast. Hard cases draw more, so this shows no cause.",
		Labels: []string{"Prompt", "Tool calls"},
		Columns: []evaluator.Column{
			{Name: "Score", Unit: evaluator.Points, Bar: "score"}, {Name: "Answers", Unit: evaluator.Count},
		},
	}
	for _, s := range all {
		if s.Tools == nil {
			continue
		}
		for _, band := range s.Tools.Bands {
			calls := strconv.Itoa(band.Least)
			if band.Most > band.Least {
				calls += "–" + strconv.Itoa(band.Most)
			}
			t.Rows = append(t.Rows, evaluator.Row{
				Labels: []string{s.Prompt, calls}, Figures: []float64{band.Score, float64(band.Answers)},
			})
		}
		note := fmt.Sprintf("Under %s, %d of %d tool calls failed.", s.Prompt, s.Tools.Errors, s.Tools.Calls)
		if rho := s.Tools.Correlation; rho != nil {
			note += fmt.Sprintf(" Spearman's correlation of calls with score is %.2f.", *rho)
		}
		t.Notes = append(t.Notes, note)
	}
	return t
}
