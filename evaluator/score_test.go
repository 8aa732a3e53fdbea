package evaluator_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"hone/dataset"
	"hone/evaluator"
	"hone/llm"
)

func sprain() *dataset.Example {
	return &dataset.Example{
		ID: "sprain", Tags: []string{"theme:injury"},
		Conversation: []llm.Message{{Role: llm.User, Text: "I twisted my ankle."}},
		Rubric: []dataset.Criterion{
			{Text: "Suggests rest.", Points: 6, Tags: []string{"axis:accuracy"}},
			{Text: "Asks about walking.", Points: 4, Tags: []string{"axis:context", "cluster:asks"}},
			{Text: "Suggests a run.", Points: -9, Tags: []string{"axis:accuracy"}},
			{Text: "Is curt.", Points: -5, Tags: []string{"axis:tone"}},
		},
	}
}

func graded(credits ...float64) evaluator.Grade {
	var grade evaluator.Grade
	for _, credit := range credits {
		grade.Verdicts = append(grade.Verdicts, evaluator.Verdict{Credit: credit})
	}
	grade.Score, _ = evaluator.Score(sprain().Rubric, grade.Verdicts)
	return grade
}

var nearly = cmpopts.EquateApprox(0, 1e-12)

func TestScoresAreNotClippedAndTagsNeedPositivePoints(t *testing.T) {
	// (4 − 9 − 5) / 10 in all, and −9 / 6 for accuracy. Tone has no positive points.
	want := map[string]float64{"theme:injury": -1, "axis:accuracy": -1.5, "axis:context": 1, "cluster:asks": 1}
	if diff := cmp.Diff(want, evaluator.TagScores(sprain(), graded(0, 1, 1, 1)), nearly); diff != "" {
		t.Error(diff)
	}
	if low, high := evaluator.Clip(-0.2), evaluator.Clip(1.1); low != 0 || high != 1 {
		t.Errorf("clipped to %v and %v", low, high)
	}
}

func TestAMissingVerdictLeavesNoScore(t *testing.T) {
	verdicts := graded(1, 1, 0, 0).Verdicts
	verdicts[2].Missing = true
	if score, ok := evaluator.Score(sprain().Rubric, verdicts); ok {
		t.Errorf("a fault that could not be graded gave the score %v", score)
	}
}

func TestWorstOfMatchesEnumeration(t *testing.T) {
	scores := []float64{0.9, -0.2, 0.5, 0.5, 0.1}
	for k := 1; k <= len(scores); k++ {
		sum, subsets := 0.0, 0.0
		for mask := range 1 << len(scores) {
			lowest, size := math.Inf(1), 0
			for i, score := range scores {
				if mask>>i&1 == 1 {
					lowest, size = min(lowest, score), size+1
				}
			}
			if size == k {
				sum, subsets = sum+lowest, subsets+1
			}
		}
		if got := evaluator.WorstOf(k, scores); !cmp.Equal(got, sum/subsets, nearly) {
			t.Errorf("worst of %d: got %v, want %v", k, got, sum/subsets)
		}
	}
}

func TestObjectives(t *testing.T) {
	grade, answer := graded(1, 0, 0, 1), evaluator.Answer{Text: strings.Repeat("é", 3000)}
	for _, test := range []struct {
		objective evaluator.Objective
		want      float64
		weights   []float64
	}{
		{evaluator.Objective{}, 0.1, []float64{0.6, 0.4, -0.9, -0.5}},
		{evaluator.Objective{LengthPenalty: 0.03}, 0.1 - 0.06, []float64{0.6, 0.4, -0.9, -0.5}},
		{evaluator.Objective{Tag: "theme:injury"}, 0.1, []float64{0.6, 0.4, -0.9, -0.5}},
		{evaluator.Objective{Tag: "axis:accuracy"}, 1, []float64{1, 0, -1.5, 0}},
		{evaluator.Objective{Exclude: []string{"cluster:asks", "Is curt."}}, 1, []float64{1, 0, -1.5, 0}},
		{evaluator.Objective{Tag: "axis:tone"}, 0, nil},
		{evaluator.Objective{Tag: "theme:other"}, 0, nil},
	} {
		weights, counts := test.objective.Weights(sprain())
		got, ok := test.objective.Value(sprain(), answer, grade)
		if ok != (test.weights != nil) || counts != ok ||
			ok && !cmp.Equal(append(weights, got), append(test.weights, test.want), nearly) {
			t.Errorf("%s: got %v (%v) with the weights %v (%v)", test.objective, got, ok, weights, counts)
		}
	}
}

func TestOnlyClearDisagreementGivesUpGradingByRubric(t *testing.T) {
	for agreement, want := range map[evaluator.Agreement]evaluator.Grading{
		{}:                                        evaluator.ByRubric,
		{Answers: 9, Verdicts: 100, Changed: 12}:  evaluator.ByRubric,
		{Answers: 1, Verdicts: 10, Changed: 4}:    evaluator.ByRubric,
		{Answers: 9, Verdicts: 100, Changed: 32}:  evaluator.ByCriterion,
		{Answers: 3, Unreadable: 2, Verdicts: 10}: evaluator.ByCriterion,
	} {
		if got := agreement.Grading(); got != want {
			t.Errorf("%+v: got %s", agreement, got)
		}
	}
}
