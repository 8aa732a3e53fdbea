package terminal

import (
	"fmt"
	"path/filepath"
	"slices"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/run"
	"hone/strategies"
)

// CompareResult writes what compare, generate or grade found in the run in dir.
func (p *Printer) CompareResult(result *strategies.Result, dir string) {
	if len(result.Sample.IDs) == 0 {
		p.Say(Caution, "No example is complete, so there is nothing to show.")
		p.Notes(leftOut(result.Sample)...)
		return
	}
	c := newComparison(result)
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
	p.Notes(c.notes()...)
	p.Verbatim("Answers:", filepath.Join(dir, evaluator.EvaluationsFile))
}

// comparison is a result, with its differences by judge and pair.
type comparison struct {
	*strategies.Result
	differences map[pairing]strategies.Difference
}

type pairing struct {
	judge string
	a, b  strategies.Entrant
}

func newComparison(result *strategies.Result) comparison {
	c := comparison{result, map[pairing]strategies.Difference{}}
	for _, d := range result.Differences {
		c.differences[pairing{d.Judge, d.A, d.B}], c.differences[pairing{d.Judge, d.B, d.A}] = d, d
	}
	return c
}

// label names an entrant by what sets it apart.
func (c comparison) label(e strategies.Entrant) string {
	differs := func(part func(strategies.Entrant) string) bool {
		return slices.ContainsFunc(c.Outputs, func(o strategies.Output) bool { return o.Entrant != strategies.Ideal && part(o.Entrant) != part(e) })
	}
	switch {
	case e == strategies.Ideal, !differs(func(e strategies.Entrant) string { return e.Prompt }):
		return e.Target
	case !differs(func(e strategies.Entrant) string { return e.Target }):
		return e.Prompt
	}
	return e.Prompt + " on " + e.Target
}

func (c comparison) rowsWhere(keep func(strategies.Row) bool) []strategies.Row {
	return slices.DeleteFunc(slices.Clone(c.Rows), func(row strategies.Row) bool { return !keep(row) })
}

// versus writes how a row stands to another of the same judge, or ~ where no difference is shown.
func (c comparison) versus(row, other strategies.Row) string {
	d, found := c.differences[pairing{row.Judge, row.Entrant, other.Entrant}]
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
	return gain(d.Mean) + " " + pValue(d.AdjustedP)
}

func pValue(p float64) string {
	switch {
	case p < 0.001:
		return "(p<0.001)"
	case p < 0.1:
		return fmt.Sprintf("(p=%.3f)", p)
	}
	return fmt.Sprintf("(p=%.2f)", p)
}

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
		line := []string{name(row.Entrant), count(row.N), "-", c.versus(row, rows[0]), "", count(int(row.Characters + 0.5)), "", "", ""}
		if row.SelfJudged {
			line[0] += " (self-judged)"
		}
		if row.N > 0 {
			line[2] = scoreOf(row)
		}
		if row.N > 0 && c.LengthPenalty != 0 {
			line[4] = points(row.LengthAdjusted.Mean)
		}
		if usd := row.AnswerCost.USD + row.GradeCost.USD; usd > 0 {
			line[6] = budget.Dollars(usd)
		}
		if incomplete {
			line[7] = fmt.Sprintf("%d%%", int(100*row.Coverage+1e-9))
		}
		if s := row.Calibrated; s != nil && s.N > 0 {
			line[8] = interval(points, s.Score, s.Low, s.High)
		}
		cells = append(cells, line)
	}
	p.sparseTable(header, cells)
}

func scoreOf(row strategies.Row) string {
	if row.Low == row.High { // too few examples for an interval
		return points(row.Mean)
	}
	return interval(points, row.Mean, row.Low, row.High)
}

// sparseTable leaves out the columns that are empty.
func (p *Printer) sparseTable(header []string, rows [][]string) {
	for j := len(header) - 1; j >= 0; j-- {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[j] != "" }) {
			header = slices.Delete(header, j, j+1)
			for i := range rows {
				rows[i] = slices.Delete(rows[i], j, j+1)
			}
		}
	}
	p.Table(header, rows)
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
	p.Heading("Answers to %s", counted(len(c.Sample.IDs), "example"))
	var cells [][]string
	for _, o := range c.Outputs {
		cells = append(cells, []string{o.Prompt, o.Target, count(o.Answers), count(int(o.Characters + 0.5)), budget.Dollars(o.AnswerCost.USD)})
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

// notes lists what limits the result.
func (c comparison) notes() []string {
	notes := leftOut(c.Sample)
	if done := len(c.Sample.IDs) + c.Sample.TooLong; c.Stopped == run.Budget {
		notes = append(notes, fmt.Sprintf("The budget bought %s of %s. To go on, raise it with hone resume --budget.",
			count(done), counted(c.Sample.Planned, "example")))
	}
	var total strategies.Output
	for _, o := range c.Outputs {
		total.Unanswered, total.Refusals = total.Unanswered+o.Unanswered, total.Refusals+o.Refusals
		total.CutOff, total.ToolErrors = total.CutOff+o.CutOff, total.ToolErrors+o.ToolErrors
	}
	add := func(n int, noun, text string) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf(text, counted(n, noun)))
		}
	}
	add(total.Refusals, "answer", "Refusals count as answers: %s.")
	add(total.CutOff, "answer", "Cut off at max_tokens, and kept as they stand: %s.")
	add(total.ToolErrors, "tool call", "Failed, which may have cost points: %s.")
	add(total.Unanswered, "answer", "Missing: %s.")
	if slices.ContainsFunc(c.Rows, func(row strategies.Row) bool { return row.Coverage < 1 }) {
		notes = append(notes, "An example that one row has no score for is left out of all that judge's rows. hone resume tries the missing calls again.")
	}
	for _, row := range c.Rows {
		if row.Withheld != "" {
			notes = append(notes, fmt.Sprintf("Not ranked by %s: %s, since %s.", row.Judge, c.label(row.Entrant), row.Withheld))
		}
	}
	if at := slices.IndexFunc(c.Rows, func(row strategies.Row) bool { return row.Calibrated != nil }); at >= 0 {
		s := c.Rows[at].Calibrated
		notes = append(notes, fmt.Sprintf("Calibrated to the experts' %s, on the criteria that the audit covers: %s of the points.", s.Endpoint, percent(s.Covered)))
	}
	for _, relation := range c.Provenance.Related {
		notes = append(notes, relation.String())
	}
	return notes
}
