package sheet

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

// Column describes a column of a sheet that people fill in.
type Column struct {
	Name    string
	Width   float64  // in characters
	Choices []string // offered in a list, if any
}

// IsWorkbook reports whether a file's name asks for xlsx.
func IsWorkbook(path string) bool { return strings.EqualFold(filepath.Ext(path), ".xlsx") }

// Write writes a small table in the form that the file's name asks for: xlsx, or else CSV.
// Its cells are those of [Writer.Row].
func Write(w io.Writer, name string, columns []Column, rows [][]any) error {
	header := make([]string, len(columns))
	for i, column := range columns {
		header[i] = column.Name
	}
	if IsWorkbook(name) {
		return writeWorkbook(w, header, columns, rows)
	}
	out := NewWriter(w, header...)
	for _, row := range rows {
		out.Row(row...)
	}
	return out.Flush()
}

// textFormat keeps a cell's text from becoming a formula, a number or a date, even when someone edits it.
const textFormat = 49

// escape matches text that xlsx would take for the code of a character.
var escape = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

func writeWorkbook(w io.Writer, header []string, columns []Column, rows [][]any) error {
	file := excelize.NewFile()
	defer file.Close()
	name, wrapped := file.GetSheetName(0), &excelize.Alignment{WrapText: true, Vertical: "top"}
	text, textErr := file.NewStyle(&excelize.Style{NumFmt: textFormat, Alignment: wrapped})
	bold, boldErr := file.NewStyle(&excelize.Style{NumFmt: textFormat, Font: &excelize.Font{Bold: true}})
	err := cmp.Or(textErr, boldErr,
		file.SetPanes(name, &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}))
	for i, column := range columns {
		letter, _ := excelize.ColumnNumberToName(i + 1)
		err = cmp.Or(err, file.SetColWidth(name, letter, letter, column.Width), file.SetColStyle(name, letter, text))
		if len(column.Choices) > 0 {
			list := excelize.NewDataValidation(true)
			list.Sqref = fmt.Sprintf("%s2:%[1]s%d", letter, len(rows)+1)
			err = cmp.Or(err, list.SetDropList(column.Choices), file.AddDataValidation(name, list))
		}
	}
	err = cmp.Or(err, file.SetSheetRow(name, "A1", &header), file.SetRowStyle(name, 1, 1, bold))
	for i, row := range rows {
		row = slices.Clone(row)
		for column, cell := range row {
			if text, isText := cell.(string); isText {
				text = escape.ReplaceAllString(text, "_x005F$0")
				if row[column] = text; len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
					return fmt.Errorf("row %d has a text too long for a cell", i+2) // the library would cut it
				}
			}
		}
		err = cmp.Or(err, file.SetSheetRow(name, fmt.Sprint("A", i+2), &row))
	}
	if err != nil {
		return err
	}
	return file.Write(w)
}
