package calibration

import (
	"slices"
	"sort"
)

// scale sorts scores into rising levels: one for each distinct score or, past maxLevels, for each quantile.
type scale struct {
	centres []float64
	tops    []float64 // the greatest score of each level
}

func newScale(scores []float64) scale {
	slices.Sort(scores)
	least := 1 // scores in a level
	if len(slices.Compact(slices.Clone(scores))) > maxLevels {
		least = (len(scores) + maxLevels - 1) / maxLevels
	}
	var s scale
	for len(scores) > 0 {
		top := scores[min(least, len(scores))-1]
		n := sort.Search(len(scores), func(i int) bool { return scores[i] > top })
		s.centres = append(s.centres, scores[n/2])
		s.tops = append(s.tops, top)
		scores = scores[n:]
	}
	return s
}

func (s scale) size() int { return len(s.tops) }

func (s scale) level(score float64) int {
	i, _ := slices.BinarySearch(s.tops, score)
	return min(i, len(s.tops)-1)
}

// sum is a weighted sum of values.
type sum struct{ weight, total float64 }

func (s *sum) add(weight, value float64) {
	s.weight += weight
	s.total += weight * value
}

func (s sum) plus(t sum) sum { return sum{s.weight + t.weight, s.total + t.total} }

// mean is 0 for an empty sum.
func (s sum) mean() float64 {
	if s.weight == 0 {
		return 0
	}
	return s.total / s.weight
}

// isotonic writes to values the rising curve that is closest to the labels, which are summed by level.
// It pools adjacent violators, so the curve has the labels' mean. Levels without labels are interpolated.
// With no label at all it reports false and writes nothing.
func (s scale) isotonic(labels []sum, values []float64) bool {
	type block struct {
		sum
		first, last int
	}
	blocks := make([]block, 0, maxLevels)
	for level, at := range labels {
		if at.weight <= 0 {
			continue
		}
		b := block{at, level, level}
		for len(blocks) > 0 {
			before := blocks[len(blocks)-1]
			if before.total*b.weight < b.total*before.weight {
				break
			}
			b = block{before.plus(b.sum), before.first, level}
			blocks = blocks[:len(blocks)-1]
		}
		blocks = append(blocks, b)
	}
	if len(blocks) == 0 {
		return false
	}

	blocks[0].first, blocks[len(blocks)-1].last = 0, len(values)-1
	next := 0
	for _, b := range blocks {
		value := b.mean()
		for level := next; level < b.first; level++ {
			along := (s.centres[level] - s.centres[next-1]) / (s.centres[b.first] - s.centres[next-1])
			values[level] = values[next-1] + along*(value-values[next-1])
		}
		for level := b.first; level <= b.last; level++ {
			values[level] = value
		}
		next = b.last + 1
	}
	return true
}
