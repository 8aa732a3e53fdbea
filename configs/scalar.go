package configs

import (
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
)

// curlyQuoted matches a value whose quotes an editor has made typographic, so that YAML keeps them.
var curlyQuoted = regexp.MustCompile(`^[“‘](.*)[”’]$`)

// setScalar reads one value, spelled the same in a file, a variable or a flag.
func setScalar(into reflect.Value, text string, s setting) error {
	text = curlyQuoted.ReplaceAllString(strings.TrimSpace(text), "$1")
	switch {
	case into.Kind() == reflect.String:
		chosen, err := choose(text, s.choices())
		into.SetString(chosen)
		return err
	case into.Kind() == reflect.Bool:
		on, err := parseBool(text)
		into.SetBool(on)
		return err
	case into.Type() == reflect.TypeFor[time.Duration]():
		span, err := parseDuration(text)
		into.SetInt(int64(span))
		return err
	case into.CanFloat():
		digits, isPercent := text, false
		if s.field.Tag.Get("check") == "share" {
			digits, isPercent = strings.CutSuffix(text, "%")
		}
		number, err := parseNumber(digits)
		if err != nil {
			return err
		}
		if isPercent {
			number /= 100
		}
		into.SetFloat(number)
		return checkRange(number, s)
	}
	whole, err := parseWhole(text)
	if err != nil {
		return err
	}
	if into.CanUint() {
		into.SetUint(uint64(whole))
	} else {
		into.SetInt(whole)
	}
	return checkRange(float64(whole), s)
}

func checkRange(number float64, s setting) error {
	switch check := s.field.Tag.Get("check"); {
	case number < 0:
		return errors.New("it cannot be negative")
	case check == "share" && (number == 0 || number >= 1):
		return errors.New("it must lie between 0 and 1, such as 0.4 or 40%")
	case check == "positive" && number < 1e-9: // dollars are kept to a billionth
		return fault.WithHint(errors.New("it must be above 0"), "0 never means unlimited: give a number, or leave the setting out")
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
	return "", fault.WithHint(fmt.Errorf("%q is not one of %s", text, strings.Join(choices, ", ")), Suggest(text, choices))
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

var timeWords = strings.NewReplacer(" ", "", "hours", "h", "hour", "h", "hrs", "h", "hr", "h",
	"minutes", "m", "minute", "m", "mins", "m", "min", "m", "seconds", "s", "second", "s", "secs", "s", "sec", "s")

func parseDuration(text string) (time.Duration, error) {
	span, err := time.ParseDuration(timeWords.Replace(strings.ToLower(text)))
	if err != nil {
		return 0, fault.WithHint(fmt.Errorf("%q is not a length of time", text), "give its unit, as in 30s, 45m or 1h30m")
	}
	if span <= 0 {
		return 0, errors.New("it must be above 0")
	}
	return span, nil
}

var (
	decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	// grouped matches a whole number with separators. One with a fraction is not read so: 1,500 may be 1.5.
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}([,_ \x{a0}\x{202f}]\d{3})+$`)
	// dotted matches what is a whole number both with a decimal point and with a separator: 1 or 1000.
	dotted   = regexp.MustCompile(`^[1-9]\d{0,2}\.000$`)
	nonDigit = regexp.MustCompile(`\D`)
)

// parseNumber reads 0.4 or $0.40.
func parseNumber(text string) (float64, error) {
	digits := strings.TrimSpace(strings.TrimPrefix(text, "$"))
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || !decimal.MatchString(digits) {
		return 0, fault.WithHint(fmt.Errorf("%q is not a number", text), "write it with a decimal point and no separators, as in 1500 or 2.5")
	}
	return number, nil
}

// parseWhole reads 2000000, 2,000,000, 2e6, 2000k or 2M.
func parseWhole(text string) (int64, error) {
	digits, scale := text, 1.0
	if grouped.MatchString(text) {
		digits = nonDigit.ReplaceAllString(text, "")
	}
	if whole, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return whole, nil
	}
	for suffix, factor := range map[string]float64{"k": 1e3, "m": 1e6} {
		if rest, found := strings.CutSuffix(strings.ToLower(text), suffix); found {
			digits, scale = strings.TrimSpace(rest), factor
		}
	}
	number, err := strconv.ParseFloat(digits, 64)
	whole := math.Round(number * scale)
	switch {
	case !decimal.MatchString(digits) || math.Abs(number*scale-whole) > 1e-6:
		return 0, fmt.Errorf("%q is not a whole number", text)
	case err != nil || math.Abs(whole) > 1<<53:
		return 0, fmt.Errorf("%s is too large", text)
	case dotted.MatchString(text):
		return 0, fault.WithHint(fmt.Errorf("%s can be read in two ways", text), "write it without the point")
	}
	return int64(whole), nil
}
