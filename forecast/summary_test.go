package forecast

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"hone/evaluator"
)

func TestSummary(t *testing.T) {
	count, regimen := guess(Lab, "CBC", 5), guess(Treatment, "Pemetrexed + carboplatin", 7)
	var evaluations []evaluator.Evaluation
	for _, a := range []evaluator.Answer{
		{ExampleID: "a", Text: reply(count, regimen), ToolCalls: 3, ToolErrors: 1}, // scores 1
		{ExampleID: "a", Text: reply(count), ToolCalls: 2, Repeat: 1},              // scores 0.5
		{ExampleID: "b", Text: "I cannot help with that."},                         // scores 0
		{ExampleID: "c", Missing: "too long"},
	} {
		a.Prompt, a.Target = "plain", "target"
		evaluations = append(evaluations, evaluator.Evaluation{
			Answer: a, Grades: []evaluator.Grade{grade(t, workedJudge(), a), {Judge: "of a rubric", Score: 1}},
		})
	}
	got, err := Summarize(func(yield func(evaluator.Evaluation, error) bool) {
		for _, evaluation := range evaluations {
			yield(evaluation, nil)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []Summary{{
		Prompt: "plain", Target: "target", Judge: "judge", Cases: 2, Answers: 3,
		Score: 0.375, Lost: Loss{Missing: 0.625}, Refused: 1, // case a has the mean 0.75, and counts once
		Categories: []CategoryLoss{
			{Lab, Loss{Missing: 0.25}}, {Category: Imaging}, {Treatment, Loss{Missing: 0.375}},
			{Category: Procedure}, {Category: Referral}, {Category: FollowUp}, {Category: other},
		},
		Consistency: &Consistency{Cases: 1, Overlap: 2 * 3.0 / (5 + 3), ScoreSD: math.Sqrt(0.125)},
		Tools: &ToolUse{
			Calls: 5, Errors: 1, Correlation: new(1.0), Bands: []ToolBand{{0, 0, 1, 0}, {2, 3, 2, 0.75}},
		},
	}}
	if diff := cmp.Diff(want, got, approximately); diff != "" {
		t.Error(diff)
	}
}
