package audit

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"

	"hone/internal/stats"
)

// items are records on which the judges that are measured all gave a verdict. There is at least one.
type items []*item

// by yields the groups that share a key, in the order of the keys.
func (s items) by(key func(*item) string) iter.Seq2[string, items] {
	groups := map[string]items{}
	for _, it := range s {
		groups[key(it)] = append(groups[key(it)], it)
	}
	return func(yield func(string, items) bool) {
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			if !yield(name, groups[name]) {
				return
			}
		}
	}
}

func (s items) byCategory() iter.Seq2[string, items] {
	return s.by(func(it *item) string { return it.category })
}

func (s items) clusters() []items {
	var groups []items
	for _, group := range s.by(func(it *item) string { return it.cluster }) {
		groups = append(groups, group)
	}
	return groups
}

func (s items) mean(value func(*item) float64) float64 {
	total := 0.0
	for _, it := range s {
		total += value(it)
	}
	return total / float64(len(s))
}

func (s items) interval(value func(*item) float64) Interval {
	var sample stats.Sample
	for _, it := range s {
		sample.Add(it.cluster, value(it))
	}
	e := sample.Estimate()
	return Interval{e.Mean, e.Low, e.High}
}

func (s items) rates() Rates {
	return Rates{
		Majority: s.mean(func(it *item) float64 { return it.rates().Majority }),
		Share:    s.mean(func(it *item) float64 { return it.rates().Share }),
		Ties:     s.mean(func(it *item) float64 { return it.rates().Ties }),
	}
}

// verdicts stands for a judge, or for a rule that takes its place.
type verdicts func(*item) bool

func verdictsOf(judge int) verdicts { return func(it *item) bool { return it.judgements[judge].Met() } }

func (s items) metRate(met verdicts) float64 {
	return s.mean(func(it *item) float64 { return indicator(met(it)) })
}

// pairwise pairs each verdict with every label of its record.
func (s items) pairwise(met verdicts) (c confusion) {
	for _, it := range s {
		yes, no := it.votes()
		c = c.plus(confusionOf(met(it), yes, no))
	}
	return c
}

// against pairs each verdict once with an endpoint.
func (s items) against(endpoint string, met verdicts) (c confusion) {
	for _, it := range s {
		label := it.rates().at(endpoint)
		c = c.plus(confusionOf(met(it), label, 1-label))
	}
	return c
}

func (s items) agreements(met verdicts) Agreements {
	return Agreements{Pairwise: s.pairwise(met).agreement(), Majority: s.against(majority, met).agreement()}
}

// withConfidence returns the records on which a judge stated a probability, which may be none.
func (s items) withConfidence(judge int) items {
	return slices.DeleteFunc(slices.Clone(s), func(it *item) bool { return it.judgements[judge].Confidence == nil })
}

func confidenceOf(judge int) func(*item) float64 {
	return func(it *item) float64 { return *it.judgements[judge].Confidence }
}

func (s items) confidence(judge int) *Confidence {
	if s = s.withConfidence(judge); len(s) == 0 {
		return nil
	}
	stated := confidenceOf(judge)
	gap := func(endpoint string) Interval {
		return s.interval(func(it *item) float64 { return stated(it) - it.rates().at(endpoint) })
	}
	c := &Confidence{N: len(s), Mean: s.mean(stated), GapMajority: gap(majority), GapShare: gap(share)}
	c.Contradictions = s.mean(func(it *item) float64 {
		return indicator(stated(it) != 0.5 && stated(it) > 0.5 != it.judgements[judge].Met())
	})
	var bins [10]items
	for _, it := range s {
		bin := min(int(stated(it)*float64(len(bins))), len(bins)-1)
		bins[bin] = append(bins[bin], it)
	}
	for _, bin := range bins {
		if len(bin) > 0 {
			c.Reliability = append(c.Reliability, Bin{N: len(bin), Confidence: bin.mean(stated), Rates: bin.rates()})
		}
	}
	return c
}

func (s items) criteria(judges []comparedJudge) []Criterion {
	var criteria []Criterion
	for category, records := range s.byCategory() {
		c := Criterion{
			Category: category, Records: len(records), Rates: records.rates(), ExpertMacroF1: records.peers().MacroF1,
		}
		clusters := records.clusters()
		lowest, highest := 1.0, 0.0
		for _, judge := range judges {
			met := verdictsOf(judge.index)
			row := CriterionJudge{
				Judge: judge.Name, Met: records.metRate(met),
				MacroF1: stats.Optional(records.pairwise(met).macroF1()), Skill: skill(clusters, met),
			}
			if stated := records.withConfidence(judge.index); len(stated) > 0 {
				row.Confidence = new(stated.mean(confidenceOf(judge.index)))
			}
			c.Judges = append(c.Judges, row)
			lowest, highest = min(lowest, row.Met), max(highest, row.Met)
		}
		c.Gap = highest - lowest
		if len(judges) == 1 {
			c.Gap = math.Abs(highest - c.Share)
		}
		criteria = append(criteria, c)
	}
	slices.SortStableFunc(criteria, func(a, b Criterion) int {
		return cmp.Or(cmp.Compare(indicator(a.Records < SparseBelow), indicator(b.Records < SparseBelow)),
			cmp.Compare(b.Gap, a.Gap))
	})
	return criteria
}
