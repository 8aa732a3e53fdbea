package calibration

import (
	"maps"
	"math"
	"slices"
)

// Maps are the calibration maps of several criteria.
type Maps struct {
	table    *table
	strength float64
	overall  []float64
	criteria [][]float64
}

// Pool fits a map for each criterion of the rows. Each is drawn towards the overall map,
// as strongly as best predicts labels that were left out.
func Pool(rows []Row, seed uint64) (*Maps, error) {
	if err := checkRows(rows); err != nil {
		return nil, err
	}
	t := newTable(rows, seed)
	return t.pool(t.sumLabels(func(int) float64 { return 1 }), t.crossValidate().Strength), nil
}

// At returns the label to expect for a score. A criterion that had no label gets the overall map.
func (m *Maps) At(criterion string, score float64) float64 {
	if i, ok := m.table.criterionIndex[criterion]; ok {
		return m.criteria[i][m.table.level(score)]
	}
	return m.overall[m.table.level(score)]
}

// Draws returns n sets of maps that the labels might as well have given (a Bayesian bootstrap by conversation).
// The spread of a figure across them is its error from the maps.
func (m *Maps) Draws(n int, seed uint64) []*Maps {
	t, rng := m.table, newRand(seed, 0)
	draws := make([]*Maps, n)
	for i := range draws {
		labels := t.sumLabels(func(int) float64 { return rng.ExpFloat64() })
		// A judge that has not been caught in an error may still make some. Jeffreys' prior allows for
		// half an error at each end of the scale, shared among the criteria.
		share := 1 / float64(len(labels))
		tooLow, tooHigh := square(rng.NormFloat64())/2, square(rng.NormFloat64())/2
		for _, byLevel := range labels {
			byLevel[0].add(share*tooLow, t.high)
			byLevel[len(byLevel)-1].add(share*tooHigh, t.low)
		}
		draws[i] = t.pool(labels, m.strength)
	}
	return draws
}

// sumLabels sums the labels by criterion and level. It asks for the weight of each labelled conversation in turn.
func (t *table) sumLabels(weight func(number int) float64) [][]sum {
	labels := make([][]sum, len(t.criterionIndex))
	for i := range labels {
		labels[i] = make([]sum, t.size())
	}
	number := 0
	for _, conv := range t.conversations {
		if !conv.labelled {
			continue
		}
		w := weight(number)
		number++
		for _, c := range conv.cells {
			if c.labelled {
				labels[c.criterion][c.level].add(w, c.label)
			}
		}
	}
	return labels
}

// pool shrinks in two steps: a criterion's mean error towards none,
// and then its labels at each level towards the overall map moved by that error.
func (t *table) pool(labels [][]sum, strength float64) *Maps {
	m := &Maps{table: t, strength: strength, overall: make([]float64, t.size())}
	all := make([]sum, t.size())
	for _, byLevel := range labels {
		for level, s := range byLevel {
			all[level] = all[level].plus(s)
		}
	}
	t.isotonic(all, m.overall)
	for _, byLevel := range labels {
		shift := sum{weight: strength}
		for level, s := range byLevel {
			shift.add(s.weight, s.mean()-m.overall[level])
		}
		blended := slices.Clone(byLevel)
		for level := range blended {
			blended[level].add(strength, min(max(m.overall[level]+shift.mean(), t.low), t.high))
		}
		curve := make([]float64, t.size())
		t.isotonic(blended, curve)
		m.criteria = append(m.criteria, curve)
	}
	return m
}

// crossValidate picks the strength with the least squared error on labels that were left out.
func (t *table) crossValidate() Pooling {
	var overall sum
	pooled := make([]sum, len(strengths))
	labelled := slices.DeleteFunc(slices.Clone(t.conversations), func(c conversation) bool { return !c.labelled })
	for fold := range folds {
		labels := t.sumLabels(func(number int) float64 {
			if number%folds == fold {
				return 0
			}
			return 1
		})
		for i, strength := range strengths {
			m := t.pool(labels, strength)
			for number := fold; number < len(labelled); number += folds {
				for _, c := range labelled[number].cells {
					if c.labelled {
						overall.add(1, square(c.label-m.overall[c.level]))
						pooled[i].add(1, square(c.label-m.criteria[c.criterion][c.level]))
					}
				}
			}
		}
	}
	best := Pooling{OverallError: overall.mean(), PooledError: math.Inf(1)}
	for i, errors := range pooled {
		if errors.mean() < best.PooledError {
			best.Strength, best.PooledError = strengths[i], errors.mean()
		}
	}
	return best
}

func (t *table) describePooling() *Pooling {
	if len(t.criterionIndex) < 2 {
		return nil
	}
	pooling := t.crossValidate()
	m := t.pool(t.sumLabels(func(int) float64 { return 1 }), pooling.Strength)
	rates := make([]CriterionRate, len(t.criterionIndex))
	for _, conv := range t.conversations {
		for _, c := range conv.cells {
			if t.isProbe(c) {
				continue
			}
			rate := &rates[c.criterion]
			rate.Rows++
			rate.Raw += c.score
			rate.Overall += m.overall[c.level]
			rate.Pooled += m.criteria[c.criterion][c.level]
			if c.labelled {
				rate.Labels++
			}
		}
	}
	for i, name := range slices.Sorted(maps.Keys(t.criterionIndex)) {
		rate, n := &rates[i], float64(rates[i].Rows)
		rate.Criterion, rate.Raw, rate.Overall, rate.Pooled = name, rate.Raw/n, rate.Overall/n, rate.Pooled/n
	}
	pooling.Criteria = rates
	return &pooling
}
