package export

import (
	"cmp"
	"slices"
	"strings"

	"hone/internal/fault"
)

// Selection narrows what is exported. An empty field matches anything.
type Selection struct {
	Format                       Format
	Table, Prompt, Target, Judge string
}

// Formats returns the name of every [Format].
func Formats() []string {
	return []string{string(Prompt), string(JSONL), string(CSV), string(AllResults), string(JUnit)}
}

// check also fills in the format that a table implies.
func (s *Selection) check() error {
	if s.Table != "" {
		s.Format, s.Table = cmp.Or(s.Format, CSV), strings.TrimSuffix(s.Table, ".csv")
	}
	if s.Format != "" && !slices.Contains(Formats(), string(s.Format)) {
		return fault.WithHint(fault.Misusef("there is no format %q", s.Format),
			"the formats are "+strings.Join(Formats(), ", "))
	}
	return nil
}

func (s Selection) matches(f File) bool {
	return cmp.Or(s.Format, f.Format) == f.Format && cmp.Or(s.Table, f.Table) == f.Table &&
		cmp.Or(s.Prompt, f.Prompt) == f.Prompt && cmp.Or(s.Target, f.Target) == f.Target &&
		cmp.Or(s.Judge, f.Judge) == f.Judge
}

// nothingAmong explains a selection that matches none of a run's files.
func (s Selection) nothingAmong(dir string, files []File) error {
	alike := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Format != s.Format })
	if len(alike) > 0 {
		files = alike
	}
	return fault.WithHint(fault.Misusef("%s has nothing like that to export", dir), "it has "+list(files))
}

// One returns the file that the selection means: the only one, or else the main table.
func (r *Run) One() (File, error) {
	if len(r.Files) == 1 || r.selection == (Selection{Format: CSV}) {
		return r.Files[0], nil
	}
	return File{}, fault.WithHint(fault.Misusef("%d files match: %s", len(r.Files), list(r.Files)),
		"choose one with --prompt, --target and --judge, or write them all with --out")
}

func list(files []File) string {
	const most = 12
	var names []string
	for _, file := range files[:min(len(files), most)] {
		names = append(names, file.Name)
	}
	if len(files) > most {
		names = append(names, "and more")
	}
	return cmp.Or(strings.Join(names, "; "), "no result yet")
}
