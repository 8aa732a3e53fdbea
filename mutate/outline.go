package mutate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Outline is a prompt taken apart into the sentences and list items that a search may drop or
// reword, and the structure around them, which it keeps. Rendered unchanged, it is the prompt.
type Outline struct {
	prompt string
	pieces []piece
}

// Part is a sentence or list item of an Outline.
type Part struct {
	Text string
	// Role marks an opening "You are …", which may be replaced by another but not dropped.
	Role bool
	// Portable says that it keeps its meaning in another prompt.
	Portable bool
}

type kind int

const (
	verbatim kind = iota // code, tables, quotations, tags
	heading
	leadIn // a line that ends in a colon
	sentence
	item
)

type piece struct {
	Part
	kind   kind
	before string // the white space that precedes it
	marker string // an item's bullet or number
	level  int    // a heading's depth or an item's indent
	fixed  bool
}

func (p piece) movable() bool { return !p.fixed && (p.kind == sentence || p.kind == item) }

// Parts returns what may change, in order.
func (o Outline) Parts() []Part {
	var parts []Part
	for _, p := range o.pieces {
		if p.movable() {
			parts = append(parts, p.Part)
		}
	}
	return parts
}

// Structured reports whether the prompt is more than a run of sentences that each stand alone.
func (o Outline) Structured() bool {
	return slices.ContainsFunc(o.pieces, func(p piece) bool { return !p.movable() || !p.Portable })
}

// Render puts texts, one for each of [Outline.Parts], in their places, and added after them.
// An empty text drops its part, and a heading goes when nothing is left under it.
// When no part changes, the result starts with the prompt, byte for byte.
func (o Outline) Render(texts, added []string) string {
	pieces := slices.Clone(o.pieces)
	for i := range pieces {
		if pieces[i].movable() {
			pieces[i].Text, texts = texts[0], texts[1:]
		}
	}
	if strings.TrimSpace(o.prompt) != "" && slices.Equal(pieces, o.pieces) {
		return o.prompt + o.appendix(added)
	}
	for i := len(pieces) - 1; i >= 0; i-- {
		under := governed(pieces, i)
		emptied := len(under) > 0 && !slices.ContainsFunc(under, func(p piece) bool { return p.Text != "" })
		if emptied && !pieces[i].fixed {
			pieces[i].Text = ""
		}
	}
	renumber(pieces)

	var b strings.Builder
	gap := ""
	for _, p := range pieces {
		breaks := strings.Count(gap, "\n")
		if indent := p.before[strings.LastIndex(p.before, "\n")+1:]; breaks <= strings.Count(p.before, "\n") {
			gap = p.before
		} else if strings.Contains(p.before, "\n") {
			gap = strings.Repeat("\n", breaks) + indent
		}
		if p.Text == "" {
			continue
		}
		if b.Len() > 0 {
			b.WriteString(gap)
		}
		b.WriteString(p.marker + p.Text)
		gap = ""
	}
	return strings.TrimSpace(b.String() + o.appendix(added))
}

// governed returns the pieces that the heading or lead-in at i introduces.
func governed(pieces []piece, i int) []piece {
	head, rest := pieces[i], pieces[i+1:]
	end := slices.IndexFunc(rest, func(p piece) bool {
		if head.kind == heading {
			return p.kind == heading && p.level <= head.level
		}
		return head.kind != leadIn || p.kind != item
	})
	if end < 0 {
		return rest
	}
	return rest[:end]
}

var leadingNumber = regexp.MustCompile(`^\d+`)

// renumber closes the gaps that dropped items leave in numbered lists.
func renumber(pieces []piece) {
	dropped := map[int]int{} // by indent, in the list at hand
	for i, p := range pieces {
		digits := leadingNumber.FindString(p.marker)
		number, err := strconv.Atoi(digits)
		if p.kind != item {
			clear(dropped)
		} else if err == nil && number <= 1 {
			dropped[p.level] = 0
		}
		switch {
		case err != nil:
		case p.Text == "":
			dropped[p.level]++
		case dropped[p.level] > 0:
			pieces[i].marker = strconv.Itoa(number-dropped[p.level]) + p.marker[len(digits):]
		}
	}
}

// appendix sets out added directives in the prompt's own style, clear of its last section or list.
func (o Outline) appendix(added []string) string {
	if len(added) == 0 {
		return ""
	}
	title, bullet := "", ""
	for _, p := range o.pieces {
		hashes := len(p.Text) - len(strings.TrimLeft(p.Text, "#"))
		if p.kind == heading && hashes > 0 && (title == "" || title[1] != '#') {
			title = strings.Repeat("#", hashes) + " Further guidance\n"
		}
		if p.kind == heading || p.kind == item {
			bullet = "- "
		}
	}
	if title == "" && bullet != "" {
		title = "Further guidance:\n"
	}
	return "\n\n" + title + bullet + strings.Join(added, "\n"+bullet)
}
