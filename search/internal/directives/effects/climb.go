package effects

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Best climbs from what the space requires to a local optimum within the limits: a prompt that no single change,
// and no swap of one directive for another, improves. If it finds none within them, it comes as near as it can.
//
// The limits make this a knapsack problem. It climbs without them, gives up what earns least for the
// excess that it causes, and climbs again.
func (b Belief) Best(space Space) Choice {
	n := len(space.Directives)
	c := climb{Belief: b, space: space, choice: make(Choice, n), paired: make([]float64, n), allowed: math.Inf(1)}
	for _, limit := range b.Limits {
		c.sums = append(c.sums, limit.Constant)
	}
	for j, wording := range space.Required {
		c.set(j, wording)
	}
	c.ascend()
	if c.excess(0, 0) > 0 {
		for c.retreat() {
			continue
		}
		c.allowed = c.excess(0, 0) + negligible
		c.ascend()
	}
	return c.choice
}

func (c *climb) ascend() {
	for c.improve(c.bestChange(-1)) || c.swap() {
		continue
	}
}

// climb is a prompt on its way up.
type climb struct {
	Belief
	space  Space
	choice Choice
	words  int
	paired []float64 // each directive's joint effects with those chosen
	// sums holds the value of each limit, and allowed the most excess that a change may leave.
	sums    []float64
	allowed float64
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
	added := c.added(j, wording)
	crowding := c.Length * (c.space.crowding(words) - c.space.crowding(c.words))
	return c.worth(c.space, j, wording) - c.worth(c.space, j, old) + added*c.paired[j] + crowding
}

// excess is how far the prompt is past its limits, with directive j added (1), dropped (-1) or as it is (0).
func (c *climb) excess(j int, added float64) (excess float64) {
	for i, sum := range c.sums {
		if added != 0 {
			sum += added * c.Limits[i].Each[j]
		}
		excess += max(0, sum)
	}
	return excess
}

func (c *climb) added(j int, wording uint8) float64 {
	return float64(min(wording, 1)) - float64(min(c.choice[j], 1))
}

// changes yields every single change that the space admits.
func (c *climb) changes(yield func(change) bool) {
	full := c.space.isFull(c.choice)
	for j, d := range c.space.Directives {
		fixed := d.Barred || c.space.Required.Has(j) || full && !c.choice.Has(j)
		if fixed || slices.ContainsFunc(d.Excludes, c.choice.Has) {
			continue
		}
		room := c.space.Room - c.words + c.space.wordsOf(j, c.choice[j])
		for wording := range uint8(len(d.Words) + 1) {
			fits := wording != c.choice[j] && c.space.wordsOf(j, wording) <= room
			if fits && !yield(change{j, wording, c.gain(j, wording)}) {
				return
			}
		}
	}
}

// bestChange looks at every change or, after a directive was dropped, at every other to put in its place.
func (c *climb) bestChange(dropped int) (best change) {
	for next := range c.changes {
		j := next.directive
		if next.gain > best.gain && (dropped < 0 || j != dropped && !c.choice.Has(j)) &&
			c.excess(j, c.added(j, next.wording)) <= c.allowed {
			best = next
		}
	}
	return best
}

// retreat makes the change that loses least for the excess that it removes, if any removes some.
func (c *climb) retreat() bool {
	best, highest, now := change{}, math.Inf(-1), c.excess(0, 0)
	for next := range c.changes {
		removed := now - c.excess(next.directive, c.added(next.directive, next.wording))
		if removed > negligible && next.gain/removed > highest {
			best, highest = next, next.gain/removed
		}
	}
	if math.IsInf(highest, -1) {
		return false
	}
	c.set(best.directive, best.wording)
	return true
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
	added := c.added(j, wording)
	floats.AddScaled(c.paired, added, c.Pair[j])
	for i, limit := range c.Limits {
		c.sums[i] += added * limit.Each[j]
	}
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
		if replacement.wording > 0 && c.improve(replacement) {
			return true
		}
		c.set(j, wording)
	}
	return false
}
