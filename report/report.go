// Package report shows results and plans to a person, as one HTML page that works offline or as text.
package report

import (
	"fmt"
	"io"

	"hone/audit"
	"hone/audit/calibration"
	page "hone/internal/report"
	"hone/internal/terminal"
	"hone/run"
	"hone/search"
	"hone/strategies"
)

// The pages in a run's folder.
const (
	File         = page.File
	ExamplesFile = page.ExamplesFile
)

// Report is a result or a plan, ready to be written.
type Report struct {
	value any
	save  func() (string, error)
}

// Read returns the report of the run in dir.
func Read(dir string) (*Report, error) {
	return &Report{dir, func() (string, error) { return page.Write(dir) }}, nil
}

// ReadExamples is [Read] with conversations, answers and verdicts.
func ReadExamples(dir string, pair ...string) (*Report, error) {
	return &Report{dir, func() (string, error) { return page.WriteExamples(dir, pair...) }}, nil
}

// Of returns the report of a value that has no run's folder.
func Of(value any) (*Report, error) { return &Report{value: value}, nil }

// Save writes the page to the run's folder, and returns its path.
func (r *Report) Save() (string, error) { return r.save() }

// WriteHTML writes the page.
func (r *Report) WriteHTML(w io.Writer) error {
	switch v := r.value.(type) {
	case *calibration.Result:
		return page.Calibration(w, v)
	case *audit.Calibrations:
		return page.AuditCalibration(w, v)
	}
	return fmt.Errorf("a %T has no page", r.value)
}

// WriteText writes what a terminal shows.
func (r *Report) WriteText(w io.Writer) error {
	p := terminal.New(w)
	switch v := r.value.(type) {
	case string:
		return text(p, v)
	case search.Plan:
		p.SearchPlan(v)
	case strategies.Plan:
		p.ComparePlan(v)
	case audit.Plan:
		p.AuditPlan(v)
	case *calibration.Result:
		p.Calibration(v)
	case *audit.Calibrations:
		p.AuditCalibration(v)
	default:
		return fmt.Errorf("a %T has no report", v)
	}
	return p.Err()
}

func text(p *terminal.Printer, dir string) (err error) {
	var summary run.Summary
	if err := run.ReadResult(dir, &summary); err != nil {
		return err
	}
	if summary.Simulated {
		p.Simulated()
	}
	switch summary.Kind {
	case search.Kind:
		err = show(dir, p.SearchResult)
	case audit.Kind:
		err = show(dir, p.AuditResult)
	default:
		err = show(dir, p.CompareResult)
	}
	p.Summary(summary)
	return err
}

func show[R any](dir string, write func(*R, string)) error {
	result := new(R)
	if err := run.ReadResult(dir, result); err != nil {
		return err
	}
	write(result, dir)
	return nil
}
