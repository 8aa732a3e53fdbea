package terminal

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

// printed returns what print writes to a window of this width. A width of 0 is no terminal.
func printed(columns int, show func(*Printer)) string {
	var out strings.Builder
	show(Fixed(&out, columns))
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
			p.Banner(hostile, hostile)
			_, _ = p.Write([]byte(hostile))
		})
		if strings.ContainsAny(out, "\x1b\a\r\b\x7f\u009b\u202e") || !utf8.ValidString(out) {
			t.Errorf("at %d columns: %q", columns, out)
		}
	}
}

func TestCleanKeepsOrdinaryText(t *testing.T) {
	checkText(t, Clean("fièvre 发烧 👩‍⚕️\r\n\tnext"), "fièvre 发烧 👩‍⚕️\n    next")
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
