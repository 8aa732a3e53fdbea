package terminal

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	gap = "  " // before each column
	// leastText is the width below which a column of text is not squeezed.
	leastText = 16
)

// figure matches a cell that is a number, a number with its interval, or a mark for the lack of one.
var figure = regexp.MustCompile(`^([~<>\[] ?)?[-+]?\$?\d[^\pL]*$|^[-~]?$`)

// column is the layout of one column of a table.
type column struct {
	width   int
	figures bool // aligned to the right, and never wrapped
}

// Table writes rows under a header, each with as many cells as it has. Columns of figures are aligned
// to the right. In a narrow window text is wrapped, and if that is not enough each row becomes a list.
func (p *Printer) Table(header []string, rows [][]string) {
	cells := make([][]string, 0, len(rows)+1)
	columns := slices.Repeat([]column{{figures: true}}, len(header))
	for i, row := range append([][]string{header}, rows...) {
		cleaned := make([]string, len(columns))
		for j, cell := range row {
			cleaned[j] = oneLine(cell)
			columns[j].width = max(columns[j].width, ansi.StringWidth(cleaned[j]))
			columns[j].figures = columns[j].figures && (i == 0 || figure.MatchString(cleaned[j]))
		}
		cells = append(cells, cleaned)
	}
	if window := p.columns(); window > 0 && !squeeze(columns, window) {
		p.lists(cells[0], cells[1:])
		return
	}
	p.row(Faint, columns, cells[0])
	for _, row := range cells[1:] {
		p.row(Plain, columns, row)
	}
}

// squeeze narrows the widest columns of text until all fit the window, and reports whether they do.
func squeeze(columns []column, window int) bool {
	excess := -window
	for _, c := range columns {
		excess += len(gap) + c.width
	}
	for ; excess > 0; excess-- {
		widest := &column{width: leastText}
		for i, c := range columns {
			if !c.figures && c.width > widest.width {
				widest = &columns[i]
			}
		}
		if widest.width == leastText {
			return false
		}
		widest.width--
	}
	return true
}

func (p *Printer) row(tone Tone, columns []column, cells []string) {
	wrapped := make([][]string, len(cells))
	height := 0
	for i, cell := range cells {
		wrapped[i] = strings.Split(wrap(cell, columns[i].width), "\n")
		height = max(height, len(wrapped[i]))
	}
	for y := range height {
		var line strings.Builder
		for i, lines := range wrapped {
			text := ""
			if y < len(lines) {
				text = lines[y]
			}
			line.WriteString(gap + pad(text, columns[i].width, columns[i].figures))
		}
		p.write(p.paint(tone, strings.TrimRight(line.String(), " ")) + "\n")
	}
}

// lists writes each row as labelled values, one to a line.
func (p *Printer) lists(header []string, rows [][]string) {
	for i, row := range rows {
		if i > 0 {
			p.Blank()
		}
		fields := make([]Field, len(row))
		for j, cell := range row {
			fields[j] = Field{header[j], cell}
		}
		p.Fields(fields...)
	}
}

// section writes a table under a heading, unless it has no rows.
func (p *Printer) section(heading string, header []string, rows [][]string) {
	if len(rows) > 0 {
		p.Heading("%s", heading)
		p.Table(header, rows)
	}
}

// absent stands in a table for a figure that there is none of.
const absent = "-"

func maybe[T any](form func(T) string, value *T) string {
	if value == nil {
		return absent
	}
	return form(*value)
}

// sparseTable leaves out the columns that are empty.
func (p *Printer) sparseTable(header []string, rows [][]string) {
	for j := range slices.Backward(header) {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[j] != "" }) {
			header = slices.Delete(header, j, j+1)
			for i := range rows {
				rows[i] = slices.Delete(rows[i], j, j+1)
			}
		}
	}
	p.Table(header, rows)
}
