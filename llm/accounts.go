package llm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"hone/budget"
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

	mu       sync.Mutex // also orders the writes, so that the newest total is written last
	byKey    map[string]*account
	overruns map[string]overrun // by model
}

func openAccounts(journal Journal, caps budget.Amount, elapsed time.Duration) (*accounts, error) {
	as := &accounts{journal: journal, byKey: map[string]*account{}, overruns: map[string]overrun{}}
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
		if as.overruns[strings.TrimPrefix(key, overrunKeys)], err = decode[overrun](data); err != nil {
			return nil, err
		}
	}
	return as, nil
}

func (as *accounts) overrun(m *Model) overrun {
	as.mu.Lock()
	defer as.mu.Unlock()
	return as.overruns[m.Name]
}

// send records an attempt as lost, which is what it is if the process dies before it is settled.
// The attempt may go out once send has returned.
func (as *accounts) send(c *call, worst bound) error {
	inFlight := c.record
	inFlight.Lost = append(slices.Clip(inFlight.Lost), worst)
	return as.post(c, inFlight, func(a *account, _ *entries) { a.Open = a.Open.Add(worst.Cost) })()
}

// A settlement is how an attempt ended, as far as the accounts go.
type settlement struct {
	sent      Request
	reply     Reply // with its Cost, if it was billed
	billed    bool
	confirmed bool // by the server's count of tokens
	lost      bool // it may have been billed, and nothing came back
	kept      bool // the reply is the call's result
}

// settle closes an attempt's reservation and updates the call's record, in one write.
func (as *accounts) settle(c *call, worst bound, o settlement) (wait func() error) {
	var refund budget.Amount
	switch {
	case o.lost:
		c.record.Lost = append(c.record.Lost, worst)
	case o.kept:
		refund = as.overcharge(c, o.reply.Usage.Input)
		c.record = record{Reply: &o.reply}
	}
	return as.post(c, c.record, func(a *account, also *entries) {
		before := a.Spent
		a.Open = a.Open.Sub(worst.Cost)
		a.lose(budget.Amount{}.Sub(refund))
		if o.lost {
			a.lose(worst.Cost)
		}
		if o.billed {
			a.bill(o)
			if wider := as.overruns[a.Model].after(c.model, o.sent, o.reply); wider != as.overruns[a.Model] {
				as.overruns[a.Model] = wider
				also.add(overrunKeys+a.Model, wider)
			}
		}
		as.ledger.Settle(worst.Cost, a.Spent.Sub(before))
	})
}

func (a *account) bill(o settlement) {
	a.Spent = a.Spent.Add(o.reply.Cost)
	if !o.confirmed {
		a.Unconfirmed = a.Unconfirmed.Add(o.reply.Cost)
	}
	if !o.kept {
		a.Wasted = a.Wasted.Add(o.reply.Cost)
	}
	a.Usage.Input += o.reply.Usage.Input
	a.Usage.Cached += o.reply.Usage.Cached
	a.Usage.CacheWrite += o.reply.Usage.CacheWrite
	a.Usage.Output += o.reply.Usage.Output
	a.Usage.Reasoning += o.reply.Usage.Reasoning
}

// overcharge returns how much too much a call's lost attempts were charged, now that the server
// has counted the same input.
func (as *accounts) overcharge(c *call, input int64) (excess budget.Amount) {
	for _, lost := range c.record.Lost {
		if input > 0 && input < lost.Input {
			most := as.overrun(c.model).ceiling(c.model, input, lost.Output)
			excess = excess.Add(budget.Amount{USD: max(lost.Cost.USD-most.USD, 0), Tokens: lost.Input - input})
		}
	}
	return excess
}

// post changes a call's account, and journals it with the call's record and whatever change adds.
func (as *accounts) post(c *call, r record, change func(a *account, also *entries)) (wait func() error) {
	key := accountKeys + string(c.request.Role) + "/" + c.model.Name
	var also entries
	also.add(c.key, r) // outside the lock, as a reply may be long

	as.mu.Lock()
	defer as.mu.Unlock()
	a := as.byKey[key]
	if a == nil {
		a = &account{Account: Account{Role: c.request.Role, Model: c.model.Name}}
		as.byKey[key] = a
	}
	if provider, says := c.model.Provider.(interface{ Simulated() bool }); says && provider.Simulated() {
		a.Simulated = true
	}
	change(a, &also)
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
