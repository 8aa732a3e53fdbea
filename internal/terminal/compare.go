package terminal

import (
	"fmt"
	"path/filepath"
	"slices"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/phrase"
	"hone/internal/stats"
	"hone/strategies"
)

// CompareResult writes what compare, generate or grade found in the run in dir.
func (p *Printer) CompareResult(result *strategies.Result, dir string) {
	if len(result.Sample.IDs) == 0 {
		p.Say(Caution, "No example is complete, so there is nothing to show.")
		p.Notes(phrase.LeftOut(result.Sample)...)
		return
	}
	c := comparison{result, phrase.Contests(result), phrase.Namer(result)}
	if len(result.Rows) == 0 {
		p.outputs(c)
	}
	for _, judge := range result.Judges {
		p.scores(c, judge)
	}
	if len(result.Rows) > 0 {
		p.Blank()
		p.Say(Faint, "%s", c.legend())
		p.breakdowns(c)
		p.forecasts(result.Provenance, dir)
		p.robustness(c)
	}
	p.Blank()
	p.Notes(phrase.Limits(c.Result)...)
	p.Verbatim("Answers:", filepath.Join(dir, evaluator.EvaluationsFile))
}

// comparison is a result, with its differences by judge and pair.
type comparison struct {
	*strategies.Result
	difference func(judge string, a, b strategies.Entrant) (strategies.Difference, bool)
	label      func(strategies.Entrant) string
}

func (c comparison) rowsWhere(keep func(strategies.Row) bool) []strategies.Row {
	return slices.DeleteFunc(slices.Clone(c.Rows), func(row strategies.Row) bool { return !keep(row) })
}

// versus writes how a row stands to another of the same judge, or ~ where no difference is shown.
func (c comparison) versus(row, other strategies.Row) string {
	d, found := c.difference(row.Judge, row.Entrant, other.Entrant)
	switch {
	case !found:
		return ""
	case d.Verdict == stats.Withheld:
		return "withheld"
	case d.Verdict == stats.NoEvidence:
		return "~ " + pValue(d.AdjustedP)
	case d.A != row.Entrant:
		d.Mean = -d.Mean
	}
	return phrase.Gain(d.Mean) + " " + pValue(d.AdjustedP)
}

func pValue(p float64) string { return "(" + phrase.PValue(p) + ")" }

// scores writes a table of prompts for each target that has several, and one table for all other rows.
func (p *Printer) scores(c comparison, judge string) {
	var leaders, others []strategies.Row
	for _, target := range c.Targets {
		rows := c.rowsWhere(func(row strategies.Row) bool { return row.Judge == judge && row.Target == target })
		if len(rows) < 2 {
			others = append(others, rows...)
			continue
		}
		leaders = append(leaders, rows[0])
		p.Heading("%s, judged by %s", target, judge)
		p.scoreTable(c, "prompt", rows, func(e strategies.Entrant) string { return e.Prompt })
	}
	if len(others) > 0 {
		p.Heading("Judged by %s", judge)
		p.scoreTable(c, "answers", c.rowsWhere(func(row strategies.Row) bool {
			return row.Judge == judge && slices.ContainsFunc(slices.Concat(leaders, others), func(o strategies.Row) bool { return o.Entrant == row.Entrant })
		}), c.label)
	}
	if len(leaders) > 1 {
		p.leadingTargets(c, judge)
	}
}

// scoreTable takes rows in order of rank.
func (p *Printer) scoreTable(c comparison, title string, rows []strategies.Row, name func(strategies.Entrant) string) {
	header := []string{title, "n", "score [95%]", "vs best", "adjusted", "chars", "cost", "coverage", "calibrated [95%]"}
	var cells [][]string
	incomplete := slices.ContainsFunc(rows, func(row strategies.Row) bool { return row.Coverage < 1 })
	for _, row := range rows {
		line := []string{name(row.Entrant), phrase.Count(row.N), absent, c.versus(row, rows[0]), "", phrase.Count(int(row.Characters + 0.5)), "", "", ""}
		if row.SelfJudged {
			line[0] += " (self-judged)"
		}
		if row.N > 0 {
			line[2] = scoreOf(row)
		}
		if row.N > 0 && c.LengthPenalty != 0 {
			line[4] = phrase.Points(row.LengthAdjusted.Mean)
		}
		if usd := row.AnswerCost.USD + row.GradeCost.USD; usd > 0 {
			line[6] = budget.Dollars(usd)
		}
		if incomplete {
			line[7] = fmt.Sprintf("%d%%", int(100*row.Coverage+1e-9))
		}
		if s := row.Calibrated; s != nil && s.N > 0 {
			line[8] = phrase.Interval(phrase.Points, s.Score, s.Low, s.High)
		}
		cells = append(cells, line)
	}
	p.sparseTable(header, cells)
}

func scoreOf(row strategies.Row) string {
	if row.Low == row.High { // too few examples for an interval
		return phrase.Points(row.Mean)
	}
	return phrase.Interval(phrase.Points, row.Mean, row.Low, row.High)
}

// leadingTargets shows whether the prompt changes which target leads.
func (p *Printer) leadingTargets(c comparison, judge string) {
	var cells [][]string
	for _, prompt := range c.Prompts {
		rows := c.rowsWhere(func(row strategies.Row) bool { return row.Judge == judge && row.Prompt == prompt.Name })
		if len(rows) > 1 {
			cells = append(cells, []string{prompt.Name, rows[0].Target, rows[1].Target, c.versus(rows[0], rows[1])})
		}
	}
	if len(cells) > 0 {
		p.Heading("Targets, judged by %s", judge)
		p.Table([]string{"prompt", "first", "second", "lead"}, cells)
	}
}

func (p *Printer) outputs(c comparison) {
	p.Heading("Answers to %s", phrase.Counted(len(c.Sample.IDs), "example"))
	var cells [][]string
	for _, o := range c.Outputs {
		cells = append(cells, []string{o.Prompt, o.Target, phrase.Count(o.Answers), phrase.Count(int(o.Characters + 0.5)), budget.Dollars(o.AnswerCost.USD)})
	}
	p.Table([]string{"prompt", "target", "answers", "chars", "cost"}, cells)
	p.Say(Faint, "Grade them with hone grade, under any judge and as often as you like: no answer is bought again.")
}

func (c comparison) legend() string {
	legend := "Points out of 100."
	if c.LengthPenalty != 0 {
		legend += fmt.Sprintf(" Adjusted takes off %.1f for each 500 characters past 2,000.", 100*c.LengthPenalty)
	}
	if len(c.Differences) > 0 {
		legend += " Differences are paired, p is corrected for their number, and ~ marks one that may be noise."
	}
	if slices.ContainsFunc(c.Rows, func(row strategies.Row) bool { return row.Score != row.Mean }) {
		legend += " The benchmark reports a score below 0 as 0."
	}
	return legend
}
