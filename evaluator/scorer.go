package evaluator

import (
	"context"
	"fmt"
	"strconv"

	"hone/budget"
	"hone/dataset"
	"hone/llm"
)

// Scorer is a Task that answers as [Rubric] does and grades with a function, so it needs no judge.
type Scorer struct {
	// Goal says what a good answer does. The writer of prompts reads it, and the run freezes it:
	// change it when Score changes.
	Goal string `json:"goal"`
	// Score rates an answer from 0 to 1. It is called from many goroutines, and each result is
	// stored. An error stops the run, which can then resume.
	Score func(ctx context.Context, example *dataset.Example, answer string) (float64, error) `json:"-"`
}

// Name implements [Task].
func (Scorer) Name() string { return "scorer" }

// Brief implements [Task].
func (s Scorer) Brief() string {
	return "The assistant answers conversations, and a program scores each answer. " + s.Goal
}

// Answer implements [Task].
func (Scorer) Answer(ctx context.Context, client *llm.Client, q Question) (Answer, error) {
	return Rubric{}.Answer(ctx, client, q)
}

// Grade implements [Task].
func (s Scorer) Grade(
	ctx context.Context, client *llm.Client, judge Judge, example *dataset.Example, answer Answer,
) (Grade, error) {
	key := "score/" + evaluationKey(judge, example, answer)
	stored, err := client.Once(ctx, key, func(ctx context.Context) ([]byte, error) {
		score, err := s.Score(ctx, example, answer.Text)
		if err == nil && !finite(score) {
			err = fmt.Errorf("the scorer returned %v", score)
		}
		return strconv.AppendFloat(nil, score, 'g', -1, 64), err
	})
	if err != nil {
		return Grade{}, err
	}
	score, err := strconv.ParseFloat(string(stored), 64)
	return Grade{Score: score}, err
}

// Estimate implements [Task].
func (Scorer) Estimate(q Question, _ Judge) (answer, grade budget.Amount) {
	answer, _ = Rubric{}.Estimate(q, Judge{})
	return answer, budget.Amount{Evaluations: 1}
}
