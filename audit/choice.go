package audit

import (
	"cmp"
	"fmt"
	"slices"

	"hone/internal/stats"
)

// choose picks the cheapest judge that the records do not show to be worse than the best.
func choose(judges []comparedJudge, pairs []Pair, judged int) Choice {
	fit := slices.DeleteFunc(slices.Clone(judges), func(j comparedJudge) bool {
		return j.MacroF1 == nil || j.Skill.Finding != AboveChance
	})
	if len(fit) == 0 {
		return Choice{Reason: "these records show no judge to be better than chance"}
	}
	fit = slices.DeleteFunc(fit, func(j comparedJudge) bool {
		return float64(j.Failures) > mostFailures*float64(judged)
	})
	switch len(fit) {
	case 0:
		return Choice{Reason: fmt.Sprintf("every judge that is better than chance failed on over %g%% of the records",
			100*mostFailures)}
	case 1:
		if len(judges) == 1 {
			return Choice{fit[0].Name, "it is better than chance, and no other judge was compared with it"}
		}
		return Choice{fit[0].Name, "it is the only judge here that is shown to be better than chance and seldom fails"}
	}

	if pairs[0].Verdict == stats.Withheld {
		return Choice{Reason: "the audit has not finished"}
	}
	slices.SortStableFunc(fit, func(a, b comparedJudge) int { return cmp.Compare(b.MacroF1.Value, a.MacroF1.Value) })
	best, chosen, rivals := fit[0], fit[0], 0
	for _, judge := range fit[1:] {
		if _, shown := lead(pairs, best, judge); shown {
			continue
		}
		rivals++
		if chosen.USDPerThousand != nil && judge.USDPerThousand != nil &&
			judge.USDPerThousand.High < chosen.USDPerThousand.Low {
			chosen = judge
		}
	}
	switch {
	case chosen != best:
		gap, _ := lead(pairs, best, chosen)
		return Choice{chosen.Name,
			fmt.Sprintf("it costs less than %s, whose lead in macro-F1, %.3f [%.3f, %.3f], may be noise",
				best.Name, gap.Value, gap.Low, gap.High)}
	case rivals > 0:
		return Choice{best.Name, "it has the highest macro-F1, though its lead may be noise"}
	}
	gap, _ := lead(pairs, best, fit[1])
	return Choice{best.Name, fmt.Sprintf("it agrees best with the experts, %.3f [%.3f, %.3f] ahead of %s in macro-F1",
		gap.Value, gap.Low, gap.High, fit[1].Name)}
}

// lead returns a's macro-F1 minus b's, and whether that is more than noise.
func lead(pairs []Pair, a, b comparedJudge) (gap Interval, shown bool) {
	pair := pairs[slices.IndexFunc(pairs, func(p Pair) bool {
		return p.A == a.Name && p.B == b.Name || p.A == b.Name && p.B == a.Name
	})]
	gap = *pair.Gain
	if pair.A == a.Name {
		gap = Interval{-gap.Value, -gap.High, -gap.Low}
	}
	return gap, pair.Verdict != stats.NoEvidence
}
