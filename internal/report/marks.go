package report

import (
	"math"
	"strconv"
	"strings"
)

// mark is a shape on a line. Marks sit in a table's rows, so that their labels wrap, sort and print with them.
type mark struct {
	Shape    shape
	From, To float64
	Class    string // a tone or a series
	Title    string
}

type shape string

const (
	spanShape shape = "span"
	dotShape  shape = "dot"
	tickShape shape = "tick"
	barShape  shape = "bar"
)

// interval draws an estimate with its bounds.
func interval(t tone, mean, low, high float64) []mark {
	return []mark{{Shape: spanShape, From: low, To: high, Class: string(t)}, dot(string(t), mean, "")}
}

// change draws a difference, in colour only where its interval leaves out zero.
func change(mean, low, high float64) []mark { return interval(direction(low, high), mean, low, high) }

func direction(low, high float64) tone {
	switch {
	case low == high:
	case low > 0:
		return good
	case high < 0:
		return bad
	}
	return plain
}

func dot(class string, at float64, title string) mark  { return mark{dotShape, at, at, class, title} }
func tick(class string, at float64, title string) mark { return mark{tickShape, at, at, class, title} }

func bar(class string, from, to float64, title string) mark {
	return mark{barShape, from, to, class, title}
}

// seriesColours is how many classes of series the style sheet has.
const seriesColours = 8

func series(i int) string { return "series-" + strconv.Itoa(i%seriesColours) }

// scale maps values to the width of a cell.
type scale struct {
	low, high float64
	Zero      bool
	Ticks     []scaleTick
}

type scaleTick struct {
	At    float64
	Label string
}

// fit returns a scale that holds the marks, with a few round values named.
func fit(marks []mark, zero bool, form func(float64) string) scale {
	s := scale{low: math.Inf(1), high: math.Inf(-1), Zero: zero}
	for _, m := range marks {
		s.low, s.high = min(s.low, m.From), max(s.high, m.To)
	}
	if zero || len(marks) == 0 {
		s.low, s.high = min(s.low, 0), max(s.high, 0)
	}
	const narrowest = 0.01 // one point
	s.high = max(s.high, s.low+narrowest)
	step := roundStep((s.high - s.low) / 5)
	for i := range 6 {
		at := (math.Ceil(s.low/step) + float64(i)) * step
		if at <= s.high+step/1e6 {
			s.Ticks = append(s.Ticks, scaleTick{at, tickLabel(form(at))})
		}
	}
	return s
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that is no less than step.
func roundStep(step float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, multiple := range []float64{1, 2, 5} {
		if step <= multiple*power {
			return multiple * power
		}
	}
	return 10 * power
}

func tickLabel(figure string) string {
	if figure = trimZeros(figure); figure == "+0" || figure == "-0" {
		return "0"
	}
	return minus(figure)
}

// trimZeros drops the zeros that end a fraction, but never half of the cents.
func trimZeros(figure string) string {
	if !strings.Contains(figure, ".") || strings.HasPrefix(figure, "$") {
		return strings.TrimSuffix(figure, ".00")
	}
	return strings.TrimSuffix(strings.TrimRight(figure, "0"), ".")
}

// At returns a value's place, as a percentage of the width.
func (s scale) At(value float64) string { return s.Width(s.low, value) }

// Width returns the distance between two values, as a percentage of the width.
func (s scale) Width(from, to float64) string {
	return strconv.FormatFloat(100*max(to-from, 0)/(s.high-s.low), 'f', 2, 64) + "%"
}

// drawing is marks on their scale.
type drawing struct {
	Scale scale
	Marks []mark
}

// Draw sets marks on the scale.
func (s scale) Draw(marks []mark) drawing { return drawing{s, marks} }
