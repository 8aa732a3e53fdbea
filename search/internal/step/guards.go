package step

import (
	"math"

	"hone/dataset"
	"hone/guard"
)

// All three are guesses.
const (
	// GuardMargin is how many standard errors a length or a cost is kept under its limit, since a
	// confirmation that finds it over loses the whole gain.
	GuardMargin = 0.9
	// clearFall is how many standard errors past its limit a score must fall to count in a race.
	// Scores are far noisier than lengths, and a dozen are looked at.
	clearFall = 2.5
	// leastGuardPairs is the fewest pairs that say anything of a guard.
	leastGuardPairs = 10
)

// Figure returns what a guard measures of an answer to an example, if the answer says anything of it.
func (s Score) Figure(g guard.Guard, example *dataset.Example) (figure float64, known bool) {
	switch {
	case g.Kind == guard.Length:
		return float64(s.Characters), s.Graded()
	case g.Kind == guard.Cost:
		return s.USD, s.Graded()
	case !s.Counts() || !g.Covers(example):
		return 0, false
	case len(s.Credit) == 0:
		return s.Value, true
	}
	for i, weight := range g.Weights(example) {
		if i < len(s.Credit) {
			figure += weight * s.Credit[i]
		}
	}
	return figure, true
}

// GuardRecord compares a whole prompt with the baseline on each guard. Its zero value has no pairs.
type GuardRecord []margins

// margins sums the pairs' distances from a limit, which are positive on the allowed side.
type margins struct {
	N       float64 `json:"n"`
	Sum     float64 `json:"sum"`
	Squares float64 `json:"squares"`
}

// Add records the prompt's and the baseline's answers to one training example.
func (r *GuardRecord) Add(s *Search, example int, prompt, baseline Score) {
	*r = append(*r, make(GuardRecord, max(0, len(s.Guards)-len(*r)))...)
	for i, g := range s.Guards {
		own, ownKnown := prompt.Figure(g, s.Training[example])
		other, otherKnown := baseline.Figure(g, s.Training[example])
		if !ownKnown || !otherKnown {
			continue
		}
		margin, m := own-other+g.Limit, &(*r)[i]
		switch g.Kind {
		case guard.Length:
			margin = g.Limit*other - own
		case guard.Cost:
			margin = g.Limit - own
		}
		m.N, m.Sum, m.Squares = m.N+1, m.Sum+margin, m.Squares+margin*margin
	}
}

// Holds reports whether the prompt's answers are safely within the limits on length and cost,
// and no guarded score has clearly fallen too far.
func (r *GuardRecord) Holds(s *Search) bool { return r.within(s, GuardMargin) }

// Breaks reports whether the prompt is clearly past any limit.
func (r *GuardRecord) Breaks(s *Search) bool { return !r.within(s, -clearFall) }

// within holds lengths and costs to this many standard errors inside their limits.
func (r *GuardRecord) within(s *Search, amountErrors float64) bool {
	for i, m := range (*r)[:min(len(*r), len(s.Guards))] {
		if m.N < leastGuardPairs {
			continue
		}
		mean, errors := m.Sum/m.N, -clearFall
		if kind := s.Guards[i].Kind; kind == guard.Length || kind == guard.Cost {
			errors = amountErrors
		}
		if mean+Tolerance < errors*math.Sqrt(max(0, m.Squares/m.N-mean*mean)/(m.N-1)) {
			return false
		}
	}
	return true
}
