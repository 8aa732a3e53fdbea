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
	errTooDeep  = fmt.Errorf("is nested deeper than the limit of %d levels", maxDepth)
	errUnclosed = errors.New("is cut short: the record does not end")
)

// jsonReader cuts a stream into objects, so that memory is bounded by one record and not by the file.
// Neither encoding/json nor gjson can stop at a size limit or tell the line of a record.
type jsonReader struct {
	Layout
	name string
	text *bufio.Reader
	emit emitter

	line, records int
	object        []byte // the one being read
}

func (l Layout) readJSON(name string, text *bufio.Reader, emit emitter) error {
	j := jsonReader{Layout: l, name: name, text: text, emit: emit, line: 1}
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
// space, commas, comment lines, Markdown fences, and the byte-order marks of files that were joined.
func (j *jsonReader) next() (byte, error) {
	inComment := false
	for skipped := 0; skipped <= maxRecordBytes; skipped++ {
		c, err := j.text.ReadByte()
		switch {
		case err != nil:
			return 0, err
		case c == '\n':
			j.line++
			inComment = false
		case c == '#' || c == '/' && j.follows("/") || c == '`' && j.follows("``"):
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
	scan, outer := scanner{depth: 1}, wrapper{}
	if top && len(j.Lists)+len(j.Skip) > 0 {
		scan.pauseDepth = 3
	}
	for scan.depth > 0 {
		err := j.advance(&scan)
		if err == nil && scan.paused {
			err = j.enterField(&scan, &outer)
		}
		if err != nil {
			return j.explain(at, err)
		}
	}
	text := string(j.object)
	if !gjson.Valid(text) {
		if text = embeddedJSON(text); text == "" {
			return j.explain(at, errors.New("is not valid JSON"))
		}
	}
	record := newRecord(at, "", value{kind: gjson.JSON, raw: text})
	if !outer.heldRecords {
		j.records++
		return j.emit(record)
	}
	if j.Wrapper != nil {
		j.Wrapper(record)
	}
	return nil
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
	if len(j.object)+len(chunk) > maxRecordBytes {
		return errTooLarge
	}
	if cap(j.object)-len(j.object) < len(chunk) {
		// Append alone would copy a large one many times.
		j.object = slices.Grow(j.object, max(len(chunk), len(j.object)))
	}
	j.object = append(j.object, chunk...)
	j.line += bytes.Count(chunk, []byte{'\n'})
	if scan.depth > maxDepth {
		return errTooDeep
	}
	_, err := j.text.Discard(len(chunk))
	return err
}

// explain prefers a syntax error to what followed from it, such as a lost brace that swallowed the file.
func (j *jsonReader) explain(at *origin, err error) error {
	if fault.IsMisuse(err) || errors.Is(err, errStopped) {
		return err
	}
	text := mend(string(j.object[:min(len(j.object), bufferSize)]))
	invalid := json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage))
	syntax, ok := errors.AsType[*json.SyntaxError](invalid)
	if !ok || errors.Is(err, errTooDeep) {
		return Record{at: at}.Errorf("%w", err)
	}
	before := text[:syntax.Offset-1]
	return Record{at: at}.Errorf("is not valid JSON: %w, on line %d after %s",
		syntax, at.line+strings.Count(before, "\n"), quote(strings.ToValidUTF8(before[max(0, len(before)-30):], "")))
}
