package forecast

import (
	"math"
	"slices"
)

const unmatched = -1

// match pairs rows with columns, one to one, for the largest sum of gains. It returns each row's column,
// or unmatched. A pair whose gain is not positive is never made.
func match(gain [][]float64, columns int) []int {
	width := columns + len(gain)
	h := hungarian{
		gain: gain, owner: slices.Repeat([]int{unmatched}, width+1),
		rowPrice: make([]float64, len(gain)), columnPrice: make([]float64, width+1),
	}
	for row := range gain {
		h.add(row)
	}
	partner := slices.Repeat([]int{unmatched}, len(gain))
	for column, row := range h.owner[:columns] {
		if row != unmatched && gain[row][column] > 0 {
			partner[row] = column
		}
	}
	return partner
}

// hungarian is the state of the Hungarian method. After the table's own columns come a spare one
// for each row, which stands for leaving it unmatched, and a last one from which each path starts.
type hungarian struct {
	gain                  [][]float64
	owner                 []int // of each column
	rowPrice, columnPrice []float64
}

func (h hungarian) reducedCost(row, column int) float64 {
	cost := -h.rowPrice[row] - h.columnPrice[column]
	if column < len(h.gain[row]) {
		cost -= max(h.gain[row][column], 0)
	}
	return cost
}

// add takes in one more row, by the shortest path to a free column, along which the rows shift.
func (h hungarian) add(newRow int) {
	root := len(h.owner) - 1
	h.owner[root] = newRow
	distance := slices.Repeat([]float64{math.Inf(1)}, root)
	previous, reached := make([]int, root), make([]bool, root+1)
	column := root
	for h.owner[column] != unmatched {
		reached[column] = true
		nearest, step := 0, math.Inf(1)
		for j := range root {
			if reached[j] {
				continue
			}
			if d := h.reducedCost(h.owner[column], j); d < distance[j] {
				distance[j], previous[j] = d, column
			}
			if distance[j] < step {
				nearest, step = j, distance[j]
			}
		}
		for j, done := range reached {
			if done {
				h.rowPrice[h.owner[j]] += step
				h.columnPrice[j] -= step
			} else {
				distance[j] -= step
			}
		}
		column = nearest
	}
	for ; column != root; column = previous[column] {
		h.owner[column] = h.owner[previous[column]]
	}
}
