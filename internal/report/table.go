package report

import (
	"math"
	"slices"
	"strings"

	"hone/internal/phrase"
)

const (
	// filterFrom is how many rows a table needs to get a filter.
	filterFrom = 16
	// mostRows keeps a page quick to open. The run's result.json has every row.
	mostRows = 500
)

// table is rows of figures, which a reader can sort and filter.
type table struct {
	columns []column
	rows    [][]cell
}

type column struct {
	Name  string
	Class string
	// ticks, when set, makes it a column of marks on one scale, and writes that scale's values.
	ticks func(float64) string
	zero  bool // the scale includes zero, with a line
	Scale scale
}

// cell is text, a figure, or marks.
type cell struct {
	Text   string
	Detail string   // in small type
	Key    *float64 // what a figure is sorted by
	Badges []badge
	Marks  []mark
	Shade  int // from -shades to shades
}

const shades = 4

func newTable(columns ...column) *table { return &table{columns: columns} }

func words(name string) column   { return column{Name: name} }
func numbers(name string) column { return column{Name: name, Class: "number"} }

// prose is a column of sentences, which takes the place of marks on a narrow screen.
func prose(name string) column { return column{Name: name, Class: "prose"} }

// scaled is a column of marks on a scale that fits them.
func scaled(ticks func(float64) string) column { return column{ticks: ticks} }

// fromZero is a column of marks that are read against zero.
func fromZero(ticks func(float64) string) column { return column{ticks: ticks, zero: true} }

func (t *table) add(cells ...cell) { t.rows = append(t.rows, cells) }

// addColumns appends a column of figures for each name.
func (t *table) addColumns(names ...string) {
	for _, name := range names {
		t.columns = append(t.columns, numbers(name))
	}
}

// Empty reports whether there is nothing to show. It holds for nil.
func (t *table) Empty() bool { return t == nil || len(t.rows) == 0 }

// layout is a table as it is shown.
type layout struct {
	Columns []column
	Rows    [][]cell
	Filter  bool
	More    string // what was left out
}

// Layout drops the columns that no row fills, and fits each scale to its marks.
func (t *table) Layout() layout {
	rows := t.rows[:min(len(t.rows), mostRows)]
	l := layout{Rows: make([][]cell, len(rows)), Filter: len(rows) >= filterFrom}
	if more := len(t.rows) - len(rows); more > 0 {
		l.More = "The result's JSON has " + phrase.Counted(more, "more row") + "."
	}
	for j, c := range t.columns {
		if !slices.ContainsFunc(rows, func(row []cell) bool { return !row[j].blank() }) {
			continue
		}
		var marks []mark
		for i, row := range rows {
			l.Rows[i], marks = append(l.Rows[i], row[j]), append(marks, row[j].Marks...)
		}
		if c.ticks != nil {
			c.Scale = fit(marks, c.zero, c.ticks)
		}
		l.Columns = append(l.Columns, c)
	}
	return l
}

func (c cell) blank() bool {
	return (c.Text == "" || c.Text == phrase.Absent) && c.Detail == "" && len(c.Badges)+len(c.Marks) == 0
}

func text(s string, badges ...badge) cell { return cell{Text: s, Badges: badges} }

func figure(form func(float64) string, value float64) cell {
	return cell{Text: minus(form(value)), Key: &value}
}

func count[N int | int64](n N) cell { return cell{Text: phrase.Count(n), Key: new(float64(n))} }

// maybe is a figure that may be undefined.
func maybe(form func(float64) string, value *float64) cell {
	if value == nil {
		return text(phrase.Absent)
	}
	return figure(form, *value)
}

// bounded is a figure with its interval, where it has one.
func bounded(form func(float64) string, mean, low, high float64) cell {
	c := figure(form, mean)
	if low != high {
		c.Detail = between(form, low, high)
	}
	return c
}

func between(form func(float64) string, low, high float64) string {
	return minus(form(low)) + " to " + minus(form(high))
}

// minus gives a negative figure a true minus sign.
func minus(figure string) string {
	if rest, negative := strings.CutPrefix(figure, "-"); negative {
		return "−" + rest
	}
	return figure
}

func drawn(marks ...mark) cell { return cell{Marks: marks} }

// shaded tints a cell by a share from -1 to 1.
func (c cell) shaded(share float64) cell {
	if !math.IsNaN(share) {
		c.Shade = int(math.Round(shades * min(max(share, -1), 1)))
	}
	return c
}

func (c cell) detailed(detail string) cell {
	c.Detail = detail
	return c
}

// tagged writes a tag such as theme:context_seeking as a name, with its kind beside it.
func tagged(tag string) cell {
	kind, name, found := strings.Cut(tag, ":")
	if !found {
		return text(spaced(tag))
	}
	return text(spaced(name)).detailed(kind)
}

func spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }

func capital(name string) string { return strings.TrimSuffix(phrase.Sentence(name), ".") }
