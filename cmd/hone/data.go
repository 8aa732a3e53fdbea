package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/view"
	"hone/cmd/hone/internal/wire"
	"hone/configs"
	"hone/dataset"
	"hone/internal/fault"
)

func newDataCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "data main|hard|consensus|meta|FILE",
		Short: "Download and verify a HealthBench set, or check a file of your own",
		Long: `Data reads a file as a run would, with the rubric, the fields and the forecast settings of the
config file, and counts what it holds. It spends nothing.`,
		Example: `  hone data hard
  hone data examples.xlsx --rubric shared.yaml --json
  hone data other.jsonl --field prompt=query --field criterion=title`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fault.WithHint(fault.Misusef("data takes one set or file"), "for example: hone data hard")
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(
			[]string{"main", "hard", "consensus", "meta"}, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			if set, official := dataset.Official(args[0]); official && !cmd.Flags().Changed("rubric") {
				return fetchSet(cmd, set)
			}
			return checkData(cmd, configs.DataSource(args[0]))
		},
	}
	configs.AddFlags(cmd.Flags(), "fields", "rubric", "task")
	cmd.Flags().String("config", "", "read settings from a YAML `FILE` (default: ./"+configs.DefaultFile+")")
	addJSONFlag(cmd)
	return cmd
}

func checkData(cmd *cobra.Command, data configs.DataSource) error {
	var settings configs.Config
	if err := settings.Load(cmp.Or(valueOf(cmd, "config"), configs.FindFile()), cmd.Flags()); err != nil {
		return err
	}
	settings.Data = data
	inputs := wire.New(&settings, false)
	defer inputs.Close()
	summary, err := inputs.Summary(cmd.Context())
	view.New(cmd.ErrOrStderr()).Notes(inputs.Notes()...)
	if err != nil {
		return err
	}
	return printResult(cmd, summary, func(p *view.Printer) { p.DataSummary(summary) })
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
