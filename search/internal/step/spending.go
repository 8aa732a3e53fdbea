package step

import (
	"math"
	"slices"
	"time"

	"hone/budget"
)

// Spending is the search's view of one target's part of the budget. It changes only with the outcomes
// that the search is told, so what the search starts does not depend on timing. The run's ledger,
// not this, is what enforces the caps.
type Spending struct {
	Caps budget.Amount `json:"caps"`
	// Spent is the cost of the steps told, and Overhead that of failures, crashes and probes, with the time so far.
	Spent    budget.Amount `json:"spent"`
	Overhead budget.Amount `json:"overhead"`
	Totals   []Total       `json:"totals"`
	// Refused is set when the ledger had no room for a step, until the caps change.
	Refused bool `json:"refused"`
}

// Total compares a category's real costs with its nominal ones.
type Total struct {
	Category Category      `json:"category"`
	Real     budget.Amount `json:"real"`
	Nominal  budget.Amount `json:"nominal"`
	Pending  budget.Amount `json:"pending"`
	Steps    int           `json:"steps"`
	// RecentReal and RecentNominal are sums in which each step weighs less by the factor decay with every later one.
	RecentReal    budget.Amount `json:"recent_real"`
	RecentNominal budget.Amount `json:"recent_nominal"`
}

// decay makes the recent sums those of about 30 steps. It is a guess.
const decay = 0.97

// Tolerance absorbs rounding, so that work which fits a cap exactly is started.
const Tolerance = 1e-9

// Total returns the total of a category.
func (s *Spending) Total(c Category) *Total {
	i := slices.IndexFunc(s.Totals, func(t Total) bool { return t.Category == c })
	if i < 0 {
		i, s.Totals = len(s.Totals), append(s.Totals, Total{Category: c})
	}
	return &s.Totals[i]
}

// evidence returns the total that says most about a category's costs. It changes nothing.
func (s *Spending) evidence(c Category) Total {
	for _, t := range s.Totals {
		if t.Category == c && t.Steps > 0 {
			return t
		}
	}
	if c.Confirming {
		return s.evidence(Category{Grading: c.Grading})
	}
	return Total{}
}

// ExpectLately is like Expect, but follows the recent steps where they cost more, as when answers grow longer.
func (s *Spending) ExpectLately(c Category, nominal budget.Amount) budget.Amount {
	t := s.evidence(c)
	usual := s.expect(t, nominal)
	t.Real, t.Nominal = t.RecentReal, t.RecentNominal
	lately := s.expect(t, nominal)
	usual.USD, usual.Tokens = max(usual.USD, lately.USD), max(usual.Tokens, lately.Tokens)
	return usual
}

// Expect returns the likely cost of work with this nominal cost.
func (s *Spending) Expect(c Category, nominal budget.Amount) budget.Amount {
	return s.expect(s.evidence(c), nominal)
}

func (s *Spending) expect(t Total, nominal budget.Amount) budget.Amount {
	// The nominal cost counts as one step's evidence.
	ratio := func(paid, nominal float64) float64 {
		if nominal == 0 {
			return 1
		}
		return (paid/nominal*float64(t.Steps) + 1) / float64(t.Steps+1)
	}
	likely := budget.Amount{
		USD:         nominal.USD * ratio(t.Real.USD, t.Nominal.USD),
		Tokens:      int64(float64(nominal.Tokens) * ratio(float64(t.Real.Tokens), float64(t.Nominal.Tokens))),
		Calls:       int64(math.Round(float64(nominal.Calls) * ratio(float64(t.Real.Calls), float64(t.Nominal.Calls)))),
		Evaluations: nominal.Evaluations,
	}
	if s.Spent.Calls > 0 {
		likely.Time = time.Duration(float64(s.Overhead.Time) * float64(likely.Calls) / float64(s.Spent.Calls))
	}
	return likely
}

// Committed returns what is spent, with what the steps under way are likely to cost.
func (s *Spending) Committed() budget.Amount {
	total := s.Spent.Add(s.Overhead)
	for _, t := range s.Totals {
		total = total.Add(s.Expect(t.Category, t.Pending))
	}
	return total
}

// Share returns an amount as a fraction of the caps.
func (s *Spending) Share(amount budget.Amount) float64 { return amount.Share(s.Caps) }

// Affords reports whether work of this nominal cost can finish before the share limit is reached.
func (s *Spending) Affords(c Category, nominal budget.Amount, limit float64) bool {
	return !s.Refused && s.Share(s.Committed().Add(s.Expect(c, nominal))) <= limit+Tolerance
}

// Buys returns how many evaluations a share of the caps pays for, given the nominal cost of a hundred.
// It is zero while there is no telling: under a cap in time alone, before any step has been timed.
func (s *Spending) Buys(c Category, perHundred budget.Amount, share float64) int {
	each := s.Share(s.Expect(c, perHundred)) / 100
	if each == 0 {
		return 0
	}
	return int(min(max(0, share/each+Tolerance), math.MaxInt32))
}

func (s *Spending) start(next Step) {
	t := s.Total(next.Category)
	t.Pending = t.Pending.Add(next.Nominal)
}

func (s *Spending) settle(next Step, o Outcome) {
	t := s.Total(next.Category)
	t.Pending = t.Pending.Sub(next.Nominal)
	s.Spent, s.Overhead = s.Spent.Add(o.Cost), o.Overhead
	if o.Refused {
		s.Refused = true
	} else {
		t.Real, t.Nominal, t.Steps = t.Real.Add(o.Cost), t.Nominal.Add(next.Nominal), t.Steps+1
		t.RecentReal = t.RecentReal.Scale(decay).Add(o.Cost)
		t.RecentNominal = t.RecentNominal.Scale(decay).Add(next.Nominal)
	}
}
