package strategies

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"hone/dataset"
	"hone/evaluator"
	"hone/guard"
	"hone/internal/stats"
	"hone/llm"
)

// series has a value for each example so far, or [stats.None].
type series []float64

func (s series) at(example int) (value float64, ok bool) {
	if example >= len(s) {
		return 0, false
	}
	return s[example], !math.IsNaN(s[example])
}

// withMean records the mean of an example's repeats. Examples come in order.
func (s series) withMean(example int, repeats []float64) series {
	if len(repeats) == 0 {
		return s
	}
	for len(s) < example {
		s = append(s, stats.None)
	}
	return append(s, stats.Average(repeats))
}

// answerScore is what is kept of one answer under one judge.
type answerScore struct {
	score     float64 // NaN when missing
	toolCalls int
	cutOff    bool
	failed    bool                // there is no answer, and the score counts that against the prompt
	verdicts  []evaluator.Verdict // without explanations, and only for a judge that is calibrated
}

// column is what is kept of one entrant under one judge.
type column struct {
	Row                     // its names, and sums
	graded  bool            // whether the judge was ever asked
	answers [][]answerScore // by example, then repeat

	score, adjusted, agreement series
	tags, measures             map[string]series
}

// tally keeps the few numbers that tables need of each answer, and none of its text.
type tally struct {
	*grid
	examples []*dataset.Example
	clusters []string  // of the examples
	weights  []float64 // likewise
	tooLong  int
	served   evaluator.ServedModels
	looks    *looks

	outputs    []Output     // by entrant; the means are still sums
	columns    [][]*column  // by judge, then entrant
	judgePairs []*judgePair // for each pair of judges

	guardTallies []*guard.Tally // by retest
	// reusedBetweenRuns holds the prompts and targets for which one run took another's answer.
	reusedBetweenRuns map[Entrant]bool
}

func newTally(g *grid, taken *looks) *tally {
	t := &tally{grid: g, looks: taken, reusedBetweenRuns: map[Entrant]bool{}}
	for range g.retests {
		t.guardTallies = append(t.guardTallies, guard.NewTally(g.guards))
	}
	for _, entrant := range g.entrants {
		t.outputs = append(t.outputs, Output{Entrant: entrant})
	}
	for j, judge := range g.judges {
		columns := make([]*column, len(g.entrants))
		for e := range columns {
			columns[e] = &column{Judge: judge.name, tags: map[string]series{}, measures: map[string]series{}}
		}
		t.columns = append(t.columns, columns)
		for earlier := range j {
			t.judgePairs = append(t.judgePairs, &judgePair{a: earlier, b: j, byTag: map[string]*crosstab{}})
		}
	}
	return t
}

func (t *tally) add(s exampleResult) {
	if s.tooLong() {
		t.tooLong++
		return
	}
	t.examples, t.clusters = append(t.examples, s.example), append(t.clusters, t.grid.clusters[s.example.ID])
	t.weights = append(t.weights, cmp.Or(s.weight, 1))
	t.addGuards(s)
	t.noteSharedAnswers(s)

	for e, repeats := range s.evaluations {
		for _, evaluation := range repeats {
			t.outputs[e].add(evaluation.Answer)
			noteServed(&t.served, evaluation)
			for _, p := range t.judgePairs {
				p.add(s.example, gradeBy(evaluation, t.judges[p.a].name), gradeBy(evaluation, t.judges[p.b].name))
			}
		}
	}
	for j, judge := range t.judges {
		scoring := scoring{s.example, s.failureGrade(judge.name), t.lengthPenalty, judge.calibration != nil}
		for e, repeats := range s.evaluations {
			t.columns[j][e].add(scoring, repeats)
		}
	}
}

// count adds one under a key, and makes the map if need be.
func count[K comparable](counts *map[K]int, key K) {
	if *counts == nil {
		*counts = map[K]int{}
	}
	(*counts)[key]++
}

func (o *Output) add(a evaluator.Answer) {
	o.AnswerCost = o.AnswerCost.Add(a.Cost)
	if a.Missing != "" {
		if o.Unanswered++; a.PromptAtFault() {
			o.Failed++
		}
		count(&o.UnansweredByCause, a.Why())
		return
	}
	if o.Answers++; a.ReusedFrom != "" {
		o.Reused++
	}
	o.Characters += float64(utf8.RuneCountInString(a.Text))
	o.ToolCalls += float64(a.ToolCalls)
	o.ToolErrors += a.ToolErrors
	switch a.Finish {
	case llm.Refused:
		if o.Refusals++; a.Refusal != "" {
			count(&o.RefusalCategories, a.Refusal)
		}
	case llm.CutOff:
		o.CutOff++
	}
}

// scoring is what the columns of one judge need in order to take an example.
type scoring struct {
	example       *dataset.Example
	failure       *evaluator.Grade // of a failure to answer, or nil if that is only missing
	lengthPenalty float64
	keepVerdicts  bool
}

// add takes an example's repeats.
func (c *column) add(s scoring, repeats []evaluator.Evaluation) {
	answers := make([]answerScore, len(repeats))
	var scores, adjusted []float64
	var verdicts [][]evaluator.Verdict
	tags, measures := map[string][]float64{}, map[string][]float64{}
	for i, evaluation := range repeats {
		answers[i] = answerScore{
			score: stats.None, toolCalls: evaluation.ToolCalls, cutOff: evaluation.Finish == llm.CutOff,
		}
		grade, penalty := gradeBy(evaluation, c.Judge), s.lengthPenalty
		if grade != nil {
			c.graded, c.GradeCost = true, c.GradeCost.Add(grade.Cost)
		}
		switch {
		case evaluation.PromptAtFault() && s.failure != nil:
			grade, penalty, answers[i].failed = s.failure, 0, true // its brevity earns nothing
		case grade == nil:
			continue
		case grade.Missing != "":
			if evaluation.Missing == "" {
				count(&c.UngradedByCause, grade.Why())
			}
			continue
		}
		answers[i].score = grade.Score
		if s.keepVerdicts {
			answers[i].verdicts = unexplained(grade.Verdicts)
		}
		if len(grade.Verdicts) > 0 {
			verdicts = append(verdicts, grade.Verdicts)
		}
		scores = append(scores, grade.Score)
		adjusted = append(adjusted, evaluator.LengthAdjusted(grade.Score, evaluation.Text, penalty))
		for tag, score := range evaluator.TagScores(s.example, *grade) {
			if isOfKind(tag, "theme", "axis", "category") {
				tags[tag] = append(tags[tag], score)
			}
		}
		for name, value := range grade.Measures {
			measures[name] = append(measures[name], value)
		}
	}

	at := len(c.answers)
	c.answers = append(c.answers, answers)
	c.score, c.adjusted = c.score.withMean(at, scores), c.adjusted.withMean(at, adjusted)
	c.agreement = c.agreement.withMean(at, sameVerdicts(verdicts))
	for tag, values := range tags {
		c.tags[tag] = c.tags[tag].withMean(at, values)
	}
	for name, values := range measures {
		c.measures[name] = c.measures[name].withMean(at, values)
	}
}

func isOfKind(tag string, kinds ...string) bool {
	kind, _, _ := strings.Cut(tag, ":")
	return slices.Contains(kinds, kind)
}

func unexplained(verdicts []evaluator.Verdict) []evaluator.Verdict {
	verdicts = slices.Clone(verdicts)
	for i := range verdicts {
		verdicts[i].Explanation = ""
	}
	return verdicts
}

// sameVerdicts returns, for each criterion, the share of the pairs of repeats that agree on it.
func sameVerdicts(repeats [][]evaluator.Verdict) []float64 {
	k := len(repeats)
	if k < 2 {
		return nil
	}
	shares := make([]float64, len(repeats[0]))
	for i := range shares {
		met := 0
		for _, verdicts := range repeats {
			if verdicts[i].Met() {
				met++
			}
		}
		shares[i] = 1 - float64(2*met*(k-met))/float64(k*(k-1))
	}
	return shares
}

// estimate returns the weighted mean over the examples that have a value,
// with an interval that respects their clusters.
func (t *tally) estimate(value func(example int) (float64, bool)) Estimate {
	var sample stats.Sample
	for i, cluster := range t.clusters {
		if v, ok := value(i); ok {
			sample.AddWeighted(cluster, v, t.weights[i])
		}
	}
	return sample.Estimate()
}

// report fills in everything of a result that comes from the evaluations. A final one may take a new look.
func (t *tally) report(result *Result, final bool) {
	result.Sample.IDs, result.Sample.TooLong = make([]string, len(t.examples)), t.tooLong
	for i, example := range t.examples {
		result.Sample.IDs[i] = example.ID
	}
	result.Outputs, result.Rows = slices.Clone(t.outputs), []Row{}
	for i, sums := range t.outputs {
		answers := float64(max(sums.Answers, 1))
		o := &result.Outputs[i]
		o.Characters, o.ToolCalls = sums.Characters/answers, sums.ToolCalls/answers
		o.UnansweredByCause, o.RefusalCategories = maps.Clone(o.UnansweredByCause), maps.Clone(o.RefusalCategories)
	}
	differences := make([][]Difference, len(t.judges))
	for j := range t.judges {
		result.Rows = append(result.Rows, t.rows(j, result.Outputs)...)
		differences[j] = t.differences(j, result.Outputs, final)
	}
	result.Differences = slices.Concat(differences...)
	for _, p := range t.judgePairs {
		if agreement := t.agreement(p, differences[p.a], differences[p.b]); agreement.Answers > 0 {
			result.Agreements = append(result.Agreements, agreement)
		}
	}
	if t.kind == KindCheck {
		result.Check = t.check(final)
		return
	}
	result.Spreads = t.spreads(result.Rows)
	result.Variance, result.Preferences = t.variance(), t.preferences(final)
	result.Look = t.looks.Latest
}
