package page

import (
	"math"
	"strconv"
	"strings"

	"hone/report/internal/doc"
)

// filterFrom is how many rows a table needs to get a filter.
const filterFrom = 16

// table is a layout with a scale for each column of shapes.
type table struct {
	doc.Layout
	Scales []scale
	Filter bool
	Drawn  bool // it has shapes
}

func layOut(t doc.Table) table {
	l := table{Layout: doc.Page.Layout(t), Filter: len(t.Rows) >= filterFrom}
	l.Scales = make([]scale, len(l.Columns))
	for j, c := range l.Columns {
		if c.Kind == doc.Shapes {
			var shapes []doc.Shape
			for _, row := range l.Rows {
				shapes = append(shapes, row[j].Shapes...)
			}
			l.Scales[j], l.Drawn = fit(shapes, c.Zero, c.Ticks), true
		}
	}
	return l
}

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

// fit returns a scale that holds the shapes, with a few round values named.
func fit(shapes []doc.Shape, zero bool, format doc.Format) scale {
	s := scale{low: math.Inf(1), high: math.Inf(-1), Zero: zero}
	for _, m := range shapes {
		s.low, s.high = min(s.low, m.From), max(s.high, m.To)
	}
	if zero || len(shapes) == 0 {
		s.low, s.high = min(s.low, 0), max(s.high, 0)
	}
	const narrowest = 0.01 // one point
	s.high = max(s.high, s.low+narrowest)
	step := roundStep((s.high - s.low) / 5)
	for i := range 6 {
		at := (math.Ceil(s.low/step) + float64(i)) * step
		if at <= s.high+step/1e6 {
			s.Ticks = append(s.Ticks, scaleTick{at, tickLabel(format(at))})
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

// drawing is shapes on their scale.
type drawing struct {
	Scale  scale
	Shapes []doc.Shape
}

// Draw sets shapes on the scale.
func (s scale) Draw(shapes []doc.Shape) drawing { return drawing{s, shapes} }
