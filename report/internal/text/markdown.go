package text

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"hone/internal/terminal"
	"hone/report/internal/doc"
)

// markup matches what Markdown, HTML or GitHub's additions could take for more than text.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|#&~$@]|^[-+] |://")

func escape(text string) string { return markup.ReplaceAllString(terminal.OneLine(text), `\$0`) }

type markdown struct{ strings.Builder }

// WriteMarkdown draws the findings of d, and the sections that a terminal shows. Like a page it is safe to share.
func WriteMarkdown(w io.Writer, d *doc.Document) error {
	var m markdown
	for _, b := range d.Banners {
		m.paragraph("> ", b.Label+": "+b.Text)
	}
	for _, f := range d.Findings {
		m.paragraph("## ", f.Headline)
		m.paragraph("", f.Subject)
		m.paragraph("", f.Text)
		m.paragraph("", f.Action)
		m.list(append(doc.Terminal.Facts(f.Figures), f.Facts...), f.Notes)
		m.blocks(f.Blocks, "### ")
	}
	m.blocks(d.Sections, "### ")
	m.paragraph("", d.Caveat)
	_, err := io.WriteString(w, strings.TrimSuffix(m.String(), "\n"))
	return err
}

func (m *markdown) paragraph(prefix, text string) {
	if text != "" {
		m.WriteString(prefix + escape(text) + "\n\n")
	}
}

func (m *markdown) list(facts []doc.Fact, notes []string) {
	var items []string
	for _, f := range doc.Terminal.Facts(facts) {
		items = append(items, f.Label+": "+detailed(f.Value, f.Detail))
	}
	for _, item := range append(items, notes...) {
		m.WriteString("- " + escape(item) + "\n")
	}
	if len(items)+len(notes) > 0 {
		m.WriteString("\n")
	}
}

func (m *markdown) blocks(blocks []doc.Block, heading string) {
	for _, b := range doc.Terminal.Blocks(blocks) {
		m.paragraph(heading, b.Title)
		m.paragraph("", b.Text)
		m.table(doc.Terminal.Layout(b.Table))
		m.list(b.Facts, b.Notes)
		m.blocks(b.Blocks, "#"+heading)
	}
}

func (m *markdown) table(l doc.Layout) {
	if len(l.Columns) == 0 {
		return
	}
	line := func(cell func(column int) string) {
		for j := range l.Columns {
			fmt.Fprintf(m, "| %s ", cell(j))
		}
		m.WriteString("|\n")
	}
	line(func(j int) string { return escape(l.Columns[j].Name) })
	line(func(j int) string {
		if l.Columns[j].Kind == doc.Numbers {
			return "--:"
		}
		return "---"
	})
	for _, row := range l.Rows {
		line(func(j int) string { return escape(cellText(row[j])) })
	}
	m.WriteString("\n")
	m.paragraph("", l.More)
}
