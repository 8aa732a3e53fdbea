package strategies

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
)

// peers reports whether two entrants differ in just one of prompt, target and run.
func (e Entrant) peers(other Entrant) bool {
	if e.Run != other.Run {
		return e.Prompt == other.Prompt && e.Target == other.Target
	}
	return (e.Prompt == other.Prompt) != (e.Target == other.Target)
}

// testedPairs returns the pairs of entrants whose difference is tested.
func (g *grid) testedPairs() (pairs [][2]int) {
	if g.kind == KindCheck {
		return nil
	}
	alone := make([]bool, len(g.entrants))
	for b, entrant := range g.entrants {
		alone[b] = !slices.ContainsFunc(g.entrants, entrant.peers)
		for a := range b {
			if alone[a] || alone[b] || entrant.peers(g.entrants[a]) {
				pairs = append(pairs, [2]int{a, b})
			}
		}
	}
	return pairs
}

// differences returns a judge's paired differences, corrected as one family.
func (t *tally) differences(judge int, outputs []Output, final bool) []Difference {
	var differences []Difference
	var tests []test
	for _, pair := range t.testedPairs() {
		if a, b := pair[0], pair[1]; t.hasRow(judge, a) && t.hasRow(judge, b) {
			d := t.difference(judge, a, b, outputs)
			differences, tests = append(differences, d), append(tests, d.test())
		}
	}
	t.looks.decide(judgeFamily(t.judges[judge].name), tests, final)
	for i, decided := range tests {
		d := &differences[i]
		d.Estimate, d.AdjustedP, d.Withheld = decided.Estimate, decided.adjustedP, decided.withheld
		d.Look, d.Confidence, d.Verdict = decided.look, decided.confidence(), stats.NoEvidence
		if decided.significant {
			d.Verdict = stats.Better
		} else if d.Withheld != "" {
			d.Verdict = stats.Withheld
		}
	}
	return differences
}

func (d Difference) test() test {
	return test{name: fmt.Sprintf("%q %q", d.A, d.B), Estimate: d.Estimate, withheld: d.Withheld}
}

// difference returns all of a [Difference] that does not depend on the others.
func (t *tally) difference(judge, a, b int, outputs []Output) Difference {
	var paired stats.Paired
	t.pair(&paired, t.columns[judge][a], t.columns[judge][b])
	d := Difference{Judge: t.judges[judge].name, Estimate: paired.Estimate(), Missing: paired.Missing.Total()}
	if d.Mean < 0 {
		a, b, d.Estimate = b, a, d.Negated()
	}
	d.A, d.B = t.entrants[a], t.entrants[b]
	d.Withheld = cmp.Or(t.modelChange(d.Judge, d.A), t.modelChange(d.Judge, d.B), paired.Withheld())

	sides := func(figure func(Output) float64) Sides { return Sides{figure(outputs[a]), figure(outputs[b])} }
	d.Characters = sides(func(o Output) float64 { return o.Characters })
	d.AnswerUSD = sides(func(o Output) float64 { return o.AnswerCost.USD / float64(max(o.Answers+o.Failed, 1)) })
	d.CutOff = sides(func(o Output) float64 { return float64(o.CutOff) })
	d.Failed = sides(func(o Output) float64 { return float64(o.Failed) })

	first, second := t.columns[judge][a], t.columns[judge][b]
	if t.lengthPenalty != 0 {
		d.LengthAdjusted = new(t.gap(first.adjusted, second.adjusted))
	}
	for _, tag := range slices.Sorted(maps.Keys(first.tags)) {
		if e := t.gap(first.tags[tag], second.tags[tag]); e.N > 0 {
			d.ByTag = append(d.ByTag, TagDifference{tag, e, e.N < stats.MinPairs})
		}
	}
	if len(d.ByTag) > 0 {
		d.Weakest = new(slices.MinFunc(d.ByTag, func(x, y TagDifference) int { return cmp.Compare(x.Mean, y.Mean) }))
	}
	return d
}

// servedName is what the entrant's target is called where a change of model is looked for. Between runs that are told
// apart, such a change is what is compared.
func (e Entrant) servedName() string {
	if e.Run == "" {
		return e.Target
	}
	return e.Target + " in " + e.Run
}

func noteServed(served *evaluator.ServedModels, e evaluator.Evaluation) {
	e.Target = EntrantOf(e.Answer).servedName()
	served.Add(e)
}

// modelChange says why no verdict may rest on a judge's grades of an entrant's answers, or returns "".
func (t *tally) modelChange(judge string, entrant Entrant) string {
	target := entrant.servedName()
	for _, model := range t.served.Changed() {
		if model.Role == llm.Judge && model.Name == judge || model.Role == llm.Target && model.Name == target {
			return model.String()
		}
	}
	return ""
}

// gap estimates one series less another, on the examples that both have.
func (t *tally) gap(first, second series) Estimate {
	return t.estimate(func(i int) (float64, bool) {
		x, hasX := first.at(i)
		y, hasY := second.at(i)
		return x - y, hasX && hasY
	})
}

// pair adds the scores of two columns to paired, example by example.
func (t *tally) pair(paired *stats.Paired, first, second *column) {
	for i, cluster := range t.clusters {
		paired.AddRepeats(cluster, scoresOf(first.answers[i]), scoresOf(second.answers[i]), t.weights[i])
		paired.AddCutOff(cutOff(first.answers[i]), cutOff(second.answers[i]))
	}
}

func scoresOf(answers []answerScore) []float64 {
	scores := make([]float64, len(answers))
	for i, answer := range answers {
		scores[i] = answer.score
	}
	return scores
}

func cutOff(answers []answerScore) (n int) {
	for _, answer := range answers {
		if answer.cutOff {
			n++
		}
	}
	return n
}
