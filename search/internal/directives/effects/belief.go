package effects

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Belief is one value for every effect on the score: a draw from the posterior, or a mean of draws.
type Belief struct {
	Alone   []float64
	Wording [][MaxWordings]float64
	Pair    [][]float64 // symmetric
	Length  float64     // the effect of each unit of crowding
	// Hindrance[j][i] is the part of Pair that is directive j's effect on the criteria of directive i.
	Hindrance [][]float64

	// Figures holds what else a prompt changes, and Limits the sums that must not be above zero for it.
	Figures, Limits []Linear
}

func newBelief(n int) Belief {
	return Belief{
		Alone: make([]float64, n), Wording: make([][MaxWordings]float64, n), Pair: matrix(n), Hindrance: matrix(n),
	}
}

func matrix(n int) [][]float64 { return slices.Collect(slices.Chunk(make([]float64, n*n), max(n, 1))) }

// Mean returns the mean of draws over one space.
func Mean(draws []Belief) Belief {
	mean, share := newBelief(len(draws[0].Alone)), 1/float64(len(draws))
	for _, draw := range draws {
		mean.Length += share * draw.Length
		mean.Figures = addScaled(mean.Figures, share, draw.Figures)
		mean.Limits = addScaled(mean.Limits, share, draw.Limits)
		floats.AddScaled(mean.Alone, share, draw.Alone)
		for i := range mean.Pair {
			floats.AddScaled(mean.Wording[i][:], share, draw.Wording[i][:])
			floats.AddScaled(mean.Pair[i], share, draw.Pair[i])
			floats.AddScaled(mean.Hindrance[i], share, draw.Hindrance[i])
		}
	}
	return mean
}

func addScaled(sums []Linear, share float64, terms []Linear) []Linear {
	sums = grow(sums, len(terms))
	for i, term := range terms {
		sums[i].Constant, sums[i].Each = sums[i].Constant+share*term.Constant, grow(sums[i].Each, len(term.Each))
		floats.AddScaled(sums[i].Each, share, term.Each)
	}
	return sums
}

// Score returns what a prompt adds to the score of one with no directives.
func (b Belief) Score(space Space, choice Choice) float64 {
	score := b.Length * space.crowding(space.Words(choice))
	for j, wording := range choice {
		if wording > 0 {
			score += b.Alone[j] + b.Wording[j][wording-1] + b.paired(j, choice[:j])
		}
	}
	return score
}

// Merit is what [Belief.Best] raises: the score, less the price of words.
func (b Belief) Merit(space Space, choice Choice) float64 {
	merit := b.Score(space, choice)
	for j, wording := range choice {
		merit -= space.price(j, wording)
	}
	return merit
}

// Excess returns how far a prompt is past the limits.
func (b Belief) Excess(choice Choice) (excess float64) {
	for _, limit := range b.Limits {
		excess += max(0, limit.At(choice))
	}
	return excess
}

// Effect returns what directive j, in this wording, adds to the rest of a prompt.
func (b Belief) Effect(space Space, choice Choice, j int, wording uint8) float64 {
	others := space.Words(choice) - space.wordsOf(j, choice.Wording(j))
	crowding := b.Length * (space.crowding(others+space.wordsOf(j, wording)) - space.crowding(others))
	return b.Alone[j] + b.Wording[j][wording-1] + b.paired(j, choice) + crowding
}

func (b Belief) paired(j int, choice Choice) (sum float64) {
	for k, wording := range choice {
		if wording > 0 {
			sum += b.Pair[j][k]
		}
	}
	return sum
}

// BestWording returns the wording of directive j that is worth most after what its words cost.
func (b Belief) BestWording(space Space, j int) uint8 {
	space.Price -= min(0, b.Length) / 100
	best := uint8(1)
	for w := range space.Directives[j].Words {
		if b.worth(space, j, uint8(w+1)) > b.worth(space, j, best) {
			best = uint8(w + 1)
		}
	}
	return best
}

// worth is what a wording is worth alone.
func (b Belief) worth(space Space, j int, wording uint8) float64 {
	if wording == 0 {
		return 0
	}
	return b.Alone[j] + b.Wording[j][wording-1] - space.price(j, wording)
}
