package step

// LeastEvaluations is the smallest search that is worth starting.
const LeastEvaluations = 16

// All shares here are fractions of the target's caps.

// Allowance returns the share at which the round's search must end, to leave enough for confirmation.
func (s *Search) Allowance() float64 { return 1 - s.Reserve(s.Spending.Share(s.Round.From)) }

// Used returns how much of the round's allowance is committed, from 0 to 1.
func (s *Search) Used() float64 {
	from := s.Spending.Share(s.Round.From)
	return (s.Spending.Share(s.Spending.Committed()) - from) / max(s.Allowance()-from, Tolerance)
}

// ShareAt returns the share at which the round has used this much of its allowance.
func (s *Search) ShareAt(used float64) float64 {
	from := s.Spending.Share(s.Round.From)
	return from + used*(s.Allowance()-from)
}

// Planned returns how many evaluations the round's allowance buys in all.
func (s *Search) Planned() int { return s.PlannedFrom(s.Spending.Share(s.Round.From)) }

// PlannedFrom is like Planned for a round that starts at the share from.
func (s *Search) PlannedFrom(from float64) int {
	return s.Spending.Buys(s.Trials(), s.CostPerHundred(s.Trials()), 1-s.Reserve(from)-from)
}
