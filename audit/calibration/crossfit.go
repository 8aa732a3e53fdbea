package calibration

import "slices"

// folds is the number of parts that the labelled conversations are dealt into.
const folds = 5

// entry is a cell of a labelled conversation, packed for the bootstrap's inner loops.
type entry struct {
	conversation, target int32
	slot                 int32   // fold × levels + level
	value                float64 // the label, or the probe
}

// crossFit computes every target's mean under given weights for the labelled conversations.
// Those are scored by the map that was fitted without their fold, and the rest by the map of all labels.
// The rest enter only through their count at each level, so a resample costs no more than its labels.
type crossFit struct {
	scale
	own                  []bool // by policy: whether its own labels correct its mean
	labelled, unlabelled []entry
	rest                 [][]float64 // by target and level
	restProbes           []sum       // by target

	sums      []sum     // by slot; the last fold is all labels together
	values    []float64 // the maps, laid out like sums
	others    []sum
	predicted []sum // by target
	residual  []sum // by policy
}

func newCrossFit(t *table, conversations []conversation, counts []count) *crossFit {
	levels := t.size()
	x := &crossFit{
		scale:      t.scale,
		restProbes: make([]sum, len(counts)),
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
	var number int32
	for _, conv := range conversations {
		for _, c := range conv.cells {
			slot := number%folds*int32(levels) + c.level
			switch {
			case !conv.labelled:
				x.rest[c.target][c.level]++
				x.restProbes[c.target].add(1, c.probe)
			case c.labelled:
				x.labelled = append(x.labelled, entry{number, c.target, slot, c.label})
			default:
				x.unlabelled = append(x.unlabelled, entry{number, c.target, slot, c.probe})
			}
		}
		if conv.labelled {
			number++
		}
	}
	return x
}

// curve returns the map that was fitted without a fold, or for fold == folds the map of all labels.
func (x *crossFit) curve(fold int) []float64 { return x.values[fold*x.size():][:x.size()] }

func (x *crossFit) labels(fold int) []sum { return x.sums[fold*x.size():][:x.size()] }

func (x *crossFit) fitMaps(weights []float64) {
	sums := x.sums
	clear(sums)
	for _, e := range x.labelled {
		sums[e.slot].add(weights[e.conversation], e.value)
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
func (x *crossFit) refit(weights []float64) {
	x.fitMaps(weights)
	values, predicted, residual := x.values, x.predicted, x.residual
	clear(residual)
	for target, counts := range x.rest {
		s := sum{x.restProbes[target].weight, -x.restProbes[target].total}
		if s.weight > 0 {
			for level, value := range x.curve(folds) {
				s.total += counts[level] * value
			}
		}
		predicted[target] = s
	}
	for _, e := range x.labelled {
		weight, value := weights[e.conversation], values[e.slot]
		predicted[e.target].add(weight, value)
		residual[e.target].add(weight, e.value-value)
	}
	for _, e := range x.unlabelled {
		predicted[e.target].add(weights[e.conversation], values[e.slot]-e.value)
	}
}

// mean returns a target's mean as of the last refit. It has none when none of its rows was drawn.
func (x *crossFit) mean(target int) (float64, bool) {
	mean := x.predicted[target].mean()
	if policy := target % len(x.residual); x.own[policy] {
		mean += x.residual[policy].mean()
	}
	return mean, x.predicted[target].weight > 0
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }
