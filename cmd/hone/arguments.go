package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"hone/configs"
	"hone/internal/fault"
)

// oneRun checks the arguments of a command that takes a run's folder.
func oneRun(cmd *cobra.Command, args []string) error {
	if err := flagsFromEnvironment(cmd.Flags()); err != nil { // arguments are checked before anything else
		return err
	}
	if len(args) == 1 || len(args) == 0 && cmd.Flags().Changed("run") {
		return nil
	}
	return fault.WithHint(fault.Misusef("%s takes one run's folder, and got %d", cmd.CommandPath(), len(args)),
		"name it, as in: "+cmd.CommandPath()+" runs/first")
}

func completeRun(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fault.WithHint(fault.Misusef("%s takes no argument, and got %q", cmd.CommandPath(), args[0]),
			"a flag takes one word: repeat it for several, and quote a value with spaces; see "+
				cmd.CommandPath()+" --help")
	}
	return nil
}

func refuseUnknownCommand(parent *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			names = append(names, cmd.Name())
		}
	}
	if !parent.HasParent() {
		names = append(names, "--version")
	}
	return fault.WithHint(fmt.Errorf("unknown command %q", args[0]), configs.Suggest(args[0], names))
}
