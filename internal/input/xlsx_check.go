package input

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// The xlsx library holds a workbook's parts in memory, and takes a fault in a sheet's XML for the sheet's end.
// So this file checks their sizes and their XML first.

// Limits on a workbook.
const (
	maxWorkbookBytes = 256 << 20 // unzipped
	maxCellBytes     = 1 << 30   // with shared text counted for each cell that has it
	// maxInflation is the most that a part of more than 1 MiB may be compressed by. Deflate reaches 1,032.
	maxInflation = 500
	// maxElements bounds the XML that is held decoded: one row, and all that is outside rows.
	maxElements = 4_000_000
)

var (
	errNoWorkbook    = errors.New("is no workbook")
	errLargeWorkbook = errors.New("is past the limit for a workbook")
)

// mergedCells are the cells of one column, counted from 0, that are merged from the first to the last line.
type mergedCells struct {
	column, first, last int
	text                string
}

// workbookParts is what has been seen in a workbook's XML.
type workbookParts struct {
	elements int
	ids      map[string]string        // of the sheets, by their names
	files    map[string]string        // the parts' base names, by those ids
	merged   map[string][]mergedCells // by those base names
}

// checkWorkbook also returns each sheet's merged cells from the top down, which the library's stream leaves out.
func checkWorkbook(file io.ReaderAt, size int64) (map[string][]mergedCells, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, err
	}
	if err := checkSizes(archive); err != nil {
		return nil, err
	}
	parts := workbookParts{ids: map[string]string{}, files: map[string]string{}, merged: map[string][]mergedCells{}}
	for _, part := range archive.File {
		if extension := Extension(part.Name); extension == ".xml" || extension == ".rels" {
			if err := parts.read(part); err != nil {
				return nil, err
			}
		}
	}
	if len(parts.ids) == 0 {
		return nil, errNoWorkbook
	}
	merged := map[string][]mergedCells{}
	for sheet, id := range parts.ids {
		merged[sheet] = parts.merged[parts.files[id]]
		slices.SortFunc(merged[sheet], func(a, b mergedCells) int { return cmp.Compare(a.first, b.first) })
	}
	return merged, nil
}

// checkSizes can trust the sizes that an archive states, since archive/zip reads no more than those.
func checkSizes(archive *zip.Reader) error {
	var total uint64
	for _, part := range archive.File {
		size := part.UncompressedSize64
		if total += min(size, maxWorkbookBytes+1); total > maxWorkbookBytes {
			return fmt.Errorf("%w: it unzips to more than %d MiB", errLargeWorkbook, maxWorkbookBytes>>20)
		}
		if size > 1<<20 && size/maxInflation > part.CompressedSize64 {
			return fmt.Errorf("%w: it unzips to more than %d times its size", errLargeWorkbook, maxInflation)
		}
	}
	return nil
}

func (w *workbookParts) read(part *zip.File) error {
	name := path.Base(strings.ReplaceAll(part.Name, `\`, "/"))
	if strings.HasPrefix(part.Name, "customXml/") { // never read, and often UTF-16
		return nil
	}
	text, err := part.Open()
	if err != nil {
		return err
	}
	defer text.Close()
	for tokens, beforeRow := xml.NewDecoder(text), 0; ; {
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", quote(part.Name), err)
		}
		switch element := token.(type) {
		case xml.StartElement:
			if element.Name.Local == "row" {
				beforeRow = w.elements
			}
			if w.elements++; w.elements > maxElements {
				return fmt.Errorf("%w: it has more than %d texts, styles and the like", errLargeWorkbook, maxElements)
			}
			w.note(name, element)
		case xml.EndElement:
			if element.Name.Local == "row" {
				w.elements = beforeRow
			}
		}
	}
}

func (w *workbookParts) note(file string, element xml.StartElement) {
	attribute := func(name string) string {
		if i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
			return element.Attr[i].Value
		}
		return ""
	}
	switch kind := element.Name.Local; {
	case kind == "sheet" && file == "workbook.xml":
		w.ids[attribute("name")] = attribute("id")
	case kind == "Relationship" && file == "workbook.xml.rels":
		w.files[attribute("Id")] = path.Base(attribute("Target"))
	case kind == "mergeCell":
		from, to, _ := strings.Cut(attribute("ref"), ":")
		column, first, _ := excelize.CellNameToCoordinates(from)
		if _, last, _ := excelize.CellNameToCoordinates(to); first > 0 && last > first {
			w.merged[file] = append(w.merged[file], mergedCells{column: column - 1, first: first, last: last})
		}
	}
}
