package step

import (
	"encoding/base64"
	"math/rand/v2"
	"slices"

	"hone/budget"
	"hone/dataset"
	"hone/evaluator"
	"hone/guard"
	"hone/llm"
	"hone/mutate"
)

// Problem is what stays the same through one target's search.
type Problem struct {
	Task           evaluator.Task
	Objective      evaluator.Objective
	Training       []*dataset.Example
	Target, Writer *llm.Model
	// Judges returns the judges that confirm, or the ones that steer, grading in one way.
	Judges func(grading evaluator.Grading, confirming bool) []evaluator.Judge
	Filter *mutate.Filter
	// Guards are the limits that the leader must keep, against the baseline or else the strongest seed.
	Guards []guard.Guard

	Seeds []Seed
	// Baseline names the seed that is in use, if one was named.
	Baseline string
	// EditAny lets an algorithm drop and reword the user's sentences, where it may otherwise only add to them.
	EditAny bool
	// Pinned are the passages that every prompt must keep.
	Pinned   []string
	MaxWords int

	SpendAll, SkipConfirmation bool
	// Batched says that calls come back in batches, after a long wait, so that steps should be asked for many at once.
	Batched bool
}

// Seed is a prompt that the search starts from.
type Seed struct {
	Name, Text string
	// Users marks a prompt of the user's own, as against a built-in one.
	Users bool
}

// Search is one target's search, as far as an algorithm may know it. It is not safe for concurrent use.
type Search struct {
	*Problem `json:"-"`
	Rand     *rand.Rand `json:"-"`
	// Reserve returns the share of the caps that a round which starts at the share from must leave unspent.
	Reserve func(from float64) float64 `json:"-"`
	costs   costCache

	Source   *source  `json:"source"`
	Spending Spending `json:"spending"`
	Round    Round    `json:"round"`
	// Grading is how trials are graded. It is empty until that has been chosen.
	Grading evaluator.Grading `json:"grading"`

	Issued  int    `json:"issued"`
	Told    int    `json:"told"`
	Pending []Step `json:"pending"`

	// Visits counts the trials of each training example; -1 marks one that overflows a context.
	Visits []int `json:"visits"`
	// Shown marks the training examples whose rubrics the writer has seen.
	Shown       []bool                `json:"shown"`
	Evaluations int                   `json:"evaluations"`
	Missing     int                   `json:"missing"`
	Rejected    map[mutate.Reason]int `json:"rejected"`
	Candidates  []Candidate           `json:"candidates"`
	Progress    []Progress            `json:"progress"`

	// WriterUsable says that some edit of the writer has been of use.
	WriterUsable bool `json:"writer_usable"`

	// Earlier is what the search believed before its algorithm's state was lost, as in a migrated run.
	// An algorithm starts from it. Its leader and seeds must be among Candidates.
	Earlier *Standing `json:"earlier,omitempty"`
}

// Round is a search and its confirmation. Extending the budget starts another.
type Round struct {
	// Number counts from 0. An algorithm that has finished goes on when it finds a new one.
	Number int `json:"number"`
	// From is what was spent before it, and Caps are those that it last searched under.
	From budget.Amount `json:"from"`
	Caps budget.Amount `json:"caps"`
	// Retry marks a round paid for by the confirmation money of one in which a seed won.
	Retry bool `json:"retry"`
	// Converged says why the algorithm stopped before its money ran out, if it did.
	Converged string `json:"converged"`
	// UnusableEdits counts the edits that gave nothing of use, while none has.
	UnusableEdits int `json:"unusable_edits"`
	// CannotLearn marks such a stop as one after which nothing is worth confirming.
	CannotLearn bool `json:"cannot_learn"`
}

// NewSearch returns a search that knows only its seeds, and reserves nothing.
func NewSearch(p *Problem, seed, stream uint64) *Search {
	s := &Search{
		Problem: p, Source: &source{*rand.NewPCG(seed, stream)}, Reserve: func(float64) float64 { return 0 },
		Visits: make([]int, len(p.Training)), Shown: make([]bool, len(p.Training)), Rejected: map[mutate.Reason]int{},
	}
	s.ForgetCosts()
	s.Rand = rand.New(s.Source)
	for _, seed := range p.Seeds {
		s.Candidates = append(s.Candidates, Candidate{ID: seed.Name, Prompt: seed.Text, Operator: SeedOperator})
	}
	return s
}

// source is a generator whose state can be stored as text.
type source struct{ rand.PCG }

func (s *source) MarshalText() ([]byte, error) {
	state, err := s.MarshalBinary()
	return base64.StdEncoding.AppendEncode(nil, state), err
}

func (s *source) UnmarshalText(text []byte) error {
	state, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil {
		return err
	}
	return s.UnmarshalBinary(state)
}

// Start numbers a step and makes it pending.
func (s *Search) Start(next Step) Step {
	next.Number = s.Issued
	s.Issued++
	s.Pending = append(s.Pending, next)
	s.Spending.start(next)
	return next
}

// Finish counts the outcome of the oldest pending step, and returns that step's work.
func (s *Search) Finish(o Outcome) Work {
	done := s.Pending[0]
	s.Pending = s.Pending[1:]
	s.Told++
	s.Spending.settle(done, o)
	if t, ok := done.Work.(Trial); ok {
		s.count(t, o.Scores)
	}
	return done.Work
}

func (s *Search) count(t Trial, scores []Score) {
	for _, score := range scores {
		if score.Graded() {
			s.Evaluations++
		} else {
			s.Missing++
		}
		// While nothing has been graded, the fault may be the server's and not the example's.
		if score.TooLong && s.Evaluations > 0 {
			s.Visits[t.Example] = -1
		}
	}
}

// UsableExample returns a training example that no context has proved too small for, or -1.
func (s *Search) UsableExample() int {
	return slices.IndexFunc(s.Visits, func(visits int) bool { return visits >= 0 })
}

// Trial returns the step that puts an example to the entrants.
func (s *Search) Trial(example int, entrants []Entrant) Step {
	if s.Visits[example] >= 0 {
		s.Visits[example]++
	}
	return Step{
		Work: Trial{example, entrants, s.Grading}, Category: s.Trials(), Nominal: s.TrialCost(example, len(entrants)),
	}
}
