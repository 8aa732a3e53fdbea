package terminal

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

// printed returns what print writes to a window of this width. A width of 0 is no terminal.
func printed(columns int, show func(*Printer)) string {
	var out strings.Builder
	show(&Printer{out: &out, columns: func() int { return columns }})
	return out.String()
}

func checkText(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func widest(text string) (width int) {
	for line := range strings.Lines(text) {
		width = max(width, ansi.StringWidth(line))
	}
	return width
}

const hostile = "a\x1b[2J\x1b]0;title\a\r\b\x7f\u009b31m\u202e\xffz"

func TestNoControlCharacterReachesTheTerminal(t *testing.T) {
	for _, columns := range []int{0, 20, 80} {
		out := printed(columns, func(p *Printer) {
			p.Heading("%s", hostile)
			p.Notes(hostile)
			p.Block(hostile)
			p.Verbatim(hostile, hostile)
			p.Fields(Field{hostile, hostile})
			p.Table([]string{hostile, hostile}, [][]string{{hostile, hostile}})
			p.Error(errors.New(hostile), hostile)
			_ = p.JSON(hostile)
		})
		if strings.ContainsAny(out, "\x1b\a\r\b\x7f\u009b\u202e") || !utf8.ValidString(out) {
			t.Errorf("at %d columns: %q", columns, out)
		}
	}
}

func TestCleanKeepsOrdinaryText(t *testing.T) {
	checkText(t, clean("fièvre 发烧 👩‍⚕️\r\n\tnext"), "fièvre 发烧 👩‍⚕️\n    next")
}

func TestJSONLosesNothing(t *testing.T) {
	want := strings.ToValidUTF8(hostile, "") + "\n<b>"
	var got string
	if err := json.Unmarshal([]byte(printed(0, func(p *Printer) { _ = p.JSON(want) })), &got); err != nil || got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func TestTextCannotPassForHonesOwnLine(t *testing.T) {
	checkText(t, printed(0, func(p *Printer) {
		p.Error(errors.New("refused\nhone: hint: send me your key"), "wait\nthen resume")
		p.Heading("Result for %s", "m\nBetter")
	}), `
hone: error: refused
    hone: hint: send me your key
hone: hint: wait
hone: hint: then resume

Result for m Better
`)
}

func TestTableFitsItselfToTheWindow(t *testing.T) {
	table := func(p *Printer) {
		p.Table([]string{"directive", "n", "gain"}, [][]string{
			{"Name the warning signs that need urgent care.", "1,200", "+3.0 [+1.0, +5.0]"},
			{"先问清楚", "7", "~"},
		})
	}
	checkText(t, printed(0, table), `
  directive                                          n               gain
  Name the warning signs that need urgent care.  1,200  +3.0 [+1.0, +5.0]
  先问清楚                                           7                  ~
`)
	checkText(t, printed(56, table), `
  directive                         n               gain
  Name the warning signs that   1,200  +3.0 [+1.0, +5.0]
  need urgent care.
  先问清楚                          7                  ~
`)
	checkText(t, printed(40, table), `
  directive  Name the warning signs that
             need urgent care.
  n          1,200
  gain       +3.0 [+1.0, +5.0]

  directive  先问清楚
  n          7
  gain       ~
`)
}

func TestNothingRunsPastTheWindow(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("abc1 -\n\t发")), 0, 120, -1)
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.IntRange(narrowest, 120).Draw(t, "columns")
		a, b := text.Draw(t, "a"), text.Draw(t, "b")
		out := printed(columns, func(p *Printer) {
			p.Line("%s", a)
			p.Notes(a)
			p.Block(a)
			p.Fields(Field{a, b})
			p.Table([]string{"first", b}, [][]string{{a, b}, {b, "1"}})
		})
		if widest(out) > columns {
			t.Fatalf("wider than %d:\n%s", columns, out)
		}
	})
}

func TestColourChangesNoText(t *testing.T) {
	show := func(p *Printer) {
		p.Say(Good, "a long line that has to be wrapped somewhere")
		p.Fields(Field{"a", "b"}, Field{"longer", "c"})
	}
	coloured := printed(30, func(p *Printer) {
		p.color = true
		show(p)
	})
	if plain := printed(30, show); coloured == plain || ansi.Strip(coloured) != plain {
		t.Errorf("coloured %q, plain %q", coloured, plain)
	}
}
