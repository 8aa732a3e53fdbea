package search

import (
	"slices"
	"strings"

	"hone/mutate"
)

func sameText(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// edits returns what a prompt drops or rewords of the one among the originals that it keeps most of.
func edits(originals []string, prompt string) []Edit {
	var fewest []Edit
	mostKept := -1.0
	for _, original := range originals {
		if strings.Contains(prompt, original) {
			return nil
		}
		before := mutate.Passages(original)
		gone, added := lacking(before, prompt), lacking(mutate.Passages(prompt), original)
		if kept := float64(len(before) - len(gone)); kept > mostKept {
			mostKept, fewest = kept, pairUp(gone, added)
		}
	}
	return fewest
}

// lacking returns the passages that a text does not hold.
func lacking(passages []string, text string) []string {
	spaced := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	text = spaced(text)
	return slices.DeleteFunc(slices.Clone(passages), func(p string) bool { return strings.Contains(text, spaced(p)) })
}

// pairUp gives each passage that is gone the added one that is most like it, if any is.
func pairUp(gone, added []string) []Edit {
	edits := convert(gone, func(before string) Edit { return Edit{Before: before} })
	for i, j := range mutate.Rewordings(gone, added) {
		edits[i].After = added[j]
	}
	return edits
}
