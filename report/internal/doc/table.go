package doc

import (
	"math"
	"slices"

	"hone/internal/phrase"
)

// Table is rows of cells. Each cell names its column, so a column is defined where its value is given.
type Table struct {
	Rows [][]Cell
	// Brief, if set, is the most rows that a terminal shows.
	Brief int
}

// Add appends a row. Every row has the same columns, in the same order.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Column describes the cells that stand under each other.
type Column struct {
	Name string
	Kind Kind
	Only Medium
	// Terse leaves the intervals out in a terminal.
	Terse bool
	// Decides marks a table's verdict, which stays in view when a narrow page scrolls the table.
	Decides bool
	// Ticks writes the values on the scale of a column of shapes. With Zero, the scale includes zero.
	Ticks Format
	Zero  bool
}

// Format writes a figure.
type Format func(float64) string

// Kind is what a column holds.
type Kind string

// The kinds of column.
const (
	Labels  Kind = ""
	Numbers Kind = "number"
	Prose   Kind = "prose" // sentences, which take the place of shapes on a narrow screen
	Shapes  Kind = "marks"
)

// Cell is text, a figure, or shapes.
type Cell struct {
	Column    Column
	Text      string
	Value     *float64 // what a figure is sorted by
	Low, High string   // the interval of a figure that has one
	Detail    string   // in small type
	Aside     string   // likewise, and left out in a terminal
	Badges    []Badge
	Shapes    []Shape
	Shade     int // from -shades to shades
}

const shades = 4

// mostRows keeps a page quick to open. The run's result.json has every row.
const mostRows = 500

// Layout is a table as one medium shows it.
type Layout struct {
	Columns []Column
	Rows    [][]Cell
	More    string // what was left out
}

// Layout leaves out the rows past the medium's limit, and the columns that it does not show or that no row fills.
func (m Medium) Layout(t Table) Layout {
	rows := t.Rows[:min(len(t.Rows), mostRows)]
	if m == Terminal && t.Brief > 0 {
		rows = rows[:min(len(rows), t.Brief)]
	}
	if len(rows) == 0 {
		return Layout{}
	}
	l := Layout{Rows: make([][]Cell, len(rows))}
	if more := len(t.Rows) - len(rows); more > 0 {
		l.More = "The result's JSON has " + phrase.Counted(more, "more row") + "."
	}
	for j, first := range rows[0] {
		if m.Shows(first.Column.Only) && slices.ContainsFunc(rows, func(row []Cell) bool { return !row[j].Blank() }) {
			l.Columns = append(l.Columns, first.Column)
			for i, row := range rows {
				l.Rows[i] = append(l.Rows[i], row[j])
			}
		}
	}
	return l
}

// Blank reports whether the cell holds nothing.
func (c Cell) Blank() bool {
	return c.Text+c.Detail+c.Aside == "" && len(c.Badges)+len(c.Shapes) == 0
}

// Label is a name or a few words.
func Label(column, text string, badges ...Badge) Cell {
	return Cell{Column: Column{Name: column}, Text: text, Badges: badges}
}

// Sentence is a longer text.
func Sentence(column, text string) Cell {
	return Cell{Column: Column{Name: column, Kind: Prose}, Text: text}
}

// Maybe is a figure that may be undefined.
func Maybe(column string, format Format, value *float64) Cell {
	c := Cell{Column: Column{Name: column, Kind: Numbers}, Value: value}
	if value != nil {
		c.Text = format(*value)
	}
	return c
}

// Figure is a number.
func Figure(column string, format Format, value float64) Cell { return Maybe(column, format, &value) }

// Count is a number rounded to a whole one.
func Count[N int | int64 | float64](column string, n N) Cell {
	return Figure(column, phrase.Whole, float64(n))
}

// Estimate is a figure with its interval. Equal bounds mean that there were too few examples for one.
func Estimate(column string, format Format, mean, low, high float64) Cell {
	c := Figure(column, format, mean)
	if low != high {
		c.Low, c.High = format(low), format(high)
	}
	return c
}

// Plot draws shapes on a scale that fits those of the whole column.
func Plot(ticks Format, shapes ...Shape) Cell {
	return Cell{Column: Column{Kind: Shapes, Only: Page, Ticks: ticks}, Shapes: shapes}
}

// PlotFromZero is a [Plot] whose shapes are read against zero.
func PlotFromZero(ticks Format, shapes ...Shape) Cell {
	c := Plot(ticks, shapes...)
	c.Column.Zero = true
	return c
}

// If blanks the cell unless it is known.
func (c Cell) If(known bool) Cell {
	if !known {
		return Cell{Column: c.Column}
	}
	return c
}

// Only keeps the cell's column to one medium.
func (c Cell) Only(m Medium) Cell {
	c.Column.Only = m
	return c
}

// Deciding makes the cell's column the table's verdict.
func (c Cell) Deciding() Cell {
	c.Column.Decides = true
	return c
}

// With adds a detail.
func (c Cell) With(detail string) Cell {
	c.Detail = detail
	return c
}

// Badged adds badges.
func (c Cell) Badged(badges ...Badge) Cell {
	c.Badges = slices.Concat(c.Badges, badges)
	return c
}

// Shaded tints the cell by a share from -1 to 1.
func (c Cell) Shaded(share float64) Cell {
	if !math.IsNaN(share) {
		c.Shade = int(math.Round(shades * min(max(share, -1), 1)))
	}
	return c
}
