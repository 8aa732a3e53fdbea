package mutate

import (
	"cmp"
	"slices"
	"strings"
)

// Passages returns a prompt's sentences, its list items without their markers, and its other lines, such as headings.
func Passages(prompt string) (found []string) {
	for _, s := range spans(prompt) {
		text := prompt[s.start:s.end]
		if s.kind == item {
			text = strings.TrimPrefix(text, itemMarker.FindString(text))
		}
		if text != "" {
			found = append(found, text)
		}
	}
	return found
}

// rewordingSimilarity is the least [Similarity] at which a new passage counts as a rewording. It is a guess.
const rewordingSimilarity = 0.35

// Rewordings pairs passages that are gone with added ones, the most alike first and each once, so that a short
// addition cannot hide the loss of several. It returns the added one's index by that of the one that is gone.
// Two texts of one list in known were tried as wordings of one directive: they come first, and need
// only a word in common.
func Rewordings(gone, added []string, known ...[]string) map[int]int {
	type match struct {
		gone, added int
		similarity  float64
	}
	var matches []match
	for i, before := range gone {
		for j, after := range added {
			if before == "" || after == "" {
				continue
			}
			both := func(texts []string) bool { return slices.Contains(texts, before) && slices.Contains(texts, after) }
			if s := Similarity(before, after); s > 0 && slices.ContainsFunc(known, both) {
				matches = append(matches, match{i, j, 1 + s})
			} else if s >= rewordingSimilarity {
				matches = append(matches, match{i, j, s})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.similarity, a.similarity) })
	pairs, taken := map[int]int{}, map[int]bool{}
	for _, m := range matches {
		if _, paired := pairs[m.gone]; !paired && !taken[m.added] {
			pairs[m.gone], taken[m.added] = m.added, true
		}
	}
	return pairs
}
