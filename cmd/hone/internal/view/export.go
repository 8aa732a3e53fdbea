package view

import (
	"io"
	"strings"

	"hone/internal/terminal"
)

// Exported lists the files that were written.
func (p *Printer) Exported(paths []string) {
	for _, path := range paths {
		p.Verbatim("Wrote", path)
	}
}

// WriteFile gives out a file's exact bytes, unless out is a terminal, on which they could act.
func WriteFile(out io.Writer, write func(io.Writer) error) error {
	if !terminal.Is(out) {
		return write(out)
	}
	var text strings.Builder
	if err := write(&text); err != nil {
		return err
	}
	_, err := io.WriteString(out, terminal.Clean(text.String()))
	return err
}
