package sample_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"hone/dataset"
	"hone/guard"
	"hone/internal/stats"
	"hone/search/internal/sample"
)

// The true gain differs by just what the sample favours: short rubrics, cheap examples and the rare theme.
func TestWeightsUndoTheChoiceAndKeepItsPrecision(t *testing.T) {
	const pool, money, trials = 600, 300.0, 400
	var items []sample.Item
	var gains []float64
	for i := range pool {
		criteria := 2 + i%7*i%5*4
		item := sample.Item{
			Example: &dataset.Example{ID: fmt.Sprint(i)}, Cost: 1 + float64(criteria)/8,
			Weights: slices.Repeat([]float64{1 / float64(criteria)}, criteria),
		}
		gain := 0.2 / float64(criteria)
		if i%25 == 0 {
			item.Example.Tags, gain = []string{"theme:rare"}, -0.3
		}
		items, gains = append(items, item), append(gains, gain)
	}
	rare := []guard.Guard{{Kind: guard.Tag, Name: "theme:rare"}}
	truth, rng := stats.Average(gains), rand.New(rand.NewPCG(3, 4))

	measure := func(order func(seed uint64) sample.Order) (means []float64, covered, rareSeen int) {
		for seed := range uint64(trials) {
			o, n := order(seed), 0
			for spent := 0.0; spent < money; n++ {
				spent += items[o[n].Index].Cost
			}
			var s stats.Sample
			for place, draw := range o[:n] {
				item := items[draw.Index]
				noise := 0.5 * math.Sqrt(item.Weights[0]) * rng.NormFloat64()
				s.AddWeighted(item.Example.ID, gains[draw.Index]+noise, o.Weight(place, n))
				rareSeen += len(item.Example.Tags)
			}
			e := s.Estimate()
			if means = append(means, e.Mean); e.Low <= truth && truth <= e.High {
				covered++
			}
		}
		return means, covered, rareSeen
	}
	alike := make([]sample.Item, pool)
	for i, item := range items {
		alike[i].Example = item.Example
	}
	plain, _, plainRare := measure(func(seed uint64) sample.Order { return sample.New(alike, nil, seed) })
	chosen, covered, chosenRare := measure(func(seed uint64) sample.Order { return sample.New(items, rare, seed) })

	bias, ratio := stats.Average(chosen)-truth, stat.Variance(chosen, nil)/stat.Variance(plain, nil)
	if math.Abs(bias) > 0.003 || covered < trials*93/100 || ratio > 0.9 || chosenRare < 2*plainRare {
		t.Errorf("bias %.4f, %d of %d covered, %.2f of the variance, %d rare examples against %d",
			bias, covered, trials, ratio, chosenRare, plainRare)
	}
}
