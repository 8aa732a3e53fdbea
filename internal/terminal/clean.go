package terminal

import (
	"strings"
	"unicode"
)

var whitespace = strings.NewReplacer("\r\n", "\n", "\u2028", "\n", "\u2029", "\n", "\t", "    ")

// clean makes text safe to show. It keeps line breaks, and puts U+FFFD in the place of each invalid
// byte and of each character that could move the cursor, start an escape sequence or reorder a line.
func clean(text string) string {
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

func oneLine(text string) string { return strings.ReplaceAll(clean(text), "\n", " ") }
