package input

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hone/internal/fault"
)

// maxTitleRows is how far down a table its header is looked for.
const maxTitleRows = 100

// header is the row that names a table's columns.
type header struct {
	names []string
	above int // lines before it
	found int // of the layout's columns

	sheet     string // of a workbook
	delimiter rune   // of text
	offset    int    // bytes of text before it
}

// consider takes a row for the header if it has more of the layout's columns, or as many and more cells.
func (h *header) consider(row header, l Layout) {
	row.found = row.count(l)
	if row.found > h.found || row.found == h.found && filled(row.names) > filled(h.names) {
		*h = row
	}
}

func (h header) count(l Layout) int {
	return len(l.Columns) - len(h.lacks(l.Columns)) + len(l.Optional) - len(h.lacks(l.Optional))
}

// isWhole reports whether no later row can be a better header: it has all the columns or, of none, several cells.
func (h header) isWhole(l Layout) bool {
	return h.found == len(l.Columns)+len(l.Optional) && (h.found > 0 || filled(h.names) > 1)
}

// fits reports whether the rows below can be read.
func (h header) fits(l Layout) bool {
	return h.names != nil && len(h.lacks(l.Columns)) == 0 && (len(l.Optional) == 0 || h.found+filled(h.names) > 1)
}

func (h header) lacks(columns []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
		for alias := range strings.SplitSeq(column, "|") {
			if HasName(h.names, alias) {
				return true
			}
		}
		return false
	})
}

func (h header) explain(name string, l Layout) error {
	lacking := h.lacks(l.Columns)
	if len(lacking) == 0 {
		lacking = h.lacks(l.Optional)
	}
	for i, column := range lacking {
		lacking[i], _, _ = strings.Cut(column, "|")
	}
	switch {
	case len(lacking) == 0:
		return fault.Misusef("%s is neither JSON nor a table with a header", name)
	case h.found == 0:
		return fault.Misusef("%s is neither JSON nor a table whose header has %s", name, strings.Join(lacking, ", "))
	}
	at := &origin{file: name, sheet: h.sheet, line: h.above + 1, number: h.above + 1}
	return Record{at: at}.Errorf("the header has no column %s", strings.Join(lacking, " and no column "))
}

// trim drops the blank names at the end: a cell under a trailing comma is as much a sign of a shifted row as one
// beyond it.
func (h *header) trim() {
	for strings.TrimSpace(h.names[len(h.names)-1]) == "" {
		h.names = h.names[:len(h.names)-1]
	}
}

// holdsData is false for an empty row, a closing Markdown fence, and the header, which comes again where files
// were joined.
func (h header) holdsData(cells []string) bool {
	isHeader := slices.EqualFunc(cells[:min(len(cells), len(h.names))], h.names, func(cell, name string) bool {
		return sameName(strings.TrimPrefix(cell, "\ufeff"), name)
	})
	return !isHeader && filled(cells) > 0 && !slices.Equal(cells, []string{"```"})
}

func (h header) record(at *origin, cells []string) Record {
	row := Record{at: at, value: value{kind: gjson.JSON}, fields: make([]field, 0, len(h.names))}
	for i, cell := range cells {
		switch named := len(h.names); {
		case i < named:
			row.fields = append(row.fields, field{strings.TrimSpace(h.names[i]), value{kind: gjson.String, text: cell}})
		case strings.TrimSpace(cell) != "":
			row.err = fault.WithHint(row.Errorf("has %d cells, but the header has %d", len(cells), named),
				"put a cell that holds "+quote(string(h.delimiter))+" in quotes")
			return row
		}
	}
	return row
}

func filled(cells []string) int {
	n := 0
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}
