package main

import (
	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/launch"
	"hone/configs"
)

func newResumeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Continue a run, or extend it with a larger budget",
		Long: `Resume continues a run with the settings that it keeps, and pays for no finished call again.
For a run that has finished it prints the result.

--budget is the new total, not an addition. Concurrency and --batch may change too, and through
--config so may each model's address, key variable and rate limits. A setting that shapes results may not.`,
		Example: `  hone resume runs/first
  hone resume runs/first --budget 20
  hone resume runs/first --config new-server.yaml --concurrency 16`,
		Args:              oneRun,
		ValidArgsFunction: completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			request := requestOf(cmd)
			if len(args) == 1 {
				request.Dir = args[0]
			}
			return launch.Resume(cmd.Context(), request)
		},
	}
	configs.AddFlags(cmd.Flags(), "budget", "concurrency", "batch", "data")
	cmd.Flag("data").Usage = "the `FILE` to which the run's data has moved"
	cmd.Flags().String("config", "", "read changed settings from a YAML `FILE`")
	cmd.Flags().String("run", "", "the run's `FOLDER`, in place of the argument")
	cmd.Flags().Bool("dry-run", false, "check the settings and print the plan for what is left, but change nothing")
	addTrustFlag(cmd)
	addJSONFlag(cmd)
	return cmd
}
