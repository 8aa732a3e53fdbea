package configs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hone/internal/fault"
	"hone/internal/input"
)

// curlyQuoted matches a value whose quotes an editor has made typographic, so that YAML keeps them.
var curlyQuoted = regexp.MustCompile(`^[“‘](.*)[”’]$`)

// plainText returns a value without the space and the typographic quotes around it.
func plainText(text string) string {
	return curlyQuoted.ReplaceAllString(strings.TrimSpace(text), "$1")
}

// parse reads one value of the setting, spelled the same in a file, a variable or a flag.
func (s setting) parse(text string, t reflect.Type) (any, error) {
	text = plainText(text)
	switch {
	case t.Kind() == reflect.String:
		return choose(text, s.choices())
	case t.Kind() == reflect.Bool:
		on, err := input.ParseBool(text)
		if err != nil {
			return nil, fmt.Errorf("it %w", err)
		}
		return on, nil
	case t == reflect.TypeFor[time.Duration]():
		return parseDuration(text)
	case t.Kind() == reflect.Float64:
		number, err := parseDecimal(text)
		if strings.HasSuffix(text, "%") && s.field.Tag.Get("check") != "share" {
			return nil, fmt.Errorf("it must be a number, not %q", text)
		}
		return number, cmp.Or(err, s.checkRange(number))
	}
	whole, err := parseWhole(text)
	return whole, cmp.Or(err, s.checkRange(float64(whole)))
}

func (s setting) checkRange(number float64) error {
	switch check := s.field.Tag.Get("check"); {
	case number < 0:
		return errors.New("it cannot be negative")
	case check == "share" && (number == 0 || number >= 1):
		return errors.New("it must lie between 0 and 1, such as 0.4 or 40%")
	case check == "positive" && number < 1e-9: // dollars are kept to a billionth
		return fault.WithHint(errors.New("it must be above 0"),
			"0 never means unlimited: give a number, or leave the setting out")
	}
	return nil
}

func choose(text string, choices []string) (string, error) {
	if len(choices) == 0 {
		return text, nil
	}
	if chosen := strings.ToLower(text); slices.Contains(choices, chosen) {
		return chosen, nil
	}
	return "", fault.WithHint(fmt.Errorf("%q is not one of %s", text, strings.Join(choices, ", ")),
		Suggest(text, choices))
}

var timeWords = strings.NewReplacer(" ", "", noBreakSpace, "", "hours", "h", "hour", "h", "hrs", "h", "hr", "h",
	"minutes", "m", "minute", "m", "mins", "m", "min", "m", "seconds", "s", "second", "s", "secs", "s", "sec", "s")

func parseDuration(text string) (time.Duration, error) {
	span, err := time.ParseDuration(timeWords.Replace(strings.ToLower(text)))
	if err != nil {
		return 0, fault.WithHint(fmt.Errorf("%q is not a length of time", text),
			"give its unit, as in 30s, 45m or 1h30m")
	}
	if span <= 0 {
		return 0, errors.New("it must be above 0")
	}
	return span, nil
}

// parseDecimal reads a number, which may be one of dollars: $0.40.
func parseDecimal(text string) (float64, error) {
	number, err := input.ParseNumber(strings.TrimPrefix(text, "$"))
	if err != nil {
		return 0, fault.WithHint(fmt.Errorf("it %w", err), "write it as in 1500 or 2.5")
	}
	return number, nil
}

var (
	// grouped matches a whole number with separators: where a fraction is no answer, 1,500 cannot be 1.5.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}([,_ \x{a0}\x{202f}]\d{3})+$`)
	// dotted matches what is a whole number both with a decimal point and with a separator: 1 or 1000.
	dotted   = regexp.MustCompile(`^[1-9]\d{0,2}\.000$`)
	nonDigit = regexp.MustCompile(`\D`)
)

// parseWhole reads 2000000, 2,000,000, 2e6, 2000k or 2M.
func parseWhole(text string) (int64, error) {
	digits, scale := text, 1.0
	if grouped.MatchString(text) {
		digits = nonDigit.ReplaceAllString(text, "")
	}
	if whole, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return whole, nil // exact, even for a seed that a float would round
	}
	for suffix, factor := range map[string]float64{"k": 1e3, "m": 1e6} {
		if rest, found := strings.CutSuffix(strings.ToLower(text), suffix); found {
			digits, scale = rest, factor
		}
	}
	number, err := input.ParseNumber(digits)
	whole := math.Round(number * scale)
	switch {
	case err != nil || math.Abs(number*scale-whole) > 1e-6 || strings.HasSuffix(digits, "%"):
		return 0, fmt.Errorf("%q is not a whole number", text)
	case math.Abs(whole) > 1<<53:
		return 0, fmt.Errorf("%s is too large", text)
	case dotted.MatchString(text):
		return 0, fault.WithHint(fmt.Errorf("%s can be read in two ways", text), "write it without the point")
	}
	return int64(whole), nil
}
