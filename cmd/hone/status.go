package main

import (
	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/view"
	"hone/internal/shell"
	"hone/run"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status RUN",
		Short: "Show how far a run has come, also while it is live",
		Example: `  hone status runs/first
  hone status runs/first --json`,
		Args:              oneRun,
		ValidArgsFunction: completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := args[0]
			status, err := run.ReadStatus(dir)
			if err != nil {
				return err
			}
			return printResult(cmd, status, func(p *view.Printer) {
				p.Status(status)
				if status.Live {
					return
				}
				p.LeftAtProviders(status.Traffic.Batches, dir)
				p.Blank()
				if status.Stopped.Finished() {
					p.Verbatim("Its result:", shell.Command("resume", dir))
				} else {
					p.Verbatim("Continue with:", shell.Command("resume", dir))
				}
			})
		},
	}
	addJSONFlag(cmd)
	return cmd
}
