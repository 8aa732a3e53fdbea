package view

import (
	"strings"

	"hone/internal/terminal"
)

// Error writes what went wrong, and each line of hint as a thing to do next.
// Nothing is wrapped, since it may hold a path or a command.
func (p *Printer) Error(err error, hint string) {
	message := strings.ReplaceAll(terminal.Clean(strings.TrimSpace(err.Error())), "\n", "\n    ")
	p.Raw(p.Paint(terminal.Bad, "hone: error:") + " " + message + "\n")
	for line := range strings.SplitSeq(terminal.Clean(strings.TrimSpace(hint)), "\n") {
		p.Raw(p.Paint(terminal.Strong, "hone: hint:") + " " + line + "\n")
	}
}
