package audit

import (
	"fmt"
	"slices"

	"hone/audit/calibration"
	"hone/evaluator"
	"hone/internal/stats"
	"hone/llm"
)

// comparedJudge is a judge that is being measured, with its place among an item's judgements.
type comparedJudge struct {
	*JudgeResult
	index int
	// macroF1 is nil when the records give it no interval.
	macroF1 *jackknife
}

// analyse measures the judges on the records that were put to all of them, and tests their differences at the
// level alpha. With an alpha of 0 it gives no verdict on those.
func (set *recordSet) analyse(alpha float64) *Result {
	judged := set.judged()
	result := &Result{
		Data: Data{
			Hash: set.hash, Seed: set.seed, Records: len(set.items), Judged: len(judged), Unmatched: set.unmatched,
		},
		Judges: slices.Clone(set.judges),
		Choice: Choice{Reason: "no record has a verdict from every judge"},
	}
	compared, judges := dropFailures(judged, result.Judges)
	if len(judges) == 0 {
		result.Choice.Reason = "every judge had to be left out"
	}
	if len(compared) == 0 {
		return result
	}
	clusters := compared.clusters()
	result.Data.Compared, result.Data.Conversations = len(compared), len(clusters)
	result.Experts = compared.experts()
	result.AlwaysMet = compared.agreements(func(*item) bool { return true })

	for i := range judges {
		judge := &judges[i]
		met := verdictsOf(judge.index)
		judge.Met, judge.Skill = compared.metRate(met), skill(clusters, met)
		judge.Agreements, judge.Confidence = compared.agreements(met), compared.confidence(judge.index)
		score := judge.Agreements.Pairwise.MacroF1
		judge.Percentile = result.Experts.percentile(score)
		if score != nil && len(clusters) >= calibration.MinLabels {
			judge.macroF1 = macroF1(clusters, met)
			judge.MacroF1 = intervalWithin(judge.macroF1.estimate(), 0, 1)
		}
		if judge.Judge != nil && judge.Judge.Model.Price != nil {
			cost := func(it *item) float64 { return 1000 * it.judgements[judge.index].USD }
			judge.USDPerThousand = new(judged.interval(cost))
		}
	}
	result.Pairs = compared.pairs(judges, alpha)
	result.Themes, result.Criteria = compared.themes(judges), compared.criteria(judges)
	result.Choice = choose(judges, result.Pairs, len(judged))
	return result
}

// dropFailures counts each judge's failures, and returns the records on which none failed.
// A judge that fails on most is withheld instead, so that it does not take the records from the others.
// So is one behind whose name the model changed.
func dropFailures(judged items, all []JudgeResult) (compared items, judges []comparedJudge) {
	for i := range all {
		judge := &all[i]
		judge.FailuresByCause = map[llm.Cause]int{}
		var served evaluator.ServedModels
		for _, it := range judged {
			it.judgements[i].addServed(&served, judge.Name)
			if it.judgements[i].Missing {
				judge.Failures++
				judge.FailuresByCause[it.judgements[i].cause()]++
			}
		}
		if len(served) > 0 {
			judge.Served = served[0].Served
		}
		switch {
		case len(judge.Served) > 1:
			judge.Withheld = served[0].String()
		case 2*judge.Failures > len(judged):
			judge.Withheld = fmt.Sprintf("it gave no usable verdict on %d of %d records", judge.Failures, len(judged))
		default:
			judges = append(judges, comparedJudge{JudgeResult: judge, index: i})
		}
	}
	if len(judges) == 0 {
		return nil, nil
	}
	return slices.DeleteFunc(slices.Clone(judged), func(it *item) bool {
		return slices.ContainsFunc(judges, func(j comparedJudge) bool { return it.judgements[j.index].Missing })
	}), judges
}

// pairs tests each two judges' paired difference in macro-F1, with Holm's correction.
func (s items) pairs(judges []comparedJudge, alpha float64) []Pair {
	var pairs []Pair
	var pValues []float64
	for i, a := range judges {
		for _, b := range judges[i+1:] {
			pair, p := s.flips(a, b), 1.0
			if a.macroF1 != nil && b.macroF1 != nil {
				gain := b.macroF1.minus(a.macroF1).estimate()
				pair.Gain, p = intervalWithin(gain, -1, 1), gain.P
			}
			pairs, pValues = append(pairs, pair), append(pValues, p)
		}
	}
	for i, p := range stats.Holm(pValues) {
		pair := &pairs[i]
		switch pair.Alpha = alpha; {
		case alpha == 0:
			pair.Verdict = stats.Withheld
		case pair.Gain == nil:
			pair.Verdict = stats.NoEvidence
		default:
			pair.Verdict = stats.DecideAt(alpha, pair.Gain.Value, p)
		}
	}
	return pairs
}

func intervalWithin(e stats.Estimate, low, high float64) *Interval {
	return &Interval{e.Mean, max(e.Low, low), min(e.High, high)}
}

func (s items) flips(a, b comparedJudge) Pair {
	pair := Pair{A: a.Name, B: b.Name}
	pair.SameModel = a.Judge != nil && b.Judge != nil && a.Judge.Model.Name == b.Judge.Model.Name
	for _, it := range s {
		switch metA, metB := it.judgements[a.index].Met(), it.judgements[b.index].Met(); {
		case metB && !metA:
			pair.ToMet++
		case metA && !metB:
			pair.ToNotMet++
		}
	}
	pair.Flipped = float64(pair.ToMet+pair.ToNotMet) / float64(len(s))
	return pair
}
