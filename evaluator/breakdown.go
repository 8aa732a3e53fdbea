package evaluator

// Breakdown is a task's own account of a run's scores, which reports draw as text and as HTML.
// It must hold no example's text. One without tables is not shown.
type Breakdown struct {
	Title, Text string
	Tables      []Table
}

// Table is one table of a [Breakdown].
type Table struct {
	Title, Text string
	// Labels head the columns of text, which come first, and Columns those of figures.
	Labels  []string
	Columns []Column
	Rows    []Row
	Notes   []string
	// Detail marks a table that a page folds and the terminal leaves out.
	Detail bool
}

// Column describes a column of figures.
type Column struct {
	Name string
	Unit Unit
	// Bar, if set, draws the figures as bars with this legend. Several such columns stack into one bar.
	Bar string
}

// Unit is how a figure is written.
type Unit string

// The units of figures.
const (
	Count   Unit = "count"   // a whole number
	Points  Unit = "points"  // a score from 0 to 1, written out of 100
	Percent Unit = "percent" // a share from 0 to 1
)

// Row has a label for each of its table's Labels, and a figure for each of its Columns.
type Row struct {
	Labels  []string
	Figures []float64
}
