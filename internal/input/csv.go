package input

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hone/internal/fault"
)

const (
	// maxTitleRows is how far down a file its header is looked for.
	maxTitleRows = 100
	// maxDelimiters bounds the memory of a row, in which a cell takes far more than its one byte.
	maxDelimiters = 1_000_000
)

var errTooManyCells = fmt.Errorf("has more than the limit of %d delimiters", maxDelimiters)

// header is the row that names a table's columns.
type header struct {
	names     []string
	delimiter rune
	above     int // lines before it
	offset    int // bytes before it
	found     int // of the wanted columns
}

func readCSV(name string, text *bufio.Reader, columns []string, emit emitter) error {
	head, err := text.Peek(bufferSize)
	// Only the first line tells: Excel for Mac ends rows with CR, and breaks lines inside a cell with LF.
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	crEndsLines := len(firstLine) == len(head) || bytes.ContainsRune(bytes.TrimRight(firstLine, "\r"), '\r')
	body := &rowReader{text: text, crEndsLines: crEndsLines}
	h := findHeader(string(body.unixLines(slices.Clone(head))), columns)
	if h.names == nil || h.found < len(columns) {
		if fault.IsMisuse(err) {
			return err
		}
		return h.explain(name, columns)
	}
	_, _ = text.Discard(h.offset)
	// A cell under a header's trailing comma is as much a sign of a shifted row as one beyond it.
	for strings.TrimSpace(h.names[len(h.names)-1]) == "" {
		h.names = h.names[:len(h.names)-1]
	}
	body.delimiter = byte(h.delimiter)

	rows := newCSVReader(body, h.delimiter)
	for number := 1; ; {
		body.taken, body.cells = 0, 0
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		at := &origin{file: name, number: number, decimalComma: h.delimiter == ';'}
		if err != nil {
			return h.explainRow(at, err)
		}
		if !h.holdsData(cells) {
			continue
		}
		line, _ := rows.FieldPos(0)
		at.line = h.above + line
		if err := emit(h.record(at, cells)); err != nil {
			return err
		}
		number++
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

func newCSVReader(text io.Reader, delimiter rune) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace, rows.ReuseRecord = delimiter, -1, delimiter != '\t', true
	return rows
}

// findHeader returns the first row with all the columns or, when none are asked for, with several cells.
// Failing that, it returns the nearest.
func findHeader(head string, columns []string) header {
	var best header
	above, offset := 0, 0
	for line := range strings.Lines(head) {
		for _, delimiter := range ",;\t|" {
			names, _ := newCSVReader(strings.NewReader(line), delimiter).Read()
			h := header{names: names, delimiter: delimiter, above: above, offset: offset}
			h.found = len(columns) - len(h.lacks(columns))
			if h.found > best.found || h.found == best.found && filled(names) > filled(best.names) {
				best = h
			}
		}
		above, offset = above+1, offset+len(line)
		if best.found == len(columns) && (best.found > 0 || filled(best.names) > 1) || above == maxTitleRows {
			break
		}
	}
	return best
}

func (h header) lacks(columns []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
		for alias := range strings.SplitSeq(column, "|") {
			if slices.ContainsFunc(h.names, func(name string) bool { return sameName(name, alias) }) {
				return true
			}
		}
		return false
	})
}

func (h header) explain(name string, columns []string) error {
	lacking := h.lacks(columns)
	for i, column := range lacking {
		lacking[i], _, _ = strings.Cut(column, "|")
	}
	switch {
	case len(lacking) == 0:
		return fault.Misusef("%s is neither JSON nor a table with a header", name)
	case h.found == 0:
		return fault.Misusef("%s is neither JSON nor a table whose header has %s", name, strings.Join(lacking, ", "))
	}
	return fault.Misusef("%s: line %d: the header has no column %s",
		name, h.above+1, strings.Join(lacking, " and no column "))
}

func (h header) explainRow(at *origin, err error) error {
	if parse, ok := errors.AsType[*csv.ParseError](err); ok {
		at.line = h.above + parse.StartLine
		return fault.WithHint(Record{at: at}.Errorf("has a stray or unclosed quotation mark"),
			`put a cell that holds " in quotes, and write each " inside it twice`)
	}
	if errors.Is(err, errTooLarge) || errors.Is(err, errTooManyCells) {
		return Record{at: at}.Errorf("%w", err)
	}
	return err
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

// rowReader feeds encoding/csv, which has no limit on a row's size and does not end a line at a lone CR.
type rowReader struct {
	text         io.Reader
	crEndsLines  bool
	delimiter    byte
	taken, cells int // since the row began
}

func (r *rowReader) Read(p []byte) (int, error) {
	if r.taken > maxRecordBytes {
		return 0, errTooLarge
	}
	if r.cells > maxDelimiters {
		return 0, errTooManyCells
	}
	n, err := r.text.Read(p)
	r.cells += bytes.Count(p[:n], []byte{r.delimiter})
	r.taken += n
	r.unixLines(p[:n])
	return n, err
}

// unixLines changes text in place.
func (r *rowReader) unixLines(text []byte) []byte {
	if r.crEndsLines {
		for i, c := range text {
			if c == '\r' {
				text[i] = '\n'
			}
		}
	}
	return text
}
