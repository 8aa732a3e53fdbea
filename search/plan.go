package search

import (
	"cmp"
	"fmt"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/stats"
	"hone/llm"
	"hone/search/internal/step"
)

// Plan says what a budget is likely to buy, before anything is spent. Counts are for each target.
type Plan struct {
	Algorithm   Algorithm         `json:"algorithm"`
	Budget      budget.Amount     `json:"budget"`
	Estimate    budget.Amount     `json:"estimate"` // of the whole run
	Targets     int               `json:"targets"`
	Training    int               `json:"training_examples"`
	HeldOut     int               `json:"held_out_examples"`
	Evaluations int               `json:"search_evaluations"` // zero under a cap in time alone
	Grading     evaluator.Grading `json:"search_grading"`

	Pairs          int               `json:"confirmation_pairs"`
	PairGrading    evaluator.Grading `json:"confirmation_grading,omitempty"`
	DetectableGain float64           `json:"detectable_gain"` // found four times in five
	Notes          []string          `json:"notes,omitempty"`
}

// NewPlan checks a search and says what the caps would buy it. It calls no model.
// It refuses a budget that is too small for a search.
func NewPlan(config Config, caps budget.Amount) (Plan, error) {
	s, err := newSetup(config)
	if err != nil {
		return Plan{}, err
	}
	if caps == (budget.Amount{}) {
		return Plan{}, fault.WithHint(fault.Misusef("a search needs a budget"), "name one, as in --budget 10")
	}
	if err := llm.CheckPrices(caps, s.models()...); err != nil {
		return Plan{}, err
	}
	return s.plan(caps)
}

// plan asks each target's core for its schedule. The counts are those of the target that gets least.
func (s *setup) plan(caps budget.Amount) (Plan, error) {
	p := Plan{
		Algorithm: s.Algorithm, Budget: caps, Targets: len(s.Targets), Training: len(s.training), HeldOut: len(s.heldOut),
		Grading: cmp.Or(s.Grading, evaluator.ByRubric),
	}
	for _, model := range s.models() {
		if worst := model.WorstCase(llm.Request{MaxTokens: evaluator.AnswerTokens}); worst.Share(budget.Amount{USD: caps.USD, Tokens: caps.Tokens}) > 0.5 {
			return Plan{}, fault.WithHint(
				fault.Misusef("one call to %s may cost %s, too much of a budget of %s", model.Name, worst.In(caps), caps),
				"raise the budget, or lower the model's max_tokens")
		}
	}
	for i, target := range s.Targets {
		c := newCore(s, target, 0)
		c.Search.Grading = p.Grading
		c.fund(s.targetCaps(caps), budget.Amount{})
		if c.Spending.Share(c.CostPerHundred(c.Trials())) == 0 {
			if caps.Time == 0 {
				return Plan{}, fault.WithHint(fault.Misusef("these models cost nothing, so a budget of %s would never end the search", caps),
					"add a cap in evaluations, calls, tokens or time")
			}
			p.Notes = append(p.Notes, "What a cap in time buys is known only once calls have been timed.")
			break
		}
		evaluations, cost := c.searchEstimate()
		grading, pairs, _ := c.confirmationPlan(0)
		p.Estimate = p.Estimate.Add(cost).Add(c.CostPerHundred(step.Category{Grading: grading, Confirming: true}).Scale(float64(2*pairs) / 100))
		if i == 0 || evaluations < p.Evaluations {
			p.Evaluations, p.Pairs, p.PairGrading = evaluations, pairs, grading
		}
		if least := max(step.LeastEvaluations, 2*len(s.Seeds)); evaluations < least {
			return Plan{}, fault.WithHint(
				fault.Misusef("a budget of %s buys about %d graded answers for the search on %s, and a search needs at least %d", caps, evaluations, target.Name, least),
				"raise the budget, or choose a cheaper judge")
		}
	}
	if len(s.Targets) > 1 && len(s.heldOut) > 0 {
		p.Estimate = p.Estimate.Scale(1 / (1 - acrossShare))
	}
	p.Grading, p.PairGrading = s.named(p.Grading), s.named(p.PairGrading)
	p.advise(s)
	return p, nil
}

// searchEstimate returns how many evaluations the allowance buys beside the writer's work, and what they all cost.
func (c *core) searchEstimate() (evaluations int, cost budget.Amount) {
	planned := c.Planned()
	cost = c.CostPerHundred(c.Trials()).Scale(float64(planned) / 100).Add(c.Algorithm.WriterCost(planned))
	if c.Config.Grading == "" {
		check := c.CostPerHundred(step.Category{Grading: evaluator.ByCriterion}).Scale(checkAnswers / 100.0)
		cost = cost.Add(check.Scale(min(1, checkShare/max(c.Spending.Share(check), step.Tolerance))))
	}
	fits := min(1, c.Allowance()/max(c.Spending.Share(cost), step.Tolerance))
	return int(float64(planned) * fits), cost.Scale(fits)
}

func (p *Plan) advise(s *setup) {
	const largeGain = 0.1
	for _, relation := range evaluator.Relations(s.Targets, s.Judges) {
		p.Notes = append(p.Notes, relation.String())
	}
	switch {
	case s.SkipConfirmation:
		p.PairGrading = ""
		p.Notes = append(p.Notes, "Confirmation is off, so the result will have no score.")
	case p.Evaluations == 0:
	case p.Pairs < leastPairs:
		p.Notes = append(p.Notes, fmt.Sprintf("A verdict needs at least %d held-out pairs, so none will be given.", leastPairs))
	default:
		if p.DetectableGain = stats.Detectable(p.Pairs, evaluator.PairSD); p.DetectableGain > largeGain {
			p.Notes = append(p.Notes, "Few prompts gain that much, so expect the verdict to be \"no evidence\".")
		}
	}
}
