package main

import (
	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/launch"
)

func newCancelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel RUN",
		Short: "Cancel the batches that a stopped run has left running",
		Long: `Stopping hone leaves a run's batches running. Cancel stops them, pays for and keeps the calls that
they had finished, and deletes the provider's copies. The run can still be resumed.`,
		Example: `  hone cancel runs/first
  hone cancel runs/first && hone resume runs/first --batch=false`,
		Args:              oneRun,
		ValidArgsFunction: completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			return launch.Cancel(cmd.Context(), launch.Request{
				Console: consoleOf(cmd), Flags: cmd.Flags(), ConfigFile: valueOf(cmd, "config"), Dir: args[0],
				OnOpen: protectRun,
			})
		},
	}
	cmd.Flags().String("config", "", "read a model's new address or key variable from a YAML `FILE`")
	addJSONFlag(cmd)
	return cmd
}
