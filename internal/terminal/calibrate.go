package terminal

import (
	"fmt"

	"hone/audit"
	"hone/audit/calibration"
	"hone/internal/phrase"
)

// Calibration writes the estimates for a file of scores.
func (p *Printer) Calibration(result *calibration.Result) {
	var rows [][]string
	for _, policy := range result.Policies {
		rows = append(rows, []string{
			policy.Policy, phrase.Count(policy.Rows), phrase.Count(policy.Labels), phrase.Decimal(policy.Raw), calibrated(policy), string(policy.Basis),
		})
	}
	p.Heading("Estimates")
	p.Table([]string{"policy", "rows", "labels", "judge", "calibrated [95%]", "rests on"}, rows)
	p.Notes(phrase.CalibrationLimits(result.Policies)...)
	p.probes(result.Policies)
	p.labelBudget(result.Policies)
	p.pooling([]string{"all"}, []*calibration.Pooling{result.Pooling})
}

// AuditCalibration writes the estimates for an audit's judges, by format and endpoint.
func (p *Printer) AuditCalibration(result *audit.Calibrations) {
	if result.Simulated {
		p.Simulated()
	}
	var rows [][]string
	var names []string
	var policies []calibration.Policy
	var poolings []*calibration.Pooling
	for _, cell := range result.Policies {
		policy := cell.Policy
		rows = append(rows, []string{policy.Policy, string(cell.Format), string(cell.Endpoint), phrase.Decimal(policy.Raw), calibrated(policy)})
		policy.Policy = fmt.Sprintf("%s, %s, %s", policy.Policy, cell.Format, cell.Endpoint)
		names, policies, poolings = append(names, policy.Policy), append(policies, policy), append(poolings, cell.Pooling)
	}
	p.Heading("The experts' met rate, from each judge's scores")
	p.Table([]string{"judge", "score", "endpoint", "raw", "calibrated [95%]"}, rows)
	p.Notes(phrase.CalibrationLimits(policies)...)
	p.labelBudget(policies)
	p.pooling(names, poolings)
}

func calibrated(policy calibration.Policy) string {
	if policy.Estimate == nil {
		return "withheld"
	}
	return phrase.Interval(phrase.Decimal, *policy.Estimate, *policy.Low, *policy.High)
}

func (p *Printer) probes(policies []calibration.Policy) {
	var rows [][]string
	for _, policy := range policies {
		if probe := policy.Probe; probe != nil {
			finding := "no sign of error"
			if probe.Failed {
				finding = "failed"
			}
			rows = append(rows, []string{
				policy.Policy, phrase.Count(probe.N), phrase.Decimal(probe.Mean), phrase.Interval(phrase.SignedDecimal, probe.Gap, probe.Low, probe.High), finding,
			})
		}
	}
	p.section("Probes", []string{"policy", "probes", "mean", "map − probes [95%]", "check"}, rows)
}

// labelBudget writes what fewer labels would have given, and how many a precision needs.
func (p *Printer) labelBudget(policies []calibration.Policy) {
	var sweep, coverage, needs [][]string
	needsHeader := []string{"policy"}
	for _, policy := range policies {
		for i, point := range policy.Sweep {
			name := ""
			if i == 0 {
				name = policy.Policy
			}
			sweep = append(sweep, []string{name, phrase.Percent(point.Share), phrase.Count(point.Labels), phrase.Interval(phrase.Decimal, point.Estimate, point.Low, point.High)})
			if c := point.Coverage; c != nil {
				coverage = append(coverage, []string{policy.Policy, phrase.Percent(point.Share), phrase.Count(c.Splits), phrase.FinePercent(c.Covered), phrase.Decimal(c.HalfWidth)})
			}
		}
		row := []string{policy.Policy}
		for _, need := range policy.Needed {
			if needs == nil {
				needsHeader = append(needsHeader, fmt.Sprintf("±%.3g", need.Precision))
			}
			row = append(row, maybe(phrase.Count[int], need.Labels))
		}
		if len(row) > 1 {
			needs = append(needs, row)
		}
	}
	p.section("With fewer labels", []string{"policy", "share", "labels", "calibrated [95%]"}, sweep)
	p.section("How often the 95% interval held the truth", []string{"policy", "share", "splits", "covered", "mean ±"}, coverage)
	p.section("Labels needed ("+absent+": more than these rows can give)", needsHeader, needs)
}

func (p *Printer) pooling(names []string, poolings []*calibration.Pooling) {
	var rows [][]string
	for i, pooling := range poolings {
		if pooling != nil {
			rows = append(rows, []string{names[i], phrase.Decimal(pooling.OverallError), phrase.Decimal(pooling.PooledError)})
		}
	}
	p.section("Squared error on labels left out", []string{"policy", "one map", "a map per criterion"}, rows)
}
