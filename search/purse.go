package search

import (
	"math"
	"slices"
	"time"

	"hone/budget"
)

// purse is the core's view of one target's part of the budget. It changes only with the outcomes
// that the core is told, so what the core starts does not depend on timing. The run's ledger,
// not the purse, is what enforces the caps.
type purse struct {
	Caps budget.Amount
	// Spent is the cost of the steps told, and Overhead that of failures, crashes and probes, with the time so far.
	Spent, Overhead budget.Amount
	Books           []book
	// Refused is set when the ledger had no room for a step, until the caps change.
	Refused bool
}

// book compares an account's real costs with its nominal ones.
type book struct {
	Account                account
	Real, Nominal, Pending budget.Amount
	Steps                  int
}

// tolerance absorbs rounding, so that work which fits a cap exactly is started.
const tolerance = 1e-9

func (p *purse) book(a account) *book {
	i := slices.IndexFunc(p.Books, func(b book) bool { return b.Account == a })
	if i < 0 {
		i, p.Books = len(p.Books), append(p.Books, book{Account: a})
	}
	return &p.Books[i]
}

// expect returns the likely cost of work with this nominal cost.
func (p *purse) expect(a account, nominal budget.Amount) budget.Amount {
	b := p.book(a)
	if b.Steps == 0 && a.Confirming {
		b = p.book(account{Grading: a.Grading})
	}
	// The nominal cost counts as one step's evidence.
	ratio := func(paid, nominal float64) float64 {
		if nominal == 0 {
			return 1
		}
		return (paid/nominal*float64(b.Steps) + 1) / float64(b.Steps+1)
	}
	likely := budget.Amount{
		USD:         nominal.USD * ratio(b.Real.USD, b.Nominal.USD),
		Tokens:      int64(float64(nominal.Tokens) * ratio(float64(b.Real.Tokens), float64(b.Nominal.Tokens))),
		Calls:       int64(math.Round(float64(nominal.Calls) * ratio(float64(b.Real.Calls), float64(b.Nominal.Calls)))),
		Evaluations: nominal.Evaluations,
	}
	if p.Spent.Calls > 0 {
		likely.Time = time.Duration(float64(p.Overhead.Time) * float64(likely.Calls) / float64(p.Spent.Calls))
	}
	return likely
}

// committed returns what is spent, with what the steps under way are likely to cost.
func (p *purse) committed() budget.Amount {
	total := p.Spent.Add(p.Overhead)
	for _, b := range p.Books {
		total = total.Add(p.expect(b.Account, b.Pending))
	}
	return total
}

// share returns an amount as a fraction of the caps.
func (p *purse) share(amount budget.Amount) float64 { return amount.Share(p.Caps) }

// affords reports whether work of this nominal cost can finish before the share limit is reached.
func (p *purse) affords(a account, nominal budget.Amount, limit float64) bool {
	return !p.Refused && p.share(p.committed().Add(p.expect(a, nominal))) <= limit+tolerance
}

// buys returns how many evaluations a share of the caps pays for, given the nominal cost of a hundred.
// It is zero while there is no telling: under a cap in time alone, before any step has been timed.
func (p *purse) buys(a account, hundred budget.Amount, share float64) int {
	each := p.share(p.expect(a, hundred)) / 100
	if each == 0 {
		return 0
	}
	return int(min(max(0, share/each+tolerance), math.MaxInt32))
}

func (p *purse) start(s step) {
	b := p.book(s.Account)
	b.Pending = b.Pending.Add(s.Nominal)
}

func (p *purse) settle(s step, o outcome) {
	b := p.book(s.Account)
	b.Pending = b.Pending.Sub(s.Nominal)
	p.Spent, p.Overhead = p.Spent.Add(o.Cost), o.Overhead
	if o.Refused {
		p.Refused = true
	} else {
		b.Real, b.Nominal, b.Steps = b.Real.Add(o.Cost), b.Nominal.Add(s.Nominal), b.Steps+1
	}
}
