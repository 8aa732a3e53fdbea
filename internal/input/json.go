package input

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"strings"

	"hone/internal/fault"
)

var (
	errTooDeep  = fmt.Errorf("is nested deeper than the limit of %d levels", maxDepth)
	errUnclosed = errors.New("is cut short: the record does not end")
)

// jsonReader cuts a stream into records, so that memory is bounded by one record and not by the file.
type jsonReader struct {
	Layout
	jsonStream
	name    string
	emit    emitter
	records int
}

func (l Layout) readJSON(name string, text *bufio.Reader, emit emitter) error {
	j := &jsonReader{Layout: l, text: text, line: 1, name: name, emit: emit}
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
			_ = j.text.UnreadByte()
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
		case errors.Is(err, errTooLarge):
			skipped = maxRecordBytes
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

// readObject reads the object that comes next. One at the top may be a wrapper:
// its lists that the layout names are streamed or skipped, and left empty.
func (j *jsonReader) readObject(top bool) error {
	at := &origin{file: j.name, line: j.line, number: j.records + 1}
	var pause func(path string) bool
	if top && len(j.Lists)+len(j.Skip) > 0 {
		pause = func(path string) bool { return HasName(j.Skip, path) || HasName(j.Lists, path) }
	}
	var object strings.Builder
	opening, wrapped := "", false
	for {
		path, err := j.decode(opening, pause)
		if object.Write(j.taken[len(opening):]); err == nil && object.Len() > maxRecordBytes {
			err = errTooLarge
		}
		if err == nil && path == "" {
			break
		}
		if opening = j.opening(); err == nil && (HasName(j.Skip, path) || j.recordsFollow()) {
			if HasName(j.Skip, path) {
				err = j.skipList()
			} else {
				err, wrapped = j.readSequence(true), true
			}
			object.WriteByte(']')
			opening += "]"
		}
		if err != nil {
			return explainJSON(at, err)
		}
	}
	record := j.record(at, object.String(), opening != "")
	if !wrapped {
		j.records++
		return j.emit(record)
	}
	if j.Wrapper != nil {
		j.Wrapper(record)
	}
	return nil
}

// recordsFollow tells a wrapper's list from a field of an ordinary record that happens to have its name.
func (j *jsonReader) recordsFollow() bool {
	ahead, _ := j.text.Peek(bufferSize)
	isObject := bytes.HasPrefix(bytes.TrimSpace(ahead), []byte("{"))
	if !isObject || len(j.Columns)+len(j.Optional) == 0 {
		return isObject
	}
	var first header
	tokens := jsontext.NewDecoder(bytes.NewReader(ahead), lenientJSON)
	for _, err := tokens.ReadToken(); err == nil && tokens.PeekKind() == '"'; err = tokens.SkipValue() {
		name, _ := tokens.ReadToken()
		first.names = append(first.names, name.String())
	}
	return first.count(j.Layout) > 0
}

func (j *jsonReader) skipList() error {
	for {
		c, err := j.next()
		if err != nil || c == ']' {
			return err
		}
		_ = j.text.UnreadByte()
		if _, err := j.decode("", nil); err != nil {
			return err
		}
	}
}

func explainJSON(at *origin, err error) error {
	switch {
	case fault.IsMisuse(err) || errors.Is(err, errStopped):
		return err
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = errUnclosed
	}
	return Record{at: at}.Errorf("%w", err)
}
