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

func field(label, value string) terminal.Field { return terminal.Field{Label: label, Value: value} }
