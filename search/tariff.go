package search

import (
	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
)

// account is a kind of work whose real cost is expected to stand in one ratio to its nominal cost.
type account struct {
	Grading    evaluator.Grading // empty for the writer's work
	Confirming bool
	Operator   operator // of the writer's work
}

// tariff gives the nominal cost of one target's work: what is expected before any of it is done.
// It is not safe for concurrent use.
type tariff struct {
	*setup
	target   *llm.Model
	examples map[account]map[*dataset.Example]budget.Amount
	hundreds map[account]budget.Amount
}

func newTariff(s *setup, target *llm.Model) *tariff {
	return &tariff{s, target, map[account]map[*dataset.Example]budget.Amount{}, map[account]budget.Amount{}}
}

// evaluation returns the nominal cost of answering an example and grading the answer.
func (t *tariff) evaluation(a account, example *dataset.Example) budget.Amount {
	if cost, ok := t.examples[a][example]; ok {
		return cost
	}
	question := evaluator.Question{Example: example, Target: t.target, Prompt: t.Seeds[len(t.Seeds)-1].Text}
	var answer, grades budget.Amount
	for _, judge := range t.judges(a.Grading, a.Confirming) {
		var grade budget.Amount
		answer, grade = t.Task.Estimate(question, judge)
		grades = grades.Add(grade)
	}
	if t.examples[a] == nil {
		t.examples[a] = map[*dataset.Example]budget.Amount{}
	}
	t.examples[a][example] = answer.Add(grades)
	return answer.Add(grades)
}

// hundred returns the nominal cost of a hundred typical evaluations.
func (t *tariff) hundred(a account) budget.Amount {
	cost, ok := t.hundreds[a]
	if !ok {
		for i := range 100 {
			cost = cost.Add(t.evaluation(a, t.training[i%len(t.training)]))
		}
		t.hundreds[a] = cost
	}
	return cost
}

// edit returns the nominal cost of one call to the writer, which is shown these texts.
func (t *tariff) edit(replyTokens int, shown ...string) budget.Amount {
	const instructionTokens = 250
	input := instructionTokens
	for _, text := range shown {
		input += len(text) / llm.BytesPerToken
	}
	var price budget.Price
	if t.Writer.Price != nil {
		price = *t.Writer.Price
	}
	return price.Cost(budget.Usage{Input: int64(input), Output: int64(replyTokens)})
}
