package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hone/configs"
	"hone/internal/suggested"
)

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "hone",
		Short: "Find the best system prompt for a model, within a budget",
		Long: `hone finds the best system prompt for a language model within a hard budget,
and says how much better it is on examples that the search never saw.

Exit codes: 0 done (a spent budget is done), 1 failed, 2 misuse, 3 a check found a fall, 130 interrupted.`,
		Example: exampleModels.Replace(`  hone demo
  hone search --target {target} --judge {judge} --budget 10`),
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          refuseUnknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetFlagErrorFunc(explainFlag)
	root.AddGroup(&cobra.Group{ID: "engines", Title: "Commands that make a run:"},
		&cobra.Group{ID: "tools", Title: "Other commands:"})
	root.SetHelpCommandGroupID("tools")
	root.SetCompletionCommandGroupID("tools")
	for _, e := range engineCommands {
		addCommand(root, "engines", e.command())
	}
	for _, cmd := range tools() {
		addCommand(root, "tools", cmd)
	}
	return root
}

// engineCommands make a run, which resume can continue.
var engineCommands = []engineCommand{
	demoCommand, searchCommand, auditCommand, compareCommand, generateCommand, gradeCommand, checkCommand,
}

// exampleModels fills in the models of the examples in help.
var exampleModels = strings.NewReplacer(
	"{target}", suggested.Target, "{judge}", suggested.Judge, "{other-judge}", suggested.OtherJudge)

// tools returns the other commands.
func tools() []*cobra.Command {
	return []*cobra.Command{
		newInitCommand(),
		newDataCommand(),
		newResumeCommand(),
		newStatusCommand(),
		newCancelCommand(),
		newReportCommand(),
		newCalibrateCommand(),
		newLabelCommand(),
		newExportCommand(),
	}
}

func addCommand(root *cobra.Command, group string, cmd *cobra.Command) {
	cmd.GroupID, cmd.Flags().SortFlags = group, false
	cmd.Example = exampleModels.Replace(cmd.Example)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if choices := flag.Annotations[configs.ChoicesAnnotation]; choices != nil {
			// It fails only for a flag that is missing or already has completions.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name,
				cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
		}
	})
	root.AddCommand(cmd)
}
