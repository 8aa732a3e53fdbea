// Package capo is the published baseline: it breeds whole prompts, and races children against the
// population on blocks of examples.
package capo

import (
	"hone/mutate"
	"hone/search/internal/step"
)

type algorithm struct {
	search *step.Search
	// Round is the number of the last round that it searched in.
	Round int `json:"round"`

	Members []*member `json:"members"` // the population, and the children while they race
	// Seeds keeps every seed's results after it has left the population.
	Seeds    []*member `json:"seeds"`
	Shots    []string  `json:"shots"`
	Examples []int     `json:"examples"` // the examples of a race, in order
	Longest  int       `json:"longest"`  // the length of the longest first prompt

	Stage          stage       `json:"stage"`
	Queue          []step.Step `json:"queue"`  // made but not yet asked for
	Length         int         `json:"length"` // how much of Examples the race at hand has covered
	ChildlessSteps int         `json:"childless_steps"`
	Leader         string      `json:"leader"`
	Ranking        []string    `json:"ranking"` // the seeds, the strongest first
}

// New returns the algorithm at its start.
func New(s *step.Search) step.Algorithm { return &algorithm{search: s, Stage: preparing} }

func init() {
	step.Register[demonstration]()
	step.Register[breeding]()
}

type stage string

const (
	preparing        stage = "preparing"
	populating       stage = "populating"
	breedingChildren stage = "breeding"
	racing           stage = "racing"
	lastRace         stage = "last race" // of the population alone, on money too little for more children
	ended            stage = "ended"
)

// member is a candidate with its results on Examples.
type member struct {
	ID          string       `json:"id"`
	Instruction string       `json:"instruction"`
	Shots       []int        `json:"shots"`
	Words       int          `json:"words"`
	Scores      []step.Score `json:"scores"`
}

func (a *algorithm) Ask() (step.Step, bool) {
	if a.Round != a.search.Round.Number {
		a.Round, a.ChildlessSteps = a.search.Round.Number, 0
		if a.Stage == ended {
			a.Stage = breedingChildren
		}
	}
	if len(a.search.Pending) >= 2*blockSize || a.search.Round.CannotLearn {
		return step.Step{}, false
	}
	for len(a.Queue) == 0 {
		if len(a.search.Pending) > 0 || !a.plan() {
			return step.Step{}, false
		}
	}
	s := a.Queue[0]
	a.Queue = a.Queue[1:]
	if t, ok := s.Work.(step.Trial); ok {
		s = a.search.Trial(t.Example, t.Entrants)
	}
	return s, true
}

// plan moves the algorithm on once all its steps are told, and reports false when it cannot.
func (a *algorithm) plan() bool {
	switch a.Stage {
	case preparing:
		a.prepare()
		a.Stage = populating
	case populating:
		a.populate()
		a.Stage = breedingChildren
	case breedingChildren:
		a.Stage, a.Length = racing, 0
		if !a.breed() {
			a.Stage = lastRace
		}
	case racing:
		a.dropFailing()
		a.dropUnguarded()
		a.eliminate()
		if len(a.Members) <= populationSize && a.Length >= blockSize || !a.extendRace() {
			a.endRace()
			a.Stage = breedingChildren
		}
	case lastRace:
		a.dropFailing()
		if !a.extendRace() {
			a.endRace()
			a.Stage = ended
		}
	case ended:
		return false
	}
	return true
}

func (a *algorithm) Tell(w step.Work, o step.Outcome) {
	switch w := w.(type) {
	case demonstration:
		for _, e := range o.Evaluations {
			a.Shots = append(a.Shots, mutate.Shot(a.search.Training[w.Example].Conversation, e.Text))
		}
	case breeding:
		for _, child := range o.Children {
			a.tellChild(w, child)
		}
	case step.Trial:
		a.record(w, o)
	}
}
