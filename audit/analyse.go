package audit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"hone/audit/calibration"
	"hone/internal/stats"
)

// comparedJudge is a judge that is being measured, with its place among an item's judgements.
type comparedJudge struct {
	*JudgeResult
	index int
}

// analyse measures the judges on the records that were put to all of them.
func (set *recordSet) analyse() *Result {
	judged := set.judged()
	result := &Result{
		Data: Data{
			Hash: set.hash, Seed: set.seed, Records: len(set.items), Judged: len(judged), Unmatched: set.unmatched,
		},
		Judges: slices.Clone(set.judges),
		Choice: Choice{Reason: "no record has a verdict from every judge"},
	}
	compared, judges := dropFailures(judged, result.Judges)
	if len(compared) == 0 {
		return result
	}
	conversations := compared.conversations()
	result.Data.Compared, result.Data.Conversations = len(compared), len(conversations)
	result.Experts = compared.experts()
	result.AlwaysMet = compared.agreements(func(*item) bool { return true })

	draws := resampleMacroF1(conversations, judges, set.seed)
	for i, judge := range judges {
		met := verdictsOf(judge.index)
		judge.Met, judge.Skill = compared.metRate(met), skill(conversations, met)
		judge.Agreements, judge.Confidence = compared.agreements(met), compared.confidence(judge.index)
		score := judge.Agreements.Pairwise.MacroF1
		judge.Percentile = result.Experts.percentile(score)
		if score != nil && draws != nil {
			judge.MacroF1, _ = aroundDraws(*score, draws[i], len(conversations))
			judge.MacroF1.Low = max(judge.MacroF1.Low, 0)
		}
		if judge.Judge != nil && judge.Judge.Model.Price != nil {
			judge.USDPerThousand = new(judged.interval(func(it *item) float64 {
				return 1000 * it.judgements[judge.index].USD
			}))
		}
	}
	result.Pairs = compared.pairs(judges, draws, len(conversations))
	result.Themes, result.Criteria = compared.themes(judges), compared.criteria(judges)
	result.Choice = choose(judges, result.Pairs, len(judged))
	return result
}

// dropFailures counts each judge's failures, and returns the records on which none failed.
// A judge that fails on most is withheld instead, so that it does not take the records from the others.
func dropFailures(judged items, all []JudgeResult) (compared items, judges []comparedJudge) {
	for i := range all {
		judge := &all[i]
		for _, it := range judged {
			if it.judgements[i].Missing {
				judge.Failures++
			}
		}
		if 2*judge.Failures > len(judged) {
			judge.Withheld = fmt.Sprintf("it gave no usable verdict on %d of %d records", judge.Failures, len(judged))
		} else {
			judges = append(judges, comparedJudge{judge, i})
		}
	}
	if len(judges) == 0 {
		return nil, nil
	}
	return slices.DeleteFunc(slices.Clone(judged), func(it *item) bool {
		return slices.ContainsFunc(judges, func(j comparedJudge) bool { return it.judgements[j.index].Missing })
	}), judges
}

// resampleMacroF1 returns each judge's macro-F1 on the same bootstrap samples of conversations,
// or nil when those are too few to resample.
func resampleMacroF1(conversations []items, judges []comparedJudge, seed uint64) [][]float64 {
	if len(conversations) < calibration.MinLabels {
		return nil
	}
	var tables []confusion // by conversation, then judge
	for _, conversation := range conversations {
		for _, judge := range judges {
			tables = append(tables, conversation.pairwise(verdictsOf(judge.index)))
		}
	}
	rng := rand.New(rand.NewPCG(seed, 0))
	draws, sums := make([][]float64, len(judges)), make([]confusion, len(judges))
	for range calibration.DefaultResamples {
		clear(sums)
		for range conversations {
			for i, table := range tables[rng.IntN(len(conversations))*len(judges):][:len(judges)] {
				sums[i] = sums[i].plus(table)
			}
		}
		for i, table := range sums {
			score, ok := table.macroF1()
			if !ok {
				score = 1 // one kind of label only, and no disagreement
			}
			draws[i] = append(draws[i], score)
		}
	}
	return draws
}

// aroundDraws puts a t interval around a figure from its bootstrap draws, and tests it against 0.
func aroundDraws(value float64, draws []float64, conversations int) (interval *Interval, p float64) {
	se := stat.StdDev(draws, nil)
	if se < 1e-12 {
		return &Interval{value, value, value}, 1
	}
	t := distuv.StudentsT{Sigma: se, Nu: float64(conversations - 1)}
	half := t.Quantile(1 - stats.Alpha/2)
	return &Interval{value, max(value-half, -1), min(value+half, 1)}, 2 * t.Survival(math.Abs(value))
}

func (s items) pairs(judges []comparedJudge, draws [][]float64, conversations int) []Pair {
	var pairs []Pair
	var pValues []float64
	for i, a := range judges {
		for j := i + 1; j < len(judges); j++ {
			b := judges[j]
			pair, p := s.flips(a, b), 1.0
			if a.MacroF1 != nil && b.MacroF1 != nil {
				gains := make([]float64, len(draws[i]))
				for k := range gains {
					gains[k] = draws[j][k] - draws[i][k]
				}
				pair.Gain, p = aroundDraws(b.MacroF1.Value-a.MacroF1.Value, gains, conversations)
			}
			pairs, pValues = append(pairs, pair), append(pValues, p)
		}
	}
	for i, p := range stats.Holm(pValues) {
		pairs[i].Verdict = stats.NoEvidence
		if gain := pairs[i].Gain; gain != nil {
			pairs[i].Verdict = stats.Decide(gain.Value, p)
		}
	}
	return pairs
}

func (s items) flips(a, b comparedJudge) Pair {
	pair := Pair{
		A: a.Name, B: b.Name, SameModel: a.Judge != nil && b.Judge != nil && a.Judge.Model.Name == b.Judge.Model.Name,
	}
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
