package input

import (
	"bufio"
	"bytes"
	"errors"
	"iter"
	"regexp"
)

// Table is [Layout.Records] for a file that needs no more layout than its [Layout.Columns], if any.
func Table(path string, columns ...string) iter.Seq2[Record, error] {
	return Layout{Columns: columns}.Records(path)
}

// Layout says where in a file its records are.
type Layout struct {
	// Columns are those that the header of a table must have; rows above it are skipped.
	// A column with several names is written "id|prompt_id".
	Columns []string
	// Optional are further columns by which the header is known, although it may lack them.
	Optional []string
	// Lists are the fields under which a top-level JSON object may wrap the records, such as the
	// "entry" of a FHIR Bundle or, one level down, "metadata.examples". Such a list is streamed.
	// With any columns, a list counts only if its first object has one of them.
	Lists []string
	// Skip are the lists of a top-level object that are passed over, whatever their size.
	Skip []string
	// Wrapper, when set, is given an object that wrapped records, after them and with its lists emptied.
	Wrapper func(Record)
}

// errStopped unwinds a reader whose caller wants no more records.
var errStopped = errors.New("stopped")

// emitter takes a record. An error from it ends the reading.
type emitter func(Record) error

// Records streams the records of the file at path: the objects of JSON Lines or of a JSON array,
// a lone object, the same in YAML, or the rows of Parquet, xlsx, CSV or TSV. An empty file has none.
// An error ends the sequence.
func (l Layout) Records(path string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		err := l.read(path, func(r Record) error {
			if r.err != nil {
				return r.err
			}
			if !yield(r, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Record{}, err)
		}
	}
}

func (l Layout) read(path string, emit emitter) error {
	src, err := openSource(path)
	if err != nil {
		return err
	}
	defer src.Close()
	switch {
	case src.startsWith("PAR1"):
		return readParquet(src, emit)
	case src.startsWith(zipMagic):
		return l.readWorkbook(src, emit)
	}
	return l.readText(src, emit)
}

func (l Layout) readText(src *source, emit emitter) error {
	text := bufio.NewReaderSize(src.text(), bufferSize)
	head, _ := text.Peek(bufferSize) // an error comes again, in its place, when the text is read
	if isJSON(src.name, head) {
		return l.readJSON(src.name, text, emit)
	}
	if extension := Extension(src.name); extension == ".yaml" || extension == ".yml" {
		return l.readYAML(src.name, text, emit)
	}
	return l.readCSV(src.name, text, emit)
}

var preamble = regexp.MustCompile("^(\\s*(#|//|```)[^\r\n]*[\r\n])*")

// isJSON goes by the content where that is plain, since files are often misnamed.
func isJSON(name string, head []byte) bool {
	head = bytes.TrimSpace(head[len(preamble.Find(head)):])
	inList, isList := bytes.CutPrefix(head, []byte("["))
	if len(head) == 0 || bytes.HasPrefix(bytes.TrimSpace(inList), []byte("{")) {
		return true
	}
	return NamedJSON(name) || isList && Extension(name) != ".csv" && Extension(name) != ".tsv"
}
