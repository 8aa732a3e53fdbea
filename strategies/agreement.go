package strategies

import (
	"cmp"
	"math"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
)

// crosstab counts criteria by the verdicts of two judges.
type crosstab struct{ both, onlyA, onlyB, neither int }

func (c *crosstab) add(a, b bool) {
	switch {
	case a && b:
		c.both++
	case a:
		c.onlyA++
	case b:
		c.onlyB++
	default:
		c.neither++
	}
}

func (c *crosstab) agreement() CriterionAgreement {
	n := c.both + c.onlyA + c.onlyB + c.neither
	return CriterionAgreement{
		N: n, Same: float64(c.both+c.neither) / float64(max(n, 1)),
		Kappa: stats.Optional(stats.Kappa(c.both, c.onlyA, c.onlyB, c.neither)),
	}
}

// judgePair is a pair of judges, with their verdicts counted against each other.
type judgePair struct {
	a, b  int
	all   crosstab
	byTag map[string]*crosstab
}

func (p *judgePair) add(example *dataset.Example, a, b *evaluator.Grade) {
	if a == nil || b == nil {
		return
	}
	for i := range min(len(a.Verdicts), len(b.Verdicts), len(example.Rubric)) {
		x, y := a.Verdicts[i], b.Verdicts[i]
		if x.Missing || y.Missing || example.Rubric[i].Check != nil {
			continue
		}
		p.all.add(x.Met(), y.Met())
		for _, tag := range example.Rubric[i].Tags {
			if !isOfKind(tag, "axis", "cluster") {
				continue
			}
			if p.byTag[tag] == nil {
				p.byTag[tag] = new(crosstab)
			}
			p.byTag[tag].add(x.Met(), y.Met())
		}
	}
}

// agreement takes the differences that each of the judgePair's judges found.
func (t *tally) agreement(p *judgePair, underA, underB []Difference) Agreement {
	a, b := t.judges[p.a], t.judges[p.b]
	agreement := Agreement{
		A: a.name, B: b.name, Varies: varies(a.Judge, b.Judge),
		Criteria: p.all.agreement(), ByTag: map[string]CriterionAgreement{},
	}
	for tag, counts := range p.byTag {
		agreement.ByTag[tag] = counts.agreement()
	}

	var x, y []float64
	agreement.Shift = t.estimate(func(i int) (float64, bool) {
		from := len(x)
		for e := range t.entrants {
			for repeat, first := range t.columns[p.a][e].answers[i] {
				second := t.columns[p.b][e].answers[i][repeat]
				if !math.IsNaN(first.score+second.score) && !first.failed {
					x, y = append(x, first.score), append(y, second.score)
				}
			}
		}
		return stats.Average(x[from:]) - stats.Average(y[from:]), len(x) > from
	})
	agreement.Answers = len(x)
	agreement.Pearson, agreement.Spearman = stats.Optional(stats.Pearson(x, y)), stats.Optional(stats.Spearman(x, y))
	agreement.PromptRanking = ranking(underA, underB, func(d Difference) bool {
		return d.A.Target == d.B.Target && d.A.Run == d.B.Run
	})
	agreement.TargetRanking = ranking(underA, underB, func(d Difference) bool { return d.A.Prompt == d.B.Prompt })
	return agreement
}

func sameJudgeModel(a, b evaluator.Judge) bool {
	return a.Model != nil && b.Model != nil && llm.Same(a.Model, b.Model)
}

func varies(a, b evaluator.Judge) string {
	asked := func(j evaluator.Judge) [2]string {
		return [...]string{j.Instruction.Wording(), string(cmp.Or(j.Grading, evaluator.ByCriterion))}
	}
	switch {
	case asked(a) == asked(b):
		return "model"
	case sameJudgeModel(a, b):
		return "instruction"
	}
	return "both"
}

// ranking compares the order of the pairs that count, leaving out those whose verdict is withheld.
func ranking(underA, underB []Difference, counts func(Difference) bool) *Ranking {
	byPair := map[[2]Entrant]Difference{}
	for _, d := range underB {
		byPair[[2]Entrant{d.A, d.B}], byPair[[2]Entrant{d.B, d.A}] = d, d
	}
	unsound := func(d Difference) bool { return d.Withheld != "" && d.Withheld != unfinished }
	var r Ranking
	var kept, untiedA, untiedB int
	for _, a := range underA {
		b, found := byPair[[2]Entrant{a.A, a.B}]
		if !found || !counts(a) || unsound(a) || unsound(b) {
			continue
		}
		r.Pairs++
		if a.Mean > 0 {
			untiedA++
		}
		if b.Mean > 0 {
			untiedB++
		}
		switch {
		case a.Mean == 0 || b.Mean == 0:
		case a.A == b.A:
			kept++
		default:
			r.Swapped++
			if a.Verdict == stats.Better && b.Verdict == stats.Better {
				r.Reversals = append(r.Reversals, Reversal{UnderA: a.A, UnderB: b.A})
			}
		}
	}
	if r.Pairs == 0 {
		return nil
	}
	r.Tau = float64(kept-r.Swapped) / math.Sqrt(float64(max(untiedA*untiedB, 1)))
	return &r
}
