package doc

// Browser is conversations with their answers side by side.
type Browser struct {
	Text, Judge            string
	Pairings, Themes, Axes []string
	Conversations          []Conversation
	// Compares says that conversations have two scores, and so can be sorted by their difference.
	Compares bool
}

// Conversation is an example with one answer or two.
type Conversation struct {
	ID, Title, Theme, Pairing string

	Scores string
	// Shifts holds the change in the score, and then the part of it on each axis. It is empty without two scores.
	Shifts []Shift

	Messages []Message
	Sides    []Message
	Criteria []Criterion
}

// Shift is a change in a score, or with an Axis its part on that axis's criteria.
type Shift struct {
	Badge
	Axis  string
	Value float64
}

// Message is a turn of a conversation, or an answer to it.
type Message struct{ From, Score, Text, Note string }

// Criterion is a line of a rubric, with a verdict for each side.
type Criterion struct {
	Text, Points string
	Axes         []string
	Verdicts     []Verdict
	Differs      bool
	Checked      bool // a check gave the verdicts, and not the judge
}

// Verdict is what the judge said of one side's answer on a criterion.
type Verdict struct {
	Badge
	Side, Reason string
}
