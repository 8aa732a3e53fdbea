package doc

import "strconv"

// Shape is drawn on a line in a table's row, so that its label wraps, sorts and prints with it.
type Shape struct {
	Form     string // "span", "dot", "tick" or "bar"
	From, To float64
	Colour   Tone // or a [Series]
	Tip      string
}

// Interval draws an estimate with its bounds.
func Interval(colour Tone, mean, low, high float64) []Shape {
	return []Shape{{"span", low, high, colour, ""}, Dot(colour, mean, "")}
}

// Dot draws a value.
func Dot(colour Tone, at float64, tip string) Shape { return Shape{"dot", at, at, colour, tip} }

// Tick draws a value to compare with.
func Tick(colour Tone, at float64, tip string) Shape { return Shape{"tick", at, at, colour, tip} }

// Bar draws the distance between two values.
func Bar(colour Tone, from, to float64, tip string) Shape {
	return Shape{"bar", min(from, to), max(from, to), colour, tip}
}

// Crowd is the colour of many faint ticks.
const Crowd Tone = "crowd"

// seriesColours is how many colours of series the style sheet has.
const seriesColours = 8

// Series returns the colour of the i-th of several things that are drawn together.
func Series(i int) Tone { return Tone("series-" + strconv.Itoa(i%seriesColours)) }

// LegendKey names the shapes of one colour.
type LegendKey struct {
	Name   string
	Colour Tone
	Tick   bool
}
