package launch

import (
	"cmp"
	"errors"
	"path/filepath"

	"hone/configs"
	"hone/export"
	"hone/internal/fault"
	"hone/report"
	"hone/run"
	"hone/strategies"
)

// ErrWorse is the end of a check that failed. Its result has been printed, and there is no more to say.
var ErrWorse = errors.New("the check failed")

// inherit replaces the settings of a new check by those of the run that it checks, with today's changes to them.
func (s *session) inherit(file string) (err error) {
	dir := string(s.settings.Reference)
	if dir == "" {
		return fault.WithHint(fault.Misusef("there is no run to check"), "name the folder of a search or a comparison")
	}
	if err := run.ReadResult(dir, new(run.Summary)); err != nil {
		return err
	}
	s.simulated = checksADemo(s.settings)
	s.settings, err = configs.ForCheck(dir, file, s.Flags)
	return err
}

// checksADemo reports whether a check's settings lead to a run on simulated models.
func checksADemo(settings *configs.Config) bool {
	if settings.Reference == "" {
		return false
	}
	saved, err := configs.ReadSaved(string(settings.Reference))
	return err == nil && engines[saved.Command].simulated
}

// concludeCheck writes a check's outcome for CI. It returns the files' paths, and an error unless the check passed.
// For any other result it does nothing.
func concludeCheck(dir string, result any, page *report.Report) (paths []string, err error) {
	comparison, _ := result.(*strategies.Result)
	if comparison == nil || comparison.Check == nil {
		return nil, nil
	}
	junit, err := export.Open(dir, export.Selection{Format: export.JUnit})
	if err != nil {
		return nil, err
	}
	defer junit.Close()
	err = cmp.Or(run.WriteFile(dir, report.MarkdownFile, page.WriteMarkdown),
		run.WriteFile(dir, export.JUnitFile, junit.Files[0].Write))
	if err != nil {
		return nil, err
	}
	paths = []string{filepath.Join(dir, report.MarkdownFile), filepath.Join(dir, export.JUnitFile)}
	switch comparison.Check.Verdict {
	case strategies.Passed:
		return paths, nil
	case strategies.Failed:
		return paths, ErrWorse
	}
	return paths, fault.WithHint(errors.New("the check reached no verdict"), "the result says why")
}
