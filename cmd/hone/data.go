package main

import (
	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/view"
	"hone/dataset"
	"hone/internal/fault"
)

func newDataCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "data main|hard|consensus|meta|FILE",
		Short: "Download and verify a HealthBench set, or check a file of your own",
		Example: `  hone data hard
  hone data examples.jsonl --json`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fault.WithHint(fault.Misusef("data takes one set or file"), "for example: hone data hard")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(
			[]string{"main", "hard", "consensus", "meta"}, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			if set, official := dataset.Official(args[0]); official {
				return fetchSet(cmd, set)
			}
			examples, err := dataset.Load(cmd.Context(), args[0], nil)
			if err != nil {
				return err
			}
			summary := dataset.Summarize(examples)
			return printResult(cmd, summary, func(p *view.Printer) { p.DataSummary(summary) })
		},
	}
	addJSONFlag(cmd)
	return cmd
}

func fetchSet(cmd *cobra.Command, set dataset.Set) error {
	progress, end := view.New(cmd.ErrOrStderr()).Download()
	path, err := dataset.Fetch(cmd.Context(), set.Name, progress)
	end()
	if err != nil {
		return err
	}
	result := struct {
		dataset.Set
		Path string `json:"path"`
	}{set, path}
	return printResult(cmd, result, func(p *view.Printer) { p.OfficialSet(set, path) })
}
