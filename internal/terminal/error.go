package terminal

import "strings"

// Error writes what went wrong and what to do next. Nothing is wrapped, since it may hold a path or a command.
func (p *Printer) Error(err error, hints ...string) {
	p.labelled(Bad, "hone: error:", err.Error())
	for _, hint := range hints {
		p.Hint(hint)
	}
}

// Hint writes what the user can do next.
func (p *Printer) Hint(hint string) { p.labelled(Strong, "hone: hint:", hint) }

func (p *Printer) labelled(tone Tone, label, text string) {
	p.write(p.paint(tone, label) + " " + strings.ReplaceAll(Clean(strings.TrimSpace(text)), "\n", "\n    ") + "\n")
}
