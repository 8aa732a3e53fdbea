package configs

import (
	"testing"
	"time"
)

func TestBudgetSpellings(t *testing.T) {
	for text, want := range map[string]Budget{
		"10": {USD: 10}, "$2.50": {USD: 2.5}, "5 USD": {USD: 5}, "5$": {USD: 5}, "1 dollar": {USD: 1},
		"500calls": {Calls: 500}, "1.5k calls": {Calls: 1500},
		"2Mtokens": {Tokens: 2_000_000}, "2m tokens": {Tokens: 2_000_000},
		"300evaluations": {Evaluations: 300}, "300 evals": {Evaluations: 300},
		"2m": {Time: 2 * time.Minute}, "1h30m": {Time: 90 * time.Minute}, "2 Hours": {Time: 2 * time.Hour},
		"10, 2h": {USD: 10, Time: 2 * time.Hour}, "2h,500calls": {Time: 2 * time.Hour, Calls: 500},
	} {
		if got := mustLoadText(t, "", "--budget", text).Budget; got != want {
			t.Errorf("--budget %q is %+v, want %+v", text, got, want)
		}
	}
}

func TestUnclearBudgetsAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "0", "-5", "0calls", "0s", "1,500 calls", "2,50", "2M", "10k", "€10",
		"2.5calls", "NaN", "5, 6", "calls", "1e-12",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := loadText(t, "", "--budget", text)
			checkRefusal(t, err, "--budget")
		})
	}
}

func TestASourceReplacesOnlyTheCapsThatItNames(t *testing.T) {
	t.Setenv("HONE_BUDGET", "2, 2calls, 2tokens")
	t.Setenv("HONE_BUDGET_CALLS", "3")
	t.Setenv("HONE_BUDGET_TOKENS", "3")
	got := mustLoadText(t, "budget: {usd: 1, calls: 1, tokens: 1, evaluations: 1}",
		"--budget", "4tokens", "--budget", "4s").Budget
	if want := (Budget{Evaluations: 1, USD: 2, Calls: 3, Tokens: 4, Time: 4 * time.Second}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
