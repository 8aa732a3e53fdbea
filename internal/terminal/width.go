package terminal

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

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
