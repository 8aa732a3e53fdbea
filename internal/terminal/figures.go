package terminal

import (
	"fmt"
	"math"
	"strings"
	"time"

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

// clock writes a length of time to the second, without the units that are zero: 1h30m.
func clock(span time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(span.Round(time.Second).String())
}
