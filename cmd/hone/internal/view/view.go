// Package view shows what only the command has to show: errors, JSON, the state of a run and its live progress.
package view

import (
	"io"

	"hone/internal/terminal"
)

// Printer writes to one stream. It is not safe for concurrent use.
type Printer struct{ *terminal.Printer }

// New returns a Printer that wraps and colours its text when out is a terminal.
func New(out io.Writer) *Printer { return &Printer{terminal.New(out)} }

// WriteFile gives out a file's exact bytes, unless out is a terminal, on which they could act.
func WriteFile(out io.Writer, write func(io.Writer) error) error {
	return terminal.WriteFile(out, write)
}
