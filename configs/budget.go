package configs

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hone/budget"
	"hone/internal/fault"
)

// Budget is the caps as people write them. A source of settings replaces only the units that it names,
// so a flag never lifts a cap by leaving it out.
type Budget struct {
	USD         float64       `yaml:"usd,omitempty" check:"positive"`
	Tokens      int64         `yaml:"tokens,omitempty" check:"positive"`
	Calls       int64         `yaml:"calls,omitempty" check:"positive"`
	Evaluations int64         `yaml:"evaluations,omitempty" check:"positive"`
	Time        time.Duration `yaml:"time,omitempty"`
}

const budgetHint = "write a cap as 10 (dollars), 500calls, 2Mtokens, 300evaluations or 2h"

// Caps returns the budget. There is no run without one.
func (c *Config) Caps() (budget.Amount, error) {
	if c.Budget == (Budget{}) {
		return budget.Amount{}, fault.WithHint(fault.Misusef("there is no budget"),
			"name the most that the run may spend: --budget 10 is ten dollars")
	}
	return budget.Amount(c.Budget), nil
}

var (
	commaInNumber = regexp.MustCompile(`\d,\d`)
	namedUnit     = regexp.MustCompile(`(?i)^(.*?)\s*(usd|dollars?|\$|tokens?|calls?|evaluations?|evals?)$`)
	timeUnit      = regexp.MustCompile(`\d\s*((?i:h|s|min)[a-zA-Z]*|m)$`) // 2M is no time, but a number without its unit
	unitKeys      = map[string]string{"u": "usd", "d": "usd", "$": "usd", "t": "tokens", "c": "calls", "e": "evaluations"}
)

// UnmarshalText reads caps such as "10" or "$10, 500 calls, 2h" over the ones that b holds.
func (b *Budget) UnmarshalText(text []byte) error {
	if commaInNumber.Match(text) {
		return fault.WithHint(fmt.Errorf("the comma in %q can be read in several ways", text),
			"write numbers as 1500 or 2.5, and put a space after a comma between two caps")
	}
	units := settingsOf(reflect.TypeFor[Budget]())
	var named []string
	for part := range strings.SplitSeq(string(text), ",") {
		key, amount := splitCap(strings.TrimSpace(part))
		if slices.Contains(named, key) {
			return fault.WithHint(fmt.Errorf("%q caps %s twice", text, key), budgetHint)
		}
		named = append(named, key)
		unit := units[slices.IndexFunc(units, func(s setting) bool { return s.key == key })]
		if err := setScalar(reflect.ValueOf(b).Elem().FieldByIndex(unit.field.Index), amount, unit); err != nil {
			// A shell turns $10 into 0.
			return fault.WithHint(err, budgetHint+"; in a shell, leave out the $")
		}
	}
	return nil
}

func (b *Budget) readFlag(flags *pflag.FlagSet) error {
	if !flags.Changed("budget") {
		return nil
	}
	caps := flags.Lookup("budget").Value.(pflag.SliceValue).GetSlice()
	if err := b.UnmarshalText([]byte(strings.Join(caps, ", "))); err != nil {
		return fault.Misusef("--budget: %w", err)
	}
	return nil
}

// splitCap returns the key of a cap's unit, and its amount.
func splitCap(text string) (key, amount string) {
	if match := namedUnit.FindStringSubmatch(text); match != nil {
		return unitKeys[strings.ToLower(match[2][:1])], match[1]
	}
	if timeUnit.MatchString(text) {
		return "time", text
	}
	return "usd", text
}
