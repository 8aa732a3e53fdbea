package sim

import (
	"strings"
	"unicode"
)

// layout is how a prompt presents its requests.
type layout string

const (
	list     layout = "list" // or plain prose
	outline  layout = "outline"
	labelled layout = "labelled sections"
	branches layout = "branches"
	headed   layout = "headings"
)

// layoutOf returns the layout of which a prompt has the most lines, if it has two.
func layoutOf(prompt string) layout {
	_, prompt = cutBlocks(prompt, "example")
	found, lines := list, map[layout]int{list: 1}
	for line := range strings.Lines(prompt) {
		line = strings.TrimSpace(line)
		var kind layout
		switch {
		case line == "":
			continue
		case line[0] == '#':
			kind = headed
		case unicode.IsDigit(rune(line[0])):
			kind = outline
		case strings.HasPrefix(line, "If ") && strings.HasSuffix(line, ":"):
			kind = branches
		case line[0] != '-' && withoutLabel(line) != line:
			kind = labelled
		default:
			continue
		}
		if lines[kind]++; lines[kind] > lines[found] {
			found = kind
		}
	}
	return found
}

// withoutLabel drops up to three words and a colon from the start of a line.
func withoutLabel(line string) string {
	if label, rest, found := strings.Cut(line, ": "); found && strings.Count(label, " ") < 3 {
		return rest
	}
	return line
}

// taste is how well a target follows requests in a layout. Most follow each about as well as a list.
// One whose name holds "small" does little but fill in a form.
func (w *World) taste(target string, l layout) float64 {
	luck := w.chance("taste", target, string(l))
	switch small := strings.Contains(target, "small"); {
	case small && (l == outline || l == labelled):
		return luck.between(0.8, 1.2)
	case small:
		return 0.1
	case l == list:
		return 1
	}
	return luck.between(0.8, 1.2)
}
