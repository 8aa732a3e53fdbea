package configs

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"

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
	// 2M is no time, but a number without its unit.
	timeUnit = regexp.MustCompile(`\d\s*((?i:h|s|min)[a-zA-Z]*|m)$`)
	unitKeys = map[string]string{"u": "usd", "d": "usd", "$": "usd", "t": "tokens", "c": "calls", "e": "evaluations"}
)

// capsByUnit checks caps such as "10" or "$10, 500 calls, 2h", and returns each amount's text by its unit's key.
func capsByUnit(text string) (map[string]any, error) {
	if commaInNumber.MatchString(text) {
		return nil, fault.WithHint(fmt.Errorf("the comma in %q can be read in several ways", text),
			"write numbers as 1500 or 2.5, and put a space after a comma between two caps")
	}
	caps := map[string]any{}
	for part := range strings.SplitSeq(strings.ReplaceAll(text, noBreakSpace, " "), ",") {
		key, amount := splitCap(strings.TrimSpace(part))
		if caps[key] != nil {
			return nil, fault.WithHint(fmt.Errorf("%q caps %s twice", text, key), budgetHint)
		}
		unit := settingNamed("budget." + key)
		if _, err := unit.parse(amount, unit.field.Type); err != nil {
			return nil, fault.WithHint(err, budgetHint+"; in a shell, leave out the $") // which turns $10 into 0
		}
		caps[key] = amount
	}
	return caps, nil
}

// readBudgetFlag replaces the caps that --budget names.
func (c *Config) readBudgetFlag(flags *pflag.FlagSet) error {
	if !flags.Changed("budget") {
		return nil
	}
	caps, err := capsByUnit(strings.Join(flags.Lookup("budget").Value.(pflag.SliceValue).GetSlice(), ", "))
	if err != nil {
		return fault.Misusef("--budget: %w", err)
	}
	v := viper.New()
	v.Set("budget", caps)
	for unit := range caps {
		err = cmp.Or(err, settingNamed("budget."+unit).decode(v, c, origin{name: "--budget"}))
	}
	return err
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
