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
	switch {
	case plainWord.MatchString(path):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
