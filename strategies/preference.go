package strategies

import (
	"cmp"
	"fmt"
	"slices"

	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
)

// The values of [Preference.Relation].
const (
	sameModel  = "same model"
	sameFamily = "same family"
)

// relation says what the names of a judge and a target tell of their kinship.
func (g *grid) relation(judge int, target string) string {
	at := slices.IndexFunc(g.targets, func(m *llm.Model) bool { return m.Name == target })
	if at < 0 || g.judges[judge].Model == nil {
		return ""
	}
	switch related := evaluator.Relations(g.targets[at:at+1], []*llm.Model{g.judges[judge].Model}); {
	case len(related) == 0:
		return ""
	case related[0].SelfJudge:
		return sameModel
	}
	return sameFamily
}

// relatedJudges reports whether two judges may share a bias, so that neither can show the other's.
func relatedJudges(a, b evaluator.Judge) bool {
	return a.Model == nil || b.Model == nil ||
		len(evaluator.Relations([]*llm.Model{a.Model}, []*llm.Model{b.Model})) > 0
}

// preferences tests every judge for favouring every target, since names do not always tell who is related.
//
// A difference in differences removes a judge's general leniency and a target's true lead. It is still
// relative: if one judge favours a target, all others seem to favour its rivals. So a judge is said to
// favour a target only when it does so against each of the other judges.
func (t *tally) preferences(final bool) []Preference {
	var preferences []Preference
	var tests []test
	for j := range t.judges {
		for _, target := range t.targetNames() {
			if preference, ok := t.preference(j, target); ok {
				preferences, tests = append(preferences, preference), append(tests, preference.test())
			}
		}
	}
	t.looks.decide(preferenceFamily, tests, final)
	for i, decided := range tests {
		p := &preferences[i]
		p.Estimate, p.AdjustedP, p.Withheld = decided.Estimate, decided.adjustedP, decided.withheld
		if p.Confidence = decided.confidence(); p.Withheld != "" {
			p.Verdict = stats.Withheld
		} else if !decided.significant {
			p.Verdict = stats.NoEvidence
		}
	}
	return preferences
}

func (p Preference) test() test {
	return test{
		name: fmt.Sprintf("%q %q %t", p.Judge, p.Target, p.Mean > 0), Estimate: p.Estimate, withheld: p.Withheld,
	}
}

// preference gives the verdict that holds if the estimate proves significant.
func (t *tally) preference(judge int, target string) (p Preference, ok bool) {
	p = Preference{Judge: t.judges[judge].name, Target: target, Relation: t.relation(judge, target)}
	var others []int
	var against bool
	for other := range t.judges {
		if other == judge || relatedJudges(t.judges[judge].Judge, t.judges[other].Judge) {
			continue
		}
		lead, withheld := t.extraLead(judge, other, target)
		if lead.N == 0 {
			continue
		}
		if len(others) == 0 || lead.P > p.P {
			p.Estimate, p.Against = lead, t.judges[other].name
		}
		others, p.Withheld, against = append(others, other), cmp.Or(p.Withheld, withheld), against || lead.Mean <= 0
	}
	if len(others) == 0 {
		return p, false
	}

	twoOpinions := !slices.ContainsFunc(others[1:], func(other int) bool {
		return !relatedJudges(t.judges[other].Judge, t.judges[others[0]].Judge)
	})
	switch {
	case against:
		p.Verdict = stats.NoEvidence
	case twoOpinions && p.Relation == "" && t.relatedToRival(others[0], target):
		p.Verdict = stats.NoEvidence // the mirror image of the other judge's favour for its own
	case twoOpinions && (p.Relation == "" || t.relatedToRival(others[0], target)):
		p.Verdict = Ambiguous
	default:
		p.Verdict = Favours
	}
	return p, true
}

func (g *grid) relatedToRival(judge int, target string) bool {
	return slices.ContainsFunc(g.targets, func(rival *llm.Model) bool {
		return rival.Name != target && g.relation(judge, rival.Name) != ""
	})
}

// extraLead estimates how much further one judge puts a target ahead of the rest than another judge does.
// It also says why there can be no verdict, if so.
func (t *tally) extraLead(judge, other int, target string) (lead Estimate, withheld string) {
	lead = t.estimate(func(i int) (float64, bool) {
		var own, rivals []float64
		for e, entrant := range t.entrants {
			x, hasX := t.columns[judge][e].score.at(i)
			y, hasY := t.columns[other][e].score.at(i)
			switch {
			case !hasX || !hasY:
			case entrant.Target == target:
				own = append(own, x-y)
			default:
				rivals = append(rivals, x-y)
			}
		}
		return stats.Average(own) - stats.Average(rivals), len(own) > 0 && len(rivals) > 0
	})
	var paired stats.Paired
	for e, entrant := range t.entrants {
		withheld = cmp.Or(withheld,
			t.modelChange(t.judges[judge].name, entrant), t.modelChange(t.judges[other].name, entrant))
		if a, b := t.columns[judge][e], t.columns[other][e]; a.graded && b.graded {
			t.pair(&paired, a, b)
		}
	}
	return lead, cmp.Or(withheld, paired.Withheld())
}
