package calibration

import (
	"gonum.org/v1/gonum/floats"
)

// bin gathers the cells of labelled conversations that every map treats alike.
type bin struct {
	binKey
	parts []part
	sum   sum // of the parts, under the last weights
}

type binKey struct {
	estimand int32
	slot     int32 // fold × levels + level
	labelled bool
}

// part is one conversation's cells in a bin: their number, and the total of their labels or probes.
type part struct {
	conversation int
	sum
}

// crossFit computes every estimand's mean under given weights for the labelled conversations.
// Those are scored by the map that was fitted without their fold, and the rest by the map of all labels.
// The rest enter only through their count at each level, so a resample costs no more than its labels.
type crossFit struct {
	scale
	own        []bool // by policy: whether its own labels correct its mean
	bins       []bin
	rest       [][]float64 // by estimand and level
	restProbes []float64   // their totals, by estimand

	sums      []sum     // by slot; the last fold is all labels together
	values    []float64 // the maps, laid out like sums
	others    []sum
	predicted []sum // by estimand
	residual  []sum // by policy
}

func newCrossFit(t *table, conversations []conversation, counts []count) *crossFit {
	levels := t.size()
	x := &crossFit{
		scale:      t.scale,
		restProbes: make([]float64, len(counts)),
		sums:       make([]sum, (folds+1)*levels),
		values:     make([]float64, (folds+1)*levels),
		others:     make([]sum, levels),
		predicted:  make([]sum, len(counts)),
		residual:   make([]sum, t.policies()),
	}
	for _, n := range counts {
		x.own = append(x.own, n.ownLabels())
		x.rest = append(x.rest, make([]float64, levels))
	}
	binOf, number := map[binKey]int{}, 0
	for _, conv := range conversations {
		if !conv.labelled {
			for _, c := range conv.cells {
				x.rest[c.estimand][c.level]++
				x.restProbes[c.estimand] += c.probe
			}
			continue
		}
		for _, c := range conv.cells {
			key := binKey{c.estimand, int32(number%folds*levels) + c.level, c.labelled}
			i, found := binOf[key]
			if !found {
				i, binOf[key], x.bins = len(x.bins), len(x.bins), append(x.bins, bin{binKey: key})
			}
			x.bins[i].add(number, c.label+c.probe) // a cell has at most one of them
		}
		number++
	}
	return x
}

func (b *bin) add(conversation int, value float64) {
	if len(b.parts) == 0 || b.parts[len(b.parts)-1].conversation != conversation {
		b.parts = append(b.parts, part{conversation: conversation})
	}
	b.parts[len(b.parts)-1].add(1, value)
}

func (b *bin) weigh(weights []uint8) {
	var s sum
	for _, p := range b.parts {
		w := float64(weights[p.conversation])
		s = sum{s.weight + w*p.weight, s.total + w*p.total}
	}
	b.sum = s
}

// curve returns the map that was fitted without a fold, or for fold == folds the map of all labels.
func (x *crossFit) curve(fold int) []float64 { return x.values[fold*x.size():][:x.size()] }

func (x *crossFit) labels(fold int) []sum { return x.sums[fold*x.size():][:x.size()] }

func (x *crossFit) fitMaps(weights []uint8) {
	clear(x.sums)
	for i := range x.bins {
		b := &x.bins[i]
		if b.weigh(weights); b.labelled {
			x.sums[b.slot] = x.sums[b.slot].plus(b.sum)
		}
	}
	all := x.labels(folds)
	for fold := range folds {
		for level, s := range x.labels(fold) {
			all[level] = all[level].plus(s)
		}
	}
	x.isotonic(all, x.curve(folds))
	for fold := range folds {
		for level, s := range x.labels(fold) {
			x.others[level] = sum{all[level].weight - s.weight, all[level].total - s.total}
		}
		if !x.isotonic(x.others, x.curve(fold)) {
			copy(x.curve(fold), x.curve(folds))
		}
	}
}

// refit fits the maps and scores every cell, with each labelled conversation counted as often as its weight.
func (x *crossFit) refit(weights []uint8) {
	x.fitMaps(weights)
	clear(x.residual)
	for estimand, counts := range x.rest {
		x.predicted[estimand] = sum{floats.Sum(counts), floats.Dot(counts, x.curve(folds)) - x.restProbes[estimand]}
	}
	for i := range x.bins {
		b := &x.bins[i]
		x.predicted[b.estimand].add(b.sum.weight, x.values[b.slot])
		if b.labelled {
			x.residual[b.estimand] = x.residual[b.estimand].plus(x.errors(b, b.sum))
		} else {
			x.predicted[b.estimand].total -= b.sum.total
		}
	}
}

// errors sums how far some labels of a bin lie above its map.
func (x *crossFit) errors(b *bin, labels sum) sum {
	return sum{labels.weight, labels.total - labels.weight*x.values[b.slot]}
}

// mean returns an estimand's mean as of the last refit. It has none when none of its rows was drawn.
func (x *crossFit) mean(estimand int) (float64, bool) {
	mean := x.predicted[estimand].mean()
	if policy := estimand % len(x.residual); x.own[policy] {
		mean += x.residual[policy].mean()
	}
	return mean, x.predicted[estimand].weight > 0
}
