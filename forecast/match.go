package forecast

import (
	"math"
	"slices"
)

const unmatched = -1

// match pairs rows with columns, one to one, for the largest sum of gains. It returns each row's column,
// or unmatched. A pair whose gain is not positive is never made.
//
// It is the Hungarian method, by shortest augmenting paths, with a spare column for each row
// that stands for leaving the row unmatched.
func match(gain [][]float64, columns int) []int {
	rows, width := len(gain), columns+len(gain)
	cost := func(row, column int) float64 {
		if column >= columns {
			return 0
		}
		return -max(gain[row][column], 0)
	}
	root := width // a column outside the table, from which each path starts
	owner := slices.Repeat([]int{unmatched}, width+1)
	rowPrice, columnPrice := make([]float64, rows), make([]float64, width+1)
	for newRow := range rows {
		owner[root] = newRow
		distance := slices.Repeat([]float64{math.Inf(1)}, width)
		previous, reached := make([]int, width), make([]bool, width+1)
		column := root
		for owner[column] != unmatched {
			reached[column] = true
			row, nearest, step := owner[column], 0, math.Inf(1)
			for j := range width {
				if reached[j] {
					continue
				}
				if d := cost(row, j) - rowPrice[row] - columnPrice[j]; d < distance[j] {
					distance[j], previous[j] = d, column
				}
				if distance[j] < step {
					nearest, step = j, distance[j]
				}
			}
			for j, done := range reached {
				if done {
					rowPrice[owner[j]] += step
					columnPrice[j] -= step
				} else {
					distance[j] -= step
				}
			}
			column = nearest
		}
		for ; column != root; column = previous[column] {
			owner[column] = owner[previous[column]]
		}
	}
	partner := slices.Repeat([]int{unmatched}, rows)
	for column, row := range owner[:columns] {
		if row != unmatched && gain[row][column] > 0 {
			partner[row] = column
		}
	}
	return partner
}
