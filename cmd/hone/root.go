package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hone/configs"
	"hone/internal/fault"
	"hone/internal/terminal"
)

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "hone",
		Short: "Find the best system prompt for a model, within a budget",
		Long: `hone finds the best system prompt for a language model within a hard budget,
and says how much better it is on examples that the search never saw.

Exit codes: 0 done (a spent budget is done), 1 failed, 2 misuse, 130 interrupted.`,
		Example: `  hone demo
  hone search --target openai/gpt-4.1-mini --judge anthropic/claude-haiku-4-5 --budget 10`,
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          refuseUnknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(explainFlag)
	root.AddGroup(&cobra.Group{ID: "engines", Title: "Commands that make a run:"}, &cobra.Group{ID: "tools", Title: "Other commands:"})
	root.SetHelpCommandGroupID("tools")
	root.SetCompletionCommandGroupID("tools")
	for _, e := range engines() {
		addCommand(root, "engines", e.command())
	}
	for _, cmd := range tools() {
		addCommand(root, "tools", cmd)
	}
	return root
}

func addCommand(root *cobra.Command, group string, cmd *cobra.Command) {
	cmd.GroupID, cmd.Flags().SortFlags = group, false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if choices := flag.Annotations[configs.ChoicesAnnotation]; choices != nil {
			// It fails only for a flag that is missing or already has completions.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
	root.AddCommand(cmd)
}

// execute runs the command line, reports any error with a hint, and returns the exit code.
func execute(ctx context.Context, root *cobra.Command) int {
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmp.Or(checkNoFlagSwallowed(cmd.Flags()), flagsFromEnvironment(cmd.Flags()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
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
	}
	code, hint := exitFailed, "put that right, then run the command again"
	switch {
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		code, hint = exitInterrupted, "run the command again when you are ready"
		err = fault.WithHint(errors.New("interrupted"), fault.Hint(err))
	case !understood || fault.IsMisuse(err):
		code, hint = exitMisuse, fmt.Sprintf("%s --help shows how to use it", cmd.CommandPath())
	}
	terminal.New(cmd.ErrOrStderr()).Error(err, cmp.Or(fault.Hint(err), hint))
	return code
}

// checkNoFlagSwallowed refuses a flag that took the next one for its value. With $DIR unset,
// --run $DIR --dry-run would otherwise spend money.
func checkNoFlagSwallowed(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			if strings.HasPrefix(value, "--") {
				err = fault.WithHint(fmt.Errorf("--%s has no value before %s", flag.Name, value),
					"a shell drops a variable that is not set, and reads $5 as one")
			}
		}
	})
	return err
}

// flagsFromEnvironment gives HONE_* variables to the flags that are not settings.
func flagsFromEnvironment(flags *pflag.FlagSet) error {
	for _, name := range []string{"config", "run", "dry-run", "json"} {
		variable := "HONE_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		if value := os.Getenv(variable); value != "" && flags.Lookup(name) != nil && !flags.Changed(name) {
			if err := flags.Set(name, value); err != nil {
				return fmt.Errorf("%s must be true or false, not %q", variable, value)
			}
		}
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

func explainFlag(cmd *cobra.Command, err error) error {
	if args := cmd.Flags().Args(); !cmd.HasParent() && len(args) > 0 {
		return refuseUnknownCommand(cmd, args)
	}
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return fault.WithHint(err, configs.Suggest("--"+cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), names))
}
