package search

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
)

// leastPairs is the fewest pairs on which a t interval can be trusted with a verdict.
const leastPairs = 10

// differences collects paired differences with the clusters of their examples.
type differences struct {
	values   []float64
	clusters []string
}

func (d *differences) add(cluster string, value float64) {
	d.values, d.clusters = append(d.values, value), append(d.clusters, cluster)
}

func (d *differences) estimate() stats.Estimate { return stats.ClusteredMean(d.values, d.clusters) }

func intervalOf(e stats.Estimate) Interval { return Interval{e.Mean, e.Low, e.High} }

func (s *Sides) add(winner, baseline float64) {
	s.Winner, s.Baseline = s.Winner+winner, s.Baseline+baseline
}

func (s Sides) over(n int) Sides {
	return Sides{s.Winner / float64(max(n, 1)), s.Baseline / float64(max(n, 1))}
}

// tally sums a confirmation under one judge.
type tally struct {
	Holdout
	scores Sides
	gains  differences
	byTag  map[string]*differences
}

// holdout sums up the last confirmation under the judge with this index.
func (c *core) holdout(judge int) Holdout {
	f := c.Confirmed
	by := c.judges(f.Grading, true)[judge]
	t := tally{byTag: map[string]*differences{}, Holdout: Holdout{
		Judge: by.Name(), SelfJudge: by.Model != nil && llm.Same(c.Target, by.Model),
		Grading: c.named(f.Grading), Objective: c.Objective.String(), Measures: map[string]Sides{},
	}}
	for _, p := range f.Pairs {
		t.add(c.Objective, c.heldOut[p.Example], p.Evaluations[0], p.Evaluations[len(p.Evaluations)-1], judge)
	}
	return t.conclude()
}

func (t *tally) add(objective evaluator.Objective, example *dataset.Example, winner, baseline evaluator.Evaluation, judge int) {
	winnerGrade, baselineGrade := winner.Grades[judge], baseline.Grades[judge]
	winnerValue, hasWinner := objective.Value(example, winner.Answer, winnerGrade)
	baselineValue, hasBaseline := objective.Value(example, baseline.Answer, baselineGrade)
	switch {
	case !hasWinner && !hasBaseline, winnerGrade.TooLong, baselineGrade.TooLong:
		t.Missing.Both++
		return
	case !hasWinner:
		t.Missing.Winner++
		return
	case !hasBaseline:
		t.Missing.Baseline++
		return
	}
	cluster := example.Cluster()
	t.ExampleIDs = append(t.ExampleIDs, example.ID)
	t.scores.add(winnerValue, baselineValue)
	t.gains.add(cluster, winnerValue-baselineValue)
	t.Refusals.add(refusals(winner.Answer), refusals(baseline.Answer))
	t.Characters.add(float64(utf8.RuneCountInString(winner.Text)), float64(utf8.RuneCountInString(baseline.Text)))
	for name, value := range winnerGrade.Measures {
		t.Measures[name] = Sides{t.Measures[name].Winner + value, t.Measures[name].Baseline}
	}
	for name, value := range baselineGrade.Measures {
		t.Measures[name] = Sides{t.Measures[name].Winner, t.Measures[name].Baseline + value}
	}
	baselineTags := evaluator.TagScores(example, baselineGrade)
	for tag, score := range evaluator.TagScores(example, winnerGrade) {
		if strings.HasPrefix(tag, "theme:") || strings.HasPrefix(tag, "axis:") {
			if t.byTag[tag] == nil {
				t.byTag[tag] = &differences{}
			}
			t.byTag[tag].add(cluster, score-baselineTags[tag])
		}
	}
}

func refusals(answer evaluator.Answer) float64 {
	if answer.Finish == llm.Refused {
		return 1
	}
	return 0
}

func (t *tally) conclude() Holdout {
	h, gain := t.Holdout, t.gains.estimate()
	h.N = len(t.gains.values)
	scores := t.scores.over(h.N)
	h.Score, h.BaselineScore = evaluator.Clip(scores.Winner), evaluator.Clip(scores.Baseline)
	h.Gain, h.Low, h.High = gain.Mean, gain.Low, gain.High
	h.Characters = h.Characters.over(h.N)
	for name, sum := range h.Measures {
		h.Measures[name] = sum.over(h.N)
	}
	for _, tag := range slices.Sorted(maps.Keys(t.byTag)) {
		if e := t.byTag[tag].estimate(); e.N >= leastPairs {
			h.ByTag = append(h.ByTag, TagGain{Tag: tag, N: e.N, Gain: intervalOf(e)})
		}
	}

	h.Withheld = stats.Withhold(h.N, h.Missing.Winner, h.Missing.Baseline, h.Missing.Both)
	if h.Withheld == "" && h.N < leastPairs {
		h.Withheld = fmt.Sprintf("%d pairs are too few for a verdict", h.N)
	}
	h.Verdict = NoEvidence
	if h.Withheld == "" {
		h.Verdict = Verdict(stats.Decide(gain.Mean, gain.P))
	}
	return h
}
