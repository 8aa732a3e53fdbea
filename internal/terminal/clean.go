package terminal

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

var whitespace = strings.NewReplacer("\r\n", "\n", "\u2028", "\n", "\u2029", "\n", "\t", "    ")

// Clean makes text safe to show. It keeps line breaks, and puts U+FFFD in the place of each invalid
// byte and of each character that could move the cursor, start an escape sequence or reorder a line.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if acts(r) {
			return unicode.ReplacementChar
		}
		return r
	}, whitespace.Replace(text))
}

// acts reports whether a terminal would obey r instead of showing it.
func acts(r rune) bool {
	return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

func oneLine(text string) string { return strings.ReplaceAll(Clean(text), "\n", " ") }

// JSON writes value as indented JSON, with every character that a terminal would obey as an escape.
func (p *Printer) JSON(value any) error {
	var encoded, safe strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("encode the result: %w", err)
	}
	for _, r := range encoded.String() {
		if acts(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	p.write(safe.String())
	return p.err
}

// wrap breaks clean text between words, so that no line is wider than width.
// The hard wrap catches the lines that a word wrap lets run over at a hyphen.
func wrap(text string, width int) string {
	width = max(width, 1)
	return ansi.Hardwrap(ansi.Wrap(text, width, ""), width, true)
}

func pad(text string, width int, alignRight bool) string {
	padding := strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
	if alignRight {
		return padding + text
	}
	return text + padding
}
