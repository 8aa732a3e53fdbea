package search

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
)

func intervalOf(e stats.Estimate) Interval { return Interval{e.Mean, e.Low, e.High} }

func (s *Sides) add(winner, baseline float64) {
	s.Winner, s.Baseline = s.Winner+winner, s.Baseline+baseline
}

func (s Sides) over(n int) Sides {
	return Sides{s.Winner / float64(max(n, 1)), s.Baseline / float64(max(n, 1))}
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// values returns the objective of each answer to one example under one judge, or [stats.None]. An answer that
// failed through its prompt's fault gets no credit, and no more than any other. An overflow fails them all.
func values(objective evaluator.Objective, example *dataset.Example, answers []evaluator.Evaluation, judge int) []float64 {
	values, lowest := make([]float64, len(answers)), 0.0
	for i, e := range answers {
		if e.Grades[judge].TooLong {
			return slices.Repeat([]float64{stats.None}, len(answers))
		}
		value, ok := objective.Value(example, e.Answer, e.Grades[judge])
		if values[i] = stats.ValueOrNone(value, ok); ok {
			lowest = min(lowest, value)
		}
	}
	for i, e := range answers {
		if e.PromptAtFault() {
			values[i] = lowest
		}
	}
	return values
}

// tally sums up a candidate against one reference, under one judge.
type tally struct {
	*core
	judge int

	sums       Holdout
	scores     stats.Paired
	unanswered stats.Sides
	answered   int // pairs in which both sides have an answer and a grade
	adjusted   stats.Sample
	byTag      map[string]*stats.Sample
	served     evaluator.ServedModels
}

func (c *core) tally(f *confirmation, r reference, judge int) *tally {
	t := &tally{core: c, judge: judge, byTag: map[string]*stats.Sample{}, sums: Holdout{
		Causes: map[string]int{}, RefusalCategories: map[string]int{}, Measures: map[string]Sides{},
	}}
	for _, p := range f.Pairs {
		if other, faced := p.of(r.Name); faced {
			t.add(c.heldOut[p.Example], p.Evaluations[0], other)
		}
	}
	return t
}

func (t *tally) add(example *dataset.Example, a, b evaluator.Evaluation) {
	cluster, sides := t.clusters[example.ID], []evaluator.Evaluation{a, b}
	t.addFailures(a, b)
	value := values(t.config.Objective, example, sides, t.judge)
	if !t.scores.Add(cluster, value[0], value[1]) {
		return
	}
	t.sums.ExampleIDs = append(t.sums.ExampleIDs, example.ID)
	t.scores.AddCutOff(count(a.Finish == llm.CutOff), count(b.Finish == llm.CutOff))

	adjusting := t.config.Objective
	adjusting.LengthPenalty = cmp.Or(adjusting.LengthPenalty, t.traits.LengthPenalty)
	value = values(adjusting, example, sides, t.judge)
	t.adjusted.Add(cluster, value[0]-value[1])

	gradeA, gradeB := a.Grades[t.judge], b.Grades[t.judge]
	t.addTags(cluster, evaluator.TagScores(example, gradeA), evaluator.TagScores(example, gradeB))
	if a.Missing != "" || b.Missing != "" {
		return
	}
	t.answered++
	t.sums.Characters.add(float64(utf8.RuneCountInString(a.Text)), float64(utf8.RuneCountInString(b.Text)))
	t.sums.AnswerUSD.add(a.Cost.USD, b.Cost.USD)
	for name, value := range gradeA.Measures {
		t.sums.Measures[name] = Sides{t.sums.Measures[name].Winner + value, t.sums.Measures[name].Baseline}
	}
	for name, value := range gradeB.Measures {
		t.sums.Measures[name] = Sides{t.sums.Measures[name].Winner, t.sums.Measures[name].Baseline + value}
	}
}

func (t *tally) addFailures(a, b evaluator.Evaluation) {
	both := func(befell func(evaluator.Evaluation) bool) (float64, float64) {
		return float64(count(befell(a))), float64(count(befell(b)))
	}
	refused := func(e evaluator.Evaluation) bool { return e.Finish == llm.Refused }
	t.sums.Refusals.add(both(refused))
	t.sums.Failed.add(both(evaluator.Evaluation.PromptAtFault))
	t.sums.CutOff.add(both(func(e evaluator.Evaluation) bool { return e.Finish == llm.CutOff }))
	t.unanswered.Add(count(refused(a) || a.PromptAtFault()), count(refused(b) || b.PromptAtFault()))
	if cause := cmp.Or(a.Grades[t.judge].Why(), b.Grades[t.judge].Why()); cause != "" {
		t.sums.Causes[string(cause)]++
	}
	for _, e := range []evaluator.Evaluation{a, b} {
		if e.Refusal != "" {
			t.sums.RefusalCategories[e.Refusal]++
		}
		t.served.Add(evaluator.Evaluation{Answer: e.Answer, Grades: e.Grades[t.judge : t.judge+1]})
	}
}

// addTags takes each side's scores by tag. A side that failed to answer has none, and scores as in [values].
func (t *tally) addTags(cluster string, a, b map[string]float64) {
	tags := a
	if tags == nil {
		tags = b
	}
	for tag := range tags {
		if !evaluator.IsThemeOrAxis(tag) {
			continue
		}
		gain := a[tag] - b[tag]
		if a == nil {
			gain = min(gain, 0)
		} else if b == nil {
			gain = max(gain, 0)
		}
		if t.byTag[tag] == nil {
			t.byTag[tag] = &stats.Sample{}
		}
		t.byTag[tag].Add(cluster, gain)
	}
}

// test concludes at the level alpha, and withholds a verdict that the answers cannot bear.
func (t *tally) test(alpha float64) stats.Test {
	test := t.scores.Test(alpha)
	switch changed, cut := t.served.Changed(), t.scores.CutOff.Both; {
	case len(changed) > 0:
		test.Withheld = "a model changed behind its name: " + changed[0].String()
	case test.Withheld != "":
	case test.N < stats.MinPairs:
		test.Withheld = fmt.Sprintf("%d pairs are too few for a verdict", test.N)
	case t.Target.MaxTokens == 0 && float64(cut) > mostCutOff*float64(test.N):
		test.Withheld = fmt.Sprintf("both answers were cut off at the default max_tokens in %d of %d pairs", cut, test.N)
	default:
		return test
	}
	test.Verdict = stats.Withheld
	return test
}

// holdout sums up a confirmation against one of its references, under the judge with this index.
func (c *core) holdout(f *confirmation, r reference, judge int) Holdout {
	t, by := c.tally(f, r, judge), c.judges(f.Grading, true)[judge]
	h, test := t.sums, t.test(f.Alpha)
	h.Judge, h.SelfJudge = by.Name(), by.Model != nil && c.sameModel(c.Target, by.Model)
	h.Grading, h.Objective = c.named(f.Grading), c.config.Objective.String()

	h.N, h.Score, h.BaselineScore = test.N, evaluator.Clip(test.A), evaluator.Clip(test.B)
	h.Gain, h.Low, h.High, h.Confidence = test.Mean, test.Low, test.High, 1-f.Alpha
	h.Verdict, h.Withheld = Verdict(test.Verdict), test.Withheld
	// Any one of several references may lead by chance, so Worse takes Bonferroni's correction.
	if h.Withheld != "" || h.Verdict == Worse && test.P*float64(len(f.References)) >= f.Alpha {
		h.Verdict = NoEvidence
	}

	missing := t.scores.Missing
	h.Missing = MissingPairs{missing.A, missing.B, missing.Both}
	h.FailsMore = t.unanswered.A > t.unanswered.B && t.unanswered.Lopsided(h.N+missing.Total())
	h.Characters, h.AnswerUSD = h.Characters.over(t.answered), h.AnswerUSD.over(t.answered)
	for name, sum := range h.Measures {
		h.Measures[name] = sum.over(t.answered)
	}
	if h.N > 0 && cmp.Or(c.config.Objective.LengthPenalty, c.traits.LengthPenalty) != 0 {
		h.LengthAdjusted = new(intervalOf(t.adjusted.Estimate()))
	}
	for _, tag := range slices.Sorted(maps.Keys(t.byTag)) {
		e := t.byTag[tag].Estimate()
		h.ByTag = append(h.ByTag, TagGain{Tag: tag, N: e.N, Gain: intervalOf(e), TooFew: e.N < stats.MinPairs})
	}
	h.Weakest = weakest(h.ByTag)
	return h
}

func weakest(tags []TagGain) *TagGain {
	if len(tags) == 0 {
		return nil
	}
	return new(slices.MinFunc(tags, func(a, b TagGain) int { return cmp.Compare(a.Gain.Mean, b.Gain.Mean) }))
}
