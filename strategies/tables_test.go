package strategies

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
)

// layout is a comparison whose scores a test makes up. A score of NaN is a missing one.
type layout struct {
	prompts, targets, judges []string
	examples, repeats        int
	group                    func(example int) string
	looks                    *looks // those taken so far, if the run grows
}

type place struct {
	prompt, target, judge string
	example, repeat       int
}

func (l layout) grid() *grid {
	g := &grid{clusters: dataset.Clusters{}}
	for _, target := range l.targets {
		g.targets = append(g.targets, &llm.Model{Name: target})
		for _, prompt := range l.prompts {
			g.entrants = append(g.entrants, Entrant{Prompt: prompt, Target: target})
		}
	}
	for _, judge := range l.judges {
		g.judges = append(g.judges, gridJudge{Model: &llm.Model{Name: judge}, name: judge})
	}
	return g
}

func (l layout) tabulate(t *testing.T, score func(place) float64) *Result {
	t.Helper()
	tally := newTally(l.grid(), cmp.Or(l.looks, new(looks)))
	for i := range l.examples {
		s := exampleResult{example: &dataset.Example{ID: fmt.Sprint(i), Group: fmt.Sprint(i)}}
		if l.group != nil {
			s.example.Group = l.group(i)
		}
		tally.grid.clusters[s.example.ID] = s.example.Group
		for _, e := range tally.entrants {
			repeats := make([]evaluator.Evaluation, max(l.repeats, 1))
			for repeat := range repeats {
				for _, judge := range l.judges {
					grade := evaluator.Grade{Judge: judge, Score: score(place{e.Prompt, e.Target, judge, i, repeat})}
					if math.IsNaN(grade.Score) {
						grade.Score, grade.Missing = 0, "lost"
					}
					repeats[repeat].Grades = append(repeats[repeat].Grades, grade)
				}
			}
			s.evaluations = append(s.evaluations, repeats)
		}
		tally.add(s)
	}
	return report(t, tally)
}

func report(t *testing.T, tally *tally) *Result {
	t.Helper()
	result := new(Result)
	tally.report(result, true)
	if _, err := json.Marshal(result); err != nil {
		t.Fatal(err)
	}
	return result
}

var (
	one    = []string{"m"}
	judged = []string{"j"}
	two    = []string{"a", "b"}
)

func TestARowWorkedByHand(t *testing.T) {
	example := &dataset.Example{ID: "1", Tags: []string{"theme:t"}, Rubric: []dataset.Criterion{
		{Points: 6, Tags: []string{"axis:x"}}, {Points: 4, Tags: []string{"axis:y"}}, {Points: -10,
			Tags: []string{"axis:y", "level:z"}},
	}}
	answer := func(characters, toolCalls int, credits ...float64) evaluator.Evaluation {
		grade := evaluator.Grade{Judge: "j", Measures: map[string]float64{"tools": float64(toolCalls)}}
		for _, credit := range credits {
			grade.Verdicts = append(grade.Verdicts, evaluator.Verdict{Credit: credit})
		}
		grade.Score, _ = evaluator.Score(example.Rubric, grade.Verdicts)
		return evaluator.Evaluation{Text: strings.Repeat("é", characters),
			ToolCalls: toolCalls, Grades: []evaluator.Grade{grade}}
	}
	g := layout{prompts: one, targets: one, judges: judged}.grid()
	g.lengthPenalty = 0.1
	tally := newTally(g, new(looks))
	// The scores are 0.6 and -1: the mean is -0.2, and axis y has 0 and -2.5.
	tally.add(exampleResult{
		example: example, evaluations: [][]evaluator.Evaluation{{answer(3000, 2, 1, 0, 0), answer(2000, 0, 0, 0, 1)}},
	})

	point := func(mean float64) Estimate { return Estimate{N: 1, Mean: mean, Low: mean, High: mean, P: 1} }
	same(t, "rows", report(t, tally).Rows, []Row{{
		Prompt: "m", Target: "m", Answers: 2, Characters: 2500, ToolCalls: 1,
		Judge: "j", N: 1, Score: 0, Mean: -0.2, Low: -0.2, High: -0.2, Rank: 1, Coverage: 1,
		LengthAdjusted: point(-0.3),
		Tags: []TagScore{
			{"axis:x", 0.5, point(0.5), true}, {"axis:y", 0, point(-1.25), true}, {"theme:t", 0, point(-0.2), true},
		},
		WorstOf:     []float64{0, 0},
		Consistency: &Consistency{SD: 0.8 * math.Sqrt2, Agreement: 1.0 / 3},
		Measures:    map[string]float64{"tools": 1},
		ByToolCalls: []ToolUse{{0, 1, -1}, {2, 1, 0.6}},
	}})
}

func TestClippingHidesNoDifference(t *testing.T) {
	result := layout{prompts: two, targets: one, judges: judged, examples: 30}.tabulate(t, func(p place) float64 {
		return map[string]float64{"a": -0.5, "b": -0.2 + 0.01*float64(p.example%3-1)}[p.prompt]
	})
	d := result.Differences[0]
	same(t, "scores and difference", []any{result.Rows[0].Score, result.Rows[0].Prompt, d.A.Prompt, d.Mean, d.Verdict},
		[]any{0.0, "b", "b", 0.3, stats.Better})
}

func TestLosingItsHardExamplesLiftsNoRow(t *testing.T) {
	for lost, want := range map[int]struct {
		n       [2]int
		rank    int
		verdict string
	}{
		3:   {[2]int{97, 97}, 1, stats.NoEvidence},
		10:  {[2]int{90, 90}, 1, stats.Withheld},
		97:  {[2]int{100, 3}, 0, stats.Withheld},
		100: {[2]int{100, 0}, 0, stats.Withheld},
	} {
		result := layout{prompts: two, targets: one, judges: judged, examples: 100}.tabulate(t, func(p place) float64 {
			if p.prompt == "b" && p.example < lost {
				return stats.None
			}
			return float64(p.example) / 100
		})
		a, b, d := result.Rows[0], result.Rows[1], result.Differences[0]
		same(t, fmt.Sprint("with ", lost, " lost"),
			[]any{a.Prompt, [2]int{a.N, b.N}, b.Rank, d.Verdict, d.Missing, d.Mean},
			[]any{"a", want.n, want.rank, want.verdict, lost, 0.0})
		if b.Rank > 0 && a.Mean != b.Mean {
			t.Errorf("equal prompts score %v and %v", a.Mean, b.Mean)
		}
	}
}

func TestLosingItsWorstRepeatsWinsNoVerdict(t *testing.T) {
	result := layout{prompts: two, targets: one, judges: judged, examples: 40, repeats: 2}.tabulate(t,
		func(p place) float64 {
			if p.prompt == "b" && p.repeat == 0 && p.example < 12 {
				return stats.None
			}
			return float64(p.repeat)
		})
	same(t, "verdict", result.Differences[0].Verdict, stats.Withheld)
}

// Examples come in groups that share a difficulty and a response to the prompt, and each is answered three times.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const simulations, gain = 400, 0.04
	l := layout{
		prompts: two, targets: one, judges: judged, examples: 90, repeats: 3,
		group: func(i int) string { return fmt.Sprint(i / 2) },
	}
	var scores, differences int
	for seed := range uint64(simulations) {
		draw := func(stream, i int) float64 {
			return rand.New(rand.NewPCG(seed*1000003+uint64(stream), uint64(i)*0x9E3779B97F4A7C15)).NormFloat64()
		}
		noise := rand.New(rand.NewPCG(seed, 0))
		result := l.tabulate(t, func(p place) float64 {
			score := 0.4 + 0.2*draw(1, p.example/2) + 0.15*draw(2, p.example) + 0.16*noise.NormFloat64()
			if p.prompt == "b" {
				score += gain + 0.1*draw(3, p.example/2)
			}
			return score
		})
		row, d := result.Rows[0], result.Differences[0]
		if row.Prompt != "a" {
			row = result.Rows[1]
		}
		if row.Low < 0.4 && 0.4 < row.High {
			scores++
		}
		if truth := map[string]float64{"a": -gain, "b": gain}[d.A.Prompt]; d.Low < truth && truth < d.High {
			differences++
		}
	}
	t.Logf("of %d intervals, %d of scores and %d of differences cover the truth", simulations, scores, differences)
	if min(scores, differences) < 0.92*simulations || max(scores, differences) > 0.98*simulations {
		t.Fail()
	}
}

func TestEqualPromptsAndFairJudgesSeldomShowAnything(t *testing.T) {
	const simulations = 100
	l := layout{prompts: strings.Fields("a b c d e"), targets: two, judges: strings.Fields("x y z"), examples: 30}
	found := map[string]int{}
	for seed := range uint64(simulations) {
		noise := rand.New(rand.NewPCG(seed, 1))
		result := l.tabulate(t, func(place) float64 { return noise.NormFloat64() })
		seen := map[string]bool{}
		for _, d := range result.Differences {
			seen["a difference"] = seen["a difference"] || d.Judge == "x" && d.Verdict != stats.NoEvidence
		}
		for _, p := range result.Preferences {
			seen["a preference"] = seen["a preference"] || p.Verdict != stats.NoEvidence
		}
		ranking := result.Agreements[0].PromptRanking
		seen["a reversal"], seen["no swap"] = len(ranking.Reversals) > 0, ranking.Swapped == 0
		for finding, is := range seen {
			if is {
				found[finding]++
			}
		}
	}
	for finding, n := range found {
		if n > simulations/10 {
			t.Errorf("%d of %d runs show %s", n, simulations, finding)
		}
	}
}

func TestARealReversalIsToldFromNoise(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 1))
	result := layout{prompts: strings.Fields("a b c"), targets: one, judges: two, examples: 50}.tabulate(t,
		func(p place) float64 {
			return map[string]float64{"aa": 0.5, "ba": 0.3, "ab": 0.3, "bb": 0.5}[p.prompt+p.judge] +
				0.1*noise.NormFloat64()
		})
	agreement := result.Agreements[0]
	same(t, "ranking", agreement.PromptRanking,
		&Ranking{
			Pairs: 3, Swapped: 1, Tau: 1.0 / 3, Reversals: []Reversal{{
				Entrant{Prompt: "a", Target: "m"}, Entrant{Prompt: "b", Target: "m"},
			}},
		})
	same(t, "the rest", []any{agreement.TargetRanking, agreement.Varies, agreement.Answers},
		[]any{(*Ranking)(nil), "model", 150})
}

func TestKappaCountsTheCriteriaThatBothJudged(t *testing.T) {
	example := &dataset.Example{Rubric: make([]dataset.Criterion, 5)}
	example.Rubric[0].Tags = []string{"cluster:c", "level:cluster"}
	met, unmet := evaluator.Verdict{Credit: 1}, evaluator.Verdict{}
	tally := newTally(layout{prompts: one, targets: one, judges: two}.grid(), new(looks))
	tally.add(exampleResult{example: example, evaluations: [][]evaluator.Evaluation{{{Grades: []evaluator.Grade{
		{Judge: "a", Verdicts: []evaluator.Verdict{met, met, unmet, unmet, met}},
		{Judge: "b", Verdicts: []evaluator.Verdict{met, unmet, unmet, unmet, {Missing: true}}},
	}}}}})
	agreement := report(t, tally).Agreements[0]
	same(t, "all", agreement.Criteria, CriterionAgreement{4, 0.75, new(0.5)})
	same(t, "by tag", agreement.ByTag, map[string]CriterionAgreement{"cluster:c": {1, 1, nil}})
}

func TestVarianceDividesAmongItsSources(t *testing.T) {
	sign := map[string]float64{"a": -1, "b": 1}
	result := layout{prompts: two, targets: two, judges: two, examples: 3}.tabulate(t, func(p place) float64 {
		if p.example == 2 && p.judge == "b" {
			return stats.None
		}
		example := float64(2*p.example - 1)
		return 8*example + 4*sign[p.target] + 3*sign[p.prompt] + sign[p.judge] + sign[p.prompt]*sign[p.judge] +
			3*example*sign[p.target]
	})
	same(t, "variance", result.Variance, &Variance{2, []Share{
		{"example", 0.64}, {"target", 0.16}, {"prompt", 0.09}, {"judge", 0.01},
		{"target × prompt", 0}, {"target × judge", 0}, {"prompt × judge", 0.01}, {"rest", 0.09},
	}})
}

func TestWhoIsSaidToFavourWhom(t *testing.T) {
	for name, c := range map[string]struct {
		judges, targets string // the first judge favours the first target, and is lenient with all
		want            map[string]string
	}{
		"three judges":    {"x y z", "a b", map[string]string{"x a": Favours}},
		"three targets":   {"x y z", "a b c", map[string]string{"x a": Favours}},
		"two judges":      {"x y", "a b", map[string]string{"x a": Ambiguous, "y b": Ambiguous}},
		"one is a parent": {"gpt-4.1 y", "gpt-4.1-mini b", map[string]string{"gpt-4.1 gpt-4.1-mini": Favours}},
		"one family":      {"gpt-4.1 gpt-4o", "a b", nil},
	} {
		l := layout{prompts: one, targets: strings.Fields(c.targets), judges: strings.Fields(c.judges), examples: 100}
		noise := rand.New(rand.NewPCG(2, 2))
		result := l.tabulate(t, func(p place) (score float64) {
			for effect, applies := range map[float64]bool{
				0.5: p.judge == l.judges[0], 0.25: p.target == l.targets[0], 0.125: p.judge == l.judges[0] &&
					p.target == l.targets[0],
			} {
				if applies {
					score += effect
				}
			}
			return score + 0.05*noise.NormFloat64()
		})
		got := map[string]string{}
		for _, p := range result.Preferences {
			if p.Verdict != stats.NoEvidence {
				got[p.Judge+" "+p.Target] = p.Verdict
				if math.Abs(p.Mean-0.125) > 0.03 {
					t.Errorf("%s: the favour of 0.125 is put at %v", name, p.Mean)
				}
			}
		}
		same(t, name, got, c.want)
	}
}
