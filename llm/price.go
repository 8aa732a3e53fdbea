package llm

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"hone/budget"
	"hone/internal/fault"
	"hone/llm/internal/worstcase"
)

// oldPrices is the age from which a plan mentions the price table's. It is a guess.
const oldPrices = 90 * 24 * time.Hour

// CheckPrices refuses a cap in dollars when a model's price is unknown, as the cap could not be kept.
func CheckPrices(caps budget.Amount, models ...*Model) error {
	for _, m := range models {
		if caps.USD > 0 && m.Price == nil {
			err := fault.Misusef("%s has no known price, so a budget in dollars cannot be kept", m.Name)
			return fault.WithHint(err, "give the model a price in dollars per million tokens, such as "+
				"price: {input: 0.4, output: 1.6} (0 for a free one), "+
				"or cap the run in tokens, calls, evaluations or time instead")
		}
	}
	return nil
}

// PriceNotes returns what a plan should say of prices: a sentence for each model that is retired or has a date for
// that, one for each application, and one for the table's age if it is old and prices any of the models.
func PriceNotes(now time.Time, models ...*Model) (notes []string) {
	for _, m := range models {
		if note := m.shutdownNote(now); note != "" && !slices.Contains(notes, note+".") {
			notes = append(notes, note+".")
		}
		if m.Application != nil {
			notes = append(notes, m.coverNote())
		}
	}
	date := budget.PricesDate()
	if age := now.Sub(date); age > oldPrices && slices.ContainsFunc(models, (*Model).hasListPrice) {
		notes = append(notes, fmt.Sprintf("The list prices are %d days old (%s): update hone, or check them and "+
			"give each model its price.", int(age.Hours()/24), date.Format(time.DateOnly)))
	}
	return notes
}

// coverNote says what a cap covers of an application's spending, which hone cannot see.
func (m *Model) coverNote() string {
	switch price := m.price(); {
	case price.ByTokens():
		return fmt.Sprintf("The cap covers the usage or usd that %s reports, and the worst case of a call that "+
			"reports neither.", m.Name)
	case price.Call > 0:
		return fmt.Sprintf("The cap covers %s at $%v a call, or at the usd that it reports.", m.Name, price.Call)
	}
	return fmt.Sprintf("%s has no price, so a cap in dollars covers the other models, and of its own spending only "+
		"the usd that it reports. To count its calls, give it price: {call: DOLLARS}.", m.Name)
}

// shutdownNote names a replacement for a model whose maker has announced its end. It is "" for any other.
func (m *Model) shutdownNote(now time.Time) string {
	listing, _ := budget.Lookup(m.Terms)
	switch {
	case listing.Shutdown.IsZero():
		return ""
	case now.Before(listing.Shutdown):
		day := listing.Shutdown.Format(time.DateOnly)
		return fmt.Sprintf("%s shuts down on %s: consider %s", m.Terms.Model, day, listing.Replacement)
	}
	return fmt.Sprintf("%s is retired: use %s", m.Terms.Model, listing.Replacement)
}

func (m *Model) price() budget.Price { return *cmp.Or(m.Price, &budget.Price{}) }

func (m *Model) hasListPrice() bool {
	listing, listed := budget.Lookup(m.Terms)
	return listed && reflect.DeepEqual(m.Price, &listing.Price)
}

// limits returns what a request allows, as it is sent.
func (m *Model) limits(req Request) worstcase.Limits {
	return worstcase.Limits{Input: atMost.input(req), Output: int64(req.MaxTokens), Price: m.price()}
}

// servedPrice returns the price under the terms that a reply states. A price that the user gave is
// for the model as it was asked, and rises only with a dearer tier or region.
func (m *Model) servedPrice(reply Reply) budget.Price {
	terms := m.Terms
	terms.Tier, terms.Region = cmp.Or(reply.Tier, terms.Tier), cmp.Or(reply.Region, terms.Region)
	if !m.hasListPrice() {
		return m.price().Scale(max(1, terms.Factor()/m.Terms.Factor()))
	}
	asked, _ := budget.Lookup(terms)
	terms.Model = reply.Served
	if served, listed := budget.Lookup(terms); listed {
		return served.Price
	}
	return asked.Price
}

// pricing is the price at which a run buys a model's calls, as it is journaled.
type pricing struct {
	Price  *budget.Price `json:"price"`
	Listed bool          `json:"listed,omitempty"`
}

// fixPrice journals a model's price, and refuses another from then on, under which the cap would mean something else.
// A list price may follow the table, and an unknown price may become known.
func (as *accounts) fixPrice(m *Model) error {
	key := [...]any{m.Name, m.Price}
	if _, checked := as.priced.Load(key); checked {
		return nil
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	before, err := load[pricing](as.journal, priceKeys+m.Name)
	if err != nil {
		return err
	}
	now := pricing{m.Price, m.hasListPrice()}
	_, inTable := budget.Lookup(m.Terms)
	const hint = "put the price back to resume the run, or start a new run in another folder"
	switch {
	case reflect.DeepEqual(before, now):
	case before.Price == nil && !now.Listed && as.paidMoreThan(m):
		return fault.WithHint(fault.Misusef("the run has paid more for %s than its price now allows", m.Name), hint)
	case before.Price == nil, before.Listed && (now.Listed || !inTable), reflect.DeepEqual(before.Price, now.Price):
		var write entries
		write.add(priceKeys+m.Name, now)
		write.putIn(as.journal) // durable before any attempt, whose own write comes later
	default:
		return fault.WithHint(fault.Misusef("the price of %s was %s, is now %s",
			m.Name, describePrice(before.Price), describePrice(now.Price)), hint)
	}
	as.priced.Store(key, true)
	return nil
}

// paidMoreThan reports whether the accounts show a higher price than m's. Format 1 journaled no prices.
func (as *accounts) paidMoreThan(m *Model) bool {
	if overrun := as.overruns[m.Name]; overrun.Markup > 0 || overrun.USD > 0 { // the server set the charges
		return false
	}
	const rounding = 1.01
	for _, a := range as.byKey {
		most := m.price().Ceiling(a.Usage.Input, a.Usage.Output).USD
		if a.Model == m.Name && a.Spent.Sub(a.Unconfirmed).USD > most*rounding {
			return true
		}
	}
	return false
}

func describePrice(p *budget.Price) string {
	if p == nil {
		return "unknown"
	}
	return p.String()
}
