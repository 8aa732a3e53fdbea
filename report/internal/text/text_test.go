package text

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"hone/internal/phrase"
	"hone/internal/terminal"
	"hone/report/internal/doc"
)

func drawn(columns int, d doc.Document) string {
	var out strings.Builder
	Write(terminal.Fixed(&out, columns), &d)
	return out.String()
}

func withTable(rows ...[]doc.Cell) doc.Document {
	return doc.Document{Sections: []doc.Block{{Table: doc.Table{Rows: rows}}}}
}

func checkText(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestATableFitsItselfToTheWindow(t *testing.T) {
	row := func(text string, n int, gain doc.Cell) []doc.Cell {
		return []doc.Cell{
			doc.Sentence("Directive", text), doc.Count("n", n), gain,
			doc.Label("Unfilled", ""), doc.Count("Reach", n).Only(doc.Page),
			doc.Plot(phrase.Gain, doc.Dot(doc.Good, 1, "")),
		}
	}
	d := withTable(
		row("Name the warning signs that need urgent care.", 1200, doc.Estimate("Gain", phrase.Gain, 0.03, 0.01, 0.05)),
		row("先问清楚", 7, doc.Maybe("Gain", phrase.Gain, nil)))
	checkText(t, drawn(0, d), `
  Directive                                          n               Gain
  Name the warning signs that need urgent care.  1,200  +3.0 [+1.0, +5.0]
  先问清楚                                           7                  -
`)
	checkText(t, drawn(56, d), `
  Directive                        n               Gain
  Name the warning signs that  1,200  +3.0 [+1.0, +5.0]
  need urgent care.
  先问清楚                         7                  -
`)
	checkText(t, drawn(38, d), `
  Name the warning signs that need
  urgent care.
    n: 1,200; Gain: +3.0 [+1.0, +5.0]
  先问清楚
    n: 7
`)
}

func TestTheMainFindingComesLastAndEmptyBlocksNotAtAll(t *testing.T) {
	facts := []doc.Fact{
		{Label: "a", Value: "1", Detail: "of 2"}, {Label: "b"}, {Label: "c", Value: "3", Only: doc.Page},
	}
	checkText(t, drawn(0, doc.Document{
		Findings: []doc.Finding{{Headline: "Main"}, {Headline: "Other"}},
		Sections: []doc.Block{
			{Title: "Empty", Text: "Nothing.", Blocks: []doc.Block{{Charts: []doc.Chart{{}}}}},
			{Title: "Not here", Only: doc.Page, Facts: facts},
			{Title: "Shown", Text: "Briefly.", Help: "At length.", Facts: facts},
		},
	}), `
Shown
Briefly.
  a  1 (of 2)

Other.

Main.
`)
}

func TestNothingIsLostOrRunsPastTheWindow(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("abc1 -\n\t发")), 0, 120, -1)
	rapid.Check(t, func(t *rapid.T) {
		columns, a, b := rapid.IntRange(20, 120).Draw(t, "columns"), text.Draw(t, "a"), text.Draw(t, "b")
		out := drawn(columns, withTable(
			[]doc.Cell{doc.Label("X", a), doc.Label("Y", b), doc.Count("Z", 7)},
			[]doc.Cell{doc.Label("X", b), doc.Label("Y", "w"), doc.Count("Z", 7)}))
		for line := range strings.Lines(out) {
			if ansi.StringWidth(line) > columns {
				t.Fatalf("wider than %d:\n%s", columns, out)
			}
		}
		for _, letter := range []string{"a", "b", "c", "发"} {
			if strings.Count(out, letter) != strings.Count(a+b+b, letter) {
				t.Fatalf("a %s is lost:\n%s", letter, out)
			}
		}
	})
}

func TestNoControlCharacterReachesTheTerminal(t *testing.T) {
	const x = "a\x1b[2J\x1b]0;title\a\r\b\x7f\u009b31m\u202e\xffz"
	facts, badges := []doc.Fact{{Label: x, Value: x, Detail: x}}, []doc.Badge{{Text: x}, {Text: x}}
	d := withTable([]doc.Cell{doc.Label(x, x, badges...).With(x), doc.Label(x, x)})
	d.Banners, d.Caveat, d.Next, d.Dir = []doc.Banner{{Label: x, Text: x}}, x, facts, x
	d.Findings = []doc.Finding{{
		Subject: x, Badges: badges, Headline: x, Text: x, Figures: facts, Notes: []string{x},
		Blocks:  []doc.Block{{Title: x, Text: x, Facts: facts}},
		Prompts: []doc.Prompt{{Title: x, Whole: x, File: x}, {Title: x, File: x, Folded: true}},
	}}
	for _, columns := range []int{0, 20, 80} {
		if out := drawn(columns, d); strings.ContainsAny(out, "\x1b\a\r\b\x7f\u009b\u202e") || !utf8.ValidString(out) {
			t.Errorf("at %d columns: %q", columns, out)
		}
	}
}
