// Package doc is a report as data: sentences, tables and charts, with no markup and no engine's types.
// Package report builds a [Document], and the packages page and text draw it.
package doc

import "slices"

// Document is a whole report.
type Document struct {
	Kind, Date string
	Banners    []Banner
	// Findings open a page and close a terminal's text, where a reader looks first. The first is the main one.
	Findings []Finding
	// About says what was scored and how, to a page's reader, who may not have made the run.
	About string
	// Caveat is the last thing that should give pause in the main finding.
	Caveat   string
	Sections []Block
	// Next holds paths and commands to copy. Like Dir they are for the terminal alone, since a page is shared.
	Next []Fact
	// Dir is the folder of each [Prompt.File].
	Dir string
	// Browser is set only in a Private document, which is one that may hold conversations and rubrics.
	Browser *Browser
	Private bool
}

// Medium is where a document is drawn. As the value of a field named Only, its zero value means both.
type Medium int

// The media.
const (
	Page Medium = iota + 1
	Terminal
)

// Shows reports whether the medium shows what is meant only for the given one.
func (m Medium) Shows(only Medium) bool { return only == 0 || only == m }

// Tone colours a finding. The words beside it always say the same.
type Tone string

// The tones.
const (
	Plain   Tone = ""
	Good    Tone = "good"
	Bad     Tone = "bad"
	Unsure  Tone = "unsure"
	Guessed Tone = "guessed" // a search estimate
)

// Says returns a badge in this tone.
func (t Tone) Says(text string) Badge { return Badge{t, text} }

// Badge is a word or two that qualify a figure.
type Badge struct {
	Tone Tone
	Text string
}

// Banner is what a reader must know before any figure.
type Banner struct{ Label, Text string }

// Finding is a conclusion in plain words, with the few figures that it rests on.
type Finding struct {
	Subject        string  // what it is about
	Badges         []Badge // the first gives the headline its tone
	Headline, Text string
	Action         string   // what to do
	Notes          []string // what should give pause, the gravest first
	Figures        []Fact   // in large type
	Facts          []Fact   // what the conclusion alone would hide
	Blocks         []Block
	Prompts        []Prompt
}

// Fact is a labelled value. One without a value is not shown.
type Fact struct {
	Label, Value, Detail string
	Tone                 Tone
	Only                 Medium
	// Name marks a value that is too long for large type.
	Name bool
}

// Facts returns those that the medium shows.
func (m Medium) Facts(facts []Fact) []Fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f Fact) bool { return f.Value == "" || !m.Shows(f.Only) })
}

// Block is a section or a passage of one. It shows whichever of its fields are set, in their order.
// One that has nothing to show but its title and text is left out.
type Block struct {
	Only   Medium
	Folded bool // behind its title, on a page
	// Estimates sets a section apart, as holding what a search believed and not what it showed.
	Estimates bool

	Title, Text string
	Help        string // more text, which the terminal leaves out
	Facts       []Fact
	Prompt      *Prompt
	Diff        Diff // only a page draws diffs, legends and charts
	Legend      []LegendKey
	Charts      []Chart
	Table       Table
	Blocks      []Block
	Notes       []string
}

// Blocks returns those that the medium shows.
func (m Medium) Blocks(blocks []Block) []Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b Block) bool {
		held := len(m.Facts(b.Facts)) + len(b.Table.Rows) + len(m.Blocks(b.Blocks)) + len(b.Notes)
		if m == Page {
			held += len(b.Diff) + len(b.Charts)
		}
		return !m.Shows(b.Only) || held == 0 && b.Prompt == nil
	})
}

// Prompt is a text that the reader may copy.
type Prompt struct {
	Title, Size string
	// Text is what a page may show, and Whole what a terminal shows. LeftOut says how they differ.
	Text, Whole, LeftOut string
	File                 string
	// Folded hides the text behind the title. A terminal names only its file, if it has one.
	Folded bool
	Only   Medium
}
