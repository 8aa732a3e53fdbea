package terminal

import (
	"fmt"

	"hone/budget"
	"hone/internal/phrase"
	"hone/search"
)

// SearchPlan writes what a budget is likely to buy.
func (p *Printer) SearchPlan(plan search.Plan) {
	each := ""
	if plan.Targets > 1 {
		each = fmt.Sprintf(", for each of %d targets", plan.Targets)
	}
	searching, confirming, detects := string(plan.Algorithm), "", ""
	if plan.Evaluations > 0 {
		searching += fmt.Sprintf(", about %s%s%s", phrase.Counted(plan.Evaluations, "answer"), phrase.WithGrading(plan.Grading), each)
	}
	if plan.Pairs > 0 {
		confirming = fmt.Sprintf("about %s%s%s", phrase.Counted(plan.Pairs, "held-out pair"), phrase.WithGrading(plan.PairGrading), each)
	}
	if plan.DetectableGain > 0 {
		detects = fmt.Sprintf("a gain of %s points or more, 4 times in 5", phrase.Points(plan.DetectableGain))
	}
	p.Heading("Plan")
	p.Fields(
		Field{"budget", plan.Budget.String()},
		Field{"estimate", estimate(plan.Estimate)},
		Field{"examples", fmt.Sprintf("%s to search on, %s held out", phrase.Count(plan.Training), phrase.Count(plan.HeldOut))},
		Field{"search", searching},
		Field{"confirm", confirming},
		Field{"detects", detects},
	)
	p.Notes(plan.Notes...)
}

// estimate writes the likely cost of a plan, or "" for none.
func estimate(a budget.Amount) string {
	if a.Calls == 0 {
		return ""
	}
	return fmt.Sprintf("%s, %s, %s", budget.Dollars(a.USD), phrase.Counted(a.Calls, "call"), phrase.Counted(a.Tokens, "token"))
}
