package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"hone/internal/fault"
)

var (
	errTooDeep  = fmt.Errorf("is nested deeper than the limit of %d levels", MaxDepth)
	errUnclosed = errors.New("is cut short: the record does not end")
)

// jsonReader cuts a stream into objects, so that memory is bounded by one record and not by the file.
// Neither encoding/json nor gjson can stop at a size limit or tell the line of a record.
type jsonReader struct {
	name  string
	text  *bufio.Reader
	lists []string
	emit  emitter

	line, records int
	object        []byte // the one being read
}

func readJSON(name string, text *bufio.Reader, lists []string, emit emitter) error {
	j := jsonReader{name: name, text: text, lists: lists, emit: emit, line: 1}
	return j.readSequence(false)
}

// readSequence reads records to the end of the file or, inside a list, to its closing bracket.
func (j *jsonReader) readSequence(inList bool) error {
	for {
		c, err := j.next()
		switch {
		case errors.Is(err, io.EOF) && inList:
			return fault.Misusef("%s is cut short: its list has no closing ] after record %d", j.name, j.records)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case c == '{':
			err = j.readObject(!inList)
		case c == '[' && !inList:
			err = j.readSequence(true)
		case c == ']' && inList:
			return nil
		default:
			rest, _ := j.text.Peek(min(j.text.Buffered(), 200))
			found, _, _ := strings.Cut(string(append([]byte{c}, rest...)), "\n")
			err = fault.Misusef("%s: line %d: a record must be a JSON object, not %s", j.name, j.line, quote(found))
		}
		if err != nil {
			return err
		}
	}
}

// next returns the first byte after whatever may stand between records:
// space, commas, comment lines, and the byte-order marks of files that were joined.
func (j *jsonReader) next() (byte, error) {
	inComment := false
	for skipped := 0; skipped <= MaxRecordBytes; skipped++ {
		c, err := j.text.ReadByte()
		switch {
		case err != nil:
			return 0, err
		case c == '\n':
			j.line++
			inComment = false
		case c == '#' || c == '/' && j.follows("/"):
			inComment = true
		case c == "\ufeff"[0] && j.follows("\ufeff"[1:]):
			_, _ = j.text.Discard(2)
		case !inComment && c > ' ' && c != ',':
			return c, nil
		}
	}
	return 0, fault.Misusef("%s: line %d %w", j.name, j.line, errTooLarge)
}

func (j *jsonReader) follows(text string) bool {
	ahead, _ := j.text.Peek(len(text))
	return string(ahead) == text
}

// readObject reads the object whose opening brace was just taken. One at the top may be a wrapper.
func (j *jsonReader) readObject(top bool) error {
	at := &origin{file: j.name, line: j.line, number: j.records + 1}
	j.object = append(j.object[:0], '{')
	wraps := false
	for scan := (scanner{depth: 1, findLists: top && len(j.lists) > 0}); scan.depth > 0; {
		if err := j.advance(&scan); err != nil {
			return j.explain(at, err)
		}
		if scan.atList && j.opensRecords() {
			if err := j.readSequence(true); err != nil {
				return err
			}
			scan.depth, wraps, j.object = 1, true, j.object[:0]
		}
	}
	if wraps {
		return nil
	}
	text := string(j.object)
	if !gjson.Valid(text) {
		if text = embeddedJSON(text); text == "" {
			return j.explain(at, errors.New("is not valid JSON"))
		}
	}
	j.records++
	return j.emit(newRecord(at, "", value{kind: gjson.JSON, raw: text}))
}

// advance moves buffered text into the object, as far as the scanner will go.
func (j *jsonReader) advance(scan *scanner) error {
	if _, err := j.text.Peek(1); errors.Is(err, io.EOF) {
		return errUnclosed
	} else if err != nil {
		return err
	}
	chunk, _ := j.text.Peek(j.text.Buffered())
	chunk = chunk[:scan.scan(chunk)]
	if len(j.object)+len(chunk) > MaxRecordBytes {
		return errTooLarge
	}
	if cap(j.object)-len(j.object) < len(chunk) {
		j.object = slices.Grow(j.object, max(len(chunk), len(j.object))) // append alone would copy a large one many times
	}
	j.object = append(j.object, chunk...)
	j.line += bytes.Count(chunk, []byte{'\n'})
	if scan.depth > MaxDepth {
		return errTooDeep
	}
	_, err := j.text.Discard(len(chunk))
	return err
}

// opensRecords reports whether the list just opened is a wrapper's: it has one of the names, and holds objects.
func (j *jsonReader) opensRecords() bool {
	name := bytes.TrimRight(j.object, "[:\" \t\r\n")
	name = name[bytes.LastIndexByte(name, '"')+1:]
	if !slices.ContainsFunc(j.lists, func(list string) bool { return sameName(list, string(name)) }) {
		return false
	}
	ahead, _ := j.text.Peek(256)
	return bytes.HasPrefix(bytes.TrimSpace(ahead), []byte("{"))
}

// explain prefers a syntax error to what followed from it, such as a lost brace that swallowed the file.
func (j *jsonReader) explain(at *origin, err error) error {
	if fault.IsMisuse(err) {
		return err
	}
	text := mend(string(j.object[:min(len(j.object), bufferSize)]))
	syntax, ok := errors.AsType[*json.SyntaxError](json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)))
	if !ok || errors.Is(err, errTooDeep) {
		return Record{at: at}.Errorf("%w", err)
	}
	before := text[:syntax.Offset-1]
	return Record{at: at}.Errorf("is not valid JSON: %w, on line %d after %s",
		syntax, at.line+strings.Count(before, "\n"), quote(strings.ToValidUTF8(before[max(0, len(before)-30):], "")))
}

// scanner follows the nesting of JSON text across chunks. It does not validate.
type scanner struct {
	depth             int
	inString, escaped bool
	findLists         bool // stop where a field of the outermost object opens a list
	atList            bool
}

// scan returns how much of chunk it took: all of it, unless the object ends, nests too deep or opens a list.
func (s *scanner) scan(chunk []byte) int {
	s.atList = false
	for i := 0; i < len(chunk); i++ {
		if s.inString {
			i += s.scanString(chunk[i:])
			continue
		}
		switch c := chunk[i]; c {
		case '"':
			s.inString = true
		case '{', '[':
			s.depth++
			s.atList = s.findLists && c == '[' && s.depth == 2
			if s.atList || s.depth > MaxDepth {
				return i + 1
			}
		case '}', ']':
			if s.depth--; s.depth == 0 {
				return i + 1
			}
		}
	}
	return len(chunk)
}

// scanString returns the index of the last byte that it took: the next quote, or the end of the chunk.
func (s *scanner) scanString(chunk []byte) int {
	if s.escaped {
		s.escaped = false
		return 0
	}
	end := bytes.IndexByte(chunk, '"')
	if end < 0 {
		s.escaped = endsInEscape(chunk)
		return len(chunk) - 1
	}
	s.inString = endsInEscape(chunk[:end])
	return end
}

func endsInEscape(text []byte) bool { return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1 }
