package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"hone/forecast"
	"hone/internal/phrase"
	"hone/internal/stats"
	"hone/strategies"
)

const (
	// mostColumns is how many rows are broken down side by side. The result's JSON has them all.
	mostColumns = 4
	// mostPreferences is how many are listed before those without a finding are left out.
	mostPreferences = 12
)

// breakdowns sets the best rows of the first judge side by side.
func (p *Printer) breakdowns(c comparison) {
	rows := c.rowsWhere(func(row strategies.Row) bool { return row.Judge == c.Rows[0].Judge && row.N > 0 })
	which := ""
	if len(rows) > mostColumns {
		rows, which = rows[:mostColumns], fmt.Sprintf("the best %d, ", mostColumns)
	}
	header := []string{""}
	figures := map[string][]string{}
	var names []string
	for i, row := range rows {
		header = append(header, c.label(row.Entrant))
		if c.Provenance.Task == forecast.Name {
			row.Measures = nil // they have tables of their own
		}
		for _, field := range details(row) {
			if figures[field.Label] == nil {
				names, figures[field.Label] = append(names, field.Label), slices.Repeat([]string{absent}, len(rows))
			}
			figures[field.Label][i] = field.Value
		}
	}
	if len(names) == 0 {
		return
	}
	var cells [][]string
	for _, name := range names {
		cells = append(cells, append([]string{name}, figures[name]...))
	}
	p.Heading("In detail (%sjudged by %s)", which, rows[0].Judge)
	p.Table(header, cells)
}

func details(row strategies.Row) (fields []Field) {
	for _, tag := range row.Tags {
		fields = append(fields, Field{fmt.Sprintf("%s (n=%s)", tag.Tag, phrase.Count(tag.N)), phrase.Points(tag.Mean)})
	}
	if k := len(row.WorstOf); k > 1 {
		fields = append(fields, Field{fmt.Sprintf("worst of %d", k), phrase.Points(row.WorstOf[k-1])})
	}
	if c := row.Consistency; c != nil {
		fields = append(fields, Field{"SD between repeats", phrase.Points(c.SD)}, Field{"verdicts that repeat", phrase.Percent(c.Agreement)})
	}
	if row.ToolCalls > 0 {
		fields = append(fields, Field{"tool calls", fmt.Sprintf("%.1f", row.ToolCalls)})
	}
	for _, name := range slices.Sorted(maps.Keys(row.Measures)) {
		fields = append(fields, Field{name, fmt.Sprintf("%.3f", row.Measures[name])})
	}
	return fields
}

// robustness says whether the conclusions survive a change of judge.
func (p *Printer) robustness(c comparison) {
	if len(c.Agreements) > 0 {
		p.agreements(c)
	}
	if len(c.Preferences) > 0 {
		p.preferences(c.Preferences)
	}
	if c.Variance != nil {
		var fields []Field
		for _, share := range c.Variance.Shares {
			fields = append(fields, Field{share.Source, fmt.Sprintf("%5.1f%%", 100*share.Share)})
		}
		p.Heading("Where the scores' variance comes from")
		p.Fields(fields...)
	}
}

func (p *Printer) agreements(c comparison) {
	var cells [][]string
	for _, a := range c.Agreements {
		cells = append(cells, []string{
			a.A, a.B, maybe(phrase.Coefficient, a.Pearson), maybe(phrase.Coefficient, a.Spearman), maybe(phrase.Coefficient, a.Criteria.Kappa),
			phrase.Interval(phrase.Gain, -a.Shift.Mean, -a.Shift.High, -a.Shift.Low),
		})
	}
	p.Heading("Does the conclusion survive the judge?")
	p.Table([]string{"judge", "other", "Pearson", "Spearman", "kappa", "other's shift [95%]"}, cells)
	for _, a := range c.Agreements {
		p.ranking(c, a, "prompts", a.PromptRanking)
		p.ranking(c, a, "targets", a.TargetRanking)
	}
}

func (p *Printer) ranking(c comparison, a strategies.Agreement, what string, r *strategies.Ranking) {
	switch {
	case r == nil:
	case len(r.Reversals) == 0:
		p.Line("%s", phrase.Ranking(a, what, *r, c.label))
	default:
		p.Say(Caution, "%s", phrase.Ranking(a, what, *r, c.label))
	}
}

func (p *Printer) preferences(all []strategies.Preference) {
	var cells [][]string
	var ambiguous bool
	for _, pref := range all {
		if len(all) > mostPreferences && pref.Verdict == stats.NoEvidence && pref.Relation == "" {
			continue
		}
		ambiguous = ambiguous || pref.Verdict == strategies.Ambiguous
		finding := cmp.Or(map[string]string{stats.NoEvidence: "~"}[pref.Verdict], pref.Verdict)
		cells = append(cells, []string{pref.Judge, pref.Target, phrase.Interval(phrase.Gain, pref.Mean, pref.Low, pref.High), pref.Against, finding, pref.Relation})
	}
	p.Heading("Does a judge favour a target?")
	if len(cells) == 0 {
		p.Line("There is no evidence that any does.")
		return
	}
	p.sparseTable([]string{"judge", "target", "extra lead [95%]", "against", "finding", "relation"}, cells)
	if ambiguous {
		p.Notes(phrase.AmbiguousPreference)
	}
}
