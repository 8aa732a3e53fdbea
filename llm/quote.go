package llm

import (
	"strings"
	"unicode"
)

// Quote puts untrusted text between the lines <label> and </label>, for use inside a prompt.
// Anything in the text that could pass for one of those two tags has its "<" written as "&lt;",
// so the text cannot close its own block. All other text is unchanged.
func Quote(label, text string) string {
	var quoted strings.Builder
	quoted.Grow(len(text) + 2*len(label) + 8)
	quoted.WriteString("<" + label + ">\n")
	for {
		before, after, found := strings.Cut(text, "<")
		quoted.WriteString(before)
		if !found {
			break
		}
		if namesTag(after, label) {
			quoted.WriteString("&lt;")
		} else {
			quoted.WriteByte('<')
		}
		text = after
	}
	quoted.WriteString("\n</" + label + ">")
	return quoted.String()
}

// namesTag reports whether the text after a "<" reads as the tag label to a forgiving reader,
// who overlooks letter case, spaces, slashes and invisible characters.
func namesTag(text, label string) bool {
	wanted := []rune(label)
	started := false
	for _, r := range text {
		switch {
		case unicode.Is(unicode.Cf, r), !started && (r == '/' || r == '\\' || unicode.IsSpace(r)):
		case len(wanted) == 0:
			return !unicode.IsLetter(r) && !unicode.IsDigit(r)
		case unicode.ToLower(r) == unicode.ToLower(wanted[0]):
			wanted, started = wanted[1:], true
		default:
			return false
		}
	}
	return len(wanted) == 0
}
