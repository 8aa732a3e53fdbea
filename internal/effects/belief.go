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
	Length  float64
	// Hindrance[j][i] is the part of Alone and Pair that is directive j's effect on the criteria of directive i.
	Hindrance [][]float64
}

func newBelief(n int) Belief {
	return Belief{Alone: make([]float64, n), Wording: make([][MaxWordings]float64, n), Pair: square(n), Hindrance: square(n)}
}

func square(n int) [][]float64 { return slices.Collect(slices.Chunk(make([]float64, n*n), max(n, 1))) }

// Mean returns the mean of draws over one space.
func Mean(draws []Belief) Belief {
	mean, share := newBelief(len(draws[0].Alone)), 1/float64(len(draws))
	for _, draw := range draws {
		mean.Length += share * draw.Length
		floats.AddScaled(mean.Alone, share, draw.Alone)
		for i := range mean.Pair {
			floats.AddScaled(mean.Wording[i][:], share, draw.Wording[i][:])
			floats.AddScaled(mean.Pair[i], share, draw.Pair[i])
			floats.AddScaled(mean.Hindrance[i], share, draw.Hindrance[i])
		}
	}
	return mean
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

// Merit is what [Belief.Best] raises: the score, less the price of words, with the standing of what is kept.
func (b Belief) Merit(space Space, choice Choice) float64 {
	merit := b.Length * space.crowding(space.Words(choice))
	for j, wording := range choice {
		if wording > 0 {
			merit += b.worth(space, j, wording) + b.paired(j, choice[:j])
		}
	}
	return merit
}

// Effect returns what directive j adds to a prompt, in its wording there or else in its best.
func (b Belief) Effect(space Space, choice Choice, j int, wording uint8) float64 {
	others := space.Words(choice) - space.wordsOf(j, choice[j])
	crowding := space.crowding(others+space.wordsOf(j, wording)) - space.crowding(others)
	return b.Alone[j] + b.Wording[j][wording-1] + b.paired(j, choice) + b.Length*crowding
}

func (b Belief) paired(j int, choice Choice) (sum float64) {
	for k, wording := range choice {
		if wording > 0 {
			sum += b.Pair[j][k]
		}
	}
	return sum
}

// BestWording returns the wording of directive j that is worth most after the price of its words.
func (b Belief) BestWording(space Space, j int) uint8 {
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
	worth := b.Alone[j] + b.Wording[j][wording-1] - space.Price*float64(space.wordsOf(j, wording))
	if wording == 1 {
		worth += space.Directives[j].Standing
	}
	return worth
}

// Best returns a prompt that no single change, and no swap of one directive for another, improves.
func (b Belief) Best(space Space) Choice {
	n := len(space.Directives)
	c := climb{Belief: b, space: space, choice: make(Choice, n), paired: make([]float64, n)}
	for c.improve(c.bestChange(-1)) || c.swap() {
		continue
	}
	return c.choice
}

// climb is a prompt on its way up.
type climb struct {
	Belief
	space  Space
	choice Choice
	words  int
	paired []float64 // each directive's joint effects with those chosen
}

// change sets a directive to a wording, or with 0 drops it.
type change struct {
	directive int
	wording   uint8
	gain      float64
}

const negligible = 1e-9

func (c *climb) gain(j int, wording uint8) float64 {
	old := c.choice[j]
	words := c.words - c.space.wordsOf(j, old) + c.space.wordsOf(j, wording)
	gain := c.worth(c.space, j, wording) - c.worth(c.space, j, old) + c.Length*(c.space.crowding(words)-c.space.crowding(c.words))
	return gain + (float64(min(wording, 1))-float64(min(old, 1)))*c.paired[j]
}

// bestChange looks at every change or, after a directive was dropped, at every other to put in its place.
func (c *climb) bestChange(dropped int) (best change) {
	for j, d := range c.space.Directives {
		if dropped >= 0 && (j == dropped || c.choice.Has(j)) || slices.ContainsFunc(d.Excludes, c.choice.Has) {
			continue
		}
		room := c.space.Room - c.words + c.space.wordsOf(j, c.choice[j])
		for wording := range uint8(len(d.Words) + 1) {
			if gain := c.gain(j, wording); gain > best.gain && c.space.wordsOf(j, wording) <= room {
				best = change{j, wording, gain}
			}
		}
	}
	return best
}

func (c *climb) improve(by change) bool {
	if by.gain > negligible {
		c.set(by.directive, by.wording)
	}
	return by.gain > negligible
}

func (c *climb) set(j int, wording uint8) {
	old := c.choice[j]
	c.words += c.space.wordsOf(j, wording) - c.space.wordsOf(j, old)
	floats.AddScaled(c.paired, float64(min(wording, 1))-float64(min(old, 1)), c.Pair[j])
	c.choice[j] = wording
}

func (c *climb) swap() bool {
	for j, wording := range c.choice {
		if wording == 0 {
			continue
		}
		dropping := c.gain(j, 0)
		c.set(j, 0)
		replacement := c.bestChange(j)
		replacement.gain += dropping
		if c.improve(replacement) {
			return true
		}
		c.set(j, wording)
	}
	return false
}
