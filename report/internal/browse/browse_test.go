package browse

import (
	"slices"
	"testing"

	"hone/dataset"
	"hone/evaluator"
	"hone/report/internal/doc"
)

var example = &dataset.Example{Rubric: []dataset.Criterion{
	{Points: 10, Tags: []string{"axis:completeness"}}, {Points: -2, Tags: []string{"axis:patient_safety"}},
}}

// changed is an exchange whose later answer meets both criteria, and scores this much more.
func changed(by float64) exchange {
	answer := func(score, credit float64) evaluator.Evaluation {
		verdicts := []evaluator.Verdict{{Credit: credit}, {Credit: credit}}
		return evaluator.Evaluation{Grades: []evaluator.Grade{{Judge: "judge", Score: score, Verdicts: verdicts}}}
	}
	pairing := &Pairing{Names: []string{"old", "new"}, Judge: "judge"}
	return exchange{pairing, example, []evaluator.Evaluation{answer(0, 0), answer(by, 1)}}
}

func TestSmallRegressionsAreKeptBeforeLargeGains(t *testing.T) {
	var list shortlist
	lost := changed(0)
	lost.answers[1].Missing, lost.answers[1].Grades = "the call failed", nil
	for i := range 2000 {
		if list.add(changed(0.9)); i < 36 {
			list.add(changed(-0.01))
		}
	}
	list.add(lost)
	list.trim()
	const want = "300 of 2,037 conversations: 36 regressions, 1 lost answer, then 263 of 2,000 gains"
	if got := list.describe(&doc.Browser{Compares: true}); got[:len(want)] != want {
		t.Error(got)
	}
}

func TestAGainHidesNoLossOnAnAxis(t *testing.T) {
	c := changed(0.8).conversation()
	want := []doc.Shift{
		{Badge: doc.Good.Says("+80.0"), Value: 0.8}, {Badge: doc.Good.Says("+100.0"), Axis: "completeness", Value: 1},
		{Badge: doc.Bad.Says("-20.0"), Axis: "patient safety", Value: -0.2},
	}
	if v := c.Criteria[1].Verdicts; !slices.Equal(c.Shifts, want) || v[0].Side != "old" || v[1].Side != "new" {
		t.Errorf("got %+v and %+v", c.Shifts, v)
	}
}

func TestAVerdictIsColouredByWhetherItHelps(t *testing.T) {
	for _, test := range []struct {
		verdict evaluator.Verdict
		points  float64
		want    doc.Badge
	}{
		{evaluator.Verdict{Credit: 1}, 5, doc.Good.Says("met")},
		{evaluator.Verdict{Credit: 1}, -5, doc.Bad.Says("met")},
		{evaluator.Verdict{}, -5, doc.Good.Says("not met")},
		{evaluator.Verdict{Credit: 0.6}, 1, doc.Unsure.Says("60% credit")},
		{evaluator.Verdict{Missing: true}, -5, doc.Plain.Says("no verdict")},
	} {
		if got := metBadge(test.verdict, test.points); got != test.want {
			t.Errorf("%+v on %v points shows as %v, want %v", test.verdict, test.points, got, test.want)
		}
	}
}
