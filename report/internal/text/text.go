// Package text draws a document for a terminal.
package text

import (
	"path/filepath"

	"hone/internal/terminal"
	"hone/report/internal/doc"
)

var tones = map[doc.Tone]terminal.Tone{doc.Good: terminal.Good, doc.Bad: terminal.Bad, doc.Unsure: terminal.Caution}

type printer struct {
	*terminal.Printer
	dir string
}

// Write draws d. A terminal is read from its foot, so the findings follow the sections, and the main one is last.
func Write(to *terminal.Printer, d *doc.Document) {
	p := printer{to, d.Dir}
	for _, b := range d.Banners {
		p.Banner(b.Label, b.Text)
	}
	p.blocks(d.Sections, false)
	for i := range d.Findings {
		p.finding(d.Findings[(i+1)%len(d.Findings)])
	}
	if d.Caveat != "" || len(d.Next) > 0 {
		p.Blank()
	}
	p.say(terminal.Faint, d.Caveat)
	for _, next := range d.Next {
		p.Verbatim(next.Label+":", next.Value)
	}
}

func (p printer) say(tone terminal.Tone, text string) {
	if text != "" {
		p.Say(tone, "%s", text)
	}
}

func (p printer) finding(f doc.Finding) {
	for _, prompt := range f.Prompts {
		p.prompt(prompt)
	}
	p.blocks(f.Blocks, false)
	p.Blank()
	p.say(terminal.Strong, f.Subject)
	tone, headline := terminal.Strong, f.Headline
	for i, b := range f.Badges {
		if i > 0 {
			headline += " (" + b.Text + ")"
		} else if b.Tone != doc.Plain {
			tone = tones[b.Tone]
		}
	}
	p.say(tone, headline+".")
	p.say(terminal.Plain, f.Text)
	p.say(terminal.Plain, f.Action)
	p.facts(append(doc.Terminal.Facts(f.Figures), f.Facts...))
	p.Notes(f.Notes...)
}

// blocks draws each block after an empty line, except that the first may follow its parent's title.
func (p printer) blocks(blocks []doc.Block, follows bool) {
	for i, b := range doc.Terminal.Blocks(blocks) {
		if i > 0 || !follows {
			p.Blank()
		}
		p.say(terminal.Strong, b.Title)
		p.say(terminal.Faint, b.Text)
		p.facts(b.Facts)
		if b.Prompt != nil {
			p.prompt(*b.Prompt)
		}
		p.table(doc.Terminal.Layout(b.Table))
		inner := doc.Terminal.Blocks(b.Blocks)
		p.blocks(inner, len(b.Facts)+len(b.Table.Rows) == 0 && len(inner) > 0 && (b.Text == "" || inner[0].Title == ""))
		p.Notes(b.Notes...)
	}
}

func (p printer) facts(facts []doc.Fact) {
	var fields []terminal.Field
	for _, f := range doc.Terminal.Facts(facts) {
		fields = append(fields, terminal.Field{Label: f.Label, Value: detailed(f.Value, f.Detail)})
	}
	p.Fields(fields...)
}

func (p printer) prompt(prompt doc.Prompt) {
	if !doc.Terminal.Shows(prompt.Only) {
		return
	}
	label := prompt.Title + ":"
	if !prompt.Folded {
		p.Heading("%s", prompt.Title)
		p.Block(prompt.Whole)
		label = "Saved in"
	}
	if prompt.File != "" {
		p.Verbatim(label, filepath.Join(p.dir, prompt.File))
	}
}

func detailed(text, detail string) string {
	if text == "" || detail == "" {
		return text + detail
	}
	return text + " (" + detail + ")"
}
