package report

import (
	"fmt"
	"slices"

	"hone/audit"
	"hone/budget"
	"hone/internal/phrase"
)

// audited is an audit's result, with the judges that it compares.
type audited struct {
	*audit.Result
	judges []audit.JudgeResult
}

func (p *page) audit(from source, r *audit.Result) error {
	if p.Private {
		return errNoConversations(from.dir)
	}
	a := audited{r, where(r.Judges, func(j audit.JudgeResult) bool { return j.Withheld == "" })}
	p.Answers, p.Caveat = append(p.Answers, a.answer(from)), rubricCaveat
	if r.Data.Compared > 0 {
		p.add(section{
			Title: "Among the experts",
			Text:  "Macro-F1 pairs a verdict with each expert's label, and averages the F1 for met and for not met. Each expert is scored the same way against the others.",
			Parts: []part{a.standings(), a.agreement(), a.cost(), a.flips()},
		})
		p.add(section{Title: "By criterion", Parts: []part{a.metRates(), a.criterionScores()}})
		p.add(a.confidence())
		var cells []audit.Calibrated
		for _, j := range a.judges {
			cells = append(cells, j.Calibration...)
		}
		p.add(calibratedJudges(cells))
	}
	p.spending(from.Summary)
	p.add(section{Title: "Method", Parts: []part{{Facts: a.method()}}})
	return nil
}

func (a audited) answer(from source) answer {
	found := answer{Headline: "No judge can be recommended", Text: phrase.Sentence(a.Choice.Reason), Notes: phrase.AuditLimits(a.Result)}
	if i := slices.IndexFunc(a.judges, func(j audit.JudgeResult) bool { return j.Name == a.Choice.Judge }); i >= 0 {
		chosen := a.judges[i]
		found.Headline = "Use " + chosen.Name + " as the judge"
		if f1 := chosen.MacroF1; f1 != nil {
			found.Facts = append(found.Facts, fact{Label: "Its macro-F1", Value: phrase.Decimal(f1.Value), Figure: true,
				Detail: "95% interval " + between(phrase.Decimal, f1.Low, f1.High)})
		}
		if peers := a.Experts.MacroF1; peers != nil {
			experts := fact{Label: "The experts' own", Value: phrase.Decimal(*peers), Detail: "against each other", Figure: true}
			if chosen.Percentile != nil {
				experts.Detail = "the judge is at percentile " + phrase.Whole(*chosen.Percentile) + " among them"
			}
			found.Facts = append(found.Facts, experts)
		}
	}
	found.Facts = append(found.Facts, fact{Label: "Records", Value: phrase.Count(a.Data.Compared), Figure: true,
		Detail: "from " + phrase.Counted(a.Data.Conversations, "conversation")})
	if len(from.ByRole) > 0 {
		found.Facts = append(found.Facts, costFact(from.Summary))
	}
	return found
}

func (a audited) method() []fact {
	facts := []fact{
		{Label: "Data", Value: phrase.Counted(a.Data.Records, "labelled record"), Detail: "SHA-256 " + a.Data.Hash},
		{Label: "Sample", Value: fmt.Sprintf("%s judged, %s compared", phrase.Count(a.Data.Judged), phrase.Count(a.Data.Compared)),
			Detail: fmt.Sprintf("seed %d; intervals are clustered by conversation", a.Data.Seed)},
		{Label: "Labels", Value: phrase.Count(a.Experts.Labels), Detail: "from " + phrase.Counted(a.Experts.Count, "named expert")},
		{Label: "Majority endpoint", Value: phrase.FinePercent(a.Experts.Majority) + " met",
			Detail: "more than half of a record's experts said met; ties, " + phrase.FinePercent(a.Experts.Ties) + " of records, count as not met"},
		{Label: "Share endpoint", Value: phrase.FinePercent(a.Experts.Share) + " met", Detail: "the share of a record's experts who said met"},
	}
	for _, j := range a.Judges {
		if j.Judge == nil {
			facts = append(facts, fact{Label: "Judge", Value: j.Name, Detail: "verdicts made elsewhere"})
		} else {
			facts = append(facts, judgeFact(*j.Judge))
		}
	}
	return facts
}

func (a audited) names() (names []string) {
	for _, j := range a.judges {
		names = append(names, j.Name)
	}
	return names
}

func (a audited) legend(more ...legendKey) (keys []legendKey) {
	for i, j := range a.judges {
		keys = append(keys, legendKey{series(i), j.Name})
	}
	return append(keys, more...)
}

func within(form func(float64) string, i *audit.Interval) cell {
	if i == nil {
		return text(phrase.Absent)
	}
	return bounded(form, i.Value, i.Low, i.High)
}

// standings places each judge among the experts, overall and on each theme.
func (a audited) standings() part {
	overall := audit.Theme{Name: "All records", Records: a.Data.Compared, Experts: a.Experts.Peers}
	for _, j := range a.judges {
		overall.Judges = append(overall.Judges, audit.Standing{Judge: j.Name, MacroF1: j.Agreements.Pairwise.MacroF1, Percentile: j.Percentile})
	}
	t := newTable(words("Theme"), scaled(phrase.Decimal), numbers("Experts"))
	t.addColumns(a.names()...)
	for _, theme := range append([]audit.Theme{overall}, a.Themes...) {
		row := []cell{text(spaced(theme.Name)).detailed(phrase.Counted(theme.Records, "record")), {}, maybe(phrase.Decimal, theme.Experts.MacroF1)}
		for _, score := range theme.Experts.Scores {
			row[1].Marks = append(row[1].Marks, tick("crowd", score, ""))
		}
		for i, j := range theme.Judges {
			score := maybe(phrase.Decimal, j.MacroF1)
			if j.MacroF1 != nil {
				row[1].Marks = append(row[1].Marks, dot(series(i), *j.MacroF1, j.Judge+": "+score.Text))
			}
			if j.Percentile != nil {
				score.Detail = "percentile " + phrase.Whole(*j.Percentile)
			}
			row = append(row, score)
		}
		t.add(row...)
	}
	if len(a.Experts.Scores) == 0 {
		return part{Legend: a.legend(), Table: t}
	}
	return part{Legend: a.legend(legendKey{"crowd upright", "one expert"}), Table: t}
}

func (a audited) agreement() part {
	columns := []column{words("Judge"), numbers("Macro-F1"), numbers("Accuracy"), numbers("F1 for met"), numbers("Kappa")}
	pairwise, majority := newTable(columns...), newTable(columns...)
	add := func(name cell, macroF1 *audit.Interval, with audit.Agreements) {
		row := func(a audit.Agreement) []cell {
			return []cell{name, maybe(phrase.Decimal, a.MacroF1), figure(phrase.FinePercent, a.Accuracy), maybe(phrase.Decimal, a.F1), maybe(phrase.Decimal, a.Kappa)}
		}
		paired := row(with.Pairwise)
		if macroF1 != nil {
			paired[1] = within(phrase.Decimal, macroF1)
		}
		pairwise.add(paired...)
		majority.add(row(with.Majority)...)
	}
	for _, j := range a.judges {
		add(text(j.Name, skillBadges(j.Skill)...), j.MacroF1, j.Agreements)
	}
	add(text("always met").detailed("a judge that does not look"), nil, a.AlwaysMet)
	agreement := part{Title: "Against each expert's label", Table: pairwise}
	if a.Experts.Labels > a.Data.Compared {
		agreement.Parts = []part{{Title: "Against the majority, with ties as not met", Folded: true, Table: majority}}
	}
	return agreement
}

func skillBadges(s audit.Skill) []badge {
	if s.Finding == audit.AtChance {
		return []badge{{bad, "at chance"}}
	}
	return nil
}

func (a audited) cost() part {
	plot := &chart{
		Title: "Each judge's agreement with the experts against its cost",
		X:     axis{Label: "Cost of 1,000 verdicts", Unit: inDollars, Zero: true}, Y: axis{Label: "Macro-F1", Unit: inNumbers},
	}
	for i, j := range a.judges {
		if f1, usd := j.MacroF1, j.USDPerThousand; f1 != nil && usd != nil {
			tip := fmt.Sprintf("%s\nmacro-F1 %s, at %s", j.Name, phrase.Decimal(f1.Value), budget.Dollars(usd.Value))
			plot.Curves = append(plot.Curves, curve{Name: j.Name + ", " + budget.Dollars(usd.Value), Class: series(i),
				Points: []point{{usd.Value, f1.Value, f1.Low, f1.High, j.Name, tip}}})
		}
	}
	if len(plot.Curves) < 2 {
		return part{}
	}
	if peers := a.Experts.MacroF1; peers != nil {
		plot.Levels = []level{{Label: "the experts: " + phrase.Decimal(*peers), Y: *peers}}
	}
	return part{Title: "Agreement against cost", Charts: []*chart{plot}}
}

func (a audited) flips() part {
	t := newTable(words("From"), words("To"), numbers("Became met"), numbers("Became not met"), numbers("Change in macro-F1"), words("The second is"))
	for _, pair := range a.Pairs {
		t.add(text(pair.A), text(pair.B), count(pair.ToMet), count(pair.ToNotMet), within(phrase.SignedDecimal, pair.Gain),
			text("", badge{verdictTone(pair.Verdict), pair.Verdict}))
	}
	return part{Title: "Verdicts that flip between judges", Table: t}
}
