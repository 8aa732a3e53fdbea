package text

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"

	"hone/internal/terminal"
	"hone/report/internal/doc"
)

const (
	gap = 2 // before each column
	// leastText and leastProse are the widths below which no column is squeezed to make room.
	leastText  = 12
	leastProse = 26
	// absent stands for a figure that there is none of.
	absent = "-"
)

// table aligns figures to the right. In a narrow window it wraps text, and if that is not enough it lists the rows.
func (p printer) table(l doc.Layout) {
	if len(l.Columns) == 0 {
		return
	}
	lines := make([][]string, 1+len(l.Rows)) // the header, then the rows
	widths, least := make([]int, len(l.Columns)), make([]int, len(l.Columns))
	for j, c := range l.Columns {
		lines[0] = append(lines[0], terminal.OneLine(c.Name))
		widths[j] = lipgloss.Width(lines[0][j])
		for word := range strings.FieldsSeq(lines[0][j]) {
			least[j] = max(least[j], min(lipgloss.Width(word), leastText))
		}
		for i, row := range l.Rows {
			text := terminal.OneLine(cellText(row[j]))
			lines[1+i], widths[j] = append(lines[1+i], text), max(widths[j], lipgloss.Width(text))
			switch c.Kind {
			case doc.Numbers:
				least[j] = max(least[j], lipgloss.Width(text))
			case doc.Prose:
				least[j] = min(widths[j], leastProse)
			default:
				least[j] = min(widths[j], leastText)
			}
		}
	}
	if p.Columns() == 0 || squeeze(widths, least, p.Columns()) {
		p.grid(l.Columns, lines, widths)
	} else {
		p.list(lines[0], lines[1:])
	}
	p.say(terminal.Faint, l.More)
}

func cellText(c doc.Cell) string {
	text := c.Text
	if c.Low != "" && !c.Column.Terse {
		text += " [" + c.Low + ", " + c.High + "]"
	}
	for _, b := range c.Badges {
		text = detailed(text, b.Text)
	}
	if text = detailed(text, c.Detail); text == "" && c.Column.Kind == doc.Numbers {
		return absent
	}
	return text
}

// squeeze narrows the columns that have most to spare until all fit the window, and reports whether they do.
func squeeze(widths, least []int, window int) bool {
	excess := -window
	for _, width := range widths {
		excess += gap + width
	}
	for ; excess > 0; excess-- {
		roomiest := 0
		for j := range widths {
			if widths[j]-least[j] > widths[roomiest]-least[roomiest] {
				roomiest = j
			}
		}
		if widths[roomiest] <= least[roomiest] {
			return false
		}
		widths[roomiest]--
	}
	return true
}

// grid gives lipgloss the header as a first row, since it would cut a header short.
func (p printer) grid(columns []doc.Column, lines [][]string, widths []int) {
	for _, line := range lines {
		for j := range line {
			line[j] = terminal.Wrap(line[j], widths[j])
		}
	}
	left := lipgloss.NewStyle().PaddingLeft(gap)
	drawn := table.New().Rows(lines...).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).BorderColumn(false).
		StyleFunc(func(_, j int) lipgloss.Style {
			if columns[j].Kind == doc.Numbers {
				return left.Align(lipgloss.Right)
			}
			return left
		}).String()
	header := lipgloss.Height(lipgloss.JoinHorizontal(lipgloss.Top, lines[0]...))
	for i, line := range strings.Split(drawn, "\n") {
		if line = strings.TrimRight(line, " "); i < header {
			line = p.Paint(terminal.Faint, line)
		}
		p.Raw(line + "\n")
	}
}

// list writes each row's first cell, and under it the others with their headings, as many to a line as fit.
func (p printer) list(header []string, rows [][]string) {
	const indent = "    "
	for _, row := range rows {
		p.Hang(indent[:gap], terminal.Plain, row[0])
		var lines []string
		for j, text := range row {
			if j == 0 || slices.Contains([]string{"", absent}, text) {
				continue
			}
			text = header[j] + ": " + text
			if n := len(lines) - 1; n >= 0 && lipgloss.Width(indent+lines[n]+"; "+text) <= p.Columns() {
				lines[n] += "; " + text
			} else {
				lines = append(lines, text)
			}
		}
		for _, line := range lines {
			p.Hang(indent, terminal.Plain, line)
		}
	}
}
