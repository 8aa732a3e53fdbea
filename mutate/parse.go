package mutate

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hone/internal/placeholder"
)

var (
	headingLine  = regexp.MustCompile(`^(#{1,6} .*|\*\*[^*]+\*\*:?|[\p{Lu}][\p{Lu}\d &/-]{2,}:?)$`)
	itemMarker   = regexp.MustCompile(`^([-*+•]|\d{1,3}[.)])[ \t]+`)
	verbatimLine = regexp.MustCompile(`^([|>{}\[\]"]|</?[\w-]+.*>$|[-=_*]{3,}$)`)
	sentenceEnd  = regexp.MustCompile(`[.!?]["”’)*]*\s+|[。！？]\s*`)
	abbreviation = regexp.MustCompile(`(?i)\b(e\.g|i\.e|vs|dr|mr|mrs|ms|st|approx|[a-z])\.\s+$`)
	// continuation matches a sentence that means nothing without the one before it.
	continuation = regexp.MustCompile(`(?i)^(this|that|these|those|it|its|they|then|otherwise|instead|however|but|so|` +
		`if (so|not)|for (example|instance)|in (that|such) cases?|do so)\b`)
	// announcing matches a sentence that introduces what follows, and counting one that also says how many.
	announcing = regexp.MustCompile(`(?i)\b(the following|as follows|below|(one|which|each) of (these|the)|` +
		`(these|which) (\w+ )?(cases?|steps|rules|situations?|categor\w+))\b`)
	counting = regexp.MustCompile(`(?i)\b(two|three|four|five|six|seven|\d) (\w+ )?` +
		`(cases|steps|rules|parts|kinds|types|levels|groups|situations|categories|sections)\b`)
	roleSentence = regexp.MustCompile(`(?i)^(you are|you['’]re|act as)\b`)
	fullSentence = regexp.MustCompile(`(?s)^[^\p{Ll}].*[.!?。！？]["”’)]*$`)
)

// span is a piece by its place in the prompt.
type span struct {
	kind       kind
	start, end int
	level      int
}

// Parse takes a prompt apart. Pinned passages, and parts past the first maxParts, stay as they are.
func Parse(prompt string, pinned []string, maxParts int) Outline {
	o := Outline{prompt: prompt}
	previous := 0
	for _, s := range spans(prompt) {
		p := piece{kind: s.kind, before: prompt[previous:s.start], level: s.level, Text: prompt[s.start:s.end]}
		if s.kind == item {
			p.marker = itemMarker.FindString(p.Text)
			p.Text = p.Text[len(p.marker):]
		}
		p.fixed = isFixed(prompt, pinned, s)
		o.pieces, previous = append(o.pieces, p), s.end
	}
	o.markDependencies()
	o.markStructure()
	for i := range o.pieces {
		if o.pieces[i].movable() {
			o.pieces[i].fixed = maxParts == 0
			maxParts = max(0, maxParts-1)
		}
	}
	return o
}

// isFixed reports whether a piece holds a placeholder, or any of a pinned passage.
func isFixed(prompt string, pinned []string, s span) bool {
	return len(placeholder.In(prompt[s.start:s.end])) > 0 ||
		slices.ContainsFunc(pinned, func(pin string) bool { return overlaps(prompt, pin, s) })
}

func overlaps(prompt, passage string, s span) bool {
	return strings.Contains(prompt[max(0, s.start-len(passage)+1):min(len(prompt), s.end+len(passage)-1)], passage)
}

// markDependencies finds the parts that others rest on, and those that can stand anywhere.
func (o Outline) markDependencies() {
	underLeadIn, opening := false, true
	for i := range o.pieces {
		p := &o.pieces[i]
		underLeadIn = p.kind == leadIn || underLeadIn && p.kind == item
		p.Portable = !underLeadIn && p.level == 0 && fullSentence.MatchString(p.Text)
		if p.kind == sentence {
			p.Role, opening = opening && roleSentence.MatchString(p.Text), false
		}
		if i == 0 {
			continue
		}
		last := &o.pieces[i-1]
		switch {
		case last.kind == leadIn && p.kind != item:
			p.fixed = true
		case last.kind == item && p.kind == item && p.level > last.level:
			last.fixed = true
		}
	}
	// A fixed step keeps its number, so the steps before it must stay.
	for i := len(o.pieces) - 1; i > 0; i-- {
		p, last := o.pieces[i], &o.pieces[i-1]
		if p.fixed && leadingNumber.MatchString(p.marker) && last.kind == item {
			last.fixed = true
		}
	}
}

// markStructure fixes what holds a prompt together: a sentence that introduces a list, a block or cases,
// the items that such a sentence counts, and a section on the answer's format.
func (o Outline) markStructure() {
	counted, inFormat := false, false
	for i := range o.pieces {
		p := &o.pieces[i]
		if p.kind == heading {
			inFormat = formatHeading.MatchString(p.Text)
		}
		if p.kind != item {
			counted = counting.MatchString(p.Text)
		}
		introduces := false
		if i+1 < len(o.pieces) && p.kind == sentence && !p.Role {
			next := o.pieces[i+1]
			adjoins := (next.kind == item || next.kind == verbatim) && strings.Count(next.before, "\n") == 1
			introduces = adjoins || counted || announcing.MatchString(p.Text)
		}
		p.fixed = p.fixed || introduces || p.movable() && (inFormat || counted && p.kind == item)
	}
}

// spans cuts a prompt into blocks by its lines, and its paragraphs into sentences.
func spans(prompt string) (cut []span) {
	for _, block := range blocks(prompt) {
		if block.kind == sentence {
			cut = append(cut, sentences(prompt, block)...)
		} else {
			cut = append(cut, block)
		}
	}
	return cut
}

func blocks(prompt string) (found []span) {
	offset, fenced, open := 0, false, false
	for line := range strings.Lines(prompt) {
		text := strings.TrimSpace(line)
		indent := strings.Index(line, text)
		s := span{kind: sentence, start: offset + indent, end: offset + indent + len(text)}
		offset += len(line)
		fence := strings.HasPrefix(text, "```")
		switch {
		case text == "":
			open = false
			continue
		case fence || fenced || verbatimLine.MatchString(text):
			s.kind, fenced = verbatim, fenced != fence
		case headingLine.MatchString(text):
			s.kind, s.level = heading, len(text)-len(strings.TrimLeft(text, "#"))
			if s.level == 0 {
				s.level = 7
			}
		case itemMarker.MatchString(text):
			s.kind, s.level = item, indent
		case open: // a wrapped line
			found[len(found)-1].end = s.end
			continue
		}
		found, open = append(found, s), s.kind == sentence || s.kind == item
	}
	return found
}

func sentences(prompt string, paragraph span) (found []span) {
	start := paragraph.start
	for _, match := range sentenceEnd.FindAllStringIndex(prompt[paragraph.start:paragraph.end], -1) {
		next := paragraph.start + match[1]
		text, rest := prompt[start:next], prompt[next:paragraph.end]
		first, _ := utf8.DecodeRuneInString(rest)
		insideQuotes := strings.Count(text, `"`)%2 == 1 || strings.Count(text, "“") > strings.Count(text, "”")
		if rest == "" || unicode.IsLower(first) || insideQuotes ||
			abbreviation.MatchString(text) || continuation.MatchString(rest) {
			continue
		}
		end := start + len(strings.TrimRightFunc(text, unicode.IsSpace))
		found = append(found, span{kind: sentence, start: start, end: end})
		start = next
	}
	last := span{kind: sentence, start: start, end: paragraph.end}
	if strings.HasSuffix(prompt[:paragraph.end], ":") {
		last.kind = leadIn
	}
	return append(found, last)
}
