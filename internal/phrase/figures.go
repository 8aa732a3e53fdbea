// Package phrase writes figures, so that a report and the live view write them alike.
package phrase

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Simulated goes with every figure from simulated models.
const Simulated = "No real model is called, no money is spent, and the examples are model-written and fictional. " +
	"These figures say nothing about any real model."

var english = message.NewPrinter(language.English)

// Count writes a whole number with separators: 12,500.
func Count[N int | int64](n N) string { return english.Sprintf("%d", n) }

// Counted writes a number with its noun: 1 call, 2 calls.
func Counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Points writes a score from 0 to 1 as points out of 100: 47.3.
func Points(score float64) string { return strings.TrimPrefix(Gain(score), "+") }

// Gain writes a difference of scores as signed points: +5.0.
func Gain(difference float64) string {
	if math.Abs(difference) < 0.0005 {
		return "0.0"
	}
	return fmt.Sprintf("%+.1f", 100*difference)
}

// Percent writes a share from 0 to 1: 62%.
func Percent(share float64) string { return Whole(100*share) + "%" }

// FinePercent writes a share from 0 to 1 with one decimal: 67.1%.
func FinePercent(share float64) string { return Points(share) + "%" }

// Decimal writes 0.671.
func Decimal(x float64) string { return fmt.Sprintf("%.3f", x) }

// Coefficient writes a correlation or a kappa: 0.67.
func Coefficient(x float64) string { return fmt.Sprintf("%.2f", x) }

// SignedDecimal writes +0.055.
func SignedDecimal(x float64) string { return fmt.Sprintf("%+.3f", x) }

// Whole rounds to a whole number, with separators.
func Whole(x float64) string { return Count(int64(math.RoundToEven(x))) }

// PValue writes p=0.21, or p<0.001.
func PValue(p float64) string {
	switch {
	case p < 0.001:
		return "p<0.001"
	case p < 0.1:
		return fmt.Sprintf("p=%.3f", p)
	}
	return fmt.Sprintf("p=%.2f", p)
}

// Clock writes a length of time to the second, without the units that are zero: 1h30m.
func Clock(span time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(span.Round(time.Second).String())
}

// Capital gives a text a capital.
func Capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Sentence gives a clause a capital and a full stop.
func Sentence(clause string) string {
	if clause == "" {
		return ""
	}
	return Capital(strings.TrimSuffix(clause, ".")) + "."
}

// Squeeze puts a text on one line, with single spaces.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// Spaced writes a name such as context_seeking as words.
func Spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }
