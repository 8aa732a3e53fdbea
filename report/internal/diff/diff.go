// Package diff compares two prompts sentence by sentence, since a search adds, drops and rewords whole sentences.
package diff

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"hone/internal/phrase"
	"hone/mutate"
	"hone/report/internal/doc"
)

// Prompts returns the sentences of after in their order, each rewording under its original, and each dropped
// sentence where it stood. Each of wordings lists the texts that a search tried for one directive.
func Prompts(before, after string, wordings ...[]string) doc.Diff {
	old, now := sentences(before), sentences(after)
	edits := lcs.DiffLines(old, now)
	p := pair(old, now, edits, wordings)

	var d doc.Diff
	add := func(change doc.Change, words []doc.Words) {
		d = append(d, doc.DiffLine{Change: change, Words: words})
	}
	addAll := func(change doc.Change, sentences ...string) {
		for _, s := range sentences {
			add(change, []doc.Words{{Text: s}})
		}
	}
	at := 0
	for _, e := range edits {
		addAll(doc.Unchanged, now[at:e.ReplStart]...)
		for i := e.Start; i < e.End; i++ {
			if p.dropped[i] {
				addAll(doc.Dropped, old[i])
			}
		}
		for j := e.ReplStart; j < e.ReplEnd; j++ {
			switch original, reworded := p.originals[j]; {
			case p.moved[j]:
				addAll(doc.Moved, now[j])
			case reworded:
				add(doc.Original, against(original, now[j]))
				add(doc.Reworded, against(now[j], original))
			default:
				addAll(doc.Added, now[j])
			}
		}
		at = e.ReplEnd
	}
	addAll(doc.Unchanged, now[at:]...)
	return d
}

func sentences(prompt string) []string {
	found := mutate.Passages(prompt)
	for i, s := range found {
		found[i] = phrase.Squeeze(s)
	}
	return found
}

// pairing says what became of the sentences that lie outside the longest common subsequence.
type pairing struct {
	dropped   map[int]bool   // by index in the old prompt
	moved     map[int]bool   // by index in the new one
	originals map[int]string // likewise
}

func pair(old, now []string, edits []lcs.Diff, wordings [][]string) pairing {
	p := pairing{map[int]bool{}, map[int]bool{}, map[int]string{}}
	gone, added := make([]string, len(old)), make([]string, len(now)) // blank where a sentence is accounted for
	for _, e := range edits {
		copy(gone[e.Start:], old[e.Start:e.End])
		copy(added[e.ReplStart:], now[e.ReplStart:e.ReplEnd])
	}
	for i, sentence := range gone {
		if j := slices.Index(added, sentence); sentence != "" && j >= 0 {
			p.moved[j], gone[i], added[j] = true, "", ""
		}
		p.dropped[i] = gone[i] != ""
	}
	for i, j := range mutate.Rewordings(gone, added, wordings...) {
		p.dropped[i], p.originals[j] = false, old[i]
	}
	return p
}

// against splits a sentence into runs of words, and marks those that the other lacks.
func against(sentence, other string) (runs []doc.Words) {
	words, at := strings.Fields(sentence), 0
	add := func(end int, differ bool) {
		if end > at {
			runs, at = append(runs, doc.Words{Text: strings.Join(words[at:end], " "), Differ: differ}), end
		}
	}
	for _, e := range lcs.DiffLines(words, strings.Fields(other)) {
		add(e.Start, false)
		add(e.End, true)
	}
	add(len(words), false)
	return runs
}
