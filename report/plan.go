package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hone/audit"
	"hone/budget"
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/search"
	"hone/strategies"
)

func searchPlan(plan search.Plan) doc.Block {
	each := when(plan.Targets > 1, fmt.Sprintf(", for each of %d targets", plan.Targets))
	answers := ", about " + phrase.Counted(plan.Evaluations, "answer") + withGrading(plan.Grading) + each
	pairs := "about " + phrase.Counted(plan.Pairs, "held-out pair")
	if plan.Seeds > 1 {
		pairs = fmt.Sprintf("against %d seeds, on at least %s", plan.Seeds, phrase.Counted(plan.Pairs, "held-out pair"))
	}
	pairs += when(plan.Repeats > 1, " ("+phrase.Count(plan.Repeats)+" to each example)")
	return doc.Block{Title: "Plan", Notes: plan.Notes, Facts: []doc.Fact{
		{Label: "budget", Value: plan.Budget.String()},
		spentSoFar(plan.Spent, plan.Budget),
		{Label: "estimate", Value: likelyCost(plan.Estimate)},
		{
			Label: "examples",
			Value: phrase.Count(plan.Training) + " to search on, " + phrase.Count(plan.HeldOut) + " held out",
		},
		{Label: "search", Value: string(plan.Algorithm) + when(plan.Evaluations > 0, answers)},
		{Label: "confirm", Value: when(plan.Pairs > 0, pairs+withGrading(plan.PairGrading)+each)},
		{Label: "guards", Value: plannedGuards(plan.Guards)},
		detects("a gain of", plan.DetectableGain),
	}}
}

func comparisonPlan(plan strategies.Plan) doc.Block {
	var prompts, targets []string
	var stored []string
	for _, e := range plan.Entrants {
		if plan.Kind == strategies.KindCheck && e.Run != "" {
			stored = append(stored, fullName(e))
			continue
		}
		if !slices.Contains(prompts, promptName(e)) {
			prompts = append(prompts, promptName(e))
		}
		if !slices.Contains(targets, e.Target) {
			targets = append(targets, e.Target)
		}
	}
	examples, buys := phrase.Count(plan.Examples), "nothing: no model is called"
	if plan.Examples < plan.Sample.Planned {
		examples = fmt.Sprintf("about %s of %s; all would take %s",
			examples, phrase.Count(plan.Sample.Planned), plan.WholeSample.In(plan.Budget))
	}
	if plan.Reused > 0 {
		buys = "nothing but a probe of each model"
	}
	if plan.Answers+plan.Grades > 0 {
		buys = fmt.Sprintf("%s (%s) and %s", phrase.Counted(plan.Answers, "answer"),
			budget.Dollars(plan.AnswerCost.USD), phrase.Counted(plan.Grades, "grade"))
	}
	return doc.Block{Title: "Plan", Notes: append(leftOut(plan.Sample), sentences(plan.Related)...), Facts: []doc.Fact{
		{Label: "prompts", Value: strings.Join(prompts, ", ")},
		{Label: "targets", Value: strings.Join(targets, ", ")},
		{Label: "against", Value: strings.Join(stored, ", ")},
		{Label: "judges", Value: strings.Join(plan.Judges, ", ")},
		{Label: "examples", Value: examples + when(plan.Repeats > 1, ", with "+phrase.Counted(plan.Repeats, "repeat"))},
		{
			Label: "done",
			Value: when(plan.Finished > 0, phrase.Counted(plan.Finished, "example")+", at no further cost"),
		},
		spentSoFar(plan.Spent, plan.Budget),
		{Label: "reuses", Value: when(plan.Reused > 0, phrase.Count(plan.Reused)+" answers and grades, at no charge")},
		{Label: "buys", Value: buys},
		{Label: "estimate", Value: likelyCost(plan.Estimate)},
		detects(cmp.Or(when(stored != nil, "a fall"), "a difference")+" of about", plan.Detectable),
		{
			Label: "look",
			Value: when(plan.Look > 1, fmt.Sprintf("number %d, so a new verdict needs more evidence", plan.Look)),
		},
	}}
}

func auditPlan(plan audit.Plan) doc.Block {
	records := "all "
	if plan.Bought < plan.Records {
		records = "a stratified sample of about " + phrase.Count(plan.Bought) + " of "
	}
	block := doc.Block{Title: "Plan", Facts: []doc.Fact{
		{Label: "budget", Value: when(plan.Cost.Calls > 0, plan.Budget.String())},
		{Label: "estimate", Value: likelyCost(plan.Cost)},
		{Label: "records", Value: records + phrase.Count(plan.Records)},
		{Label: "done", Value: when(plan.Done > 0, phrase.Counted(plan.Done, "record")+", at no further cost")},
		{Label: "criteria", Value: phrase.Count(plan.Categories)},
	}}
	for _, judge := range plan.Judges {
		cost := budget.Dollars(judge.Cost.USD)
		if judge.Elsewhere {
			cost = "its verdicts are given"
		}
		block.Facts = append(block.Facts, doc.Fact{Label: "judge", Value: judge.Name + ": " + cost})
	}
	if plan.Bought < plan.Wanted {
		block.Notes = append(block.Notes,
			"All "+phrase.Counted(plan.Wanted, "record")+" would take about "+likelyCost(plan.FullCost)+".")
	}
	return block
}

func spentSoFar(spent, caps budget.Amount) doc.Fact {
	return doc.Fact{Label: "spent", Value: when(spent.Calls > 0, spent.Of(caps))}
}

func likelyCost(a budget.Amount) string {
	return when(a.Calls > 0,
		joined(", ", budget.Dollars(a.USD), phrase.Counted(a.Calls, "call"), phrase.Counted(a.Tokens, "token")))
}

// detects gives the minimum detectable effect, at a power of 80%.
func detects(what string, least float64) doc.Fact {
	return doc.Fact{
		Label: "detects", Value: when(least > 0, what+" "+phrase.Points(least)+" points or more, 4 times in 5"),
	}
}

func sentences[T fmt.Stringer](items []T) (all []string) {
	for _, item := range items {
		all = append(all, item.String())
	}
	return all
}
