package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"hone/audit/labels"
	"hone/cmd/hone/internal/view"
	"hone/internal/shell"
)

func newLabelCommand() *cobra.Command {
	var (
		path string
		rows int
		seed uint64
	)
	cmd := &cobra.Command{
		Use:   "label RUN",
		Short: "Write a blind sample of a run's verdicts for your own experts to label",
		Long: `Label writes a sheet with a random sample of the criteria that a run's judges decided. Each row has a
conversation, an answer and a criterion, and nothing about the verdict, the judge, the target or the prompt.

Your experts write yes or no under "met". Then hone audit --labels measures the run's judges against them.`,
		Example: `  hone label runs/first
  hone label runs/first --rows 500 --out for-review.xlsx`,
		Args:              oneRun,
		ValidArgsFunction: completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			sample, err := labels.Write(path, args[0], rows, seed)
			if err != nil {
				return err
			}
			next := fmt.Sprintf("hone audit --labels %s --sampled-from %s", shell.Word(path), shell.Word(args[0]))
			return printResult(cmd, sample, func(p *view.Printer) { p.Sample(sample, next) })
		},
	}
	cmd.Flags().IntVar(&rows, "rows", 200, "sample `N` verdicts")
	cmd.Flags().StringVar(&path, "out", "sample.csv", "write this `FILE`, which must be new: .xlsx for Excel, or CSV")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "the `NUMBER` that decides the sample")
	addJSONFlag(cmd)
	return cmd
}
