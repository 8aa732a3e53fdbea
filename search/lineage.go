package search

import (
	"slices"
	"strconv"
	"strings"
)

const seedOperator = "seed"

func (c *core) candidate(id string) *Candidate {
	return &c.Candidates[slices.IndexFunc(c.Candidates, func(candidate Candidate) bool { return candidate.ID == id })]
}

// enrol records a candidate under a new id.
func (c *core) enrol(prompt, operator string, parents ...string) string {
	id := "#" + strconv.Itoa(len(c.Candidates)-len(c.Seeds)+1)
	for slices.ContainsFunc(c.Candidates[:len(c.Seeds)], func(seed Candidate) bool { return seed.ID == id }) {
		id = "#" + id
	}
	c.Candidates = append(c.Candidates, Candidate{ID: id, Prompt: prompt, Operator: operator, Parents: parents})
	return id
}

// score adds a graded answer to a candidate's mean.
func (candidate *Candidate) score(value float64) {
	candidate.N++
	candidate.Score += (value - candidate.Score) / float64(candidate.N)
}

// noteProgress records the leader's estimated gain over the best seed.
func (c *core) noteProgress(gain float64) {
	c.Progress = append(c.Progress, Progress{USD: c.Purse.Spent.Add(c.Purse.Overhead).USD, Evaluations: c.Evaluations, Gain: gain})
}

// identify returns the id of the candidate with this prompt, and enrols it if there is none.
func (c *core) identify(prompt, operator string, parents ...string) string {
	for _, candidate := range c.Candidates {
		if slices.Equal(strings.Fields(candidate.Prompt), strings.Fields(prompt)) {
			return candidate.ID
		}
	}
	return c.enrol(prompt, operator, parents...)
}
