package view

import (
	"maps"
	"slices"
	"strings"

	"hone/dataset"
	"hone/internal/phrase"
	"hone/internal/terminal"
)

// OfficialSet shows where the verified copy of an official set is.
func (p *Printer) OfficialSet(set dataset.Set, path string) {
	p.Line("%s: %s, checksum verified", set.Name, phrase.Counted(set.Records, "record"))
	p.Verbatim("Kept at:", path)
}

// DataSummary shows what a file of examples holds.
func (p *Printer) DataSummary(s dataset.Summary) {
	var themes []string
	unthemed := s.Examples
	for _, theme := range slices.Sorted(maps.Keys(s.Themes)) {
		themes = append(themes, theme+" "+phrase.Count(s.Themes[theme]))
		unthemed -= s.Themes[theme]
	}
	if unthemed > 0 {
		themes = append(themes, "none "+phrase.Count(unthemed))
	}
	examples := phrase.Count(s.Examples)
	if s.Clusters < s.Examples {
		examples += ", in " + phrase.Counted(s.Clusters, "group")
	}
	criteria := phrase.Count(s.Criteria)
	if s.Checks > 0 {
		criteria += ", with " + phrase.Counted(s.Checks, "check")
	}
	fields := []terminal.Field{
		field("examples", examples), field("criteria", criteria), field("themes", strings.Join(themes, ", ")),
	}
	if s.StoredAnswers > 0 {
		fields = append(fields, field("answers", phrase.Count(s.StoredAnswers)))
	}
	if len(s.Variables) > 0 {
		fields = append(fields, field("variables", strings.Join(slices.Sorted(maps.Keys(s.Variables)), ", ")))
	}
	p.Fields(append(fields, field("hash", s.Hash))...)
	if s.WithoutRubric > 0 {
		p.Notes("There is no rubric for " + phrase.Counted(s.WithoutRubric, "example") + ". To grade them, " +
			"add criteria with --rubric FILE, or name the field that holds them with --field rubrics=NAME.")
	}
}
