package step

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hone/mutate"
)

// maxUnusableEdits end a search whose writer has made no usable one. It is a guess: a writer that fails
// half of the time is stopped wrongly once in 256 searches.
const maxUnusableEdits = 8

// Admit counts a rejected child, and reports whether it passed.
func (s *Search) Admit(child mutate.Child) bool {
	if child.Rejected != "" {
		s.Rejected[child.Rejected]++
	}
	return child.Rejected == ""
}

// NoteEdit records whether an edit that the writer answered gave anything of use.
// It stops the round, as one that cannot learn, when the first few all gave nothing.
func (s *Search) NoteEdit(usable bool) {
	if s.WriterUsable = s.WriterUsable || usable; s.WriterUsable {
		return
	}
	if s.Round.UnusableEdits++; s.Round.UnusableEdits != maxUnusableEdits {
		return
	}
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(s.Rejected)) {
		reasons = append(reasons, fmt.Sprintf("%s: %d", reason, s.Rejected[reason]))
	}
	s.Round.CannotLearn = true
	s.Round.Converged = fmt.Sprintf("none of the %d edits by the writer %s was usable (%s), so choose another writer",
		maxUnusableEdits, s.Writer.Name, strings.Join(reasons, ", "))
}
