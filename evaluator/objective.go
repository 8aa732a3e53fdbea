package evaluator

import (
	"fmt"
	"slices"

	"hone/dataset"
)

// Objective is the figure that a search raises and confirms. The zero Objective is the score.
type Objective struct {
	// Tag narrows it to the examples or criteria with one tag, such as theme:hedging or axis:accuracy.
	Tag string `json:"tag,omitempty"`
	// LengthPenalty makes it the length-adjusted score: see [LengthAdjusted].
	LengthPenalty float64 `json:"length_penalty,omitempty"`
	// Exclude leaves out criteria, each named by its text or by a tag.
	Exclude []string `json:"exclude,omitempty"`
}

func (o Objective) String() string {
	name := "score"
	if o.LengthPenalty != 0 {
		name = "length-adjusted score"
	}
	if o.Tag != "" {
		name += " on " + o.Tag
	}
	if len(o.Exclude) > 0 {
		name += fmt.Sprintf(", leaving out %d criteria", len(o.Exclude))
	}
	return name
}

// Weights returns what meeting each criterion adds to the objective on this example.
// It reports false when the example has no part in the objective.
func (o Objective) Weights(example *dataset.Example) ([]float64, bool) {
	weights := make([]float64, len(example.Rubric))
	possible := 0.0
	for i, c := range example.Rubric {
		if o.counts(example, c) {
			weights[i] = c.Points
			possible += max(c.Points, 0)
		}
	}
	if possible == 0 {
		return make([]float64, len(weights)), o.takesWhole(example)
	}
	for i := range weights {
		weights[i] /= possible
	}
	return weights, true
}

// Value returns the objective for one graded answer, if it has one.
func (o Objective) Value(example *dataset.Example, answer Answer, grade Grade) (float64, bool) {
	score, ok := grade.Score, grade.Missing == ""
	if ok && !o.takesWhole(example) {
		score, ok = scoreOf(example.Rubric, grade.Verdicts, func(c dataset.Criterion) bool {
			return o.counts(example, c)
		})
	}
	return LengthAdjusted(score, answer.Text, o.LengthPenalty), ok
}

func (o Objective) takesWhole(example *dataset.Example) bool {
	return (o.Tag == "" || slices.Contains(example.Tags, o.Tag)) && !slices.ContainsFunc(example.Rubric, o.excludes)
}

func (o Objective) counts(example *dataset.Example, c dataset.Criterion) bool {
	return (o.Tag == "" || slices.Contains(example.Tags, o.Tag) || slices.Contains(c.Tags, o.Tag)) && !o.excludes(c)
}

func (o Objective) excludes(c dataset.Criterion) bool {
	return slices.ContainsFunc(o.Exclude, func(name string) bool {
		return name == c.Text || slices.Contains(c.Tags, name)
	})
}
