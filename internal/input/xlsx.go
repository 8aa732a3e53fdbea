package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"

	"hone/internal/fault"
)

// workbook reads the rows of an xlsx file.
type workbook struct {
	Layout
	name   string
	file   *excelize.File
	merged map[string][]mergedCells // by sheet
	text   int                      // the bytes that its cells have come to
}

// readWorkbook reads every visible sheet that has a header with the layout's columns, or else the first with any.
func (l Layout) readWorkbook(src *source, emit emitter) error {
	w := &workbook{Layout: l, name: src.name}
	if err := w.open(src); err != nil {
		return err
	}
	defer w.file.Close()
	var tables []header
	var nearest header
	for _, sheet := range w.file.GetSheetList() {
		if visible, _ := w.file.GetSheetVisible(sheet); !visible {
			continue
		}
		h, err := w.findHeader(sheet)
		switch {
		case err != nil:
			return err
		case h.found > 0 && h.fits(l):
			tables = append(tables, h)
		case h.found > nearest.found || nearest.names == nil:
			nearest = h
		}
	}
	if len(tables) == 0 && nearest.names != nil {
		if tables = []header{nearest}; !nearest.fits(l) {
			return nearest.explain(w.name, l)
		}
	}
	for _, h := range tables {
		if err := w.readTable(h, emit); err != nil {
			return err
		}
	}
	return nil
}

func (w *workbook) open(src *source) error {
	zipped, size, done, err := src.seekable(maxWorkbookBytes)
	if err != nil {
		return unreadable(src.name, err)
	}
	defer done()
	if w.merged, err = checkWorkbook(zipped, size); err == nil {
		// Nothing goes to a temporary file, where a crash would leave it.
		err = guard(func() (err error) {
			w.file, err = excelize.OpenReader(io.NewSectionReader(zipped, 0, size), excelize.Options{
				UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes, ShortDatePattern: "yyyy-mm-dd",
			})
			return err
		})
	}
	if err != nil {
		return w.explain(err)
	}
	w.dropNumberFormats()
	return nil
}

func (w *workbook) explain(err error) error {
	switch {
	case errors.Is(err, errNoWorkbook):
		return errOfficeFile(w.name)
	case errors.Is(err, errLargeWorkbook):
		return fault.WithHint(fault.Misusef("%s %w", w.name, err), `save its sheet as "CSV UTF-8", which has no limit`)
	}
	return fault.Misusef("%s is a damaged or unfinished workbook: %w", w.name, err)
}

var (
	formatLiteral = regexp.MustCompile(`"[^"]*"|\[[^]]*]|\\.`)
	dateOrPercent = regexp.MustCompile(`(?i)[dmyh%]`)
)

// dropNumberFormats has numbers read as they are stored, where a format would show -2.5 as (3).
// Dates, times and percentages keep theirs.
func (w *workbook) dropNumberFormats() {
	styles := w.file.Styles
	if styles == nil || styles.CellXfs == nil {
		return
	}
	keep := map[int]bool{}
	for id := range 59 { // the built-in formats
		keep[id] = id == 9 || id == 10 || id >= 14 && id <= 36 || id >= 45 && id != 48 && id != 49
	}
	if styles.NumFmts != nil {
		for _, format := range styles.NumFmts.NumFmt {
			keep[format.NumFmtID] = dateOrPercent.MatchString(formatLiteral.ReplaceAllString(format.FormatCode, ""))
		}
	}
	for i, style := range styles.CellXfs.Xf {
		if style.NumFmtID == nil || !keep[*style.NumFmtID] {
			styles.CellXfs.Xf[i].NumFmtID = new(-1) // none, which is quicker than General
		}
	}
}

// findHeader returns no header for an empty sheet, or for one that explains the columns by listing them downwards.
func (w *workbook) findHeader(sheet string) (best header, err error) {
	var downwards header
	number := 0
	for cells, err := range w.rows(sheet) {
		if err != nil {
			return best, err
		}
		best.consider(header{names: cells, sheet: sheet, above: number}, w.Layout)
		if first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" }); first >= 0 {
			downwards.names = append(downwards.names, cells[first])
		}
		if number++; best.isWhole(w.Layout) || number == maxTitleRows {
			break
		}
	}
	if best.found == 1 && downwards.count(w.Layout) > 1 && best.above > 0 {
		return header{}, nil
	}
	return best, nil
}

func (w *workbook) readTable(h header, emit emitter) error {
	h.trim()
	line, number := 0, 0
	for cells, err := range w.rows(h.sheet) {
		if err != nil {
			return err
		}
		if line++; line <= h.above || !h.holdsData(cells) {
			continue
		}
		number++
		// A note beside the table has shifted nothing, as it would have in a CSV file.
		cells = append(cells, make([]string, max(0, len(h.names)-len(cells)))...)[:len(h.names)]
		if err := emit(h.record(&origin{file: w.name, sheet: h.sheet, line: line, number: number}, cells)); err != nil {
			return err
		}
	}
	return nil
}

// rows yields a sheet's rows, empty ones too. Cells that are merged downwards give their text to each row.
func (w *workbook) rows(sheet string) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		rows, err := w.file.Rows(sheet)
		merged, open := w.merged[sheet], map[int]mergedCells{} // by column
		for line := 1; err == nil && rows.Next(); line++ {
			var cells []string
			if err = guard(func() (err error) { cells, err = rows.Columns(); return err }); err != nil {
				break
			}
			for ; len(merged) > 0 && merged[0].first <= line; merged = merged[1:] {
				if m := merged[0]; m.column < len(cells) {
					m.text = cells[m.column]
					open[m.column] = m
				}
			}
			cells = fillMerged(cells, open, line)
			if err = w.count(cells); err == nil && !yield(cells, nil) {
				return
			}
		}
		if err = cmp.Or(err, rows.Error()); err != nil {
			yield(nil, w.explain(err))
		}
	}
}

// fillMerged leaves an empty row empty.
func fillMerged(cells []string, open map[int]mergedCells, line int) []string {
	if len(cells) == 0 {
		return nil
	}
	for column, m := range open {
		if line > m.last {
			delete(open, column)
			continue
		}
		cells = append(cells, make([]string, max(0, column+1-len(cells)))...)
		cells[column] = m.text
	}
	return cells
}

// count bounds what a small file can unfold to, with one long text that many cells share or with cells far apart.
func (w *workbook) count(cells []string) error {
	const cellBytes = 16
	for _, cell := range cells {
		w.text += cellBytes + len(cell)
	}
	if w.text > maxCellBytes {
		return fmt.Errorf("%w: its cells hold more than %d MiB", errLargeWorkbook, maxCellBytes>>20)
	}
	return nil
}
