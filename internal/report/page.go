package report

import "slices"

// page is a report as data. Each kind of result fills one in, and one template shows them all.
type page struct {
	Kind, Date string
	Banners    []banner
	// Answers open the page. The first gives its title.
	Answers  []answer
	Sections []section
	Browser  *browser
	Caveat   string
	// Private marks a page that holds conversations and rubrics.
	Private bool

	shots []string // the few-shot examples of its prompts
}

// tone colours a finding. The words beside it always say the same.
type tone string

const (
	plain   tone = ""
	good    tone = "good"
	bad     tone = "bad"
	unsure  tone = "unsure"
	guessed tone = "guessed" // a search estimate
)

// badge is a word or two that qualify a figure.
type badge struct {
	Tone tone
	Text string
}

var selfJudged = badge{unsure, "self-judged"}

// banner is what a reader must know before any figure.
type banner struct{ Label, Text string }

// answer is a finding in plain words, with the few figures that it rests on.
type answer struct {
	Badges         []badge
	Headline, Text string
	Facts          []fact
	Notes          []string
	Parts          []part
}

// fact is a labelled figure or name.
type fact struct {
	Label, Value, Detail string
	Tone                 tone
	// Figure sets the value in large type.
	Figure bool
}

type section struct {
	Title, Text string
	// Estimates sets it apart, as holding what a search believed and not what it showed.
	Estimates bool
	Parts     []part
}

// part is a passage of a section. It shows whichever of its fields are set, in their order.
type part struct {
	Title  string
	Folded bool // behind its title
	Text   string
	Facts  []fact
	Prompt *prompt
	Diff   []diffLine
	Legend []legendKey
	Charts []*chart
	Table  *table
	Parts  []part
	Notes  []string
}

// legendKey names the marks of a class.
type legendKey struct{ Class, Name string }

func (p part) empty() bool {
	return len(p.Facts)+len(p.Diff)+len(p.Charts)+len(p.Parts)+len(p.Notes) == 0 && p.Prompt == nil && p.Table.Empty()
}

func filled(parts []part) []part { return slices.DeleteFunc(parts, part.empty) }

// add appends a section without its empty parts, unless all are empty.
func (p *page) add(s section) {
	if s.Parts = filled(s.Parts); len(s.Parts) > 0 {
		p.Sections = append(p.Sections, s)
	}
}

// HasCharts reports whether the page needs the chart library.
func (p *page) HasCharts() bool {
	return slices.ContainsFunc(p.Sections, func(s section) bool { return slices.ContainsFunc(s.Parts, part.hasCharts) })
}

func (p part) hasCharts() bool {
	return len(p.Charts) > 0 || slices.ContainsFunc(p.Parts, part.hasCharts)
}

// where returns the items for which keep holds.
func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
