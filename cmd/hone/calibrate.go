package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"hone/audit"
	"hone/audit/calibration"
	"hone/cmd/hone/internal/view"
	"hone/internal/fault"
	"hone/report"
	"hone/run"
)

func newCalibrateCommand() *cobra.Command {
	var opts calibration.Options
	cmd := &cobra.Command{
		Use:   "calibrate FILE|RUN",
		Short: "Put a judge's scores on the scale of a few costly labels",
		Long: `Calibrate estimates what each policy would score if experts labelled all of its answers.
It calls no model.

It takes an audit's run, or a CSV or JSONL file with the columns policy, prompt_id, judge_score and oracle_label,
the last filled in for a random sample. Labels under probe_label only check that the calibration carries over
to their policy. An estimate that the labels do not support is withheld.`,
		Example: `  hone calibrate scores.csv
  hone calibrate scores.csv --precision 0.015 --json
  hone calibrate runs/audit`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fault.Misusef("hone calibrate takes one file of scores or one audit's folder, and got %d",
					len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := calibrate(cmd.Context(), args[0], opts)
			if err != nil {
				return err
			}
			return printCalibration(cmd, result)
		},
	}
	flags := cmd.Flags()
	flags.Float64SliceVar(&opts.Precisions, "precision", nil,
		"count the labels for an interval of ± `WIDTH` (default: 5, 2 and 1% of the scale)")
	flags.Lookup("precision").DefValue = ""
	flags.IntVar(&opts.Resamples, "resamples", calibration.DefaultResamples, "draw `N` bootstrap samples")
	flags.IntVar(&opts.Splits, "splits", calibration.UsualSplits,
		"measure the intervals' coverage on `N` new draws of the labels; 0 skips that")
	flags.Uint64Var(&opts.Seed, "seed", 0, "the `NUMBER` that decides every random choice")
	flags.String("report", "", "also write the result as an HTML page to this `FILE`")
	addJSONFlag(cmd)
	return cmd
}

// calibrate takes an audit's folder or a file of scores.
func calibrate(ctx context.Context, path string, opts calibration.Options) (any, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return audit.Calibrate(ctx, path, opts)
	}
	rows, err := calibration.Read(path)
	if err != nil {
		return nil, err
	}
	return calibration.Calibrate(ctx, rows, opts)
}

func printCalibration(cmd *cobra.Command, result any) error {
	page, err := report.Of(result)
	if err != nil {
		return err
	}
	err = printResult(cmd, result, func(p *view.Printer) { _ = page.WriteText(p) }) // the printer keeps the error
	if path := valueOf(cmd, "report"); path != "" {
		return cmp.Or(err, run.WriteFile(filepath.Dir(path), filepath.Base(path), page.WriteHTML))
	}
	return err
}
