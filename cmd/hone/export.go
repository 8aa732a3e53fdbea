package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/view"
	"hone/configs"
	"hone/export"
)

func newExportCommand() *cobra.Command {
	var selection export.Selection
	var out string
	cmd := &cobra.Command{
		Use:   "export RUN",
		Short: "Write a run's prompt, answers, verdicts and tables for other tools",
		Long: `Export writes all that a run has to its export folder: a search's prompt as text, answers and
verdicts as JSON Lines, tables as CSV, and the reference harness's result files.

With --format or --table, and without --out, it prints that one file instead.`,
		Example: `  hone export runs/first
  hone export runs/first --format prompt > prompt.txt
  hone export runs/grid --table differences
  hone export runs/grid --format allresults --prompt concise --out results`,
		Args:              oneRun,
		ValidArgsFunction: completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			exported, err := export.Open(args[0], selection)
			if err != nil {
				return err
			}
			defer exported.Close()
			if out == "" && !isOn(cmd, "json") && (selection.Format != "" || selection.Table != "") {
				file, err := exported.One()
				if err != nil {
					return err
				}
				return view.WriteFile(cmd.OutOrStdout(), file.Write)
			}
			paths, err := exported.Save(cmp.Or(out, filepath.Join(args[0], "export")))
			if err != nil {
				return err
			}
			return printResult(cmd, map[string][]string{"files": paths}, func(p *view.Printer) { p.Exported(paths) })
		},
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&selection.Format), "format", "",
		"only this `FORMAT`: prompt, jsonl, csv, allresults or junit")
	flags.Lookup("format").Annotations = map[string][]string{configs.ChoicesAnnotation: export.Formats()}
	flags.StringVar(&selection.Table, "table", "", "only the `TABLE` of this name, such as scores or differences")
	flags.StringVar(&selection.Prompt, "prompt", "", "only the files of the prompt with this `NAME`")
	flags.StringVar(&selection.Target, "target", "", "only the files of this target `MODEL`")
	flags.StringVar(&selection.Judge, "judge", "", "only the files of this judge `MODEL`")
	flags.StringVar(&out, "out", "", "write the files to this `FOLDER` (default: RUN/export)")
	addJSONFlag(cmd)
	return cmd
}
