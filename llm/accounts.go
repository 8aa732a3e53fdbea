package llm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"hone/budget"
	"hone/llm/internal/worstcase"
)

// Account is what one model has cost in one role.
type Account struct {
	Role  Role          `json:"role"`
	Model string        `json:"model"`
	Spent budget.Amount `json:"spent"`
	// Unconfirmed is the part of Spent that is a worst case, because the server's bill never arrived.
	Unconfirmed budget.Amount `json:"unconfirmed,omitzero"`
	// Wasted is the part of Spent that bought no journaled result.
	Wasted    budget.Amount `json:"wasted,omitzero"`
	Usage     budget.Usage  `json:"usage"` // as far as the server reported it
	Simulated bool          `json:"simulated,omitempty"`
}

// lose charges an amount that bought nothing and may not have been billed.
func (a *Account) lose(amount budget.Amount) {
	a.Spent, a.Unconfirmed, a.Wasted = a.Spent.Add(amount), a.Unconfirmed.Add(amount), a.Wasted.Add(amount)
}

// account is an Account as it is journaled.
type account struct {
	Account
	Open budget.Amount `json:"open,omitzero"` // the worst case of the attempts in flight
}

// accounts keeps the ledger and the journal in step. Each change to an account is written together
// with the record that causes it, so the totals never need to be added up again.
type accounts struct {
	ledger  *budget.Ledger
	journal Journal
	lost    budget.Amount // what was in flight when the last process died
	priced  sync.Map      // the models that fixPrice has passed

	mu       sync.Mutex // also orders the writes, so that the newest total is written last
	byKey    map[string]*account
	overruns map[string]worstcase.Overrun // by model
}

func openAccounts(journal Journal, caps budget.Amount, elapsed time.Duration) (*accounts, error) {
	as := &accounts{journal: journal, byKey: map[string]*account{}, overruns: map[string]worstcase.Overrun{}}
	evaluations, err := load[int64](journal, evaluationsKey)
	if err != nil {
		return nil, err
	}
	spent := budget.Amount{Evaluations: evaluations, Time: elapsed}

	stored, err := journal.List(accountKeys)
	if err != nil {
		return nil, err
	}
	for key, data := range stored {
		a, err := decode[account](data)
		if err != nil {
			return nil, err
		}
		if a.Open != (budget.Amount{}) {
			as.lost = as.lost.Add(a.Open)
			a.lose(a.Open)
			a.Open = budget.Amount{}
			var settled entries
			settled.add(key, a)
			if err := settled.putIn(journal)(); err != nil {
				return nil, err
			}
		}
		as.byKey[key] = &a
		spent = spent.Add(a.Spent)
	}
	as.ledger = budget.NewLedger(caps, spent)

	if stored, err = journal.List(overrunKeys); err != nil {
		return nil, err
	}
	for key, data := range stored {
		model := strings.TrimPrefix(key, overrunKeys)
		if as.overruns[model], err = decode[worstcase.Overrun](data); err != nil {
			return nil, err
		}
	}
	return as, nil
}

func (as *accounts) overrun(m *Model) worstcase.Overrun {
	as.mu.Lock()
	defer as.mu.Unlock()
	return as.overruns[m.Name]
}

// send records an attempt as lost, which is what it is if the process dies before it is settled.
// The attempt may go out once send has returned.
func (as *accounts) send(c *call, worst worstcase.Bound) error {
	inFlight := c.record
	inFlight.Lost = append(slices.Clip(inFlight.Lost), worst)
	return as.post(c, inFlight, func(a *account, _ *entries) { a.Open = a.Open.Add(worst.Cost) })()
}

// A settlement is how an attempt ended, as far as the accounts go. One that is neither billed nor lost was free.
type settlement struct {
	worst  worstcase.Bound
	limits worstcase.Limits
	bill   *worstcase.Bill // nil unless the server says that it did the work
	lost   bool            // it may have been billed, and nothing says for how much

	result *Reply // nil unless the reply is the call's result

	// The rest is set by assess.
	cost      budget.Amount
	confirmed bool // by the server's count of tokens
	overran   bool // others may cost more than they have reserved
}

// assess works out what the attempt is charged, given how the model is known to pass its bounds.
func (s *settlement) assess(known worstcase.Overrun) {
	if s.lost {
		s.cost = s.worst.Cost
	} else if s.bill != nil {
		s.cost, s.confirmed = known.Charge(s.worst, s.limits, *s.bill)
		s.overran = s.cost.Share(s.worst.Cost) > 1 || s.bill.Probe && known.After(s.limits, *s.bill) != known
	}
}

// settle closes an attempt's reservation and updates the call's record, in one write.
func (as *accounts) settle(c *call, s settlement) (wait func() error) {
	var lost []worstcase.Bound
	switch {
	case s.lost:
		c.record.Lost = append(c.record.Lost, s.worst)
	case s.result != nil:
		lost, c.record = c.record.Lost, record{Reply: s.result}
	}
	return as.post(c, c.record, func(a *account, also *entries) {
		before := a.Spent
		a.Open = a.Open.Sub(s.worst.Cost)
		as.apply(a, s, also)
		for _, attempt := range lost {
			a.lose(budget.Amount{}.Sub(as.overruns[a.Model].Excess(attempt, s.limits.Price, s.bill.Usage.Input)))
		}
		as.ledger.Settle(s.worst.Cost, a.Spent.Sub(before))
	})
}

// apply charges an account for an attempt, and widens the model's bounds if the bill has passed them.
func (as *accounts) apply(a *account, s settlement, also *entries) {
	if s.lost {
		a.lose(s.cost)
	}
	if s.bill != nil {
		a.charge(s)
		if wider := as.overruns[a.Model].After(s.limits, *s.bill); wider != as.overruns[a.Model] {
			as.overruns[a.Model] = wider
			also.add(overrunKeys+a.Model, wider)
		}
	}
}

func (a *account) charge(s settlement) {
	a.Spent, a.Usage = a.Spent.Add(s.cost), a.Usage.Add(s.bill.Usage)
	if !s.confirmed {
		a.Unconfirmed = a.Unconfirmed.Add(s.cost)
	}
	if s.result == nil {
		a.Wasted = a.Wasted.Add(s.cost)
	}
}

// reportsUsage reports whether the model's server has ever counted the tokens of a call.
func (as *accounts) reportsUsage(m *Model) bool {
	as.mu.Lock()
	defer as.mu.Unlock()
	for _, a := range as.byKey {
		if a.Model == m.Name && a.Usage.Input > 0 {
			return true
		}
	}
	return false
}

// shareOfRest returns the part that a cost takes of the dollars or tokens that are left.
func (as *accounts) shareOfRest(cost budget.Amount) float64 {
	caps := as.ledger.Caps()
	return money(cost).Share(caps.Sub(as.ledger.Spent()).In(caps))
}

// money returns the units in which a worst case is more than the likely cost.
func money(a budget.Amount) budget.Amount { return budget.Amount{USD: a.USD, Tokens: a.Tokens} }

// post changes a call's account, and journals it with the call's record and whatever change adds.
func (as *accounts) post(c *call, r record, change func(a *account, also *entries)) (wait func() error) {
	var also entries
	also.add(c.key, r) // outside the lock, as a reply may be long
	return as.update(c, &also, change)
}

// update changes the account of a call's role and model, and journals it together with also.
func (as *accounts) update(c *call, also *entries, change func(a *account, also *entries)) (wait func() error) {
	key := accountKeys + string(c.request.Role) + "/" + c.model.Name
	as.mu.Lock()
	defer as.mu.Unlock()
	a := as.byKey[key]
	if a == nil {
		a = &account{Role: c.request.Role, Model: c.model.Name}
		as.byKey[key] = a
	}
	if provider, says := c.model.Provider.(interface{ Simulated() bool }); says && provider.Simulated() {
		a.Simulated = true
	}
	change(a, also)
	also.add(key, a)
	return also.putIn(as.journal)
}

func (as *accounts) countEvaluation(key string) error {
	as.mu.Lock()
	if err := as.ledger.Spend(budget.Amount{Evaluations: 1}); err != nil {
		as.mu.Unlock()
		return err
	}
	total := strconv.AppendInt(nil, as.ledger.Spent().Evaluations, 10)
	wait := as.journal.Put(map[string][]byte{key: nil, evaluationsKey: total})
	as.mu.Unlock()
	return wait()
}

// Accounts returns what each model has cost in each role, over all resumes, sorted by role and model.
func (c *Client) Accounts() []Account {
	c.accounts.mu.Lock()
	defer c.accounts.mu.Unlock()
	all := make([]Account, 0, len(c.accounts.byKey))
	for _, a := range c.accounts.byKey {
		all = append(all, a.Account)
	}
	slices.SortFunc(all, func(a, b Account) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Model, b.Model))
	})
	return all
}
