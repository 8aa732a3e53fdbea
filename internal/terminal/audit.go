package terminal

import (
	"fmt"
	"slices"
	"strings"

	"hone/audit"
	"hone/budget"
)

// mostCriteria is how many criteria a table lists. HealthBench has 34 that physicians labelled.
const mostCriteria = 40

// AuditPlan writes what an audit's budget is likely to buy.
func (p *Printer) AuditPlan(plan audit.Plan) {
	records := fmt.Sprintf("all %s", count(plan.Records))
	if plan.Bought < plan.Records {
		records = fmt.Sprintf("a stratified sample of about %s of %s", count(plan.Bought), count(plan.Records))
	}
	fields := []Field{{"estimate", estimate(plan.Cost)}, {"records", records}, {"criteria", count(plan.Categories)}}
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
		p.Notes(fmt.Sprintf("All %s records would take about %s.", count(plan.Wanted), estimate(plan.FullCost)))
	}
}

// AuditResult writes what an audit found. dir is its folder, as a shell would take it.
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
	p.Verbatim("Calibration and the labels it needs: hone calibrate", dir)
}

func (p *Printer) auditData(result *audit.Result) {
	data, experts := result.Data, result.Experts
	fields := []Field{{"records", fmt.Sprintf("%s compared, from %s; %s judged, of %s",
		count(data.Compared), counted(data.Conversations, "conversation"), count(data.Judged), count(data.Records))}}
	if data.Compared > 0 {
		fields = append(fields,
			Field{"labels", count(experts.Labels)},
			Field{"majority", fmt.Sprintf("%s met, with ties (%s) as not met", finePercent(experts.Majority), finePercent(experts.Ties))},
			Field{"share", finePercent(experts.Share) + " of a record's experts said met"})
	}
	p.Blank()
	p.Fields(fields...)
	for _, judge := range result.Judges {
		switch {
		case judge.Withheld != "":
			p.Notes(fmt.Sprintf("%s is left out: %s.", judge.Name, judge.Withheld))
		case judge.Failures > 0:
			p.Notes(fmt.Sprintf("%s gave no usable verdict on %s, left out for every judge.", judge.Name, counted(judge.Failures, "record")))
		}
	}
	if data.Unmatched > 0 {
		p.Notes(fmt.Sprintf("Left out, since the data has no such record: %s.", counted(data.Unmatched, "verdict")))
	}
}

func (p *Printer) auditAgreement(result *audit.Result, judges []audit.JudgeResult) {
	var ranking, pairwise, majority [][]string
	add := func(name string, a audit.Agreements) {
		row := func(a audit.Agreement) []string {
			return []string{name, maybe(decimal, a.MacroF1), finePercent(a.Accuracy), maybe(decimal, a.F1), maybe(decimal, a.Kappa)}
		}
		pairwise, majority = append(pairwise, row(a.Pairwise)), append(majority, row(a.Majority))
	}
	for _, j := range judges {
		add(j.Name, j.Agreements)
		macroF1, cost := maybe(decimal, j.Agreements.Pairwise.MacroF1), absent
		if j.MacroF1 != nil {
			macroF1 = bounded(decimal, *j.MacroF1)
		}
		if j.USDPerThousand != nil {
			cost = budget.Dollars(j.USDPerThousand.Value)
		}
		ranking = append(ranking, []string{j.Name, macroF1, maybe(whole, j.Percentile), finePercent(j.Met), cost})
	}
	add("always met", result.AlwaysMet)
	if peers := result.Experts.MacroF1; peers != nil {
		ranking = append(ranking, []string{"experts", decimal(*peers), "", finePercent(result.Experts.Share), ""})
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
			change = bounded(signedDecimal, *pair.Gain)
		}
		rows = append(rows, []string{pair.A, pair.B, count(pair.ToMet), count(pair.ToNotMet), change, pair.Verdict})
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
		row := []string{theme.Name, count(theme.Records), maybe(decimal, theme.Experts.MacroF1)}
		for _, j := range theme.Judges {
			cell := maybe(decimal, j.MacroF1)
			if j.Percentile != nil {
				cell += " (" + whole(*j.Percentile) + ")"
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
		name := spaced(c.Category)
		met, score := []string{name, finePercent(c.Majority), finePercent(c.Share)}, []string{name, count(c.Records), maybe(decimal, c.ExpertMacroF1)}
		for _, j := range c.Judges {
			met, score = append(met, finePercent(j.Met)), append(score, maybe(decimal, j.MacroF1))
			switch j.Skill.Finding {
			case audit.AtChance:
				atChance = append(atChance, []string{name, j.Judge, bounded(signedDecimal, j.Skill.Interval)})
			case audit.Undecided:
				undecided++
			}
		}
		if i < mostCriteria && c.Records >= audit.SparseBelow {
			metRates, scores = append(metRates, append(met, points(c.Gap))), append(scores, score)
		}
	}
	p.section("By criterion: met rates, widest gap first", append(withJudges(judges, "criterion", "majority", "share"), "gap"), metRates)
	p.section("By criterion: macro-F1", withJudges(judges, "criterion", "records", "experts"), scores)
	if more := len(criteria) - len(scores); more > 0 {
		p.Notes(fmt.Sprintf("Criteria with under %d records or a narrower gap are only in --json: %s.", audit.SparseBelow, count(more)))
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
			count(undecided), count(len(criteria)*len(judges))))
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
		rows = append(rows, []string{j.Name, finePercent(c.Mean), bounded(gain, c.GapMajority), bounded(gain, c.GapShare)})
		if c.Contradictions > 0.05 {
			notes = append(notes, fmt.Sprintf("%s of the probabilities of %s contradict its own verdict: it may be stating how sure it is, "+
				"and not how likely the criterion is met.", percent(c.Contradictions), j.Name))
		}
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

// spaced writes a cluster's long name as words, so that a table can wrap it.
func spaced(category string) string {
	if name, ok := strings.CutPrefix(category, "cluster:"); ok {
		return strings.ReplaceAll(name, "_", " ")
	}
	return category
}

func bounded(form func(float64) string, i audit.Interval) string {
	return interval(form, i.Value, i.Low, i.High)
}
