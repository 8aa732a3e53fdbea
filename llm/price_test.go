package llm

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"hone/budget"
	"hone/internal/fault"
)

func listed(s *server, terms budget.Terms) *Model {
	listing, _ := budget.Lookup(terms)
	return &Model{Name: "m", Provider: s, Terms: terms, Price: &listing.Price}
}

func TestReplyIsPricedAsItWasServed(t *testing.T) {
	sol, flex := budget.Terms{Maker: "openai", Model: "gpt-6-sol"}, budget.Terms{Maker: "openai", Model: "gpt-6-sol"}
	flex.Tier = "flex"
	old := budget.Terms{Maker: "google", Model: "gemini-2.5-flash-lite"}
	for name, test := range map[string]struct {
		terms budget.Terms
		given *budget.Price
		reply Reply
		usd   float64 // for 1,000 tokens in and 100 out
	}{
		"as asked":             {sol, nil, Reply{Served: "gpt-6-sol-2026-09-01", Tier: "default"}, 0.003},
		"fast":                 {sol, nil, Reply{Tier: "fast"}, 0.006},
		"in a region":          {sol, nil, Reply{Region: "us"}, 0.0033},
		"flex":                 {flex, nil, Reply{}, 0.0015},
		"flex not granted":     {flex, nil, Reply{Tier: "default"}, 0.003},
		"rerouted":             {old, nil, Reply{Served: "gemini-3.8-flash"}, 0.00225},
		"under a private name": {sol, nil, Reply{Served: "pool-7"}, 0.003},
		"given, fast":          {budget.Terms{}, &budget.Price{Input: 1, Output: 1}, Reply{Tier: "fast"}, 0.0022},
		"given, flex":          {budget.Terms{}, &budget.Price{Input: 1, Output: 1}, Reply{Tier: "flex"}, 0.0011},
	} {
		synctest.Test(t, func(t *testing.T) {
			test.reply.Message.Text, test.reply.Usage = "fine", budget.Usage{Input: 1000, Output: 100}
			m := listed(always(test.reply, nil), test.terms)
			if test.given != nil {
				m.Price = test.given
			}
			if got := mustCall(t, newTestClient(t, newMemory(), Options{}), m, asking("q")).Cost.USD; got != test.usd {
				t.Errorf("%s: $%v, want $%v", name, got, test.usd)
			}
		})
	}
}

func TestResumeRefusesAnotherPrice(t *testing.T) {
	sol := budget.Terms{Maker: "openai", Model: "gpt-6-sol"}
	given := func(input float64) *Model {
		m := listed(new(server), sol)
		m.Price = &budget.Price{Input: input, Output: 4 * input}
		return m
	}
	newerTable := listed(new(server), budget.Terms{Maker: "openai", Model: "gpt-6-luna"})
	for name, test := range map[string]struct {
		before, after *Model
		format1       bool
		refusal       string
	}{
		"the same":          {given(2), given(2), false, ""},
		"free":              {given(2), given(0), false, "was {input: 2, output: 8}, is now {input: 0, output: 0}"},
		"dearer":            {given(2), given(3), false, "is now {input: 3, output: 12}"},
		"listed, then free": {listed(new(server), sol), given(0), false, "is now {input: 0, output: 0}"},
		"a newer table":     {listed(new(server), sol), newerTable, false, ""},
		"unknown at first":  {&Model{Name: "m", Provider: new(server)}, given(2), false, ""},
		"format 1":          {given(2), given(2), true, ""},
		"format 1, listed":  {given(2), newerTable, true, ""},
		"format 1, free":    {given(2), given(0), true, "has paid more for m"},
	} {
		synctest.Test(t, func(t *testing.T) {
			journal, options := newMemory(), Options{Caps: budget.Amount{Calls: 10}}
			mustCall(t, newTestClient(t, journal, options), test.before, asking("q"))
			maps.DeleteFunc(journal.entries, func(key string, _ []byte) bool {
				return test.format1 && strings.HasPrefix(key, priceKeys)
			})
			_, err := newTestClient(t, journal, options).Call(t.Context(), test.after, asking("q"))
			if test.refusal == "" && err != nil ||
				test.refusal != "" && (!fault.IsMisuse(err) || !strings.Contains(err.Error(), test.refusal)) {
				t.Errorf("%s: got %v, want %q", name, err, test.refusal)
			}
		})
	}
}

func TestPlanIsToldOfShutdownsAndOfOldPrices(t *testing.T) {
	going := listed(nil, budget.Terms{Maker: "openai", Model: "gpt-4.1-mini"})
	living := listed(nil, budget.Terms{Maker: "openai", Model: "gpt-6-luna"})
	for _, test := range []struct {
		now   time.Time
		model *Model
		want  []string
	}{
		{budget.PricesDate(), living, nil},
		{time.Date(2027, 1, 13, 0, 0, 0, 0, time.UTC), going, []string{"gpt-4.1-mini shuts down on 2027-01-14"}},
		{time.Date(2027, 1, 14, 0, 0, 0, 0, time.UTC), going, []string{"gpt-4.1-mini is retired: use gpt-6-luna."}},
		{budget.PricesDate().AddDate(0, 0, 200), living, []string{"The list prices are 200 days old"}},
		{budget.PricesDate().AddDate(0, 0, 200), new(server).model(), nil},
	} {
		if got := PriceNotes(test.now, test.model, test.model); !slices.EqualFunc(got, test.want, strings.HasPrefix) {
			t.Errorf("%v: got %q, want %q", test.now, got, test.want)
		}
	}
}

func TestModelThatIsGoneGetsAReplacementInItsHint(t *testing.T) {
	m := listed(always(Reply{}, &Error{Class: Misconfigured}), budget.Terms{Maker: "openai", Model: "gpt-5-mini"})
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(budget.PricesDate()))
		err := newTestClient(t, newMemory(), Options{}).Probe(t.Context(), Target, m)
		if hint := fault.Hint(err); !errors.Is(err, ErrPaused) || !strings.Contains(hint, "retired: use gpt-6-luna") {
			t.Errorf("got %v with the hint %q", err, hint)
		}
	})
}
