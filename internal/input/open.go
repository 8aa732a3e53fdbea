// Package input is the one place where a user's file becomes text or records.
//
// It streams JSON Lines, JSON arrays, YAML, CSV, TSV, xlsx and Parquet, plain or gzipped,
// from a file or standard input.
//
// A [Record] gives lenient access to its fields, so that a file as people really
// save it reads like a clean one. Every error is a [fault.Misuse] that names the file and,
// where there is one, the record and the field.
package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hone/internal/fault"
)

// Limits on one record. Input past any of them is refused without being read to its end.
const (
	maxRecordBytes = 32 << 20 // also the limit on a file read by ReadText
	maxDepth       = 64       // of nested lists and objects
	maxItems       = 100_000  // in one list or object inside a record
)

const bufferSize = 64 << 10

var (
	errTooLarge = fmt.Errorf("is larger than the limit of %d MiB", maxRecordBytes>>20)
	errNotText  = errors.New("is not UTF-8 text")
	errNUL      = fmt.Errorf("%w: it holds a NUL byte", errNotText)
)

// ReadText returns all the text of a small file, or of standard input for "-": unzipped, as UTF-8,
// with LF line ends and no byte-order mark.
func ReadText(path string) (string, error) {
	src, err := openSource(path)
	if err != nil {
		return "", err
	}
	defer src.Close()
	if src.startsWith(zipMagic) {
		return "", errOfficeFile(src.name)
	}
	return readAll(src.name, src.text())
}

func readAll(name string, from io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(from, maxRecordBytes+1))
	if err != nil {
		return "", err
	}
	if len(text) > maxRecordBytes {
		return "", fault.Misusef("%s %w", name, errTooLarge)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), nil
}

// source is the unzipped bytes of a file.
type source struct {
	*bufio.Reader
	name    string
	file    *os.File
	gzipped bool
}

func openSource(path string) (*source, error) {
	src := &source{name: Name(path), file: os.Stdin}
	if path != "-" {
		var err error
		if src.file, err = os.Open(path); err != nil {
			return nil, unreadable(path, err)
		}
	}
	src.Reader = bufio.NewReaderSize(src.file, bufferSize)
	_, err := src.Peek(1)
	if err == nil && src.startsWith("\x1f\x8b") {
		var unzipped io.Reader
		unzipped, err = gzip.NewReader(src.Reader)
		src.Reader, src.gzipped = bufio.NewReaderSize(unzipped, bufferSize), true
	}
	if err != nil && !errors.Is(err, io.EOF) {
		src.Close()
		return nil, unreadable(src.name, err)
	}
	if src.startsWith(oldOfficeMagic) {
		src.Close()
		return nil, fault.WithHint(fault.Misusef("%s is an old Office document, or one with a password", src.name),
			"save it as xlsx without a password, as CSV UTF-8 or as plain text")
	}
	return src, nil
}

const (
	zipMagic       = "PK\x03\x04"
	oldOfficeMagic = "\xd0\xcf\x11\xe0"
)

func errOfficeFile(name string) error {
	return fault.WithHint(fault.Misusef("%s is a zip archive or an Office document", name),
		"unpack it, or save it as CSV UTF-8 or plain text; a table may also be xlsx")
}

// seekable returns the source's own file or, for a stream, a private copy of up to limit bytes, which done removes.
// Parquet and zip keep their index at the end.
func (s *source) seekable(limit int64) (file *os.File, size int64, done func(), err error) {
	if info, err := s.file.Stat(); err == nil && info.Mode().IsRegular() && !s.gzipped {
		return s.file, info.Size(), func() {}, nil
	}
	copied, err := os.CreateTemp("", "hone-input-")
	if err != nil {
		return nil, 0, nil, err
	}
	done = func() { _, _ = copied.Close(), os.Remove(copied.Name()) }
	if size, err = io.Copy(copied, io.LimitReader(s, limit)); err == nil && size == limit {
		err = fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	if err != nil {
		done()
	}
	return copied, size, done, err
}

func (s *source) Close() error {
	if s.file == os.Stdin {
		return nil
	}
	return s.file.Close()
}

func (s *source) startsWith(magic string) bool {
	head, _ := s.Peek(len(magic))
	return string(head) == magic
}

// text fails at the first bytes that are neither UTF-8 nor UTF-16 with a byte-order mark.
func (s *source) text() io.Reader {
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	return &textReader{decoded: transform.NewReader(s, decoder), name: s.name, line: 1}
}

// textReader says where decoding failed. It keeps its error, which a look ahead would otherwise lose.
type textReader struct {
	decoded io.Reader
	name    string
	line    int
	err     error
}

func (t *textReader) Read(p []byte) (int, error) {
	if t.err != nil {
		return 0, t.err
	}
	n, err := t.decoded.Read(p)
	if nul := bytes.IndexByte(p[:n], 0); nul >= 0 {
		n, err = nul, errNUL
	}
	t.line += bytes.Count(p[:n], []byte{'\n'})
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		err = errNotText
	}
	switch {
	case err == nil || errors.Is(err, io.EOF):
		t.err = err
	case errors.Is(err, errNotText):
		t.err = fault.WithHint(fault.Misusef("%s: line %d %w", t.name, t.line, err),
			`save the file as UTF-8 (in Excel, as "CSV UTF-8")`)
	default:
		t.err = unreadable(t.name, err)
	}
	return n, t.err
}

func unreadable(name string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fault.Misusef("cannot read %s: the file is cut short", name)
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	return fault.Misusef("cannot read %s: %w", name, err)
}
