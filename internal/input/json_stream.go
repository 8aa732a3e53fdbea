package input

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// lenientJSON allows half a surrogate pair, and a name that comes twice: [Record.Get] checks that its values agree.
var lenientJSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// jsonStream lends a text to [jsontext.Decoder] one value at a time. That bounds a value's size, keeps count of lines,
// and leaves what stands between values to the caller.
type jsonStream struct {
	text    *bufio.Reader
	line    int
	mending bool // text goes through a mender, as it does from the first syntax error on

	decoder jsontext.Decoder
	taken   []byte // the value's text
	ends    []int  // of its first bracket, and of each name and value one level down
	given   int    // how much of it the decoder has
	peeked  int    // how much of its end is still in text
	failed  error  // of reading
}

// Read implements [io.Reader] for the decoder.
func (s *jsonStream) Read(p []byte) (int, error) {
	if s.given == len(s.taken) {
		_, _ = s.text.Discard(s.peeked)
		if s.peeked = 0; len(s.taken) > maxRecordBytes {
			s.failed = errTooLarge
		} else {
			_, s.failed = s.text.Peek(1)
		}
		if s.failed != nil {
			return 0, s.failed
		}
		// What is read past the value's end is read again, so take little more than the value has so far.
		chunk, _ := s.text.Peek(min(s.text.Buffered(), len(p), 512+len(s.taken)))
		if cap(s.taken)-len(s.taken) < len(chunk) {
			s.taken = slices.Grow(s.taken, 512+len(s.taken)) // append alone would copy a large one many times
		}
		s.taken, s.peeked = append(s.taken, chunk...), len(chunk)
	}
	n := copy(p, s.taken[s.given:])
	s.given += n
	return n, nil
}

// decode reads one value into taken, as if opening came first. It stops early, just inside the bracket, at a list
// one or two levels down whose path pause accepts, and returns that path.
func (s *jsonStream) decode(opening string, pause func(path string) bool) (path string, err error) {
	s.taken, s.given, s.peeked, s.failed = append(s.taken[:0], opening...), 0, 0, nil
	s.ends = s.ends[:0]
	s.decoder.Reset(s, lenientJSON)
	path, err = s.readTokens(pause)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && s.failed == nil {
		if s.mending {
			return "", s.explain(syntax)
		}
		again := bytes.NewReader(slices.Clone(s.taken[len(opening) : len(s.taken)-s.peeked]))
		s.text, s.mending = bufio.NewReaderSize(&mender{text: io.MultiReader(again, s.text)}, bufferSize), true
		return s.decode(opening, pause)
	}
	if err != nil {
		return "", cmp.Or(s.failed, err)
	}
	end := int(s.decoder.InputOffset())
	_, _ = s.text.Discard(s.peeked - (len(s.taken) - end))
	s.taken = s.taken[:end]
	s.line += bytes.Count(s.taken, []byte{'\n'})
	return path, nil
}

func (s *jsonStream) readTokens(pause func(path string) bool) (path string, err error) {
	for {
		token, err := s.decoder.ReadToken()
		switch depth := s.decoder.StackDepth(); {
		case err != nil || depth == 0:
			return "", err
		case depth == 1 && len(s.ends) <= 2*maxItems+1:
			s.ends = append(s.ends, int(s.decoder.InputOffset()))
		case depth > maxDepth:
			return "", errTooDeep
		case depth > 1 && depth <= 3 && pause != nil && token.Kind() == '[':
			if path := strings.ReplaceAll(string(s.decoder.StackPointer()[1:]), "/", "."); pause(path) {
				return path, nil
			}
		}
	}
}

// record returns the object that has just been read, whose text is given. It spares a second pass over one that was
// read without a pause.
func (s *jsonStream) record(at *origin, text string, paused bool) Record {
	object := value{kind: gjson.JSON, raw: text}
	if paused || len(s.ends) > 2*maxItems+1 {
		return newRecord(at, "", object)
	}
	piece := func(i int) value {
		start := s.ends[i]
		for text[start] <= ' ' || text[start] == ',' || text[start] == ':' {
			start++
		}
		switch raw := text[start:s.ends[i+1]]; {
		case raw[0] == '"' && !strings.Contains(raw, `\`):
			return value{gjson.String, raw, raw[1 : len(raw)-1]}
		case raw[0] == '-' || raw[0] >= '0' && raw[0] <= '9':
			return value{kind: gjson.Number, raw: raw}
		default:
			return valueOf(gjson.Parse(raw))
		}
	}
	fields := make([]field, len(s.ends)/2)
	for i := range fields {
		fields[i] = field{piece(2 * i).text, piece(2*i + 1)}
	}
	return Record{at: at, value: object, fields: fields}
}

// opening returns JSON that brings a new decoder to where this one has paused.
func (s *jsonStream) opening() string {
	if s.decoder.StackDepth() != 3 {
		return `{"":[`
	}
	return "{" + string(gjson.AppendJSONString(nil, s.decoder.StackPointer().Parent().LastToken())) + `:{"":[`
}

func (s *jsonStream) explain(syntax *jsontext.SyntacticError) error {
	before := s.taken[:min(int(syntax.ByteOffset), len(s.taken))]
	return fmt.Errorf("is not valid JSON: %w, on line %d after %s", syntax.Err,
		s.line+bytes.Count(before, []byte{'\n'}),
		quote(strings.ToValidUTF8(string(before[max(0, len(before)-30):]), "")))
}
