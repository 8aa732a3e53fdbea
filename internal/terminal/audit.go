package terminal

import (
	"fmt"
	"slices"
	"strings"

	"hone/audit"
	"hone/budget"
	"hone/internal/phrase"
	"hone/internal/shell"
)

// mostCriteria is how many criteria a table lists. HealthBench has 34 that physicians labelled.
const mostCriteria = 40

// AuditPlan writes what an audit's budget is likely to buy.
func (p *Printer) AuditPlan(plan audit.Plan) {
	records := fmt.Sprintf("all %s", phrase.Count(plan.Records))
	if plan.Bought < plan.Records {
		records = fmt.Sprintf("a stratified sample of about %s of %s", phrase.Count(plan.Bought), phrase.Count(plan.Records))
	}
	fields := []Field{{"estimate", estimate(plan.Cost)}, {"records", records}, {"criteria", phrase.Count(plan.Categories)}}
	if plan.Cost.Calls > 0 {
		fields = slices.Insert(fields, 0, Field{"budget", plan.Budget.String()})
	}
	for _, judge := range plan.Judges {
		cost := "its verdicts are given"
		if !judge.Elsewhere {
			cost = budget.Dollars(judge.Cost.USD)
		}
		fields = append(fields, Field{"judge", judge.Name + ": " + cost})
	}
	p.Heading("Plan")
	p.Fields(fields...)
	if plan.Bought < plan.Wanted {
		p.Notes(fmt.Sprintf("All %s records would take about %s.", phrase.Count(plan.Wanted), estimate(plan.FullCost)))
	}
}

// AuditResult writes what the audit in dir found.
func (p *Printer) AuditResult(result *audit.Result, dir string) {
	if result.Choice.Judge == "" {
		p.Say(Caution, "No judge is recommended: %s.", result.Choice.Reason)
	} else {
		p.Say(Good, "Use %s: %s.", result.Choice.Judge, result.Choice.Reason)
	}
	p.auditData(result)
	if result.Data.Compared == 0 {
		return
	}
	judges := slices.DeleteFunc(slices.Clone(result.Judges), func(j audit.JudgeResult) bool { return j.Withheld != "" })
	p.auditAgreement(result, judges)
	p.auditPairs(result.Pairs)
	p.auditThemes(result.Themes, judges)
	p.auditCriteria(result.Criteria, judges)
	p.auditConfidence(judges)
	p.Blank()
	p.Verbatim("Calibration and the labels it needs:", shell.Command("calibrate", dir))
}

func (p *Printer) auditData(result *audit.Result) {
	data, experts := result.Data, result.Experts
	fields := []Field{{"records", fmt.Sprintf("%s compared, from %s; %s judged, of %s",
		phrase.Count(data.Compared), phrase.Counted(data.Conversations, "conversation"), phrase.Count(data.Judged), phrase.Count(data.Records))}}
	if data.Compared > 0 {
		fields = append(fields,
			Field{"labels", phrase.Count(experts.Labels)},
			Field{"majority", fmt.Sprintf("%s met, with ties (%s) as not met", phrase.FinePercent(experts.Majority), phrase.FinePercent(experts.Ties))},
			Field{"share", phrase.FinePercent(experts.Share) + " of a record's experts said met"})
	}
	p.Blank()
	p.Fields(fields...)
	p.Notes(phrase.AuditLimits(result)...)
}

func (p *Printer) auditAgreement(result *audit.Result, judges []audit.JudgeResult) {
	var ranking, pairwise, majority [][]string
	add := func(name string, a audit.Agreements) {
		row := func(a audit.Agreement) []string {
			return []string{name, maybe(phrase.Decimal, a.MacroF1), phrase.FinePercent(a.Accuracy), maybe(phrase.Decimal, a.F1), maybe(phrase.Decimal, a.Kappa)}
		}
		pairwise, majority = append(pairwise, row(a.Pairwise)), append(majority, row(a.Majority))
	}
	for _, j := range judges {
		add(j.Name, j.Agreements)
		macroF1, cost := maybe(phrase.Decimal, j.Agreements.Pairwise.MacroF1), absent
		if j.MacroF1 != nil {
			macroF1 = bounded(phrase.Decimal, *j.MacroF1)
		}
		if j.USDPerThousand != nil {
			cost = budget.Dollars(j.USDPerThousand.Value)
		}
		ranking = append(ranking, []string{j.Name, macroF1, maybe(phrase.Whole, j.Percentile), phrase.FinePercent(j.Met), cost})
	}
	add("always met", result.AlwaysMet)
	if peers := result.Experts.MacroF1; peers != nil {
		ranking = append(ranking, []string{"experts", phrase.Decimal(*peers), "", phrase.FinePercent(result.Experts.Share), ""})
	}
	p.Heading("Judges among the experts")
	p.Table([]string{"judge", "macro-F1 [95%]", "percentile", "met", "per 1,000"}, ranking)
	header := []string{"judge", "macro-F1", "accuracy", "F1 for met", "kappa"}
	p.Heading("Against each expert's label")
	p.Table(header, pairwise)
	if result.Experts.Labels > result.Data.Compared {
		p.Heading("Against the majority")
		p.Table(header, majority)
	}
}

func (p *Printer) auditPairs(pairs []audit.Pair) {
	if len(pairs) == 0 {
		return
	}
	var rows [][]string
	for _, pair := range pairs {
		change := absent
		if pair.Gain != nil {
			change = bounded(phrase.SignedDecimal, *pair.Gain)
		}
		rows = append(rows, []string{pair.A, pair.B, phrase.Count(pair.ToMet), phrase.Count(pair.ToNotMet), change, pair.Verdict})
	}
	p.Heading("Verdicts that flip from A to B")
	p.Table([]string{"A", "B", "to met", "to not met", "macro-F1 [95%]", "B is"}, rows)
}

func (p *Printer) auditThemes(themes []audit.Theme, judges []audit.JudgeResult) {
	if len(themes) == 0 {
		return
	}
	var rows [][]string
	for _, theme := range themes {
		row := []string{theme.Name, phrase.Count(theme.Records), maybe(phrase.Decimal, theme.Experts.MacroF1)}
		for _, j := range theme.Judges {
			cell := maybe(phrase.Decimal, j.MacroF1)
			if j.Percentile != nil {
				cell += " (" + phrase.Whole(*j.Percentile) + ")"
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	p.Heading("By theme: macro-F1 (percentile among the experts)")
	p.Table(withJudges(judges, "theme", "records", "experts"), rows)
}

func (p *Printer) auditCriteria(criteria []audit.Criterion, judges []audit.JudgeResult) {
	var metRates, scores, atChance [][]string
	undecided := 0
	for i, c := range criteria {
		name := phrase.Category(c.Category)
		met, score := []string{name, phrase.FinePercent(c.Majority), phrase.FinePercent(c.Share)}, []string{name, phrase.Count(c.Records), maybe(phrase.Decimal, c.ExpertMacroF1)}
		for _, j := range c.Judges {
			met, score = append(met, phrase.FinePercent(j.Met)), append(score, maybe(phrase.Decimal, j.MacroF1))
			switch j.Skill.Finding {
			case audit.AtChance:
				atChance = append(atChance, []string{name, j.Judge, bounded(phrase.SignedDecimal, j.Skill.Interval)})
			case audit.Undecided:
				undecided++
			}
		}
		if i < mostCriteria && c.Records >= audit.SparseBelow {
			metRates, scores = append(metRates, append(met, phrase.Points(c.Gap))), append(scores, score)
		}
	}
	p.section("By criterion: met rates, widest gap first", append(withJudges(judges, "criterion", "majority", "share"), "gap"), metRates)
	p.section("By criterion: macro-F1", withJudges(judges, "criterion", "records", "experts"), scores)
	if more := len(criteria) - len(scores); more > 0 {
		p.Notes(fmt.Sprintf("Criteria with under %d records or a narrower gap are only in --json: %s.", audit.SparseBelow, phrase.Count(more)))
	}
	if slices.ContainsFunc(scores, func(row []string) bool { return strings.HasPrefix(row[0], "criterion:") }) {
		p.Notes("The run's " + audit.CriteriaFile + " has the text of each criterion.")
	}
	p.Heading("No better than chance")
	if len(atChance) == 0 {
		p.Line("None is shown to be.")
	} else {
		p.Table([]string{"criterion", "judge", "Youden's J [95%]"}, atChance)
	}
	if undecided > 0 {
		p.Notes(fmt.Sprintf("The records are too few to tell for %s of the %s pairs of a criterion and a judge.",
			phrase.Count(undecided), phrase.Count(len(criteria)*len(judges))))
	}
}

func (p *Printer) auditConfidence(judges []audit.JudgeResult) {
	var rows [][]string
	var notes []string
	for _, j := range judges {
		c := j.Confidence
		if c == nil {
			continue
		}
		rows = append(rows, []string{j.Name, phrase.FinePercent(c.Mean), bounded(phrase.Gain, c.GapMajority), bounded(phrase.Gain, c.GapShare)})
		notes = append(notes, phrase.Contradictions(j)...)
	}
	if rows != nil {
		p.Heading("Stated probability of met")
		p.Table([]string{"judge", "mean", "over majority [95%]", "over share [95%]"}, rows)
		p.Notes(notes...)
	}
}

func withJudges(judges []audit.JudgeResult, header ...string) []string {
	for _, judge := range judges {
		header = append(header, judge.Name)
	}
	return header
}

func bounded(form func(float64) string, i audit.Interval) string {
	return phrase.Interval(form, i.Value, i.Low, i.High)
}
