package terminal

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var english = message.NewPrinter(language.English)

// count writes a whole number with separators: 12,500.
func count[N int | int64](n N) string { return english.Sprintf("%d", n) }

// counted writes a number with its noun: 1 call, 2 calls.
func counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return count(n) + " " + noun + "s"
}

// dollars writes cents, or four decimals for a sum that cents would show as nothing.
func dollars(usd float64) string {
	if usd > 0 && usd < 0.01 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return english.Sprintf("$%.2f", usd)
}

// points writes a score from 0 to 1 as points out of 100: 47.3.
func points(score float64) string { return strings.TrimPrefix(gain(score), "+") }

// gain writes a difference of scores as signed points: +5.0.
func gain(difference float64) string {
	if math.Abs(difference) < 0.0005 {
		return "0.0"
	}
	return fmt.Sprintf("%+.1f", 100*difference)
}

// interval writes an estimate and its bounds, each in the given form: +5.0 [+3.1, +6.9].
func interval(form func(float64) string, mean, low, high float64) string {
	return form(mean) + " [" + form(low) + ", " + form(high) + "]"
}

// percent writes a share from 0 to 1: 62%.
func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
