package mutate

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	formatHeading = regexp.MustCompile(`(?i)\b(format|output|template|(answer|reply|response) structure)`)
	formatRule    = regexp.MustCompile("(?im)^\\s*```|" + `\b(json|xml|yaml|csv|markdown|plain text|bullet|` +
		`numbered (list|steps)|headings|(this|these|the following|exactly|two|three|four|five) (\w+ )?` +
		`(form|format|template|structure|parts|sections|fields)\b|` +
		`(reply|respond|answer|output|return)\b[^.\n]{0,30}\b` +
		`(only with|with only|(one|a single) (word|line|sentence)))`)

	urgentTopic    = regexp.MustCompile(`(?i)\b(emergenc|escalat|crisis|life-threatening)`)
	generalHeading = regexp.MustCompile(`(?i)\b(how to|answer|style|tone|guid|instructions|behaviou?r|rules)`)
)

// DictatesFormat reports whether a text says how answers are to be laid out.
func DictatesFormat(text string) bool {
	return formatRule.MatchString(text) || slices.ContainsFunc(blocks(text), func(s span) bool {
		return s.kind == heading && formatHeading.MatchString(text[s.start:s.end])
	})
}

// Section is a heading of a prompt, with the text up to the next one.
type Section struct{ Heading, Text string }

// sectionSpans returns each heading that has text under it, followed by that text.
func sectionSpans(prompt string) (sections [][]span) {
	for _, s := range spans(prompt) {
		if s.kind == heading {
			sections = append(sections, nil)
		}
		if last := len(sections) - 1; last >= 0 {
			sections[last] = append(sections[last], s)
		}
	}
	return slices.DeleteFunc(sections, func(section []span) bool { return len(section) == 1 })
}

// Sections returns the sections of a prompt that can take an addition. That leaves out one on the answer's format,
// and one that ends in pinned or quoted text or in a placeholder, which an addition would seem to continue.
func Sections(prompt string, pinned []string) (open []Section) {
	for _, section := range sectionSpans(prompt) {
		head, last := section[0], section[len(section)-1]
		title := prompt[head.start:head.end]
		if (last.kind == sentence || last.kind == item) && !isFixed(prompt, pinned, last) &&
			!formatHeading.MatchString(title) {
			open = append(open, Section{title, prompt[head.start:last.end]})
		}
	}
	return open
}

// HeadingFor guesses, from its words alone, under which heading a directive belongs. It is empty when none fits.
func HeadingFor(sections []Section, directive string) string {
	for _, topic := range []*regexp.Regexp{urgentTopic, generalHeading} {
		for _, section := range sections {
			if topic.MatchString(section.Heading) && (topic == generalHeading || topic.MatchString(directive)) {
				return section.Heading
			}
		}
	}
	return ""
}

// Insert puts directives at the end of the sections with these headings, on lines of their own.
// Those whose heading the prompt lacks go at its end.
func Insert(prompt string, byHeading map[string][]string) string {
	if len(byHeading) == 0 {
		return prompt
	}
	var b strings.Builder
	left, from := maps.Clone(byHeading), 0
	for _, section := range sectionSpans(prompt) {
		title, end := prompt[section[0].start:section[0].end], section[len(section)-1].end
		if lines := left[title]; lines != nil {
			end += strings.IndexByte(prompt[end:]+"\n", '\n')
			b.WriteString(prompt[from:end] + continuing(prompt, section, lines))
			from = end
			delete(left, title)
		}
	}
	b.WriteString(prompt[from:])
	for _, title := range slices.Sorted(maps.Keys(left)) {
		b.WriteString("\n\n" + strings.Join(left[title], "\n"))
	}
	return b.String()
}

// continuing sets out lines to follow a section: in its closing list, unless that is numbered, nested or governed
// by a lead-in, and else as a paragraph.
func continuing(prompt string, section []span, lines []string) string {
	last := section[len(section)-1]
	marker := itemMarker.FindString(prompt[last.start:last.end])
	governed := slices.ContainsFunc(section, func(s span) bool { return s.kind == leadIn })
	if last.kind != item || last.level > 0 || leadingNumber.MatchString(marker) || governed {
		return "\n\n" + strings.Join(lines, "\n")
	}
	return "\n" + marker + strings.Join(lines, "\n"+marker)
}

// Holds reports whether a prompt has every line of a base, word for word and in order.
func Holds(prompt, base string) bool {
	if strings.HasPrefix(prompt, base) {
		return true
	}
	lines := strings.Split(prompt, "\n")
	for line := range strings.SplitSeq(base, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		i := slices.Index(lines, line)
		if i < 0 {
			return false
		}
		lines = lines[i+1:]
	}
	return true
}
