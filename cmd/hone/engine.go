package main

import (
	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/launch"
	"hone/configs"
	"hone/internal/fault"
)

// engineCommand is the help and the flags of a command that makes a run.
type engineCommand struct {
	use, short, long, example string

	settings      []string // the keys of those that it offers as flags
	argument      string   // the key, among them, that its arguments set; "" when it takes none
	noDefaultFile bool
}

func (e engineCommand) command() *cobra.Command {
	cmd := &cobra.Command{Use: e.use, Short: e.short, Long: e.long, Example: e.example, RunE: e.start}
	if e.argument == "" {
		cmd.Args, cmd.ValidArgsFunction = noArguments, cobra.NoFileCompletions
	}
	flags := cmd.Flags()
	configs.AddFlags(flags, e.settings...)
	file := "read settings from a YAML `FILE`"
	if !e.noDefaultFile {
		file += " (default: ./" + configs.DefaultFile + ")"
	}
	flags.String("config", "", file)
	flags.String("run", "", "keep the run in this `FOLDER` (default: a new one under ./"+launch.RunsFolder+")")
	flags.Bool("dry-run", false, "check everything and print the plan, but spend nothing")
	addTrustFlag(cmd)
	addJSONFlag(cmd)
	return cmd
}

func (e engineCommand) start(cmd *cobra.Command, args []string) error {
	if len(args) > 1 && cmd.Flag(e.argument).Value.Type() == "string" {
		return fault.Misusef("%s takes one run, not %d", cmd.CommandPath(), len(args))
	}
	for _, arg := range args {
		if err := cmd.Flags().Set(e.argument, arg); err != nil {
			return err
		}
	}
	return launch.Start(cmd.Context(), cmd.Name(), requestOf(cmd))
}

func requestOf(cmd *cobra.Command) launch.Request {
	return launch.Request{
		Console: consoleOf(cmd), Flags: cmd.Flags(),
		ConfigFile: valueOf(cmd, "config"), Dir: valueOf(cmd, "run"), DryRun: isOn(cmd, "dry-run"),
		Trust: isOn(cmd, "trust"), OnOpen: protectRun,
	}
}
