// Package sheet writes CSV and xlsx files that are safe to open in a spreadsheet.
package sheet

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// byteOrderMark makes Excel read the file as UTF-8.
const byteOrderMark = "\ufeff"

// Writer writes rows of cells. An error stops all further writing, and Flush returns it.
type Writer struct {
	csv *csv.Writer
	err error
}

// NewWriter starts a file with its header.
func NewWriter(w io.Writer, header ...string) *Writer {
	sheet := &Writer{csv: csv.NewWriter(w)}
	_, sheet.err = io.WriteString(w, byteOrderMark)
	cells := make([]any, len(header))
	for i, name := range header {
		cells[i] = name
	}
	sheet.Row(cells...)
	return sheet
}

// Row writes one row. Numbers stay numbers, nil is an empty cell, and all else is text that no spreadsheet runs.
func (w *Writer) Row(cells ...any) {
	if w.err != nil {
		return
	}
	record := make([]string, len(cells))
	for i, cell := range cells {
		record[i] = format(cell)
	}
	w.err = w.csv.Write(record)
}

// Flush finishes the file.
func (w *Writer) Flush() error {
	if w.err != nil {
		return w.err
	}
	w.csv.Flush()
	return w.csv.Error()
}

func format(cell any) string {
	switch v := cell.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case *float64:
		if v == nil {
			return ""
		}
		return format(*v)
	case int, int64:
		return fmt.Sprint(v)
	}
	return asText(fmt.Sprint(cell))
}

// asText puts an apostrophe before a cell that a spreadsheet would run as a formula.
func asText(cell string) string {
	if strings.IndexAny(strings.TrimLeftFunc(cell, unicode.IsSpace), "=+-@＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}
