package doc

// Browser is conversations with their answers side by side.
type Browser struct {
	Text          string
	Pairings      []string
	Themes        []string
	Conversations []Conversation
	// Changes says that conversations have two scores, and so can be sorted by their difference.
	Changes bool
}

// Conversation is an example with one answer or two.
type Conversation struct {
	ID, Title, Theme, Pairing string

	Scores string
	Change Badge   // empty without two scores
	Value  float64 // of Change

	Messages []Message
	Sides    []Message
	Criteria []Criterion
}

// Message is a turn of a conversation, or an answer to it.
type Message struct{ From, Score, Text, Note string }

// Criterion is a line of a rubric, with a verdict for each side.
type Criterion struct {
	Text, Points string
	Verdicts     []Verdict
	Differs      bool
}

// Verdict is what a judge said of a criterion.
type Verdict struct {
	Badge
	Reason string
}
