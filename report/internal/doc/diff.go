package doc

// Diff is one prompt as changes to another.
type Diff struct {
	Summary string // counts the changes
	Lines   []DiffLine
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
