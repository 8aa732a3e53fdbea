// Package step is all that a search algorithm sees: the [Search] that it works in, the steps that it
// may ask for, and their outcomes. It holds no held-out example while an algorithm runs.
//
// Exported fields with a JSON name are a run's stored state. Their names are part of the run format.
package step

import (
	"hone/budget"
	"hone/guard"
)

// Algorithm evolves prompts by ask and tell. It has no clock and no I/O, and draws only from
// [Search.Rand]. Its JSON form is its checkpoint, which is read back into a new one.
type Algorithm interface {
	// Ask returns the next step that fits in the round's allowance. It returns false when it must
	// hear of pending steps first or, with none pending, when it has finished the round.
	// Asking again before the next Tell must then change nothing.
	Ask() (Step, bool)
	// Tell gives the outcome of the oldest pending step.
	Tell(Work, Outcome)
	// Standing says what the algorithm now believes. It is cheap, and changes nothing.
	Standing() Standing
	// WriterCost returns what the writer is likely to cost beside this many evaluations.
	WriterCost(evaluations int) budget.Amount
}

// Standing is what an algorithm believes, from training examples alone.
type Standing struct {
	// Leader is the id of the best candidate.
	Leader string `json:"leader"`
	// Seeds names every seed, the strongest first.
	Seeds      []string            `json:"seeds"`
	Directives []DirectiveEstimate `json:"directives"`
	Clashes    []Clash             `json:"clashes"`
	// Form is the leader's, and Forms are those that have raced, the best first.
	Form  string         `json:"form"`
	Forms []FormEstimate `json:"forms"`
	// Followed is how much a listed directive raises the chance of meeting a criterion that is linked to it.
	Followed *Interval `json:"followed"`
	// Suggestions are the sentences of the user's prompt that seem to hurt, the worst first.
	// Each effect is that of having the sentence.
	Suggestions []DirectiveEstimate `json:"suggestions"`
	// Trade holds the leader between a shorter and a longer prompt, and GuardCosts the guards that bind, dearest first.
	Trade      []Option    `json:"trade"`
	GuardCosts []GuardCost `json:"guard_costs"`
}

// Option is a prompt with what it would gain over the baseline, and what its answers would cost.
type Option struct {
	Name         string   `json:"name"`
	Prompt       string   `json:"prompt"`
	Words        int      `json:"words"`
	Gain         Interval `json:"gain"`
	Length       Interval `json:"length"` // of its answers, as a multiple of the baseline's
	USDPerAnswer float64  `json:"usd_per_answer"`
}

// GuardCost is what lifting one guard would add to the leader's gain, and the guard's figure then.
type GuardCost struct {
	guard.Guard
	Gain  Interval `json:"gain"`
	Value float64  `json:"value"`
}

// Interval is an estimate with its 95% interval.
type Interval struct {
	Mean float64 `json:"mean"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// DirectiveEstimate is what an algorithm believes of one directive.
type DirectiveEstimate struct {
	Text          string   `json:"text"`
	Kept          bool     `json:"kept"`
	Effect        Interval `json:"effect"`
	Reach         float64  `json:"reach"`
	Origin        string   `json:"origin"`
	OtherWordings []string `json:"other_wordings"`
	// Failure is the habit that it was written to mend, in the writer's words, if that is known.
	Failure string `json:"failure"`
	// Cases are some of the criteria linked to it that answers failed.
	Cases []Case `json:"cases"`
}

// Case is a criterion of a training example, by their indexes.
type Case struct {
	Example   int `json:"example"`
	Criterion int `json:"criterion"`
}

// FormEstimate is how the best prompt of one form did against the best list.
type FormEstimate struct {
	Form       string   `json:"form"`
	Directives int      `json:"directives"`
	N          int      `json:"n"`
	Gain       Interval `json:"gain"`
	Chosen     bool     `json:"chosen"`
}

// Clash says that one directive costs points on the criteria that another serves.
type Clash struct {
	Directive string   `json:"directive"`
	Hinders   string   `json:"hinders"`
	Effect    Interval `json:"effect"`
}
