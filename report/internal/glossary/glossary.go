// Package glossary defines the words that a page uses, for a reader who has not read the manual.
package glossary

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"hone/internal/phrase"
	"hone/report/internal/doc"
)

// Each paragraph has a term, a pattern for its uses, and its meaning.
//
//go:embed terms.txt
var definitions string

// Term is a word with its meaning.
type Term struct {
	Name, Meaning string
	use           *regexp.Regexp
}

var terms = sync.OnceValue(func() (all []Term) {
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(definitions, "\r\n", "\n"), "\n\n") {
		name, rest, _ := strings.Cut(paragraph, " /")
		pattern, meaning, _ := strings.Cut(rest, "/\n")
		all = append(all, Term{name, phrase.Squeeze(meaning), regexp.MustCompile(`\b(` + pattern + `)`)})
	}
	return all
})

// Of returns the terms that a document's page uses, in alphabetical order.
func Of(d *doc.Document) (used []Term) {
	w := wording{d.About, d.Caveat}
	for _, f := range d.Findings {
		w.add(f.Headline, f.Text, f.Action)
		w.badges(f.Badges)
		w.blocks([]doc.Block{{Facts: f.Figures}, {Facts: f.Facts, Notes: f.Notes, Blocks: f.Blocks}})
	}
	if w.blocks(d.Sections); d.Browser != nil {
		w.add(d.Browser.Text)
	}
	text := strings.ToLower(strings.Join(w, "\n"))
	for _, t := range terms() {
		if t.use.MatchString(text) {
			used = append(used, t)
		}
	}
	return used
}

// wording collects hone's own words, and not the prompts or the names in a table's rows.
type wording []string

func (w *wording) add(texts ...string) { *w = append(*w, texts...) }

func (w *wording) badges(badges []doc.Badge) {
	for _, b := range badges {
		w.add(b.Text)
	}
}

func (w *wording) blocks(blocks []doc.Block) {
	for _, b := range doc.Page.Blocks(blocks) {
		w.add(b.Title, b.Text, b.Help)
		w.add(b.Notes...)
		for _, f := range doc.Page.Facts(b.Facts) {
			w.add(f.Label, f.Detail)
		}
		table := doc.Page.Layout(b.Table)
		for j, c := range table.Columns {
			w.add(c.Name)
			for _, row := range table.Rows {
				w.badges(row[j].Badges)
			}
		}
		w.blocks(b.Blocks)
	}
}
