package step

import (
	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
)

// A nominal cost is what work is expected to cost before any like it has been done.

// Category is a kind of work whose real cost is expected to stand in one ratio to its nominal cost.
type Category struct {
	Grading    evaluator.Grading `json:"grading"` // empty for the writer's work
	Confirming bool              `json:"confirming"`
	Operator   string            `json:"operator"` // of the writer's work
}

type costCache struct {
	examples   map[Category]map[*dataset.Example]budget.Amount
	perHundred map[Category]budget.Amount
}

// ForgetCosts has nominal costs worked out anew, after more is known of the models.
func (s *Search) ForgetCosts() {
	s.costs = costCache{map[Category]map[*dataset.Example]budget.Amount{}, map[Category]budget.Amount{}}
}

// Trials is the category of an algorithm's trials.
func (s *Search) Trials() Category { return Category{Grading: s.Grading} }

// TrialCost returns the nominal cost of putting a training example to this many prompts.
func (s *Search) TrialCost(example, entrants int) budget.Amount {
	return s.EvaluationCost(s.Trials(), s.Training[example]).Scale(float64(entrants))
}

// EvaluationCost returns the nominal cost of answering an example and grading the answer.
func (s *Search) EvaluationCost(c Category, example *dataset.Example) budget.Amount {
	if cost, ok := s.costs.examples[c][example]; ok {
		return cost
	}
	question := evaluator.Question{Example: example, Target: s.Target, Prompt: s.Seeds[len(s.Seeds)-1].Text}
	var answer, grades budget.Amount
	for _, judge := range s.Judges(c.Grading, c.Confirming) {
		var grade budget.Amount
		answer, grade = evaluator.Evaluator{Task: s.Task}.Estimate(question, judge)
		grades = grades.Add(grade)
	}
	if s.costs.examples[c] == nil {
		s.costs.examples[c] = map[*dataset.Example]budget.Amount{}
	}
	s.costs.examples[c][example] = answer.Add(grades)
	return answer.Add(grades)
}

// CostPerHundred returns the nominal cost of a hundred typical evaluations. That of one would round too coarsely.
func (s *Search) CostPerHundred(c Category) budget.Amount {
	cost, ok := s.costs.perHundred[c]
	if !ok {
		for i := range 100 {
			cost = cost.Add(s.EvaluationCost(c, s.Training[i%len(s.Training)]))
		}
		s.costs.perHundred[c] = cost
	}
	return cost
}

// EditCost returns the nominal cost of one call to the writer, which is shown these texts.
func (s *Search) EditCost(replyTokens int, shown ...string) budget.Amount {
	const instructionTokens = 250
	input := instructionTokens
	for _, text := range shown {
		input += len(text) / llm.BytesPerToken
	}
	var price budget.Price
	if s.Writer.Price != nil {
		price = *s.Writer.Price
	}
	return price.Cost(budget.Usage{Input: int64(input), Output: int64(replyTokens + s.Writer.ThinkingTokens())})
}
