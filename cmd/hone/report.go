package main

import (
	"github.com/spf13/cobra"

	"hone/cmd/hone/internal/view"
	"hone/report"
)

func newReportCommand() *cobra.Command {
	var pair []string
	cmd := &cobra.Command{
		Use:   "report RUN",
		Short: "Write a run's report as one HTML file, also while it is live",
		Long: `Report writes RUN/` + report.File + `, which works offline and holds no conversation or rubric text,
so it is safe to share. A run writes it too whenever it stops.

With --examples it writes RUN/` + report.ExamplesFile + ` instead, which adds the conversations whose
scores changed most, with both answers and every verdict.`,
		Example: `  hone report runs/first
  hone report runs/first --examples
  hone report runs/grid --pair baseline --pair concise`,
		Args:              oneRun,
		ValidArgsFunction: completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			read := report.Read
			if isOn(cmd, "examples") || len(pair) > 0 {
				read = func(dir string) (*report.Report, error) { return report.ReadExamples(dir, pair...) }
			}
			page, err := read(args[0])
			if err != nil {
				return err
			}
			path, err := page.Save()
			if err != nil {
				return err
			}
			result := map[string]string{"report": path}
			return printResult(cmd, result, func(p *view.Printer) { p.Verbatim("Report:", path) })
		},
	}
	cmd.Flags().Bool("examples", false, "add conversations, answers and verdicts, in a file that is not for sharing")
	cmd.Flags().StringArrayVar(&pair, "pair", nil,
		"give it twice to set the answers of two rows side by side, each by its `NAME` "+
			"(default: the best and its rival)")
	addJSONFlag(cmd)
	return cmd
}
