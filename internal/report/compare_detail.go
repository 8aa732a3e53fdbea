package report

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
	// mostColumns is how many rows are broken down side by side.
	mostColumns = 6
	// leastExamples is how many a tag needs for its score to be more than noise.
	leastExamples = 10
)

// robustness says whether the conclusions survive a change of judge.
func (c comparison) robustness() section {
	if len(c.Agreements) == 0 {
		return section{}
	}
	return section{Title: "Does it survive the judge?", Parts: []part{c.ranks(), c.agreement(), c.agreementByTag(), c.preferences()}}
}

func (c comparison) ranks() part {
	ranks := part{Title: "Changes of rank", Text: "Each row's score and rank under each judge.", Table: newTable(words("Answers of"), scaled(phrase.Points))}
	ranks.Table.addColumns(c.Judges...)
	under := map[entrant][]strategies.Row{}
	for i, judge := range c.Judges {
		ranks.Legend = append(ranks.Legend, legendKey{series(i), judge})
		for _, row := range c.ranked(judge) {
			under[row.Entrant] = append(under[row.Entrant], row)
		}
	}
	for _, first := range c.rows(c.judge()) {
		line := append([]cell{text(c.name(first.Entrant)), {}}, slices.Repeat([]cell{text(phrase.Absent)}, len(c.Judges))...)
		for _, row := range under[first.Entrant] {
			i := slices.Index(c.Judges, row.Judge)
			line[1].Marks = append(line[1].Marks, dot(series(i), row.Mean, row.Judge+": "+phrase.Points(row.Mean)))
			line[2+i] = count(row.Rank)
			if moved := first.Rank - row.Rank; first.Rank > 0 && moved != 0 {
				line[2+i].Detail = fmt.Sprintf("%s %d", map[bool]string{true: "up", false: "down"}[moved > 0], max(moved, -moved))
			}
		}
		ranks.Table.add(line...)
	}
	for _, a := range c.Agreements {
		if a.PromptRanking != nil {
			ranks.Notes = append(ranks.Notes, phrase.Ranking(a, "prompts", *a.PromptRanking, c.name))
		}
		if a.TargetRanking != nil {
			ranks.Notes = append(ranks.Notes, phrase.Ranking(a, "targets", *a.TargetRanking, c.name))
		}
	}
	return ranks
}

func (c comparison) agreement() part {
	t := newTable(words("Judges"), numbers("Answers"), numbers("Pearson"), numbers("Spearman"), numbers("Same verdict"), numbers("Kappa"), numbers("First − second"))
	for _, a := range c.Agreements {
		t.add(text(a.A+" and "+a.B), count(a.Answers), maybe(phrase.Coefficient, a.Pearson), maybe(phrase.Coefficient, a.Spearman),
			figure(phrase.Percent, a.Criteria.Same), maybe(phrase.Coefficient, a.Criteria.Kappa), estimate(phrase.Gain, a.Shift))
	}
	return part{Title: "Agreement", Text: "The correlations are of the answers' scores. Kappa is of the verdicts on single criteria: 0 is chance, and 1 is full agreement.", Table: t}
}

func (c comparison) agreementByTag() part {
	t := newTable(words("Criteria"), words("Judges"), numbers("Verdicts"), numbers("Same"), numbers("Kappa"))
	for _, a := range c.Agreements {
		for _, tag := range slices.Sorted(maps.Keys(a.ByTag)) {
			on := a.ByTag[tag]
			t.add(tagged(tag), text(a.A+" and "+a.B), count(on.N), figure(phrase.Percent, on.Same), maybe(phrase.Coefficient, on.Kappa))
		}
	}
	return part{Title: "Agreement by axis and criterion", Folded: true, Table: t}
}

func (c comparison) preferences() part {
	favour := part{
		Title: "Does a judge favour a target?", Text: "How much further ahead a judge puts a target than another judge does, in points.",
		Table: newTable(words("Judge"), words("Target"), fromZero(phrase.Gain), numbers("Extra lead"), words("Finding")),
	}
	for _, p := range c.Preferences {
		finding := unsure
		if p.Verdict == stats.NoEvidence {
			finding = plain
		}
		favour.Table.add(text(p.Judge).detailed("against "+p.Against), text(p.Target).detailed(p.Relation),
			drawn(interval(finding, p.Mean, p.Low, p.High)...), estimate(phrase.Gain, p.Estimate), text("", badge{finding, p.Verdict}))
		if p.Verdict == strategies.Ambiguous {
			favour.Notes = []string{phrase.AmbiguousPreference}
		}
	}
	return favour
}

func (c comparison) length() section {
	rows := c.ranked(c.judge())
	if len(rows) < 2 || c.Provenance.Task == forecast.Name {
		return section{}
	}
	plot := &chart{
		Title: "Each row's score against the length of its mean answer",
		X:     axis{Label: "Characters in the mean answer", Unit: inNumbers}, Y: axis{Label: "Score", Unit: inPoints},
	}
	t := newTable(words("Answers of"), numbers("Characters"), numbers("Score"), numbers("Length-adjusted"))
	for i, target := range c.Targets {
		dots := curve{Name: target, Class: series(i)}
		for _, row := range where(rows, func(row strategies.Row) bool { return row.Target == target }) {
			dots.Points = append(dots.Points, point{row.Characters, row.Mean, row.Low, row.High, row.Prompt,
				fmt.Sprintf("%s\n%s points, %s characters", c.name(row.Entrant), phrase.Points(row.Mean), characters(row.Output).Text)})
		}
		if len(dots.Points) > 0 {
			plot.Curves = append(plot.Curves, dots)
		}
	}
	if c.LengthPenalty != 0 {
		for _, row := range rows {
			t.add(c.rowName(row), characters(row.Output), figure(phrase.Points, row.Mean), estimate(phrase.Points, row.LengthAdjusted))
		}
	}
	return section{
		Title: "Score against length", Text: "A longer answer has more chances to meet a criterion. Judged by " + c.judge() + ", with 95% intervals.",
		Parts: []part{{Charts: []*chart{plot}}, {Title: "Length-adjusted scores", Folded: true, Table: t,
			Text: "The adjustment takes off " + phrase.Points(c.LengthPenalty) + " points for each 500 characters past 2,000, and adds as much below."}},
	}
}

func (c comparison) detail() section {
	rows := c.ranked(c.judge())
	return section{Title: "In detail", Text: "Judged by " + c.judge() + ".", Parts: []part{c.byTag(rows), c.repeats(rows), c.variance()}}
}

// byTag sets the best rows side by side.
func (c comparison) byTag(rows []strategies.Row) part {
	tags := part{Title: "By theme and axis", Table: newTable(words("Tag"), numbers("Examples"))}
	if len(rows) > mostColumns {
		rows, tags.Text = rows[:mostColumns], fmt.Sprintf("The best %d rows. hone export writes a table of all.", mostColumns)
	}
	scores := map[string][]*strategies.TagScore{}
	for i, row := range rows {
		tags.Table.addColumns(c.name(row.Entrant))
		for _, tag := range row.Tags {
			if scores[tag.Tag] == nil {
				scores[tag.Tag] = make([]*strategies.TagScore, len(rows))
			}
			scores[tag.Tag][i] = &tag
		}
	}
	for _, tag := range slices.Sorted(maps.Keys(scores)) {
		n := cmp.Or(scores[tag]...).N
		if n < leastExamples {
			tags.Notes = []string{fmt.Sprintf("Tags with fewer than %d examples are left out.", leastExamples)}
			continue
		}
		line := []cell{tagged(tag), count(n)}
		for _, score := range scores[tag] {
			if score == nil {
				line = append(line, text(phrase.Absent))
			} else {
				line = append(line, estimate(phrase.Points, score.Estimate))
			}
		}
		tags.Table.add(line...)
	}
	return tags
}

func (c comparison) repeats(rows []strategies.Row) part {
	t := newTable(words("Answers of"), numbers("Score"), numbers(fmt.Sprintf("Worst of %d", c.Repeats)), numbers("SD between repeats"), numbers("Verdicts that repeat"))
	for _, row := range rows {
		if same := row.Consistency; same != nil && len(row.WorstOf) == c.Repeats {
			t.add(c.rowName(row), figure(phrase.Points, row.Mean), figure(phrase.Points, row.WorstOf[c.Repeats-1]),
				figure(phrase.Points, same.SD), figure(phrase.Percent, same.Agreement))
		}
	}
	return part{Title: "Over repeats", Table: t}
}

func (c comparison) variance() part {
	if c.Variance == nil {
		return part{}
	}
	t := newTable(words("Source"), fromZero(phrase.Percent), numbers("Share"))
	for _, s := range c.Variance.Shares {
		t.add(text(s.Source), drawn(bar(series(0), 0, s.Share, "")), figure(phrase.FinePercent, s.Share))
	}
	return part{Title: "Where the scores' variance comes from", Text: "Over all judges. The rest is noise, and all that varies with the example.", Table: t}
}
