package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"hone/audit"
	"hone/audit/calibration"
	"hone/internal/fault"
	"hone/internal/report"
	"hone/internal/terminal"
)

func newCalibrateCommand() *cobra.Command {
	var opts calibration.Options
	cmd := &cobra.Command{
		Use:   "calibrate FILE|RUN",
		Short: "Put a judge's scores on the scale of a few costly labels",
		Long: `Calibrate estimates what each policy would score if experts labelled all of its answers. It calls no model.

It takes an audit's run, or a CSV or JSONL file with the columns policy, prompt_id, judge_score and oracle_label,
the last filled in for a random sample. Labels under probe_label only check that the calibration carries over
to their policy. An estimate that the labels do not support is withheld.`,
		Example: `  hone calibrate scores.csv
  hone calibrate scores.csv --precision 0.015 --json
  hone calibrate runs/audit`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fault.Misusef("hone calibrate takes one file of scores or one audit's folder, and got %d", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
				result, err := audit.Calibrate(cmd.Context(), args[0], opts)
				if err != nil {
					return err
				}
				return cmp.Or(printResult(cmd, result, func(p *terminal.Printer) { p.AuditCalibration(result) }),
					writeReport(cmd, result, report.AuditCalibration))
			}
			rows, err := calibration.Read(args[0])
			if err != nil {
				return err
			}
			result, err := calibration.Calibrate(cmd.Context(), rows, opts)
			if err != nil {
				return err
			}
			return cmp.Or(printResult(cmd, result, func(p *terminal.Printer) { p.Calibration(result) }),
				writeReport(cmd, result, report.Calibration))
		},
	}
	flags := cmd.Flags()
	flags.Float64SliceVar(&opts.Precisions, "precision", nil, "count the labels for an interval of ± `WIDTH` (default: 5, 2 and 1% of the scale)")
	flags.Lookup("precision").DefValue = ""
	flags.IntVar(&opts.Resamples, "resamples", calibration.DefaultResamples, "draw `N` bootstrap samples")
	flags.IntVar(&opts.Splits, "splits", calibration.UsualSplits, "measure the intervals' coverage on `N` new draws of the labels; 0 skips that")
	flags.Uint64Var(&opts.Seed, "seed", 0, "the `NUMBER` that decides every random choice")
	addReportFlag(cmd)
	addJSONFlag(cmd)
	return cmd
}
