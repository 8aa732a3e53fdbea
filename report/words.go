package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/phrase"
	"hone/internal/stats"
	"hone/report/internal/doc"
)

var (
	selfJudged = doc.Unsure.Says("self-judged")
	withheld   = doc.Unsure.Says("withheld")
	tooFew     = doc.Unsure.Says("too few to tell")
)

// verdictBadge colours "better" and "worse".
func verdictBadge[V ~string](verdict V) doc.Badge {
	tones := map[string]doc.Tone{stats.Better: doc.Good, stats.Worse: doc.Bad, stats.Withheld: doc.Unsure}
	return tones[string(verdict)].Says(string(verdict))
}

// direction colours a difference only where its interval leaves out zero.
func direction(low, high float64) doc.Tone {
	switch {
	case low == high:
	case low > 0:
		return doc.Good
	case high < 0:
		return doc.Bad
	}
	return doc.Plain
}

// interval writes the bounds of an estimate, or "" when there were too few examples for any.
func interval(confidence float64, format doc.Format, low, high float64) string {
	if low == high {
		return ""
	}
	return exactPercent(confidence) + " interval " + format(low) + " to " + format(high)
}

func exactPercent(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }

// usualConfidence is that of every interval that states none.
const usualConfidence = 0.95

// dollars is blank for what cost nothing.
func dollars(column string, usd float64) doc.Cell {
	return doc.Figure(column, budget.Dollars, usd).If(usd > 0)
}

// tagged writes a tag such as theme:context_seeking as a name, with its kind beside it.
func tagged(column, tag string) doc.Cell {
	kind, name, found := strings.Cut(tag, ":")
	if !found {
		kind, name = "", tag
	}
	return doc.Label(column, phrase.Spaced(name)).With(kind)
}

// tagName writes it in a sentence: the theme context seeking.
func tagName(tag string) string {
	return "the " + when(!strings.Contains(tag, ":"), "tag ") + phrase.Spaced(strings.Replace(tag, ":", " ", 1))
}

// joined lists the phrases that are not empty.
func joined(separator string, phrases ...string) string {
	return strings.Join(nonEmpty(phrases...), separator)
}

func nonEmpty(phrases ...string) []string {
	return where(phrases, func(s string) bool { return s != "" })
}

// listed names a few things, and counts the rest.
func listed(names []string) string {
	const most = 3
	if len(names) > most+1 {
		names = append(names[:most:most], phrase.Counted(len(names)-most, "other"))
	}
	last := len(names) - 1
	return joined(" and ", strings.Join(names[:last], ", "), names[last])
}

// tally writes counts by name: content filter: 2, too long: 1.
func tally[K ~string](counts map[K]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, string(name)+": "+phrase.Count(counts[name]))
	}
	return strings.Join(parts, ", ")
}

// when returns text if it applies, and "" if not.
func when(applies bool, text string) string {
	if !applies {
		return ""
	}
	return text
}

// grading names a way of grading. A task that has no choice of them has none to name.
func grading(way evaluator.Grading) string { return when(way != "", string(way)+" grading") }

func withGrading(way evaluator.Grading) string { return when(way != "", " with "+grading(way)) }

// where returns the items for which keep holds.
func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// highestFirst returns the items in falling order of a value.
func highestFirst[T any](items []T, value func(T) float64) []T {
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(value(b), value(a)) })
}

// orZero returns what p points to, or the zero value for nil.
func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
