// Package sample chooses the held-out examples that say most for their cost, and weights them back.
//
// It uses priority sampling (Duffield, Lund and Thorup, 2007): each example's priority is its size over a uniform
// random number, and the sample is the examples of highest priority. Every prefix of that order is a sample with
// known weights, so the money can decide where it ends.
package sample

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"hone/dataset"
	"hone/guard"
	"hone/internal/stats"
)

// Each constant is a guess.
const (
	// commonNoise is the part of a typical example's variance that does not depend on its rubric.
	commonNoise = 0.25
	// mostSkew bounds an example's size against the mean, and with it the harm of a wrong guess at its noise.
	mostSkew = 2.5
	// A guard on fewer examples than guardedShare is sampled up to that share, and at most mostBoost times as heavily.
	guardedShare = 0.12
	mostBoost    = 4
)

// Item is an example that may be drawn.
type Item struct {
	Example *dataset.Example
	// Weights is what each of its criteria adds to the objective, or nil when the score does not follow from them.
	Weights []float64
	Cost    float64 // in any unit, or zero when it is not known
}

// Draw is one place in the order.
type Draw struct {
	Index    int     `json:"index"` // of the item
	Size     float64 `json:"size"`
	Priority float64 `json:"priority"`
}

// Order is every item, the highest priority first.
type Order []Draw

// New orders items by Neyman's allocation, in proportion to their noise over the square root of their cost.
// The examples of a rare guard come earlier.
func New(items []Item, guards []guard.Guard, seed uint64) Order {
	variances, sizes := make([]float64, len(items)), make([]float64, len(items))
	for i, item := range items {
		for _, weight := range item.Weights {
			variances[i] += weight * weight
		}
	}
	common := cmp.Or(commonNoise*stats.Average(variances), 1)
	priced := !slices.ContainsFunc(items, func(item Item) bool { return item.Cost == 0 })
	for i, item := range items {
		if sizes[i] = math.Sqrt(variances[i] + common); priced {
			sizes[i] /= math.Sqrt(item.Cost)
		}
	}
	mean, boost, order := stats.Average(sizes), boosts(items, guards), make(Order, len(items))
	for i, item := range items {
		size := boost[i] * min(max(sizes[i]/mean, 1/mostSkew), mostSkew)
		uniform := (float64(xxhash.Sum64String(fmt.Sprint(seed, " ", item.Example.ID))>>11) + 1) / (1 << 53)
		order[i] = Draw{i, size, size / uniform}
	}
	slices.SortStableFunc(order, func(a, b Draw) int { return cmp.Compare(b.Priority, a.Priority) })
	return order
}

func boosts(items []Item, guards []guard.Guard) []float64 {
	boosts := slices.Repeat([]float64{1}, len(items))
	for _, g := range guards {
		var covered []int
		for i, item := range items {
			if g.Covers(item.Example) {
				covered = append(covered, i)
			}
		}
		for _, i := range covered {
			boosts[i] = max(boosts[i], min(guardedShare*float64(len(items))/float64(len(covered)), mostBoost))
		}
	}
	return boosts
}

// Weight returns the inverse of the chance that the draw at this place had of being among the first n.
func (o Order) Weight(place, n int) float64 {
	if n >= len(o) {
		return 1
	}
	return max(1, o[n].Priority/o[place].Size)
}
