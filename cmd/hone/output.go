package main

import (
	"regexp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"hone/internal/terminal"
)

// addJSONFlag defines the flag that [printResult] obeys.
func addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", false, "print the result as JSON")
}

// printResult writes a command's result to standard output: as JSON under --json, and otherwise through show.
func printResult(cmd *cobra.Command, result any, show func(*terminal.Printer)) error {
	out := terminal.New(cmd.OutOrStdout())
	if isOn(cmd, "json") {
		return out.JSON(result)
	}
	show(out)
	return out.Err()
}

var plainWord = regexp.MustCompile(`^[\pL\d_./:+@,-]+$`)

// resumeCommand returns the command that continues the run in dir, ready to paste into a shell.
func resumeCommand(dir string) string { return "hone resume " + shellWord(dir) }

// shellWord writes a path so that a shell passes it on whole, and not as a flag.
func shellWord(path string) string {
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
