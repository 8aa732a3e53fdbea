package main

import (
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
