// Package secret keeps the values of environment variables out of what is stored or shown.
package secret

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// shortest is the length of the shortest secret. A shorter value is a switch, and would match ordinary text.
const shortest = 8

var (
	// Reference matches ${NAME}, which stands for an environment variable.
	Reference = regexp.MustCompile(`\$\{\w+\}`)

	// literal finds a password in a URL, or a value under a name like api_key, that is no reference.
	literal     = regexp.MustCompile(`(?i)://[^/@:]*:[^$/@][^/@]*@|(?:key|token|secret|password)=[^$&{]`)
	secretNamed = regexp.MustCompile(
		`(?i)(^|[_-])(authorization|cookie|credentials?|pass)$|(key|token|secret|password)$`)
)

// Written reports whether a URL or an argument holds a secret itself.
func Written(text string) bool { return literal.MatchString(text) }

// Named reports whether a variable, a header or a field with this name is likely to hold a secret.
func Named(name string) bool { return secretNamed.MatchString(name) }

// References returns the variables that text refers to.
func References(text string) (names []string) {
	for _, found := range Reference.FindAllString(text, -1) {
		names = append(names, strings.Trim(found, "${}"))
	}
	return names
}

// InEnvironment returns the variables that are likely to hold a secret, by their names or their values.
func InEnvironment() (names []string) {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); Named(name) || Written(value) {
			names = append(names, name)
		}
	}
	return names
}

// Hider returns a function that writes ${NAME} in place of each variable's value, as it is now.
func Hider(names ...string) func(text string) string {
	value := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	longestFirst := func(a, b string) int { return cmp.Compare(len(value(b)), len(value(a))) } // one may start another
	var pairs []string
	for _, name := range slices.SortedStableFunc(slices.Values(names), longestFirst) {
		if v := value(name); len(v) >= shortest {
			for _, spelling := range []string{v, url.QueryEscape(v), strings.ReplaceAll(v, "/", `\/`)} {
				pairs = append(pairs, spelling, "${"+name+"}")
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace
}

var word = regexp.MustCompile(`^\pL{1,15}$`)

// AnswerHider is [Hider] for text that will be graded. It leaves alone a value that an answer could hold by chance,
// such as a test database's password "password".
func AnswerHider(names ...string) func(text string) string {
	isWord := func(name string) bool { return word.MatchString(strings.TrimSpace(os.Getenv(name))) }
	return Hider(slices.DeleteFunc(slices.Clone(names), isWord)...)
}
