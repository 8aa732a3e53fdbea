package effects

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Best climbs from what the space requires to a local optimum: a prompt that no single change,
// and no swap of one directive for another, improves.
func (b Belief) Best(space Space) Choice {
	n := len(space.Directives)
	c := climb{Belief: b, space: space, choice: make(Choice, n), paired: make([]float64, n), length: b.Length}
	for j, wording := range space.Required {
		c.set(j, wording)
	}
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
	length float64   // the effect of crowding on those chosen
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
	added := float64(min(wording, 1)) - float64(min(old, 1))
	crowding := (c.length+added*c.Fading[j])*c.space.crowding(words) - c.length*c.space.crowding(c.words)
	return c.worth(c.space, j, wording) - c.worth(c.space, j, old) + added*c.paired[j] + crowding
}

// bestChange looks at every change or, after a directive was dropped, at every other to put in its place.
func (c *climb) bestChange(dropped int) (best change) {
	for j, d := range c.space.Directives {
		fixed := d.Barred || c.space.Required.Has(j)
		if fixed || dropped >= 0 && (j == dropped || c.choice.Has(j)) || slices.ContainsFunc(d.Excludes, c.choice.Has) {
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
	added := float64(min(wording, 1)) - float64(min(old, 1))
	floats.AddScaled(c.paired, added, c.Pair[j])
	c.length += added * c.Fading[j]
	c.choice[j] = wording
}

func (c *climb) swap() bool {
	for j, wording := range c.choice {
		if wording == 0 || c.space.Required.Has(j) {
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
