package terminal

import (
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

var whitespace = strings.NewReplacer("\r\n", "\n", "\u2028", "\n", "\u2029", "\n", "\t", "    ")

// Clean makes text safe to show. It keeps line breaks, and puts U+FFFD in the place of each invalid
// byte and of each character that could move the cursor, start an escape sequence or reorder a line.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if Acts(r) {
			return unicode.ReplacementChar
		}
		return r
	}, whitespace.Replace(text))
}

// Acts reports whether a terminal would obey r instead of showing it.
func Acts(r rune) bool {
	return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// OneLine is [Clean] with spaces for line breaks.
func OneLine(text string) string { return strings.ReplaceAll(Clean(text), "\n", " ") }

// Wrap breaks clean text between words, so that no line is wider than width.
// The hard wrap catches the lines that a word wrap lets run over at a hyphen.
func Wrap(text string, width int) string {
	width = max(width, 1)
	return ansi.Hardwrap(ansi.Wrap(text, width, ""), width, true)
}
