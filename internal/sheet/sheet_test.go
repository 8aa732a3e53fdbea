package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestFormulasStayTextAndNumbersStayNumbers(t *testing.T) {
	var out strings.Builder
	half := 0.5
	w := NewWriter(&out, "=head", "b")
	w.Row("=1+1", "+x", "-x", "@x", "\t=x", "＝x", "a=b", "")
	w.Row(-0.25, -3, 1e-7, &half, (*float64)(nil), nil, true, "two\nlines, \"quoted\"")
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	want := "\ufeff'=head,b\n'=1+1,'+x,'-x,'@x,'\t=x,'＝x,a=b,\n" +
		"-0.25,-3,0.0000001,0.5,,,true,\"two\nlines, \"\"quoted\"\"\"\n"
	if out.String() != want {
		t.Errorf("got  %q\nwant %q", out.String(), want)
	}
}

func TestFlushReportsAFailedWrite(t *testing.T) {
	reader, writer := io.Pipe()
	reader.Close()
	if err := NewWriter(writer, "a").Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestAWorkbookHoldsTextAsItIs(t *testing.T) {
	texts := []string{"=1+1", "007", "1/2", " é\n“x” <b>", "a\x01b", "_x0041_", "TRUE"}
	var rows [][]any
	for _, text := range texts {
		rows = append(rows, []any{text, nil})
	}
	var out bytes.Buffer
	columns := []Column{{Name: "text", Width: 9}, {Name: "met", Width: 9, Choices: []string{"yes", "no"}}}
	if err := Write(&out, "a.XLSX", columns, rows); err != nil {
		t.Fatal(err)
	}
	file, err := excelize.OpenReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range texts {
		cell := fmt.Sprint("A", i+2)
		got, _ := file.GetCellValue("Sheet1", cell)
		kind, _ := file.GetCellType("Sheet1", cell)
		if want = strings.ReplaceAll(want, "\x01", "\ufffd"); got != want || kind != excelize.CellTypeSharedString {
			t.Errorf("got %q of type %d, want %q", got, kind, want)
		}
	}
	if Write(io.Discard, "a.xlsx", columns, [][]any{{strings.Repeat("x", 40_000)}}) == nil {
		t.Error("a text was cut short")
	}
}
