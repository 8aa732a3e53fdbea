// Package jsonl writes hone's own JSON Lines files, and reads them back. Users' files go through package input.
package jsonl

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	fastjson "github.com/segmentio/encoding/json" // for reading only: it writes a Duration as text
)

// NewEncoder returns an encoder of one value to a line, which leaves <, > and & as they are.
func NewEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// Write writes a line for each value.
func Write[T any](w io.Writer, values iter.Seq[T]) error {
	encoder := NewEncoder(w)
	for value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return nil
}

// Read streams the values in the file at path. An error ends the sequence.
func Read[T any](path string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		file, err := os.Open(path)
		if err != nil {
			yield(zero, err)
			return
		}
		defer file.Close()
		for decoder := fastjson.NewDecoder(file); ; {
			var value T
			if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(zero, fmt.Errorf("read %s: %w", path, err))
				return
			}
			if !yield(value, nil) {
				return
			}
		}
	}
}
