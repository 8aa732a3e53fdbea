package search

import (
	"cmp"
	"fmt"
	"math"

	"hone/budget"
	"hone/evaluator"
	"hone/guard"
	"hone/internal/fault"
	"hone/internal/stats"
	"hone/llm"
	"hone/run"
	"hone/search/internal/step"
)

// Plan says what a budget is likely to buy, before it is spent. Counts are for each target, and of work still to do.
type Plan struct {
	Algorithm   Algorithm         `json:"algorithm"`
	Budget      budget.Amount     `json:"budget"`
	Spent       budget.Amount     `json:"spent,omitzero"` // by an existing run
	Estimate    budget.Amount     `json:"estimate"`       // of the work still to do
	Targets     int               `json:"targets"`
	Training    int               `json:"training_examples"`
	HeldOut     int               `json:"held_out_examples"`  // that nothing has used
	Evaluations int               `json:"search_evaluations"` // zero under a cap in time alone
	Grading     evaluator.Grading `json:"search_grading"`

	// Seeds is how many prompts the winner will face. With several, Pairs is a least number.
	Seeds   int           `json:"confirmation_seeds"`
	Pairs   int           `json:"confirmation_pairs"`
	Repeats int           `json:"confirmation_repeats,omitempty"` // of each example, counted in Pairs
	Guards  []guard.Guard `json:"guards,omitempty"`
	// Worth is what is worth spending, where the examples are too few for the whole budget. The rest is kept.
	Worth          budget.Amount     `json:"worth,omitzero"`
	PairGrading    evaluator.Grading `json:"confirmation_grading,omitempty"`
	DetectableGain float64           `json:"detectable_gain"` // found four times in five
	Notes          []string          `json:"notes,omitempty"`
}

// NewPlan checks a search and says what the caps would buy it. It calls no model.
// It refuses a budget that is too small for a search.
func NewPlan(config Config, caps budget.Amount) (Plan, error) {
	s, err := newSetup(config, nil)
	if err != nil {
		return Plan{}, err
	}
	if caps == (budget.Amount{}) {
		return Plan{}, fault.WithHint(fault.Misusef("a search needs a budget"), "name one, as in --budget 10")
	}
	if err := llm.CheckPrices(caps, s.models()...); err != nil {
		return Plan{}, err
	}
	return s.planAfresh(caps)
}

// PlanFor is [NewPlan] for an existing run: it allows for the work that is finished and the examples that are used.
// It refuses what [Run] would. Open r with [run.Options.ReadOnly] to leave the run as it is.
func PlanFor(r *run.Run, config Config) (Plan, error) {
	j, err := openJob(r, config)
	if err != nil {
		return Plan{}, err
	}
	p := j.plan(convert(j.drivers, func(d *driver) *core { return d.core }), r.Caps())
	p.Spent = r.Spent()
	return p, nil
}

// planAfresh plans a search that has not begun, and refuses caps that it could not work under.
func (s *setup) planAfresh(caps budget.Amount) (Plan, error) {
	for _, model := range s.models() {
		worst := model.WorstCase(llm.Request{MaxTokens: evaluator.AnswerTokens})
		if worst.Share(budget.Amount{USD: caps.USD, Tokens: caps.Tokens}) > 0.5 {
			return Plan{}, fault.WithHint(
				fault.Misusef("one call to %s may cost %s, too much of a budget of %s",
					model.Name, worst.In(caps), caps),
				"raise the budget, or lower the model's max_tokens")
		}
	}
	cores := convert(s.config.Targets, func(target *llm.Model) *core { return newCore(s, target, 0) })
	p, least := s.plan(cores, caps), max(step.LeastEvaluations, 2*len(s.config.Seeds))
	for _, c := range cores {
		evaluations, _ := c.searchEstimate()
		switch free := !c.priced(); {
		case free && caps.Time == 0:
			return Plan{}, fault.WithHint(
				fault.Misusef("these models cost nothing, so a budget of %s would never end the search", caps),
				"add a cap in evaluations, calls, tokens or time")
		case !free && evaluations < least:
			return Plan{}, fault.WithHint(
				fault.Misusef("a budget of %s buys about %d graded answers for the search on %s, "+
					"and a search needs at least %d", caps, evaluations, c.Target.Name, least),
				"raise the budget, or choose a cheaper judge")
		}
	}
	return p, nil
}

// priced reports whether it is known what part of the caps a trial takes.
func (c *core) priced() bool {
	return c.Spending.Share(c.Spending.Expect(c.Trials(), c.CostPerHundred(c.Trials()))) > 0
}

// plan asks each core for its schedule, which leaves it unfit to run. The counts are of the target that gets least.
func (s *setup) plan(cores []*core, caps budget.Amount) Plan {
	p := Plan{Algorithm: s.config.Algorithm, Budget: caps, Targets: len(cores), Training: len(s.training)}
	p.Guards = s.guards
	for _, relation := range evaluator.Relations(s.config.Targets, s.config.Judges) {
		p.Notes = append(p.Notes, relation.String())
	}
	var least *core
	for _, c := range cores {
		c.Grading = cmp.Or(c.Grading, evaluator.ByRubric)
		c.fund(s.targetCaps(caps), c.Spending.Overhead)
		if c.Phase == finished && !c.advance() {
			continue
		}
		evaluations, cost := c.searchEstimate()
		f := c.planConfirmation(c.Spending.Share(c.Round.From))
		if c.Phase == confirming {
			f = c.confirmationLeft()
		}
		p.Estimate = p.Estimate.Add(cost).Add(c.confirmationCost(f.grading, f.answers))
		if least == nil || evaluations < p.Evaluations {
			least, p.Evaluations, p.Grading = c, evaluations, s.named(c.Grading)
			p.Seeds, p.Pairs, p.Repeats, p.PairGrading = f.references, f.pairs, f.repeats, s.named(f.grading)
		}
	}
	if least == nil {
		p.Notes = append(p.Notes, "The search has finished, and this budget adds nothing to it.")
		return p
	}
	p.HeldOut = s.confirmable - least.Unsealed - len(least.Confirmation.Order)
	p.Estimate = p.Estimate.Scale(1 / (s.targetShare() * float64(len(cores))))
	p.advise(least)
	return p
}

// searchEstimate returns how many more evaluations the allowance buys beside the writer's work,
// and what all that costs.
func (c *core) searchEstimate() (evaluations int, cost budget.Amount) {
	if c.Phase == confirming {
		return 0, cost
	}
	left := max(0, c.Allowance()-c.Spending.Share(c.Spending.Committed()))
	perHundred := c.CostPerHundred(c.Trials())
	evaluations = c.Spending.Buys(c.Trials(), perHundred, left)
	cost = c.Spending.Expect(c.Trials(), perHundred).Scale(float64(evaluations) / 100)
	cost = cost.Add(c.Algorithm.WriterCost(evaluations))
	if c.config.Grading == "" && c.traits.ChoiceOfGrading && c.Phase == checking {
		check := c.CostPerHundred(step.Category{Grading: evaluator.ByCriterion}).Scale(checkAnswers / 100.0)
		cost = cost.Add(check.Scale(min(1, checkShare/max(c.Spending.Share(check), step.Tolerance))))
	}
	fits := min(1, left/max(c.Spending.Share(cost), step.Tolerance))
	return int(float64(evaluations) * fits), cost.Scale(fits)
}

// confirmationLeft returns the plan of what remains of the confirmation under way.
func (c *core) confirmationLeft() confirmationPlan {
	f := &c.Confirmation
	p := confirmationPlan{grading: f.Grading, references: len(f.entrants()) - 1}
	p.repeats = max(1, f.Most/max(len(f.Order), 1))
	category := step.Category{Grading: f.Grading, Confirming: true}
	left := f.Limit - c.Spending.Share(c.Spending.Spent.Add(c.Spending.Overhead))
	p.pairs = min(f.Most-len(f.Pairs), c.Spending.Buys(category, c.CostPerHundred(category), left)/(1+p.references))
	p.answers = p.pairs * (1 + p.references)
	return p
}

func (p *Plan) advise(c *core) {
	const largeGain = 0.1
	if c.Phase != confirming && c.limitedByExamples() {
		p.Worth = p.Estimate.In(p.Budget)
		p.Notes = append(p.Notes, fmt.Sprintf("With %d examples to search on, about %s is worth spending, "+
			"and the rest is kept. More examples would help more than more money; --spend-all spends it anyway.",
			p.Training, p.Worth))
	}
	repeats := max(p.Repeats, 1)
	switch pairs := p.Pairs + len(c.Confirmation.Pairs); {
	case c.config.SkipConfirmation:
		p.Seeds, p.PairGrading = 0, ""
		p.Notes = append(p.Notes, "Confirmation is off, so the result will have no score.")
	case !c.priced():
		p.Notes = append(p.Notes, "What a cap in time buys is known only once calls have been timed.")
	case pairs/repeats < stats.MinPairs:
		p.Notes = append(p.Notes,
			fmt.Sprintf("A verdict needs at least %d held-out pairs, so none will be given.", stats.MinPairs))
	default:
		sd := c.traits.PairSD * math.Sqrt(1+betweenExamples*float64(repeats-1))
		if p.DetectableGain = stats.DetectableAt(c.nextAlpha(), pairs, sd); p.DetectableGain > largeGain {
			p.Notes = append(p.Notes, "Few prompts gain that much, so expect the verdict to be \"no evidence\".")
		}
	}
}
