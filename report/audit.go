package report

import (
	"fmt"
	"slices"
	"strings"

	"hone/audit"
	"hone/budget"
	"hone/evaluator"
	"hone/internal/phrase"
	"hone/internal/shell"
	"hone/report/internal/doc"
)

// audited is an audit's result, with the judges that it compares.
type audited struct {
	*audit.Result
	judges []audit.JudgeResult
}

func (b *builder) audit(r *audit.Result) error {
	if b.Private {
		return errNoConversations(b.Dir)
	}
	a := audited{r, where(r.Judges, func(j audit.JudgeResult) bool { return j.Withheld == "" })}
	f := a.finding()
	if len(b.status.ByRole) > 0 {
		f.Figures = append(f.Figures, b.cost())
	}
	b.Findings, b.Caveat = []doc.Finding{f}, evaluator.TraitsOf(evaluator.Rubric{}).Caveat
	b.About = "Experts said whether answers meet criteria. Each judge was asked the same, and is measured against them."
	if r.Data.Compared > 0 {
		var cells []audit.Calibrated
		for _, j := range a.judges {
			cells = append(cells, j.Calibration...)
		}
		calibrated := calibratedJudges(cells)
		calibrated.Only = doc.Page
		b.add(doc.Block{
			Title: "Among the experts", Text: "With 95% intervals.",
			Help: "Macro-F1 pairs a verdict with each expert's label, and averages the F1 for met and for not met. " +
				"Each expert is scored the same way against the others.",
			Blocks: []doc.Block{a.ranking(), a.themes(), a.agreement(), a.cost(), a.flips()},
		}, a.criteria(), a.confidence(), calibrated)
		b.Next = []doc.Fact{{Label: "Calibration and the labels it needs", Value: shell.Command("calibrate", b.Dir)}}
	}
	b.add(spending(b.status.Summary), a.method())
	return nil
}

func (a audited) finding() doc.Finding {
	f := doc.Finding{Headline: "No judge can be recommended", Text: phrase.Sentence(a.Choice.Reason)}
	for _, j := range where(a.judges, func(j audit.JudgeResult) bool { return j.Name == a.Choice.Judge }) {
		f.Headline = "Use " + j.Name + " as the judge"
		f.Action = "Grade with " + j.Name + ". Compare its scores only with each other, or calibrate them first."
		f.Notes = a.weaknesses(j)
		if f1 := j.MacroF1; f1 != nil {
			f.Figures = append(f.Figures, doc.Fact{Label: "Its macro-F1", Value: phrase.Decimal(f1.Value),
				Detail: interval(usualConfidence, phrase.Decimal, f1.Low, f1.High)})
		}
		if peers := a.Experts.MacroF1; peers != nil {
			experts := doc.Fact{Label: "The experts' own", Value: phrase.Decimal(*peers), Detail: "against each other"}
			if j.Percentile != nil {
				experts.Detail = "the judge is at percentile " + phrase.Whole(*j.Percentile) + " among them"
			}
			f.Figures = append(f.Figures, experts)
		}
	}
	f.Figures = append(f.Figures, doc.Fact{Label: "Records", Value: phrase.Count(a.Data.Compared),
		Detail: "compared, from " + phrase.Counted(a.Data.Conversations, "conversation")})
	for _, j := range a.Judges {
		switch {
		case j.Withheld != "":
			f.Notes = append(f.Notes, j.Name+" is left out: "+j.Withheld+".")
		case j.Failures > 0:
			causes := when(len(j.FailuresByCause) > 0, " ("+tally(j.FailuresByCause)+")")
			f.Notes = append(f.Notes, fmt.Sprintf("%s gave no usable verdict on %s%s, left out for every judge.",
				j.Name, phrase.Counted(j.Failures, "record"), causes))
		}
	}
	if n := a.Data.Unmatched; n > 0 {
		f.Notes = append(f.Notes, "Left out, since the data has no such record: "+phrase.Counted(n, "verdict")+".")
	}
	return f
}

// weaknesses says where a judge parts from the experts.
func (a audited) weaknesses(j audit.JudgeResult) []string {
	atChance := where(a.Criteria, func(c audit.Criterion) bool {
		return slices.ContainsFunc(c.Judges, func(on audit.CriterionJudge) bool {
			return on.Judge == j.Name && on.Skill.Finding == audit.AtChance
		})
	})
	peers := orZero(a.Experts.MacroF1)
	return nonEmpty(
		when(j.MacroF1 != nil && j.MacroF1.High < peers,
			"It agrees with the experts less well than they do with each other."),
		when(len(atChance) > 0,
			fmt.Sprintf("It is no better than chance on %d of the %d criteria.", len(atChance), len(a.Criteria))),
		fmt.Sprintf("It finds %s of the records met, against %s by the experts' majority and %s by their share.",
			phrase.FinePercent(j.Met), phrase.FinePercent(a.Experts.Majority), phrase.FinePercent(a.Experts.Share)))
}

func (a audited) method() doc.Block {
	data, experts := a.Data, a.Experts
	method := doc.Block{Title: "Method", Facts: []doc.Fact{
		{
			Label: "Data", Value: phrase.Counted(data.Records, "labelled record"), Detail: "SHA-256 " + data.Hash,
			Only: doc.Page,
		},
		{
			Label: "Sample", Detail: fmt.Sprintf("seed %d; intervals are clustered by conversation", data.Seed),
			Value: fmt.Sprintf("%s of %s judged, %s compared",
				phrase.Count(data.Judged), phrase.Count(data.Records), phrase.Count(data.Compared)),
		},
	}}
	if data.Compared > 0 {
		method.Facts = append(method.Facts,
			doc.Fact{Label: "Labels", Value: phrase.Count(experts.Labels),
				Detail: "from " + phrase.Counted(experts.Count, "named expert")},
			doc.Fact{Label: "Majority endpoint", Value: phrase.FinePercent(experts.Majority) + " met",
				Detail: "more than half of a record's experts said met; ties, " + phrase.FinePercent(experts.Ties) +
					" of records, count as not met"},
			doc.Fact{Label: "Share endpoint", Value: phrase.FinePercent(experts.Share) + " met",
				Detail: "the share of a record's experts who said met"})
	}
	for _, j := range a.Judges {
		f := doc.Fact{Label: "Judge", Value: j.Name, Detail: "verdicts made elsewhere"}
		if j.Judge != nil {
			f = judgeFact(*j.Judge)
		}
		f.Only = doc.Page
		f.Detail = joined(" · ", f.Detail, when(len(j.Served) > 0, "replied as "+strings.Join(j.Served, ", ")))
		method.Facts = append(method.Facts, f)
	}
	return method
}

func (a audited) legend(more ...doc.LegendKey) (keys []doc.LegendKey) {
	for i, j := range a.judges {
		keys = append(keys, doc.LegendKey{Name: j.Name, Colour: doc.Series(i)})
	}
	return append(keys, more...)
}

func within(column string, format doc.Format, i *audit.Interval) doc.Cell {
	known := orZero(i)
	return doc.Estimate(column, format, known.Value, known.Low, known.High).If(i != nil)
}

func (a audited) ranking() (block doc.Block) {
	add := func(j audit.JudgeResult) {
		macroF1 := doc.Maybe("Macro-F1", phrase.Decimal, j.Agreements.Pairwise.MacroF1)
		if j.MacroF1 != nil {
			macroF1 = within("Macro-F1", phrase.Decimal, j.MacroF1)
		}
		block.Table.Add(
			doc.Label("Judge", j.Name, skillBadges(j.Skill)...), macroF1,
			doc.Maybe("Percentile", phrase.Whole, j.Percentile),
			doc.Figure("Met", phrase.FinePercent, j.Met), dollars("Per 1,000", orZero(j.USDPerThousand).Value))
	}
	for _, j := range a.judges {
		add(j)
	}
	if peers := a.Experts.MacroF1; peers != nil {
		experts := audit.JudgeResult{Name: "the experts", Met: a.Experts.Share}
		experts.Agreements.Pairwise.MacroF1 = peers
		add(experts)
	}
	return block
}

// themes places each judge among the experts, overall and on each theme.
func (a audited) themes() doc.Block {
	block := doc.Block{
		Title: "By theme", Text: "Macro-F1, and the percentile at which each judge stands among the experts.",
		Legend: a.legend(),
	}
	if len(a.Experts.Scores) > 0 {
		block.Legend = a.legend(doc.LegendKey{Name: "one expert", Colour: doc.Crowd, Tick: true})
	}
	if len(a.Themes) == 0 {
		block.Only = doc.Page
	}
	overall := audit.Theme{Name: "All records", Records: a.Data.Compared, Experts: a.Experts.Peers}
	for _, j := range a.judges {
		overall.Judges = append(overall.Judges,
			audit.Standing{Judge: j.Name, MacroF1: j.Agreements.Pairwise.MacroF1, Percentile: j.Percentile})
	}
	for _, theme := range append([]audit.Theme{overall}, a.Themes...) {
		plot := doc.Plot(phrase.Decimal)
		scores := []doc.Cell{doc.Maybe("Experts", phrase.Decimal, theme.Experts.MacroF1)}
		for _, score := range theme.Experts.Scores {
			plot.Shapes = append(plot.Shapes, doc.Tick(doc.Crowd, score, ""))
		}
		for i, j := range theme.Judges {
			score := doc.Maybe(j.Judge, phrase.Decimal, j.MacroF1)
			if j.MacroF1 != nil {
				plot.Shapes = append(plot.Shapes, doc.Dot(doc.Series(i), *j.MacroF1, j.Judge+": "+score.Text))
			}
			scores = append(scores, score.With(when(j.Percentile != nil, "at "+phrase.Whole(orZero(j.Percentile)))))
		}
		row := []doc.Cell{doc.Label("Theme", phrase.Spaced(theme.Name)), doc.Count("Records", theme.Records), plot}
		block.Table.Add(append(row, scores...)...)
	}
	return block
}

func (a audited) agreement() doc.Block {
	pairwise := doc.Block{Title: "Against each expert's label"}
	majority := doc.Block{Title: "Against the majority, with ties as not met", Folded: true}
	add := func(name doc.Cell, with audit.Agreements) {
		row := func(a audit.Agreement) []doc.Cell {
			return []doc.Cell{
				name, doc.Maybe("Macro-F1", phrase.Decimal, a.MacroF1),
				doc.Figure("Accuracy", phrase.FinePercent, a.Accuracy),
				doc.Maybe("F1 for met", phrase.Decimal, a.F1), doc.Maybe("Kappa", phrase.Decimal, a.Kappa),
			}
		}
		pairwise.Table.Add(row(with.Pairwise)...)
		if a.Experts.Labels > a.Data.Compared {
			majority.Table.Add(row(with.Majority)...)
		}
	}
	for _, j := range a.judges {
		add(doc.Label("Judge", j.Name), j.Agreements)
	}
	blind := doc.Label("Judge", "always met")
	blind.Aside = "a judge that does not look"
	add(blind, a.AlwaysMet)
	pairwise.Blocks = []doc.Block{majority}
	return pairwise
}

func skillBadges(s audit.Skill) []doc.Badge {
	if s.Finding == audit.AtChance {
		return []doc.Badge{doc.Bad.Says("at chance")}
	}
	return nil
}

func (a audited) cost() doc.Block {
	plot := doc.Chart{
		Title: "Each judge's agreement with the experts against its cost",
		X:     doc.Axis{Label: "Cost of 1,000 verdicts", Unit: doc.InDollars, Zero: true},
		Y:     doc.Axis{Label: "Macro-F1", Unit: doc.InNumbers},
	}
	for i, j := range a.judges {
		if f1, usd := j.MacroF1, j.USDPerThousand; f1 != nil && usd != nil {
			cost := budget.Dollars(usd.Value)
			dot := doc.Point{
				X: usd.Value, Y: f1.Value, Low: f1.Low, High: f1.High, Label: j.Name,
				Tip: fmt.Sprintf("%s\nmacro-F1 %s, at %s", j.Name, phrase.Decimal(f1.Value), cost),
			}
			plot.Curves = append(plot.Curves,
				doc.Curve{Name: j.Name + ", " + cost, Colour: doc.Series(i), Points: []doc.Point{dot}})
		}
	}
	if len(plot.Curves) < 2 {
		return doc.Block{}
	}
	if peers := a.Experts.MacroF1; peers != nil {
		plot.Levels = []doc.Level{{Label: "the experts: " + phrase.Decimal(*peers), Y: *peers}}
	}
	return doc.Block{Title: "Agreement against cost", Charts: []doc.Chart{plot}}
}

func (a audited) flips() doc.Block {
	block := doc.Block{Title: "Verdicts that flip between judges"}
	for _, pair := range a.Pairs {
		block.Table.Add(
			doc.Label("From", pair.A), doc.Label("To", pair.B),
			doc.Count("To met", pair.ToMet), doc.Count("To not met", pair.ToNotMet),
			within("Change in macro-F1", phrase.SignedDecimal, pair.Gain),
			doc.Label("The second is", "", verdictBadge(pair.Verdict)).Deciding(),
			doc.Figure("Tested at", exactPercent, 1-pair.Alpha).If(pair.Alpha > 0).Only(doc.Page))
	}
	return block
}
