package report

import (
	"fmt"
	"math"
	"strings"

	"hone/budget"
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/search"
)

// What stands beside a verdict, of a search and of a comparison alike.

func weakestFact(g search.TagGain) doc.Fact {
	f := gainFact("Weakest", g.Gain.Mean, g.Gain.Low, g.Gain.High, usualConfidence)
	if g.TooFew {
		f.Tone, f.Detail = doc.Unsure, tooFew.Text
	}
	f.Value, f.Detail = f.Value+" on "+tagName(g.Tag), joined(", ", f.Detail, phrase.Counted(g.N, "pair"))
	return f
}

// These say what is worth a pause. Both are guesses.
const (
	notableFall   = 0.03 // of a tag whose fall may be chance
	notableGrowth = 1.25 // of the answers' length
)

// lowerOn names the tags that clearly fell, and those whose fall is notable but may be chance.
func lowerOn(subject string, gains []search.TagGain, rival string) (clearly, perhaps string) {
	var sure, unsure []string
	for _, g := range highestFirst(gains, func(g search.TagGain) float64 { return -g.Gain.Mean }) {
		switch fall := tagName(g.Tag) + " (" + phrase.Gain(g.Gain.Mean); {
		case !g.TooFew && g.Gain.High < 0:
			sure = append(sure, fall+")")
		case g.Gain.Mean < -notableFall:
			unsure = append(unsure, fall+" in "+phrase.Counted(g.N, "pair")+")")
		}
	}
	if sure != nil {
		clearly = subject + " scores lower than " + rival + " on " + strings.Join(sure, ", ") + "."
	}
	if unsure != nil {
		perhaps = subject + " may be worse than " + rival + " on " + listed(unsure) + ": too few to tell."
	}
	return clearly, perhaps
}

// lengthPause says when answers grew much, or when a gain does not outlast the adjustment for length.
func lengthPause(before, after float64, gained bool, adjusted *search.Interval) string {
	longer := when(before > 0 && after > notableGrowth*before,
		fmt.Sprintf("Answers are %.1f times as long.", after/before))
	if !gained || adjusted == nil || adjusted.Low > 0 {
		return longer
	}
	return joined(" ", longer, "Once length is allowed for, the gain is "+phrase.Gain(adjusted.Mean)+" points"+
		when(adjusted.Mean > 0, ", which may be chance")+".")
}

// gainFact is coloured only as a warning.
func gainFact(label string, mean, low, high, confidence float64) doc.Fact {
	f := doc.Fact{Label: label, Value: phrase.Gain(mean), Detail: interval(confidence, phrase.Gain, low, high)}
	if direction(low, high) == doc.Bad {
		f.Tone = doc.Bad
	}
	return f
}

// changeFact has no value when neither figure is known.
func changeFact(label string, format doc.Format, before, after float64, unit string) doc.Fact {
	f := doc.Fact{Label: label, Value: when(before+after > 0, format(before)+" → "+format(after)+unit)}
	if before > 0 {
		f.Detail = growth(after / before)
	}
	return f
}

// growth writes a ratio as a change: +150%.
func growth(ratio float64) string { return when(ratio > 1, "+") + phrase.Percent(ratio-1) }

func weakestCell(g search.TagGain) doc.Cell {
	name := strings.TrimPrefix(tagName(g.Tag), "the ")
	return doc.Figure("Weakest", phrase.Gain, g.Gain.Mean).With(joined(", ", name, when(g.TooFew, "too few")))
}

// finePrice keeps the digits of a price far below a cent.
func finePrice(usd float64) string {
	if usd <= 0 || usd >= 0.1 {
		return budget.Dollars(usd)
	}
	return fmt.Sprintf("$%.*f", 1-int(math.Floor(math.Log10(usd))), usd)
}

// gainsByTag lists every tag, weakest first.
func gainsByTag(gains []search.TagGain) doc.Block {
	block := doc.Block{
		Title: "By theme and axis",
		Help:  "These 95% intervals are not corrected for their number, so one in twenty will miss by chance.",
	}
	for _, g := range highestFirst(gains, func(g search.TagGain) float64 { return -g.Gain.Mean }) {
		gain, note := g.Gain, doc.Label("Note", "", tooFew)
		if g.TooFew {
			gain.Low, gain.High = gain.Mean, gain.Mean
		}
		block.Table.Add(tagged("Tag", g.Tag), doc.Count("Pairs", g.N),
			gainPlot(direction(gain.Low, gain.High), gain).If(!g.TooFew),
			span("Gain", phrase.Gain, gain), note.If(g.TooFew).Deciding())
	}
	return block
}
