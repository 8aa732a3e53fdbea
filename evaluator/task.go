package evaluator

import (
	"context"
	"slices"

	"hone/budget"
	"hone/dataset"
	"hone/llm"
)

// Task is a way to answer an example and to grade the answer. Its JSON form is frozen with the run.
// Callers use it through an [Evaluator], which fills in names and costs, counts evaluations,
// and turns an error for which [llm.Missing] holds into a [Failure]. A task may also state its [Traits].
type Task interface {
	Name() string
	// Brief tells the writer of prompts, in a sentence, what the target is asked to do.
	Brief() string
	Answer(ctx context.Context, client *llm.Client, q Question) (Answer, error)
	Grade(ctx context.Context, client *llm.Client, judge Judge, example *dataset.Example, answer Answer) (Grade, error)
	// Estimate returns the likely cost of answering q and of grading that answer, without calling a model.
	// A side whose model is nil costs nothing.
	Estimate(q Question, judge Judge) (answer, grade budget.Amount)
}

// Question is an example put to a target under a system prompt.
type Question struct {
	Example    *dataset.Example
	Target     *llm.Model
	PromptName string
	Prompt     string
	Repeat     int
	// AnswerTokens is the answer's length, where it is known. Only estimates read it.
	AnswerTokens int
	// Regraded says that the judge has graded another answer to the example. Only estimates read it.
	Regraded bool
}

// Grading is how many criteria a judge decides in one call.
type Grading string

// The two ways to grade.
const (
	ByCriterion Grading = "criterion" // one call for each criterion, with reasons, as in the benchmark
	ByRubric    Grading = "rubric"    // one call for the whole rubric, without reasons
)

// Judge is a model with the way in which it grades.
type Judge struct {
	Model       *llm.Model  `json:"model"`
	Instruction Instruction `json:"instruction,omitzero"` // default: the first built-in one
	Grading     Grading     `json:"grading,omitempty"`    // default: ByCriterion
	// Confidence also asks how likely each criterion is met. It needs ByCriterion.
	Confidence bool `json:"confidence,omitempty"`
	// Variables names those of an example's variables that the judge is shown, such as retrieved context.
	Variables []string `json:"variables,omitempty"`
}

// Name is the model's name, with the instruction's when one was chosen.
func (j Judge) Name() string {
	switch {
	case j.Model == nil:
		return "scorer"
	case j.Instruction.Name == "":
		return j.Model.Name
	}
	return j.Model.Name + " (" + j.Instruction.Name + ")"
}

// Models returns the model of each judge that has one, each model once.
func Models(judges []Judge) []*llm.Model {
	var models []*llm.Model
	for _, judge := range judges {
		if judge.Model != nil && !slices.Contains(models, judge.Model) {
			models = append(models, judge.Model)
		}
	}
	return models
}
