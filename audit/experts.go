package audit

import (
	"slices"

	"hone/internal/stats"
)

// expertTables pairs each expert's labels with those of the others on the same records.
// Experts without a name share one table.
func (s items) expertTables() map[string]confusion {
	tables := map[string]confusion{}
	for _, it := range s {
		met, notMet := it.votes()
		for _, label := range it.labels {
			own := indicator(label.Met)
			tables[label.Expert] = tables[label.Expert].plus(confusionOf(label.Met, met-own, notMet-(1-own)))
		}
	}
	return tables
}

// weightedF1 is a mean of macro-F1 scores, each weighted by the size of its table.
type weightedF1 struct{ total, weight float64 }

func (w weightedF1) with(table confusion) weightedF1 {
	if score, ok := table.macroF1(); ok {
		return weightedF1{w.total + score*table.weight(), w.weight + table.weight()}
	}
	return w
}

func (w weightedF1) mean() *float64 { return stats.Optional(w.total/w.weight, w.weight > 0) }

// ranked returns the scores of the experts who are ranked, in rising order.
func ranked(experts map[string]weightedF1) []float64 {
	var scores []float64
	for name, score := range experts {
		if name != "" && score.weight > rankedAbove {
			scores = append(scores, *score.mean())
		}
	}
	slices.Sort(scores)
	return scores
}

// peers scores the experts with all records in one table.
func (s items) peers() Peers {
	var all confusion
	experts := map[string]weightedF1{}
	for name, table := range s.expertTables() {
		all = all.plus(table)
		experts[name] = weightedF1{}.with(table)
	}
	return Peers{MacroF1: stats.Optional(all.macroF1()), Scores: ranked(experts)}
}

// percentile is the mid-rank of a score among the experts.
func (p Peers) percentile(score *float64) *float64 {
	if score == nil || len(p.Scores) == 0 {
		return nil
	}
	const sameWithin = 1e-12
	below, _ := slices.BinarySearch(p.Scores, *score-sameWithin)
	notAbove, _ := slices.BinarySearch(p.Scores, *score+sameWithin)
	return new(50 * float64(below+notAbove) / float64(len(p.Scores)))
}

func (s items) experts() Experts {
	tables := s.expertTables()
	delete(tables, "")
	experts := Experts{Count: len(tables), Rates: s.rates(), Peers: s.peers()}
	for _, it := range s {
		experts.Labels += len(it.labels)
	}
	return experts
}

func (s items) themes(judges []comparedJudge) []Theme {
	var themes []Theme
	for name, records := range s.by(func(it *item) string { return it.theme }) {
		if name != "" {
			themes = append(themes, records.theme(name, judges))
		}
	}
	return themes
}

// theme weighs the criteria's macro-F1 as the benchmark does. That of a handful of records is far too low,
// since it is undefined when they all agree, so criteria with so few share one table.
func (s items) theme(name string, judges []comparedJudge) Theme {
	var groups []items
	var sparse items
	for _, records := range s.byCategory() {
		if len(records) < SparseBelow {
			sparse = append(sparse, records...)
		} else {
			groups = append(groups, records)
		}
	}
	var peers weightedF1
	experts := map[string]weightedF1{}
	scores := make([]weightedF1, len(judges))
	for _, records := range append(groups, sparse) {
		var all confusion
		for expert, table := range records.expertTables() {
			all, experts[expert] = all.plus(table), experts[expert].with(table)
		}
		peers = peers.with(all)
		for i, judge := range judges {
			scores[i] = scores[i].with(records.pairwise(verdictsOf(judge.index)))
		}
	}
	theme := Theme{Name: name, Records: len(s), Experts: Peers{MacroF1: peers.mean(), Scores: ranked(experts)}}
	for i, judge := range judges {
		score := scores[i].mean()
		theme.Judges = append(theme.Judges,
			Standing{Judge: judge.Name, MacroF1: score, Percentile: theme.Experts.percentile(score)})
	}
	return theme
}
