package input

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

var pythonWords = [][2]string{{"True", "true"}, {"False", "false"}, {"None", "null"}, {"NaN", "null"}, {"nan", "null"}}

// mend rewrites near-JSON whose meaning is plain: the NaN that Python writes for a missing value,
// Python's own literals as pandas leaves them in a CSV cell, trailing commas and line comments.
// It keeps every line where it is.
func mend(text string) string {
	var mended strings.Builder
	mended.Grow(len(text))
	for text != "" {
		token, size := mendToken(text)
		mended.WriteString(token)
		text = text[size:]
	}
	return mended.String()
}

// mender is [mend] for a stream.
type mender struct {
	text   io.Reader
	mended []byte
	rest   string // tokens that may go on in what is yet to be read
	err    error
}

func (m *mender) Read(p []byte) (int, error) {
	for len(m.mended) == 0 && m.err == nil {
		if len(m.rest) > maxRecordBytes {
			return 0, errTooLarge
		}
		more := make([]byte, max(bufferSize, min(len(m.rest), maxRecordBytes-len(m.rest))))
		n, err := io.ReadFull(m.text, more)
		if m.rest, m.err = m.rest+string(more[:n]), err; errors.Is(err, io.ErrUnexpectedEOF) {
			m.err = io.EOF
		}
		for m.mended = more[:0]; m.rest != ""; {
			token, size := mendToken(m.rest)
			if m.err == nil && len(m.rest)-size < len("False") {
				break
			}
			m.mended, m.rest = append(m.mended, token...), m.rest[size:]
		}
	}
	if len(m.mended) == 0 {
		return 0, m.err
	}
	n := copy(p, m.mended)
	m.mended = m.mended[n:]
	return n, nil
}

// mendToken returns what replaces the first size bytes of text. A token that text cuts short is all of it.
func mendToken(text string) (token string, size int) {
	switch text[0] {
	case '"', '\'':
		for size = 1; size < len(text); size++ {
			switch text[size] {
			case '\\':
				size++
			case '\n':
				return text[:size], size
			case text[0]:
				return mendString(text[:size+1]), size + 1
			}
		}
		return text, len(text)
	case ',':
		if next := strings.TrimLeft(text[1:], " \t\r\n"); next == "" {
			return text, len(text)
		} else if next[0] == ']' || next[0] == '}' {
			return "", 1
		}
	case '/':
		if strings.HasPrefix(text, "//") {
			comment, _, _ := strings.Cut(text, "\n")
			return "", len(comment)
		}
	}
	for _, word := range pythonWords {
		if strings.HasPrefix(text, word[0]) {
			return word[1], len(word[0])
		}
	}
	return text[:1], 1
}

// mendString turns a Python string into a JSON one. Anything else is left as it is.
func mendString(token string) string {
	if gjson.Valid(token) || strings.Contains(token, "\n") {
		return token
	}
	var text strings.Builder
	for rest := token[1 : len(token)-1]; rest != ""; {
		c, _, tail, err := strconv.UnquoteChar(rest, token[0])
		if err != nil {
			return token
		}
		text.WriteRune(c)
		rest = tail
	}
	return string(gjson.AppendJSONString(nil, text.String()))
}

// embeddedJSON returns the JSON that a cell's text spells, or "".
// The standard validator is used because it bounds nesting, as gjson's does not.
func embeddedJSON(text string) string {
	if json.Valid([]byte(text)) {
		return text
	}
	if text = mend(text); json.Valid([]byte(text)) {
		return text
	}
	return ""
}
