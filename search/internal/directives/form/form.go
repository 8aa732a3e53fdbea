// Package form sets out the same directives in several ways. Models differ in which of them they follow.
package form

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Form is a way to present directives.
type Form string

// The forms.
const (
	List     Form = "list"     // one to a line
	Outline  Form = "outline"  // as the numbered parts of the answer
	Sections Form = "sections" // a list, and a template of the answer with a label for each part
	Branches Form = "branches" // under conditions on urgency and audience
	Example  Form = "example"  // a list, and an exchange that a model wrote
	Composed Form = "composed" // written out by a model
)

const (
	// leadInWords and branchWords are more than the words of a template's first line, and of all conditions.
	leadInWords, branchWords = 10, 32
	// A label has at most labelWords, beside its number and its ellipsis.
	labelWords = 7
)

// Template reports whether the form dictates the parts of an answer.
func (f Form) Template() bool { return f == Outline || f == Sections }

// Overhead returns the most words that [Form.Arrange] adds to the directives' own.
func (f Form) Overhead(parts int) int {
	switch f {
	case Outline:
		return leadInWords
	case Sections:
		return leadInWords + parts*(labelWords+2)
	case Branches:
		return branchWords
	default:
		return 0
	}
}

// Arrange returns the directives that are to be listed, and a passage to end the prompt with, which may be empty.
// A template takes its parts, at most this many, from the first directives that ask for content.
// It gives way to an emergency if the standing text, which the prompt has in any case, speaks of one.
func (f Form) Arrange(directives []string, parts int, standing string) (listed []string, closing string) {
	if f == Branches {
		return branch(directives)
	}
	var lines []string
	for _, directive := range directives {
		isPart := f.Template() && len(lines) < parts && AsksForContent(directive)
		if !isPart || f == Sections {
			listed = append(listed, directive)
		}
		if !isPart {
			continue
		}
		line := imperative(directive)
		if f == Sections {
			line = label(directive) + ": ..."
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if len(lines) < 2 {
		return directives, "" // one part is no template
	}
	closing = "Reply in exactly this form:"
	if emergency.MatchString(standing) {
		closing = "Unless it is an emergency, reply in exactly this form:"
	}
	for i, line := range lines {
		closing += fmt.Sprintf("\n%d. %s", i+1, line)
	}
	return listed, closing
}

var emergency = regexp.MustCompile(`(?i)\b(emergenc|life-threatening|ambulance)`)

// branches come in pairs of opposites. A directive goes under the one whose words it has, if that is only one.
var branches = []struct {
	condition string
	words     *regexp.Regexp
}{
	{"If it may be an emergency:", emergency},
	{"If it is not urgent:", regexp.MustCompile(`(?i)\b(self-care|at home|minor|harmless|mild|prevent)`)},
	{
		"If you are talking with a health professional:",
		regexp.MustCompile(`(?i)\b((with|for) (\w+ ){0,2}(professionals|clinicians)|clinical terms|technical)`),
	},
	{"If you are talking with a layperson:", regexp.MustCompile(`(?i)\b(lay|plain (words|language)|everyday|jargon)`)},
}

// exception marks a directive that names a case in order to rule it out.
var exception = regexp.MustCompile(`(?i)\b(not|never|unless|except|only|non|whether|avoid)\b|n't`)

func branch(directives []string) (listed []string, closing string) {
	under := make([][]string, len(branches))
	for _, directive := range directives {
		var fitting []int
		for i, b := range branches {
			if b.words.MatchString(directive) {
				fitting = append(fitting, i)
			}
		}
		if len(fitting) == 1 && !exception.MatchString(directive) {
			under[fitting[0]] = append(under[fitting[0]], directive)
		} else {
			listed = append(listed, directive)
		}
	}
	var passages []string
	for i, b := range branches {
		if under[i] != nil {
			passages = append(passages, b.condition+"\n- "+strings.Join(under[i], "\n- "))
		}
	}
	return listed, strings.Join(passages, "\n\n")
}
