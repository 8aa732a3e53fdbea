package search

import (
	"math"
	"slices"
	"strings"

	"hone/mutate"
)

// rewordingSimilarity is the least overlap of words at which a new sentence is shown as a rewording of an old one.
const rewordingSimilarity = 0.25

func sameText(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

// edits returns what a prompt drops or rewords of the one among the originals that it keeps most of.
func edits(originals []string, prompt string) []Edit {
	var fewest []Edit
	mostKept := -1.0
	for _, original := range originals {
		if strings.Contains(prompt, original) {
			return nil
		}
		before := passages(original)
		gone, added := lacking(before, prompt), lacking(passages(prompt), original)
		if kept := float64(len(before) - len(gone)); kept > mostKept {
			mostKept, fewest = kept, pairUp(gone, added)
		}
	}
	return fewest
}

// passages returns a prompt's sentences and list items, and its other lines, such as headings.
func passages(prompt string) (found []string) {
	addLines := func(text string) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); strings.Trim(line, "-*+•.)0123456789") != "" {
				found = append(found, line)
			}
		}
	}
	for _, part := range mutate.Parse(prompt, nil, math.MaxInt).Parts() {
		var between string
		between, prompt, _ = strings.Cut(prompt, part.Text)
		addLines(between)
		found = append(found, part.Text)
	}
	addLines(prompt)
	return found
}

// lacking returns the passages that a text does not hold.
func lacking(passages []string, text string) []string {
	spaced := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	text = spaced(text)
	return slices.DeleteFunc(slices.Clone(passages), func(p string) bool { return strings.Contains(text, spaced(p)) })
}

// pairUp gives each passage that is gone the added one that is most like it, if any is.
func pairUp(gone, added []string) []Edit {
	return convert(gone, func(before string) Edit {
		edit, closest := Edit{Before: before}, rewordingSimilarity
		for _, after := range added {
			if similarity := mutate.Similarity(before, after); similarity >= closest {
				edit.After, closest = after, similarity
			}
		}
		return edit
	})
}
