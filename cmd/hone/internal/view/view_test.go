package view

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"hone/internal/terminal"
)

const hostile = "a\x1b[2J\x1b]0;title\a\r\b\x7f\u009b31m\u202e\xffz"

// printed returns what show writes to a window of this width. A width of 0 is no terminal.
func printed(columns int, show func(*Printer)) string {
	var out strings.Builder
	show(New(terminal.Fixed(&out, columns)))
	return out.String()
}

func checkText(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestNoControlCharacterReachesTheTerminal(t *testing.T) {
	out := printed(80, func(p *Printer) {
		p.Error(errors.New(hostile), hostile)
		_ = p.JSON(hostile)
	})
	if strings.ContainsAny(out, "\x1b\a\r\b\x7f\u009b\u202e") {
		t.Errorf("%q", out)
	}
}

func TestJSONLosesNothing(t *testing.T) {
	want := strings.ToValidUTF8(hostile, "") + "\n<b>"
	var got string
	encoded := printed(0, func(p *Printer) { _ = p.JSON(want) })
	if err := json.Unmarshal([]byte(encoded), &got); err != nil || got != want {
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
