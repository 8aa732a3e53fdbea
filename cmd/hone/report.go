package main

import (
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"hone/internal/report"
	"hone/internal/terminal"
	"hone/run"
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
			write := report.Write
			if isOn(cmd, "examples") || len(pair) > 0 {
				write = func(dir string) (string, error) { return report.WriteExamples(dir, pair...) }
			}
			path, err := write(args[0])
			if err != nil {
				return err
			}
			return printResult(cmd, map[string]string{"report": path}, func(p *terminal.Printer) { p.Verbatim("Report:", path) })
		},
	}
	cmd.Flags().Bool("examples", false, "add conversations, answers and verdicts, in a file that is not for sharing")
	cmd.Flags().StringArrayVar(&pair, "pair", nil, "give it twice to set the answers of two rows side by side, each by its `NAME` (default: the best and its rival)")
	addJSONFlag(cmd)
	return cmd
}

// addReportFlag defines the flag that [writeReport] obeys, for a command that has no run to keep a report in.
func addReportFlag(cmd *cobra.Command) {
	cmd.Flags().String("report", "", "also write the result as an HTML page to this `FILE`")
}

func writeReport[R any](cmd *cobra.Command, result R, render func(io.Writer, R) error) error {
	path := valueOf(cmd, "report")
	if path == "" {
		return nil
	}
	return run.WriteFile(filepath.Dir(path), filepath.Base(path), func(w io.Writer) error { return render(w, result) })
}
