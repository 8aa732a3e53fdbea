// Package placeholder finds and fills the placeholders in a prompt.
//
// {{name}} is always a placeholder. {name} and ${name} are one only where the name has a value, since prompts also
// use single braces to describe a format. Braces around anything but a name, as in JSON, are text. So is a
// placeholder after a backslash, which filling removes.
package placeholder

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// wideName takes in a column's name with spaces, and a template's expression, which must not pass for text.
	wideName = `\s*([\pL_#/.][^{}":\n]{0,79}?)\s*`
	bareName = `([\pL_][\pL\pN_.]*)`

	mostBytes = 400 // of a placeholder
)

// pattern is tried at each brace, as a search of the whole prompt would cost more than the rest of a call.
var pattern = regexp.MustCompile(`^(?:\{\{\{` + wideName + `\}\}\}|\{\{` + wideName + `\}\}|\{` + bareName + `\})`)

// Placeholder is one place in a text.
type Placeholder struct {
	Name    string
	Written string // with its braces
	Double  bool   // it is a placeholder even without a value
	escaped bool
	start   int
}

// scan yields the placeholders in text, escaped ones too.
func scan(text string) iter.Seq[Placeholder] {
	return func(yield func(Placeholder) bool) {
		for done := 0; ; {
			skip := strings.IndexByte(text[done:], '{')
			if skip < 0 {
				return
			}
			p, found := placeholderAt(text, done+skip)
			if done += skip + 1; !found {
				continue
			}
			if done = p.start + len(p.Written); !yield(p) {
				return
			}
		}
	}
}

func placeholderAt(text string, brace int) (p Placeholder, found bool) {
	match := pattern.FindStringSubmatch(text[brace:min(brace+mostBytes, len(text))])
	if match == nil {
		return p, false
	}
	p.Name, p.Double = cmp.Or(match[1:]...), match[3] == ""
	before := text[:brace]
	if !p.Double {
		if endsInCommand(before) {
			return p, false
		}
		before = strings.TrimSuffix(before, "$")
	}
	before, p.escaped = strings.CutSuffix(before, `\`)
	p.start, p.Written = len(before), text[len(before):brace+len(match[0])]
	return p, true
}

// endsInCommand reports whether braces after text hold the argument of a LaTeX command, as in \boxed{answer}.
func endsInCommand(text string) bool {
	rest := strings.TrimRightFunc(text, unicode.IsLetter)
	last, _ := utf8.DecodeLastRuneInString(rest)
	return last == '\\' && rest != text
}

// In returns the placeholders in text, in order, with each spelling once.
func In(text string) (found []Placeholder) {
	seen := map[string]bool{}
	for p := range scan(text) {
		if !p.escaped && !seen[p.Written] {
			seen[p.Written], found = true, append(found, p)
		}
	}
	return found
}

// Names returns the names of the placeholders in text, in any spelling, in order and each once.
func Names(text string) (names []string) {
	for _, p := range In(text) {
		if !slices.Contains(names, p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

// Fill replaces each placeholder that has a value, and leaves the others as written. Values are not filled in turn.
func Fill(text string, values map[string]string) string {
	var filled strings.Builder
	done := 0
	for p := range scan(text) {
		value, found := Value(values, p.Name)
		switch {
		case p.escaped && (found || p.Double):
			value = p.Written[1:]
		case !found:
			continue
		}
		filled.WriteString(text[done:p.start])
		filled.WriteString(value)
		done = p.start + len(p.Written)
	}
	if done == 0 {
		return text
	}
	return filled.String() + text[done:]
}

// Value returns the value for a name. The column "Member name" serves for member_name, unless a column has that name.
func Value(values map[string]string, name string) (value string, found bool) {
	key, found := Key(values, name)
	if !found {
		return "", false
	}
	return values[key], true
}

// Key returns the key under which [Value] finds a name.
func Key(values map[string]string, name string) (key string, found bool) {
	if _, found := values[name]; found {
		return name, true
	}
	name = folded(name)
	for other := range values {
		if folded(other) == name && (!found || other < key) {
			key, found = other, true
		}
	}
	return key, found
}

func folded(name string) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || r == '_' || r == '-' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(strings.TrimPrefix(name, ".")), isGap), "_")
}
