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

func (s Sides) over(weight float64) Sides {
	return Sides{s.Winner / cmp.Or(weight, 1), s.Baseline / cmp.Or(weight, 1)}
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// values returns the objective of each answer to one example under one judge, or [stats.None]. An answer that
// failed through its prompt's fault gets no credit, and no more than any other. An overflow fails them all.
func values(
	objective evaluator.Objective, example *dataset.Example, answers []evaluator.Evaluation, judge int,
) []float64 {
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
	answered   float64 // the weight of the pairs in which both sides have an answer and a grade
	adjusted   stats.Sample
	byTag      map[string]*stats.Sample
	// examples holds those with a complete pair, and tagged how many of them count towards each tag.
	examples map[string]bool
	tagged   map[string]int
	served   evaluator.ServedModels
}

func (c *core) tally(f *confirmation, r reference, judge int) *tally {
	t := &tally{
		core: c, judge: judge, byTag: map[string]*stats.Sample{}, examples: map[string]bool{}, tagged: map[string]int{},
		sums: Holdout{Causes: map[string]int{}, RefusalCategories: map[string]int{}, Measures: map[string]Sides{}},
	}
	pairs := f.pairsWith(r)
	for i, weight := range f.weights(pairs) {
		other, _ := pairs[i].of(r.Name)
		t.add(c.heldOut[pairs[i].Example], weight, pairs[i].Evaluations[0], other)
		t.sums.Weighted = t.sums.Weighted || weight != 1
	}
	return t
}

func (t *tally) add(example *dataset.Example, weight float64, a, b evaluator.Evaluation) {
	cluster, sides := t.clusters[example.ID], []evaluator.Evaluation{a, b}
	t.addFailures(a, b)
	value := values(t.config.Objective, example, sides, t.judge)
	if !t.scores.AddWeighted(cluster, value[0], value[1], weight) {
		return
	}
	t.scores.AddCutOff(count(a.Finish == llm.CutOff), count(b.Finish == llm.CutOff))
	t.sums.Repeats = max(t.sums.Repeats, 1+a.Repeat)

	adjusting := t.config.Objective
	adjusting.LengthPenalty = cmp.Or(adjusting.LengthPenalty, t.traits.LengthPenalty)
	value = values(adjusting, example, sides, t.judge)
	t.adjusted.AddWeighted(cluster, value[0]-value[1], weight)

	gradeA, gradeB := a.Grades[t.judge], b.Grades[t.judge]
	for tag, gain := range tagGains(evaluator.TagScores(example, gradeA), evaluator.TagScores(example, gradeB)) {
		if t.byTag[tag] == nil {
			t.byTag[tag] = &stats.Sample{}
		}
		t.byTag[tag].AddWeighted(cluster, gain, weight)
		t.tagged[tag] += count(!t.examples[example.ID])
	}
	if !t.examples[example.ID] {
		t.examples[example.ID], t.sums.ExampleIDs = true, append(t.sums.ExampleIDs, example.ID)
	}
	if a.Missing != "" || b.Missing != "" {
		return
	}
	t.answered += weight
	length := func(e evaluator.Evaluation) float64 { return weight * float64(utf8.RuneCountInString(e.Text)) }
	t.sums.Characters.add(length(a), length(b))
	t.sums.AnswerUSD.add(weight*a.ServingUSD(), weight*b.ServingUSD())
	for name, value := range gradeA.Measures {
		t.sums.Measures[name] = Sides{t.sums.Measures[name].Winner + weight*value, t.sums.Measures[name].Baseline}
	}
	for name, value := range gradeB.Measures {
		t.sums.Measures[name] = Sides{t.sums.Measures[name].Winner, t.sums.Measures[name].Baseline + weight*value}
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

// tagGains takes each side's scores by tag. A side that failed to answer has none, and scores as in [values].
func tagGains(a, b map[string]float64) map[string]float64 {
	gains := map[string]float64{}
	for tag := range a {
		if gains[tag] = a[tag] - b[tag]; b == nil {
			gains[tag] = max(gains[tag], 0)
		}
	}
	for tag := range b {
		if a == nil {
			gains[tag] = min(-b[tag], 0)
		}
	}
	maps.DeleteFunc(gains, func(tag string, _ float64) bool { return !evaluator.IsThemeOrAxis(tag) })
	return gains
}

// test concludes at the level alpha, and withholds a verdict that the answers cannot bear.
func (t *tally) test(alpha float64) stats.Test {
	test := t.scores.Test(alpha)
	pairs := test.N
	test.N = len(t.examples)
	switch changed, cut := t.served.Changed(), t.scores.CutOff.Both; {
	case len(changed) > 0:
		test.Withheld = "a model changed behind its name: " + changed[0].String()
	case test.Withheld != "":
	case test.N < stats.MinPairs:
		test.Withheld = fmt.Sprintf("%d pairs are too few for a verdict", test.N)
	case t.Target.MaxTokens == 0 && float64(cut) > mostCutOff*float64(pairs):
		test.Withheld = fmt.Sprintf("both answers were cut off at the default max_tokens in %d of %d pairs", cut, pairs)
	default:
		return test
	}
	test.Verdict = stats.Withheld
	return test
}

// holdout sums up a confirmation against one of its references, under the judge with this index.
func (c *core) holdout(f *confirmation, r reference, judge int) Holdout {
	t, by := c.tally(f, r, judge), c.judges(f.Grading, true)[judge]
	h, test := t.sums, t.test(f.level())
	h.Judge, h.SelfJudge = by.Name(), by.Model != nil && c.sameModel(c.Target, by.Model)
	h.Grading, h.Objective = c.named(f.Grading), c.config.Objective.String()

	h.N, h.Score, h.BaselineScore = test.N, evaluator.Clip(test.A), evaluator.Clip(test.B)
	h.Gain, h.Low, h.High, h.Confidence = test.Mean, test.Low, test.High, 1-f.Alpha
	h.Verdict, h.Withheld, h.StoppedEarly = Verdict(test.Verdict), test.Withheld, f.StoppedEarly
	// Any one of several references may lead by chance, so Worse takes Bonferroni's correction.
	if h.Withheld != "" || h.Verdict == Worse && test.P*float64(len(f.References)) >= f.level() {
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
		n, gain := t.tagged[tag], intervalOf(t.byTag[tag].Estimate())
		h.ByTag = append(h.ByTag, TagGain{Tag: tag, N: n, Gain: gain, TooFew: n < stats.MinPairs})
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
