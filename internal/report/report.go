// Package report writes a run's result as one HTML page that works offline.
//
// It reads the run's plain files and never opens its store, so it works while the run is live.
// The page that [Write] makes holds no conversation or rubric text. [WriteExamples] makes one that does,
// under another name.
package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"hone/audit"
	"hone/internal/fault"
	"hone/run"
	"hone/search"
	"hone/strategies"
)

// The pages in a run's folder.
const (
	File         = "report.html"
	ExamplesFile = "report-examples.html"
)

// source is the run that a page is made from.
type source struct {
	run.Status
	dir string
	// pair names the two sides of a private page's conversations. When empty, the result chooses.
	pair []string
}

// Write writes the report of the run in dir, which is safe to share, and returns its path.
func Write(dir string) (path string, err error) {
	return write(&page{}, source{dir: dir}, File)
}

// WriteExamples writes the report with a browser of conversations, answers and verdicts, and returns its path.
// For a comparison, pair may name the two rows to set side by side, as the report names them.
func WriteExamples(dir string, pair ...string) (path string, err error) {
	if len(pair) != 0 && len(pair) != 2 {
		return "", fault.Misusef("a pair is two names, not %d", len(pair))
	}
	return write(&page{Private: true}, source{dir: dir, pair: pair}, ExamplesFile)
}

func write(p *page, from source, name string) (path string, err error) {
	if from.Status, err = run.ReadStatus(from.dir); err != nil {
		return "", err
	}
	if err := p.fill(from); err != nil {
		return "", err
	}
	return filepath.Join(from.dir, name), run.WriteFile(from.dir, name, p.render)
}

func (p *page) fill(from source) error {
	var published run.Summary
	// Without a result there is still a page to share, but no conversations.
	if err := run.ReadResult(from.dir, &published); err != nil && (p.Private || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	from.Kind = cmp.Or(published.Kind, from.Kind)
	from.Simulated = from.Simulated || published.Simulated // stored answers can be, with no call to show it
	p.describe(from.Status)
	switch {
	case len(from.pair) > 0 && !strategies.IsKind(published.Kind):
		return fault.Misusef("only the rows of a comparison can be paired by name")
	case published.Kind == "":
		p.pending(from)
		return nil
	case published.Kind == search.Kind:
		return fillFrom(from, p.search)
	case strategies.IsKind(published.Kind):
		return fillFrom(from, p.comparison)
	case published.Kind == audit.Kind:
		return fillFrom(from, p.audit)
	}
	return fmt.Errorf("%s holds a run of the kind %q, for which this version has no report", from.dir, published.Kind)
}

func fillFrom[R any](from source, fill func(source, *R) error) error {
	result := new(R)
	if err := run.ReadResult(from.dir, result); err != nil {
		return err
	}
	return fill(from, result)
}
