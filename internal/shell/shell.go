// Package shell writes the commands that hints suggest, ready to paste into a shell.
package shell

import (
	"regexp"
	"runtime"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\pL\d_./:+@,-]+$`)

// Command returns the hone command that works on a path.
func Command(name, path string) string { return "hone " + name + " " + Word(path) }

// Word writes a path so that a shell passes it on whole, and not as a flag.
func Word(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return quote(path)
}

func quote(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case runtime.GOOS == "windows":
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Line writes a program and its arguments so that a reader sees where each ends.
func Line(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = quote(arg)
	}
	return strings.Join(words, " ")
}
