package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/launch"
	"hone/cmd/hone/internal/view"
	"hone/internal/fault"
)

// execute runs the command line, reports any error with a hint, and returns the exit code.
func execute(ctx context.Context, root *cobra.Command) int {
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(checkNoFlagSwallowed(cmd.Flags()), flagsFromEnvironment(cmd.Flags()), cmd.ValidateRequiredFlags(),
			cmd.ValidateFlagGroups())
		understood = err == nil
		return err
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args, completion.RunE = refuseUnknownCommand, root.RunE // left alone, it takes any word and exits 0
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	} else if errors.Is(err, launch.ErrWorse) {
		return exitWorse
	}
	code, hint := exitFailed, "put that right, then run the command again"
	switch {
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		code, hint = exitInterrupted, "run the command again when you are ready"
		err = fault.WithHint(errors.New("interrupted"), fault.Hint(err))
	case !understood || fault.IsMisuse(err):
		code, hint = exitMisuse, fmt.Sprintf("%s --help shows how to use it", cmd.CommandPath())
	}
	view.New(cmd.ErrOrStderr()).Error(err, cmp.Or(fault.Hint(err), hint))
	return code
}
