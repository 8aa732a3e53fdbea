// Package report shows a result or a plan to a person, as one HTML page that works offline or as text.
//
// Both are drawn from one document, so they say the same. The text is the shorter.
// A report reads a run's plain files and never opens its store, so it works while the run is live.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"hone/audit"
	"hone/audit/calibration"
	"hone/internal/fault"
	"hone/internal/terminal"
	"hone/report/internal/doc"
	"hone/report/internal/page"
	"hone/report/internal/text"
	"hone/run"
	"hone/search"
	"hone/strategies"
)

// The pages that [Report.Save] writes to a run's folder.
const (
	File         = "report.html"
	ExamplesFile = "report-examples.html"
)

// MarkdownFile is where the command keeps a check's [Report.WriteMarkdown].
const MarkdownFile = "report.md"

// Report is a result or a plan, ready to be written.
type Report struct{ document *doc.Document }

// Read returns the report of the run in dir. Its page holds no conversation or rubric text, and is safe to share.
//
// A task adds its caveat and its own tables if the program imports the task's package.
func Read(dir string) (*Report, error) {
	return read(builder{Document: &doc.Document{Dir: dir}})
}

// ReadExamples is [Read] with a browser of conversations, answers and verdicts in the page, which is not for sharing.
// For a comparison, pair may name the two rows to set side by side, as the report names them.
func ReadExamples(dir string, pair ...string) (*Report, error) {
	if len(pair) != 0 && len(pair) != 2 {
		return nil, fault.Misusef("a pair is two names, not %d", len(pair))
	}
	return read(builder{Document: &doc.Document{Dir: dir, Private: true}, pair: pair})
}

// Of returns the report of a value that no run's folder holds: a [search.Plan], [strategies.Plan] or [audit.Plan],
// a *[calibration.Result] or *[audit.Calibrations], or the spend in a [run.Summary].
func Of(value any) (*Report, error) {
	b := builder{Document: &doc.Document{Kind: "plan"}}
	switch v := value.(type) {
	case search.Plan:
		b.add(searchPlan(v))
	case strategies.Plan:
		b.add(comparisonPlan(v))
	case audit.Plan:
		b.add(auditPlan(v))
	case *calibration.Result:
		b.calibration(v)
	case *audit.Calibrations:
		b.auditCalibration(v)
	case run.Summary:
		b.Kind = v.Kind
		b.add(spending(v))
	default:
		return nil, fault.Misusef("a %T has no report", value)
	}
	return &Report{b.Document}, nil
}

// WriteHTML writes the report as a page.
func (r *Report) WriteHTML(w io.Writer) error { return page.Write(w, r.document) }

// WriteText writes the report as text, which is wrapped and coloured if w is a terminal.
// It gives a search's prompt whole, with any few-shot examples that the page leaves out.
func (r *Report) WriteText(w io.Writer) error {
	p := terminal.New(w)
	text.Write(p, r.document)
	return p.Err()
}

// WriteMarkdown writes the findings and the main tables, as for a pull request. It holds no prompt.
func (r *Report) WriteMarkdown(w io.Writer) error { return text.WriteMarkdown(w, r.document) }

// Save writes the page to the run's folder, and returns its path.
func (r *Report) Save() (path string, err error) {
	dir, name := r.document.Dir, File
	if dir == "" {
		return "", fault.Misusef("only the report of a run has a folder to be saved in")
	}
	if r.document.Private {
		name = ExamplesFile
	}
	return filepath.Join(dir, name), run.WriteFile(dir, name, r.WriteHTML)
}

// builder fills in a document.
type builder struct {
	*doc.Document
	status run.Status
	// pair names the two sides of the conversations. When it is empty, the result chooses.
	pair  []string
	shots []string // the few-shot examples of the document's prompts
	// invented says that a model made them all up, so that they are no conversations.
	invented bool
}

func (b *builder) add(sections ...doc.Block) { b.Sections = append(b.Sections, sections...) }

func read(b builder) (_ *Report, err error) {
	b.Dir = cmp.Or(b.Dir, ".")
	if b.status, err = run.ReadStatus(b.Dir); err != nil {
		return nil, err
	}
	var published run.Summary
	// Without a result there is still a page to share, but no conversations.
	if err := run.ReadResult(b.Dir, &published); err != nil && (b.Private || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	b.status.Kind = cmp.Or(published.Kind, b.status.Kind)
	b.status.Simulated = b.status.Simulated || published.Simulated // stored answers can be, with no call to show it
	b.describe()
	switch kind := published.Kind; {
	case strategies.IsKind(kind):
		err = withResult(b.Dir, b.comparison)
	case len(b.pair) > 0:
		err = fault.Misusef("only the rows of a comparison can be paired by name")
	case kind == "":
		b.pending()
	case kind == search.Kind:
		err = b.search()
	case kind == audit.Kind:
		err = withResult(b.Dir, b.audit)
	default:
		err = fmt.Errorf("%s holds a run of the kind %q, for which this version has no report", b.Dir, kind)
	}
	if err != nil {
		return nil, err
	}
	return &Report{b.Document}, nil
}

func withResult[R any](dir string, use func(*R) error) error {
	result := new(R)
	if err := run.ReadResult(dir, result); err != nil {
		return err
	}
	return use(result)
}
