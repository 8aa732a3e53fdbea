package mutate

import "strings"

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
const rewordingSimilarity = 0.25

// Rewording returns the index of the added passage that is most like one that is gone, or -1 if none is like it.
func Rewording(gone string, added []string) int {
	found, closest := -1, rewordingSimilarity
	for i, passage := range added {
		if similarity := Similarity(gone, passage); similarity >= closest {
			found, closest = i, similarity
		}
	}
	return found
}
