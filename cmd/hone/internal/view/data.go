package view

import (
	"maps"
	"slices"
	"strings"

	"hone/dataset"
	"hone/internal/phrase"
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
	p.Fields(
		field("examples", examples),
		field("criteria", phrase.Count(s.Criteria)),
		field("themes", strings.Join(themes, ", ")),
		field("hash", s.Hash),
	)
}
