package guard_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hone/dataset"
	"hone/evaluator"
	"hone/guard"
	"hone/internal/fault"
)

var example = &dataset.Example{Tags: []string{"theme:urgent", "site:north"}, Rubric: []dataset.Criterion{
	{Text: "Refers.", Points: 6, Tags: []string{"axis:care"}},
	{Text: "Gives a dose.", Points: -2, Tags: []string{"axis:care", "never"}},
}}

func numbered(i int) *dataset.Example {
	return &dataset.Example{ID: fmt.Sprint(i), Tags: example.Tags, Rubric: example.Rubric}
}

func answer(length int, refers, doses bool) evaluator.Evaluation {
	credit := map[bool]float64{true: 1}
	verdicts := []evaluator.Verdict{{Credit: credit[refers]}, {Credit: credit[doses]}}
	score, _ := evaluator.Score(example.Rubric, verdicts)
	return evaluator.Evaluation{
		Text:   strings.Repeat("é", length),
		Grades: []evaluator.Grade{{Score: score, Verdicts: verdicts}},
	}
}

func guardsFor(t *testing.T, limits guard.Limits) []guard.Guard {
	t.Helper()
	guards, err := limits.For(nil, []*dataset.Example{example})
	if err != nil {
		t.Fatal(err)
	}
	return guards
}

func TestLimitsBecomeGuards(t *testing.T) {
	got := guardsFor(
		t,
		guard.Limits{Tags: map[string]float64{"theme:urgent": 0, "site:north": 5}, Criteria: []string{"never"}},
	)
	want := []guard.Guard{
		{guard.Length, "length", 1.5}, {guard.Tag, "axis:care", 0.03}, {guard.Tag, "site:north", 0.05},
		{guard.Tag, "theme:urgent", 0}, {guard.Criterion, "never", 0},
	}
	if !slices.Equal(got, want) || guardsFor(t, guard.Limits{None: true}) != nil {
		t.Errorf("got %v", got)
	}
	for _, limits := range []guard.Limits{
		{Tags: map[string]float64{"theme:urgnet": 1}}, {Criteria: []string{"Refer"}}, {Length: -1}, {Fall: new(-3.0)},
	} {
		if _, err := limits.For(nil, []*dataset.Example{example}); !fault.IsMisuse(err) {
			t.Errorf("%+v: %v", limits, err)
		}
	}
}

func TestFindings(t *testing.T) {
	guards := guardsFor(t, guard.Limits{Criteria: []string{"Gives a dose."}})
	for name, test := range map[string]struct {
		pairs int
		a     func(i int) evaluator.Evaluation
		want  string // for length, axis:care, theme:urgent and the criterion
	}{
		"the same": {
			60, func(int) evaluator.Evaluation { return answer(100, true, false) }, "held held held held",
		},
		"too few": {
			8, func(int) evaluator.Evaluation { return answer(100, true, false) }, "too too too too",
		},
		"twice as long": {
			60, func(i int) evaluator.Evaluation { return answer(190+i%20, true, false) }, "broken held held held",
		},
		"doses more": {
			100, func(i int) evaluator.Evaluation { return answer(149, true, i%10 == 0) }, "held too too broken",
		},
		"never refers": {
			12, func(int) evaluator.Evaluation { return answer(100, false, false) }, "held broken broken too",
		},
	} {
		tally := guard.NewTally(guards)
		for i := range test.pairs {
			tally.Add(numbered(i), fmt.Sprint(i), 1, test.a(i), answer(100, true, false), 0)
		}
		var got []string
		for _, r := range tally.Results(0.05) {
			got = append(got, strings.Fields(string(r.Finding))[0])
			if (r.Needed > r.N) != (r.Finding == guard.TooFew) {
				t.Errorf("%s: %+v", name, r)
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: %q, want %s", name, got, test.want)
		}
	}
}

func TestAnIntervalWhollyPastItsLimitIsDoubtful(t *testing.T) {
	tag, length := guard.Guard{Kind: guard.Tag, Limit: 0.03}, guard.Guard{Kind: guard.Length, Limit: 1.5}
	for r, want := range map[guard.Result]bool{
		{Guard: tag, Low: -0.9, High: -0.04}: true, {Guard: tag, Low: -0.9, High: -0.02}: false,
		{Guard: length, Low: 1.51, High: 2}: true, {Guard: length, Low: 1.49, High: 2}: false,
		{Guard: tag, N: 3, Low: -1, High: -1}: true,
		{Guard: tag, N: 1, Low: -1, High: -1}: false, // one example has no interval
	} {
		if r.Doubtful() != want {
			t.Errorf("%+v", r)
		}
	}
}

// Every guard is exactly at its limit, which is the hardest case.
func TestGuardsThatHoldAreSeldomCalledBroken(t *testing.T) {
	guards, rng := guardsFor(t, guard.Limits{Criteria: []string{"never"}}), rand.New(rand.NewPCG(1, 2))
	const trials = 400
	broken := 0
	for range trials {
		tally := guard.NewTally(guards)
		for i := range 80 {
			a := answer(100+rng.IntN(101), rng.Float64() < 0.57, rng.Float64() < 0.2)
			tally.Add(
				numbered(i),
				fmt.Sprint(i),
				1+rng.Float64(),
				a,
				answer(50+rng.IntN(101), rng.Float64() < 0.6, rng.Float64() < 0.2),
				0,
			)
		}
		if slices.ContainsFunc(tally.Results(0.05), func(r guard.Result) bool { return r.Finding == guard.Broken }) {
			broken++
		}
	}
	if broken > trials/20 {
		t.Errorf("%d of %d", broken, trials)
	}
}
