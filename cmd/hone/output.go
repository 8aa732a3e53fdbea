package main

import (
	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/launch"
	"hone/cmd/hone/internal/view"
)

// addJSONFlag defines the flag that [printResult] obeys.
func addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().Bool("json", false, "print the result as JSON")
}

// printResult writes a command's result to standard output: as JSON under --json, and otherwise through show.
func printResult(cmd *cobra.Command, result any, show func(*view.Printer)) error {
	return consoleOf(cmd).Print(result, show)
}

func consoleOf(cmd *cobra.Command) launch.Console {
	return launch.Console{Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(), JSON: isOn(cmd, "json")}
}
