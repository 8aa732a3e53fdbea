package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hone/budget"
	"hone/internal/phrase"
	"hone/internal/stats"
	"hone/strategies"
)

type entrant = strategies.Entrant

// comparison is a result, with what a page looks up in it.
type comparison struct {
	*strategies.Result
	name       func(entrant) string
	difference func(judge string, a, b entrant) (strategies.Difference, bool)
}

func (p *page) comparison(from source, r *strategies.Result) error {
	c := comparison{r, phrase.Namer(r), phrase.Contests(r)}
	p.Answers = append(p.Answers, p.comparisonAnswer(from, c))
	if len(r.Rows) == 0 {
		p.add(section{Title: "Answers", Parts: []part{{Table: c.outputs()}}})
	} else {
		p.add(c.scores())
		p.add(c.grids())
		p.add(c.robustness())
		p.add(c.length())
	}
	if err := p.losses(from, r.Provenance.Task); err != nil {
		return err
	}
	p.add(c.detail())
	var prompts []part
	for _, prompt := range where(r.Prompts, func(prompt strategies.Prompt) bool { return prompt.Text != "" }) {
		prompts = append(prompts, part{Title: prompt.Name, Folded: true, Prompt: p.prompt(prompt.Name, prompt.Text, "result.json")})
	}
	p.add(section{Title: "Prompts", Parts: []part{{Parts: prompts}}})
	p.spending(from.Summary)
	p.method(r.Provenance, r.Sample.IDs, fact{Label: "Answers", Value: phrase.Count(r.Repeats) + " to each example, from each prompt and target"})
	return p.browse(from, func(stored []entrant) ([]pairing, error) { return c.pairings(stored, from.pair) })
}

// rows returns a judge's rows, best first.
func (c comparison) rows(judge string) []strategies.Row {
	return where(c.Rows, func(row strategies.Row) bool { return row.Judge == judge })
}

// ranked returns the rows of a judge that rest on the same examples, best first.
func (c comparison) ranked(judge string) []strategies.Row {
	return where(c.rows(judge), func(row strategies.Row) bool { return row.Rank > 0 && row.N > 0 })
}

// judge returns the first judge, whose findings open the page.
func (c comparison) judge() string {
	if len(c.Rows) == 0 {
		return ""
	}
	return c.Rows[0].Judge
}

func (p *page) comparisonAnswer(from source, c comparison) answer {
	a := answer{Notes: phrase.Limits(c.Result), Facts: []fact{costFact(from.Summary)}}
	ranked := c.ranked(c.judge())
	switch {
	case len(c.Sample.IDs) == 0:
		a.Headline, a.Text = "There is no score yet", "No example is complete, so there is nothing to show."
		return a
	case len(c.Rows) == 0:
		answers := 0
		for _, o := range c.Outputs {
			answers += o.Answers
		}
		a.Headline = phrase.Counted(answers, "answer") + " to " + phrase.Counted(len(c.Sample.IDs), "example") + ", ready to grade"
		a.Text = "Nothing has been scored. hone grade can put these answers to any judge, and buys none of them again."
		return a
	case len(ranked) == 0:
		a.Badges = []badge{{unsure, "withheld"}}
		a.Headline, a.Text = "The ranking is withheld", "Too many scores are missing under "+c.judge()+" for any to be trusted."
		return a
	}
	best := ranked[0]
	a.Badges, a.Headline, a.Text = c.conclusion(ranked)
	if slices.ContainsFunc(ranked, func(row strategies.Row) bool { return row.SelfJudged }) {
		a.Badges = append(a.Badges, selfJudged)
	}
	score := fact{Label: "Score", Value: minus(phrase.Points(best.Mean)), Detail: "of 100", Figure: true}
	if best.Low != best.High {
		score.Detail += "; 95% interval " + between(phrase.Points, best.Low, best.High)
	}
	a.Facts = slices.Insert(a.Facts, 0, score,
		fact{Label: "Examples", Value: phrase.Count(best.N), Detail: "the same for every row", Figure: true},
		fact{Label: "Judge", Value: best.Judge, Detail: c.gradingOf(best.Judge)})
	if i := slices.IndexFunc(c.Prompts, func(prompt strategies.Prompt) bool { return prompt.Name == best.Prompt && prompt.Text != "" }); i >= 0 {
		a.Parts = []part{{Prompt: p.prompt("The prompt "+best.Prompt, c.Prompts[i].Text, "result.json")}}
	}
	return a
}

func (c comparison) gradingOf(name string) string {
	for _, judge := range c.Provenance.Judges {
		if judge.Name() == name {
			return phrase.Grading(judge.Grading)
		}
	}
	return ""
}

// conclusion names a winner only if it beats every row that it was tested against.
func (c comparison) conclusion(ranked []strategies.Row) (badges []badge, headline, text string) {
	best := ranked[0]
	name := c.name(best.Entrant)
	var beaten, unbeaten []string
	for _, row := range c.rows(best.Judge) {
		switch d, tested := c.difference(best.Judge, best.Entrant, row.Entrant); {
		case tested && d.Verdict == stats.Better && d.A == best.Entrant:
			beaten = append(beaten, c.name(row.Entrant))
		case tested:
			unbeaten = append(unbeaten, c.name(row.Entrant))
		}
	}
	switch {
	case len(beaten)+len(unbeaten) == 0:
		headline = fmt.Sprintf("%s scores %s", name, minus(phrase.Points(best.Mean)))
		text = "That is in points out of 100. There is nothing here to test it against."
	case len(unbeaten) == 0:
		badges, headline = []badge{{good, "clear lead"}}, name+" scores highest"
		text = "It beats " + listed(beaten) + " by more than chance explains."
	default:
		badges, headline = []badge{{plain, "no clear winner"}}, name+" has the highest score, but no clear lead"
		text = "There is no evidence that it beats " + listed(unbeaten) + "."
		if len(beaten) > 0 {
			text += " It does beat " + listed(beaten) + "."
		}
	}
	for _, judge := range c.Judges {
		if other := c.ranked(judge); len(other) > 0 && other[0].Entrant != best.Entrant {
			text += fmt.Sprintf(" Under %s the highest score goes to %s.", judge, c.name(other[0].Entrant))
		}
	}
	return badges, headline, text
}

// listed names a few things, and counts the rest.
func listed(names []string) string {
	const most = 3
	if len(names) > most+1 {
		names = append(names[:most:most], phrase.Counted(len(names)-most, "other"))
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

func (c comparison) outputs() *table {
	t := newTable(words("Prompt"), words("Target"), fromZero(phrase.Whole), numbers("Mean characters"), numbers("Answers"), numbers("Cost"))
	for _, o := range c.Outputs {
		t.add(text(o.Prompt), text(o.Target), drawn(bar(series(0), 0, o.Characters, "")), characters(o), count(o.Answers), dollars(o.AnswerCost.USD))
	}
	return t
}

func characters(o strategies.Output) cell { return count(int(math.Round(o.Characters))) }

func dollars(usd float64) cell {
	if usd == 0 {
		return text(phrase.Absent)
	}
	return figure(budget.Dollars, usd)
}

func (c comparison) rowName(row strategies.Row) cell {
	name := text(c.name(row.Entrant))
	if row.SelfJudged {
		name.Badges = append(name.Badges, selfJudged)
	}
	if row.Withheld != "" {
		name.Badges = append(name.Badges, badge{unsure, "not ranked"})
	}
	return name
}

func (c comparison) scores() section {
	s := section{Title: "Scores", Text: "Points out of 100, with 95% intervals."}
	if len(c.Differences) > 0 {
		s.Text += " Overlapping intervals do not rule out a difference: the paired tests, on the same examples, decide that."
	}
	if slices.ContainsFunc(c.Rows, func(row strategies.Row) bool { return row.Score != row.Mean }) {
		s.Text += " The benchmark reports a score below 0 as 0."
	}
	for _, judge := range c.Judges {
		s.Parts = append(s.Parts, part{Title: "Judged by " + judge, Table: c.scoreTable(judge), Parts: filled([]part{c.pairedTests(judge)})})
	}
	return s
}

func (c comparison) scoreTable(judge string) *table {
	t := newTable(words("Answers of"), scaled(phrase.Points), numbers("Score"), numbers("Calibrated"), numbers("Examples"), numbers("Coverage"), numbers("Cost"))
	rows := c.rows(judge)
	incomplete := slices.ContainsFunc(rows, func(row strategies.Row) bool { return row.Coverage < 1 })
	for _, row := range rows {
		var marks, score, calibrated, coverage cell
		if row.N > 0 {
			marks, score = drawn(interval(plain, row.Mean, row.Low, row.High)...), bounded(phrase.Points, row.Mean, row.Low, row.High)
		}
		if s := row.Calibrated; s != nil && s.N > 0 {
			calibrated = bounded(phrase.Points, s.Score, s.Low, s.High)
		}
		if incomplete {
			coverage = figure(phrase.Percent, math.Floor(100*row.Coverage+1e-9)/100) // 100% means all
		}
		t.add(c.rowName(row), marks, score, calibrated, count(row.N), coverage, dollars(row.AnswerCost.USD+row.GradeCost.USD))
	}
	return t
}

func (c comparison) pairedTests(judge string) part {
	t := newTable(words("Ahead"), words("Behind"), fromZero(phrase.Gain), numbers("Lead"), numbers("Corrected p"), words("Verdict"))
	for _, d := range where(c.Differences, func(d strategies.Difference) bool { return d.Judge == judge }) {
		shade := verdictTone(d.Verdict)
		verdict := text("", badge{shade, d.Verdict})
		if d.Withheld != "" {
			verdict = text("", badge{unsure, d.Verdict}).detailed(d.Withheld)
		}
		t.add(text(c.name(d.A)), text(c.name(d.B)), drawn(interval(shade, d.Mean, d.Low, d.High)...), estimate(phrase.Gain, d.Estimate),
			figure(phrase.PValue, d.AdjustedP), verdict)
	}
	return part{
		Title: phrase.Counted(len(t.rows), "paired test"), Folded: true, Table: t,
		Text: "Each p is corrected for the number of tests, by Holm's method. The intervals are not.",
	}
}

func estimate(form func(float64) string, e stats.Estimate) cell {
	return bounded(form, e.Mean, e.Low, e.High)
}

// grids set prompts against targets, where there are several of each.
func (c comparison) grids() section {
	s := section{Title: "Prompt × model", Text: "The score of each prompt on each target. Stronger colour is higher."}
	targets := where(c.Targets, func(target string) bool { return target != strategies.Ideal.Target })
	for _, judge := range c.Judges {
		rows := where(c.ranked(judge), func(row strategies.Row) bool { return row.Entrant != strategies.Ideal })
		if len(targets) < 2 || len(rows) <= len(targets) {
			continue
		}
		byMean := func(a, b strategies.Row) int { return cmp.Compare(a.Mean, b.Mean) }
		low, high := slices.MinFunc(rows, byMean).Mean, slices.MaxFunc(rows, byMean).Mean
		t, lines := newTable(words("Prompt")), map[string][]cell{}
		t.addColumns(targets...)
		for _, row := range rows {
			if lines[row.Prompt] == nil {
				lines[row.Prompt] = append([]cell{text(row.Prompt)}, slices.Repeat([]cell{text(phrase.Absent)}, len(targets))...)
				t.add(lines[row.Prompt]...)
			}
			score := figure(phrase.Points, row.Mean).shaded((row.Mean - low) / (high - low))
			if row.SelfJudged {
				score.Badges = []badge{selfJudged}
			}
			lines[row.Prompt][1+slices.Index(targets, row.Target)] = score
		}
		s.Parts = append(s.Parts, part{Title: "Judged by " + judge, Table: t})
	}
	return s
}
