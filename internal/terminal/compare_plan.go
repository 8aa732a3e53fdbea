package terminal

import (
	"fmt"
	"slices"
	"strings"

	"hone/budget"
	"hone/internal/phrase"
	"hone/strategies"
)

// ComparePlan writes what compare, generate or grade is likely to buy.
func (p *Printer) ComparePlan(plan strategies.Plan) {
	var prompts, targets []string
	for _, e := range plan.Entrants {
		if !slices.Contains(prompts, e.Prompt) {
			prompts = append(prompts, e.Prompt)
		}
		if !slices.Contains(targets, e.Target) {
			targets = append(targets, e.Target)
		}
	}
	examples, buys, detects := phrase.Count(plan.Examples), "nothing: no model is called", ""
	if plan.Examples < plan.Sample.Planned {
		examples = fmt.Sprintf("about %s of %s; all would take %s", examples, phrase.Count(plan.Sample.Planned), plan.WholeSample.In(plan.Budget))
	}
	if plan.Repeats > 1 {
		examples += ", with " + phrase.Counted(plan.Repeats, "repeat")
	}
	if plan.Answers+plan.Grades > 0 {
		buys = fmt.Sprintf("%s (%s) and %s", phrase.Counted(plan.Answers, "answer"), budget.Dollars(plan.AnswerCost.USD), phrase.Counted(plan.Grades, "grade"))
	}
	if plan.Detectable > 0 {
		detects = fmt.Sprintf("a difference of about %s points or more, 4 times in 5", phrase.Points(plan.Detectable))
	}
	p.Heading("Plan")
	p.Fields(
		Field{"prompts", strings.Join(prompts, ", ")},
		Field{"targets", strings.Join(targets, ", ")},
		Field{"judges", strings.Join(plan.Judges, ", ")},
		Field{"examples", examples},
		Field{"buys", buys},
		Field{"estimate", estimate(plan.Estimate)},
		Field{"detects", detects},
	)
	p.Notes(phrase.LeftOut(plan.Sample)...)
	for _, relation := range plan.Related {
		p.Notes(relation.String())
	}
}
