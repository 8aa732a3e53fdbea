package terminal

import "strings"

// Error writes what went wrong, and each line of hint as a thing to do next.
// Nothing is wrapped, since it may hold a path or a command.
func (p *Printer) Error(err error, hint string) {
	p.write(p.paint(Bad, "hone: error:") + " " + strings.ReplaceAll(clean(strings.TrimSpace(err.Error())), "\n", "\n    ") + "\n")
	for line := range strings.SplitSeq(clean(strings.TrimSpace(hint)), "\n") {
		p.write(p.paint(Strong, "hone: hint:") + " " + line + "\n")
	}
}
