package input

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"hone/internal/fault"
)

// workbookOf returns an xlsx file whose sheet has these rows, after edit has had it.
func workbookOf(t testing.TB, edit func(*excelize.File) error, rows ...[]any) string {
	t.Helper()
	file := excelize.NewFile()
	for i, row := range rows {
		if err := file.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	var err error
	if edit != nil {
		err = edit(file)
	}
	var out bytes.Buffer
	if err := cmp.Or(err, file.Write(&out)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var scoreRows = [][]any{{"Name", "Judge score"}, {"Zoë", 0.5}, {"李", -2}}

func TestWorkbooksReadLikeCSV(t *testing.T) {
	formatted := func(style excelize.Style) func(*excelize.File) error {
		return func(f *excelize.File) error {
			id, err := f.NewStyle(&style)
			return cmp.Or(err, f.SetColStyle("Sheet1", "B", id))
		}
	}
	sheet := func(f *excelize.File, name string, rows ...[]any) error {
		_, err := f.NewSheet(name)
		for i, row := range rows {
			err = cmp.Or(err, f.SetSheetRow(name, fmt.Sprint("A", i+1), &row))
		}
		return err
	}
	for name, content := range map[string]string{
		"plain":      workbookOf(t, nil, scoreRows...),
		"gzipped":    gzipped(workbookOf(t, nil, scoreRows...)),
		"rounded":    workbookOf(t, formatted(excelize.Style{CustomNumFmt: new(`0" pts";[Red](0)`)}), scoreRows...),
		"percentage": workbookOf(t, formatted(excelize.Style{NumFmt: 9}), scoreRows...),
		"titled": workbookOf(t, nil,
			[]any{"Scores"}, nil, []any{nil, "who", "judge_score"}, []any{nil, "Zoë", "0,5", nil, "a note"}, nil,
			[]any{nil, "李", -2}),
		"several sheets": workbookOf(t, func(f *excelize.File) error {
			return cmp.Or(sheet(f, "a", scoreRows[:2]...), sheet(f, "old", scoreRows...),
				f.SetSheetVisible("old", false), sheet(f, "b", scoreRows[0], scoreRows[2]))
		}, []any{"Fill in the other sheets."}),
	} {
		if got, err := readScores(saved(t, "a.xlsx", content)); got != wantScores || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestMergedCellsFillTheirRows(t *testing.T) {
	content := workbookOf(t, func(f *excelize.File) error { return f.MergeCell("Sheet1", "B2", "B3") },
		scoreRows[0], scoreRows[1], []any{"Al"}, []any{"Bo"})
	got, err := readScores(saved(t, "a.xlsx", content))
	if got != "Zoë=0.5 Al=0.5" ||
		!strings.Contains(fmt.Sprint(err), `row 4 of sheet "Sheet1": judge_score is missing`) {
		t.Errorf("got %q, %v", got, err)
	}
}

// withSheet returns a workbook whose sheet's part is what write adds to the archive.
func withSheet(t testing.TB, write func(archive *zip.Writer, name string) error) string {
	t.Helper()
	const name = "xl/worksheets/sheet1.xml"
	plain := workbookOf(t, nil, scoreRows...)
	from, err := zip.NewReader(strings.NewReader(plain), int64(len(plain)))
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range from.File {
		if part.Name != name {
			err = cmp.Or(err, archive.Copy(part))
		}
	}
	if err := cmp.Or(err, write(archive, name), archive.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func withRows(t testing.TB, rows string) string {
	return withSheet(t, func(archive *zip.Writer, name string) error {
		part, _ := archive.Create(name)
		_, err := io.WriteString(part, `<worksheet><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>`+
			rows+`</sheetData></worksheet>`)
		return err
	})
}

func TestBadWorkbooksAreRefusedAtOnce(t *testing.T) {
	stating := func(size uint64) string {
		return withSheet(t, func(archive *zip.Writer, name string) error {
			_, err := archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size})
			return err
		})
	}
	var document bytes.Buffer
	archive := zip.NewWriter(&document)
	_, _ = archive.Create("word/document.xml")
	_ = archive.Close()
	for want, content := range map[string]string{
		"unzips to more than 256 MiB":   stating(1 << 40),
		"more than 500 times its size":  withRows(t, strings.Repeat(" ", 8<<20)),
		"damaged or unfinished":         stating(100),
		"XML syntax error":              withRows(t, "<row><c><v>1 & 2</v></c></row>"),
		"zip archive or an Office":      document.String(),
		"or one with a password":        oldOfficeMagic,
		"header has no column judge_sc": workbookOf(t, nil, []any{"name", "score"}),
	} {
		before := allocated()
		_, err := readScores(saved(t, "a.xlsx", content))
		if took := allocated() - before; !fault.IsMisuse(err) || !strings.Contains(err.Error(), want) || took > 4<<20 {
			t.Errorf("got %v after %d MiB, want %s", err, took>>20, want)
		}
	}
}

func BenchmarkWorkbook(b *testing.B) {
	for _, n := range []int{5000, 50_000} {
		rows := [][]any{scoreRows[0]}
		for i := range n {
			rows = append(rows, []any{fmt.Sprint(i, strings.Repeat(" some words", 20)), i})
		}
		path := saved(b, "a.xlsx", workbookOf(b, nil, rows...))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := readScores(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
