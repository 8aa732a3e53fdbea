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

	"hone/internal/fault"
)

// maxDelimiters bounds the memory of a row, in which a cell takes far more than its one byte.
const maxDelimiters = 1_000_000

var errTooManyCells = fmt.Errorf("has more than the limit of %d delimiters", maxDelimiters)

func (l Layout) readCSV(name string, text *bufio.Reader, emit emitter) error {
	head, err := text.Peek(bufferSize)
	// Only the first line tells: Excel for Mac ends rows with CR, and breaks lines inside a cell with LF.
	firstLine, _, _ := bytes.Cut(head, []byte("\n"))
	crEndsLines := len(firstLine) == len(head) || bytes.ContainsRune(bytes.TrimRight(firstLine, "\r"), '\r')
	body := &rowReader{text: text, crEndsLines: crEndsLines}
	h := l.findHeader(string(body.unixLines(slices.Clone(head))))
	if !h.fits(l) {
		if fault.IsMisuse(err) {
			return err
		}
		return h.explain(name, l)
	}
	_, _ = text.Discard(h.offset)
	h.trim()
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

func newCSVReader(text io.Reader, delimiter rune) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace, rows.ReuseRecord = delimiter, -1, delimiter != '\t', true
	return rows
}

// findHeader returns the best row under any delimiter.
func (l Layout) findHeader(head string) (best header) {
	above, offset := 0, 0
	for line := range strings.Lines(head) {
		for _, delimiter := range ",;\t|" {
			names, _ := newCSVReader(strings.NewReader(line), delimiter).Read()
			best.consider(header{names: names, delimiter: delimiter, above: above, offset: offset}, l)
		}
		if above, offset = above+1, offset+len(line); best.isWhole(l) || above == maxTitleRows {
			break
		}
	}
	return best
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
