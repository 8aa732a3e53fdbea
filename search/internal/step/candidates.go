package step

import (
	"slices"
	"strconv"
	"strings"
)

// SeedOperator is the operator of a candidate that is a seed.
const SeedOperator = "seed"

// Candidate is a whole prompt and where it came from.
type Candidate struct {
	ID       string   `json:"id"` // a seed's is its name
	Prompt   string   `json:"prompt"`
	Operator string   `json:"operator"`
	Parents  []string `json:"parents"`
	N        int      `json:"n"`     // answers graded under this very prompt
	Score    float64  `json:"score"` // their mean
}

// Progress is the leader's estimated gain over the leading seed at one point of the search.
type Progress struct {
	USD         float64 `json:"usd"`
	Evaluations int     `json:"evaluations"`
	Gain        float64 `json:"gain"`
}

// Candidate returns the candidate with this id.
func (s *Search) Candidate(id string) *Candidate {
	return &s.Candidates[slices.IndexFunc(s.Candidates, func(c Candidate) bool { return c.ID == id })]
}

// Enrol records a candidate under a new id.
func (s *Search) Enrol(prompt, operator string, parents ...string) string {
	id := "#" + strconv.Itoa(len(s.Candidates)-len(s.Seeds)+1)
	for slices.ContainsFunc(s.Candidates[:len(s.Seeds)], func(seed Candidate) bool { return seed.ID == id }) {
		id = "#" + id
	}
	s.Candidates = append(s.Candidates, Candidate{ID: id, Prompt: prompt, Operator: operator, Parents: parents})
	return id
}

// Add adds a graded answer to a candidate's mean.
func (c *Candidate) Add(value float64) {
	c.N++
	c.Score += (value - c.Score) / float64(c.N)
}

// NoteProgress records the leader's estimated gain over the leading seed.
func (s *Search) NoteProgress(gain float64) {
	spent := s.Spending.Spent.Add(s.Spending.Overhead)
	s.Progress = append(s.Progress, Progress{USD: spent.USD, Evaluations: s.Evaluations, Gain: gain})
}

// Identify returns the id of the candidate with this prompt, and enrols it if there is none.
func (s *Search) Identify(prompt, operator string, parents ...string) string {
	for _, c := range s.Candidates {
		if c.Prompt == prompt || slices.Equal(strings.Fields(c.Prompt), strings.Fields(prompt)) && s.MayLead(c.Prompt) {
			return c.ID
		}
	}
	return s.Enrol(prompt, operator, parents...)
}
