package audit

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"hone/audit/calibration"
	"hone/internal/fault"
)

// Calibrations are the calibrations of an audit's judges.
type Calibrations struct {
	Policies  []Calibrated `json:"policies"`
	Simulated bool         `json:"simulated"`
}

// Calibrate calibrates the judges of the audit in dir again, under other options than the audit's own.
func Calibrate(ctx context.Context, dir string, opts calibration.Options) (*Calibrations, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	result, err := readResult(dir)
	if err != nil {
		return nil, err
	}
	if result.Data.Compared == 0 {
		return nil, fault.Misusef("the audit in %s has no record with a verdict from every judge", dir)
	}
	lines, err := readLines(dir)
	if err != nil {
		return nil, err
	}
	all := &Calibrations{Simulated: result.Simulated}
	for _, judge := range result.Judges {
		cells, err := calibrateJudge(ctx, judge, lines[judge.Name], opts)
		if err != nil {
			return nil, err
		}
		all.Policies = append(all.Policies, cells...)
	}
	return all, nil
}

func (set *recordSet) calibrate(ctx context.Context, result *Result) (err error) {
	judged := set.judged()
	for i := range result.Judges {
		judge := &result.Judges[i]
		judge.Calibration, err = calibrateJudge(ctx, *judge, set.lines(i, judged),
			calibration.Options{Splits: set.splits, Seed: set.seed})
		if err != nil {
			return err
		}
	}
	return nil
}

// calibrateJudge calibrates each format that a judge has to each endpoint.
// It measures coverage for the first alone: yes-or-no scores against yes-or-no labels, the coarsest of the four.
func calibrateJudge(
	ctx context.Context, judge JudgeResult, lines []verdictLine, opts calibration.Options,
) ([]Calibrated, error) {
	if judge.Withheld != "" {
		return nil, nil
	}
	lines = slices.DeleteFunc(lines, func(line verdictLine) bool { return !line.Compared })
	cells := make([]Calibrated, 0, 4)
	var group errgroup.Group
	for _, format := range []string{binary, probability} {
		for _, endpoint := range []string{majority, share} {
			rows, opts := rowsOf(lines, format, endpoint), opts
			if len(rows) == 0 {
				continue
			}
			if len(cells) > 0 {
				opts.Splits = 0
			}
			cells = cells[:len(cells)+1]
			cell := &cells[len(cells)-1]
			group.Go(func() error {
				result, err := calibration.Calibrate(ctx, rows, opts)
				if err == nil {
					*cell = Calibrated{result.Policies[0], format, endpoint, result.Map, result.Pooling}
				}
				return err
			})
		}
	}
	return cells, group.Wait()
}

// rowsOf leaves out the lines that have no score in the format.
func rowsOf(lines []verdictLine, format, endpoint string) []calibration.Row {
	var rows []calibration.Row
	for _, line := range lines {
		if line.Met == nil || format == probability && line.Probability == nil {
			continue
		}
		row := calibration.Row{
			Policy: line.Judge, Conversation: cmp.Or(line.Cluster, line.PromptID), Criterion: line.Category,
			Score: indicator(*line.Met), Label: new(line.Experts.at(endpoint)),
		}
		if format == probability {
			row.Score = *line.Probability
		}
		rows = append(rows, row)
	}
	return rows
}
