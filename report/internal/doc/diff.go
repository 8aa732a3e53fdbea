package doc

import (
	"strings"

	"hone/internal/phrase"
)

// Diff is one prompt as changes to another.
type Diff []DiffLine

// Sentences returns those with one change.
func (d Diff) Sentences(change Change) (found []string) {
	for _, line := range d {
		if line.Change == change {
			var runs []string
			for _, w := range line.Words {
				runs = append(runs, w.Text)
			}
			found = append(found, strings.Join(runs, " "))
		}
	}
	return found
}

// Summary counts the changes. That nothing was reworded or dropped is worth reading too.
func (d Diff) Summary() string {
	var parts []string
	for _, change := range []Change{Added, Reworded, Dropped, Moved, Unchanged} {
		if n := len(d.Sentences(change)); n > 0 || change != Moved {
			parts = append(parts, phrase.Count(n)+" "+string(change))
		}
	}
	return strings.Join(parts, ", ")
}

// DiffLine is a sentence of a diff.
type DiffLine struct {
	Change Change
	Words  []Words
}

// Words are a run of a sentence's words. Differ marks those that a rewording changed.
type Words struct {
	Text   string
	Differ bool
}

// Change is what happened to a sentence.
type Change string

// The changes.
const (
	Unchanged Change = "unchanged"
	Added     Change = "added"
	Dropped   Change = "dropped"
	Moved     Change = "moved"
	Original  Change = "original" // of the next line that is Reworded
	Reworded  Change = "reworded"
)
