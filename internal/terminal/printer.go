// Package terminal writes text for a person to read.
//
// Everything goes through a [Printer], which cleans the text that it is given, so that nothing
// a model or a file says can act on the terminal, and fits it to the window.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Tone is the emphasis of a piece of text. It never carries meaning that the words lack.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Strong
	Faint
	Good
	Caution
	Bad
)

var styles = map[Tone]lipgloss.Style{
	Strong:  lipgloss.NewStyle().Bold(true),
	Faint:   lipgloss.NewStyle().Faint(true),
	Good:    lipgloss.NewStyle().Bold(true).Foreground(lipgloss.Green),
	Caution: lipgloss.NewStyle().Foreground(lipgloss.Yellow),
	Bad:     lipgloss.NewStyle().Bold(true).Foreground(lipgloss.Red),
}

const (
	narrowest = 20  // columns; less is treated as this
	readable  = 100 // columns; prose is wrapped here even in a wider window
	fallback  = 80  // columns of a terminal that does not tell its size
)

// Printer writes to one stream. It is not safe for concurrent use.
type Printer struct {
	out     io.Writer
	columns func() int
	color   bool
	started bool // whether anything has been written
	err     error
}

// New returns a Printer that wraps and colours its text when out is a terminal. It honours NO_COLOR.
// If out is a Printer, or embeds one, it returns that.
func New(out io.Writer) *Printer {
	if same, ok := out.(interface{ printer() *Printer }); ok {
		return same.printer()
	}
	file := asTerminal(out)
	if file == nil || os.Getenv("TERM") == "dumb" {
		return Fixed(out, 0)
	}
	lipgloss.EnableLegacyWindowsANSI(file)
	return &Printer{out: out, color: os.Getenv("NO_COLOR") == "", columns: func() int {
		columns, _, err := term.GetSize(int(file.Fd()))
		if err != nil || columns == 0 {
			return fallback
		}
		return max(columns, narrowest)
	}}
}

// Fixed returns a Printer without colour for a window of this many columns, or with 0 for no window.
func Fixed(out io.Writer, columns int) *Printer {
	return &Printer{out: out, columns: func() int { return columns }}
}

// Is reports whether out is a terminal.
func Is(out io.Writer) bool { return asTerminal(out) != nil }

func asTerminal(out io.Writer) *os.File {
	if file, isFile := out.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

// Columns returns the width of the window. It is 0 off a terminal, where nothing is wrapped or redrawn.
func (p *Printer) Columns() int { return p.columns() }

func (p *Printer) printer() *Printer { return p }

// Write writes text as it is, but for what a terminal would obey.
func (p *Printer) Write(text []byte) (int, error) {
	p.Raw(Clean(string(text)))
	return len(text), p.err
}

// Err returns the first error met in writing.
func (p *Printer) Err() error { return p.err }

// Heading starts a section.
func (p *Printer) Heading(format string, args ...any) {
	p.Blank()
	p.Say(Strong, format, args...)
}

// Blank writes an empty line, unless it would be the first.
func (p *Printer) Blank() {
	if p.started {
		p.Raw("\n")
	}
}

// Line writes a paragraph.
func (p *Printer) Line(format string, args ...any) { p.Say(Plain, format, args...) }

// Say writes a paragraph in a tone. Line breaks become spaces, so that no name can start a line of its own.
func (p *Printer) Say(tone Tone, format string, args ...any) {
	p.Hang("", tone, OneLine(fmt.Sprintf(format, args...)))
}

// Banner writes what a reader must know before any figure.
func (p *Printer) Banner(label, text string) { p.Say(Caution, "%s: %s", strings.ToUpper(label), text) }

// Notes writes what a reader must know, one note to a paragraph.
func (p *Printer) Notes(notes ...string) {
	for _, note := range notes {
		p.Hang(p.Paint(Caution, "note:")+" ", Plain, OneLine(note))
	}
}

// Block writes a text of many lines, such as a prompt, indented so that it cannot pass for hone's own words.
func (p *Printer) Block(text string) { p.Hang("    ", Plain, strings.TrimRight(text, "\r\n")) }

// Verbatim writes a line that the reader may copy, such as a command or a path. It is never wrapped.
func (p *Printer) Verbatim(label, text string) {
	p.Raw(p.Paint(Faint, OneLine(label)) + " " + OneLine(text) + "\n")
}

// Field is a labelled value.
type Field struct{ Label, Value string }

// Fields writes values beside their aligned labels. It leaves out the empty ones.
func (p *Printer) Fields(fields ...Field) {
	widest := 0
	for _, field := range fields {
		if field.Value != "" {
			widest = max(widest, ansi.StringWidth(OneLine(field.Label)))
		}
	}
	const gap = "  "
	columns := p.columns()
	for _, field := range fields {
		label := p.Paint(Faint, OneLine(field.Label))
		switch {
		case field.Value == "":
		case columns > 0 && widest > columns/3:
			p.Hang(gap, Plain, OneLine(field.Label+": "+field.Value))
		default:
			p.Hang(gap+lipgloss.PlaceHorizontal(widest, lipgloss.Left, label)+gap, Plain, OneLine(field.Value))
		}
	}
}

// Hang writes text after a prefix, with its further lines indented to match.
func (p *Printer) Hang(prefix string, tone Tone, text string) {
	indent := ansi.StringWidth(prefix)
	text = Clean(text)
	if columns := p.columns(); columns > 0 {
		text = Wrap(text, min(columns, readable)-indent)
	}
	for line := range strings.SplitSeq(text, "\n") {
		p.Raw(strings.TrimRight(prefix+p.Paint(tone, line), " ") + "\n")
		prefix = strings.Repeat(" ", indent)
	}
}

// Paint colours one line of clean text.
func (p *Printer) Paint(tone Tone, text string) string {
	if !p.color || tone == Plain || text == "" {
		return text
	}
	return styles[tone].Render(text)
}

// Raw writes text that is clean already, with any escape sequences of the caller's own.
func (p *Printer) Raw(text string) {
	p.started = true
	if _, err := io.WriteString(p.out, text); p.err == nil {
		p.err = err
	}
}
