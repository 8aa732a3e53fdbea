package terminal

import (
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// Exported lists the files that were written.
func (p *Printer) Exported(paths []string) {
	for _, path := range paths {
		p.Verbatim("Wrote", path)
	}
}

// WriteFile gives out a file's exact bytes, unless out is a terminal, on which they could act.
func WriteFile(out io.Writer, write func(io.Writer) error) error {
	if file, isFile := out.(*os.File); !isFile || !term.IsTerminal(int(file.Fd())) {
		return write(out)
	}
	var text strings.Builder
	if err := write(&text); err != nil {
		return err
	}
	_, err := io.WriteString(out, clean(text.String()))
	return err
}
