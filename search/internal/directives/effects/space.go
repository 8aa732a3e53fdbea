package effects

import "slices"

// Space is the prompts that can be made from a pool of directives.
type Space struct {
	Directives []Directive
	// Weight is what doing the right thing on every criterion, rather than on none, adds to a score.
	Weight float64
	// Whole says that an answer has one outcome, on a scale of its own, and not one for each criterion.
	Whole bool
	// Room is the most words that a prompt's directives may have, and Free how many of them do not crowd it.
	Room, Free int
	// Required holds the directives, each in one wording, that the best prompt must have.
	Required Choice
	// Most is how many further directives a prompt may have. Zero is no limit.
	Most int
	// Price is the score that a word must earn.
	Price float64
}

// Directive is what the model knows of a directive besides its outcomes.
type Directive struct {
	Words []int   // the length of each wording
	Reach float64 // the share of rubric points linked to it
	// Excludes lists the directives that cannot be in a prompt with it. Each lists this one too.
	Excludes []int
	// Barred directives are in no new prompt, unless they are required.
	Barred bool
}

// Words returns the length of a prompt's directives.
func (s Space) Words(choice Choice) (words int) {
	for j, wording := range choice {
		words += s.wordsOf(j, wording)
	}
	return words
}

func (s Space) wordsOf(j int, wording uint8) int {
	if wording == 0 {
		return 0
	}
	return s.Directives[j].Words[wording-1]
}

// Admits reports whether directive j can take this wording in a prompt.
func (s Space) Admits(choice Choice, j int, wording uint8) bool {
	return !s.Directives[j].Barred && s.Words(choice)-s.wordsOf(j, choice[j])+s.wordsOf(j, wording) <= s.Room &&
		!slices.ContainsFunc(s.Directives[j].Excludes, choice.Has) && (choice.Has(j) || !s.isFull(choice))
}

// isFull reports whether a prompt has as many directives as it may.
func (s Space) isFull(choice Choice) bool {
	further := 0
	for j := range choice {
		if s.Most > 0 && choice.Has(j) && !s.Required.Has(j) {
			further++
		}
	}
	return s.Most > 0 && further >= s.Most
}

// crowding is the words past those that are free, in hundreds.
func (s Space) crowding(words int) float64 { return float64(max(0, words-s.Free)) / 100 }

// price is what a wording must earn.
func (s Space) price(j int, wording uint8) float64 { return s.Price * float64(s.wordsOf(j, wording)) }
