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
// sentence where it stood. Each of wordings lists texts that are known to say the same, however unlike their words.
func Prompts(before, after string, wordings ...[]string) doc.Diff {
	old, now := sentences(before), sentences(after)
	edits := lcs.DiffLines(old, now)
	p := pair(old, now, edits, wordings)

	var d doc.Diff
	counts := map[doc.Change]int{}
	add := func(change doc.Change, words []doc.Words) {
		d.Lines = append(d.Lines, doc.DiffLine{Change: change, Words: words})
		counts[change]++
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
			switch originals := p.originals[j]; {
			case p.moved[j]:
				addAll(doc.Moved, now[j])
			case originals == nil:
				addAll(doc.Added, now[j])
			default:
				for _, original := range originals {
					add(doc.Original, against(original, now[j]))
				}
				add(doc.Reworded, against(now[j], strings.Join(originals, " ")))
			}
		}
		at = e.ReplEnd
	}
	addAll(doc.Unchanged, now[at:]...)
	d.Summary = summary(counts)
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
	dropped   map[int]bool     // by index in the old prompt
	moved     map[int]bool     // by index in the new one
	originals map[int][]string // likewise; a merged sentence has several
}

func pair(old, now []string, edits []lcs.Diff, wordings [][]string) pairing {
	p := pairing{map[int]bool{}, map[int]bool{}, map[int][]string{}}
	var gone, places []int
	var added []string
	for _, e := range edits {
		for i := e.Start; i < e.End; i++ {
			gone = append(gone, i)
		}
		for j := e.ReplStart; j < e.ReplEnd; j++ {
			places, added = append(places, j), append(added, now[j])
		}
	}
	gone = slices.DeleteFunc(gone, func(i int) bool {
		k := slices.Index(added, old[i])
		if k >= 0 {
			p.moved[places[k]], added[k] = true, ""
		}
		return k >= 0
	})
	for _, i := range gone {
		k := mutate.Rewording(old[i], added)
		for _, same := range wordings {
			if !slices.Contains(same, old[i]) {
				continue
			}
			if known := slices.IndexFunc(added, func(s string) bool { return slices.Contains(same, s) }); known >= 0 {
				k = known
			}
		}
		if p.dropped[i] = k < 0; k >= 0 {
			p.originals[places[k]] = append(p.originals[places[k]], old[i])
		}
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

func summary(counts map[doc.Change]int) string {
	counts[doc.Reworded] = counts[doc.Original]
	var parts []string
	for _, change := range []doc.Change{doc.Added, doc.Reworded, doc.Dropped, doc.Moved, doc.Unchanged} {
		// That nothing was reworded or dropped is what a reviewer most wants to read.
		if counts[change] > 0 || change != doc.Moved {
			parts = append(parts, phrase.Count(counts[change])+" "+string(change))
		}
	}
	return strings.Join(parts, ", ")
}
