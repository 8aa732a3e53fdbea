package report

import (
	"cmp"
	"fmt"
	"slices"

	"hone/internal/phrase"
	"hone/internal/stats"
	"hone/report/internal/doc"
	"hone/run"
	"hone/search"
	"hone/strategies"
)

// leads returns the differences in which the first judge's best row is ahead, smallest first.
func (c comparison) leads() []strategies.Difference {
	ranked := c.ranked(c.judge)
	return highestFirst(where(c.Differences, func(d strategies.Difference) bool {
		return len(ranked) > 0 && d.Judge == c.judge && d.A == ranked[0].Entrant && d.Withheld == ""
	}), func(d strategies.Difference) float64 { return -d.Mean })
}

func tagGains(differences ...strategies.TagDifference) (gains []search.TagGain) {
	for _, d := range differences {
		gain := search.Interval{Mean: d.Mean, Low: d.Low, High: d.High}
		gains = append(gains, search.TagGain{Tag: d.Tag, N: d.N, Gain: gain, TooFew: d.TooFew})
	}
	return gains
}

// besideVerdict gives what the best row's leads hide: how it differs from its closest rival,
// and the tag on which it does worst against any.
func (c comparison) besideVerdict() []doc.Fact {
	leads := c.leads()
	if len(leads) == 0 {
		return nil
	}
	d, several := leads[0], len(leads) > 1
	confidence := cmp.Or(d.Confidence, usualConfidence)
	lead := gainFact(cmp.Or(when(several, "Smallest lead"), "Lead"), d.Mean, d.Low, d.High, confidence)
	lead.Value += " over " + c.name(d.B)
	facts := []doc.Fact{lead}
	if tagged := where(leads, func(d strategies.Difference) bool { return d.Weakest != nil }); len(tagged) > 0 {
		worst := highestFirst(tagged, func(d strategies.Difference) float64 { return -d.Weakest.Mean })[0]
		weakest := weakestFact(tagGains(*worst.Weakest)[0])
		weakest.Value += when(several, ", against "+c.name(worst.B))
		facts = append(facts, weakest)
	}
	facts = append(facts,
		changeFact("Answer length", phrase.Whole, d.Characters.B, d.Characters.A, " characters"),
		changeFact("Cost per answer", finePrice, d.AnswerUSD.B, d.AnswerUSD.A, ""))
	if g := d.LengthAdjusted; g != nil {
		facts = append(facts, gainFact("Length-adjusted lead", g.Mean, g.Low, g.High, confidence))
	}
	return facts
}

// pauses says what the best row gives up for its leads, and whether other judges agree.
func (c comparison) pauses(best strategies.Row) (pauses []string) {
	const mostRivals = 3
	leads := c.leads()
	for _, d := range leads[:min(len(leads), mostRivals)] {
		lower, _ := lowerOn(c.name(d.A), tagGains(d.ByTag...), c.name(d.B))
		pauses = append(pauses, lower)
	}
	if len(leads) > 0 {
		d := leads[0]
		var adjusted *search.Interval
		if e := d.LengthAdjusted; e != nil {
			adjusted = &search.Interval{Mean: e.Mean, Low: e.Low, High: e.High}
		}
		_, perhapsLower := lowerOn(c.name(d.A), tagGains(d.ByTag...), c.name(d.B))
		longer := lengthPause(d.Characters.B, d.Characters.A, d.Verdict == stats.Better, adjusted)
		pauses = append(pauses, when(longer != "", "Against "+c.name(d.B)+": "+longer), perhapsLower)
	}
	for _, judge := range c.Judges {
		if other := c.ranked(judge); len(other) > 0 && other[0].Entrant != best.Entrant {
			pauses = append(pauses, "Under "+judge+" the highest score goes to "+c.name(other[0].Entrant)+".")
		}
	}
	return nonEmpty(pauses...)
}

// faults lists each row that has answers which are not whole, or grades which are missing.
func (c comparison) faults() doc.Block {
	block := doc.Block{
		Title: "Answers and grades that went wrong",
		Text: "Refusals and answers cut off at max_tokens are graded as they stand. " +
			"A failure for which the prompt can be to blame counts against it.",
	}
	ungraded := map[entrant][]string{}
	for _, row := range where(c.Rows, func(row strategies.Row) bool { return len(row.UngradedByCause) > 0 }) {
		causes := when(len(c.Judges) > 1, row.Judge+": ") + tally(row.UngradedByCause)
		ungraded[row.Entrant] = append(ungraded[row.Entrant], causes)
	}
	some := func(column string, n int) doc.Cell { return doc.Count(column, n).If(n > 0) }
	for _, o := range c.Outputs {
		if o.CutOff+o.Refusals+o.Unanswered+o.ToolErrors+len(ungraded[o.Entrant]) > 0 {
			block.Table.Add(
				doc.Label("Answers of", c.name(o.Entrant)), some("Cut off", o.CutOff),
				some("Refused", o.Refusals), doc.Label("Category", tally(o.RefusalCategories)),
				some("Unanswered", o.Unanswered), some("The prompt's fault", o.Failed),
				doc.Label("Cause", tally(o.UnansweredByCause)),
				doc.Label("Ungraded", joined("; ", ungraded[o.Entrant]...)), some("Failed tool calls", o.ToolErrors))
		}
	}
	return block
}

// withheldVerdicts gives the first few reasons, each once.
func (c comparison) withheldVerdicts() (notes []string) {
	const most = 3
	var reasons []string
	pairs := map[string][]string{}
	for _, d := range where(c.Differences, func(d strategies.Difference) bool { return d.Withheld != "" }) {
		if pairs[d.Withheld] == nil {
			reasons = append(reasons, d.Withheld)
		}
		pair := c.name(d.A) + " against " + c.name(d.B) + when(len(c.Judges) > 1, " under "+d.Judge)
		pairs[d.Withheld] = append(pairs[d.Withheld], pair)
	}
	for _, reason := range reasons[:min(len(reasons), most)] {
		on := pairs[reason][0]
		if n := len(pairs[reason]); n > 1 {
			on = phrase.Counted(n, "pair") + " of rows"
		}
		notes = append(notes, "No verdict on "+on+": "+reason+".")
	}
	if len(reasons) > most {
		notes = append(notes, "The page's paired tests say why the other verdicts are withheld.")
	}
	return notes
}

func laterLook(look int) string {
	return fmt.Sprintf("This run has grown, and has been tested %d times. So that false "+
		"verdicts stay under 5%% over all of them, a new one needs p<%.2g.", look, stats.LookAlpha(look))
}

// leftOut says which examples a comparison leaves out, and why.
func leftOut(s strategies.Sample) (notes []string) {
	add := func(n int, why string) {
		if n > 0 {
			notes = append(notes, "Left out for every row: "+phrase.Counted(n, "example")+" "+why+".")
		}
	}
	add(s.Seen, "that a prompt was searched on")
	add(s.Unshared, "without an answer from every prompt and target")
	add(s.TooLong, "too long for a model's context")
	return notes
}

// limits lists what limits the result.
func (c comparison) limits() []string {
	notes := leftOut(c.Sample)
	if n := len(c.faults().Table.Rows); n > 0 {
		notes = append(notes, "Answers were cut off, refused, missing or ungraded in "+phrase.Counted(n, "row")+".")
	}
	if c.Stopped == run.Budget {
		notes = append(notes, fmt.Sprintf("The budget bought %s of %s. To go on, raise it with "+
			"hone resume --budget."+when(len(c.Differences) > 0, " Each further look asks for more evidence."),
			phrase.Count(len(c.Sample.IDs)+c.Sample.TooLong), phrase.Counted(c.Sample.Planned, "example")))
	}
	for _, changed := range c.Changed {
		notes = append(notes, phrase.Capital(changed.String())+". No verdict spans that change.")
	}
	notes = append(notes, c.withheldVerdicts()...)
	if c.Look > 1 {
		notes = append(notes, laterLook(c.Look))
	}
	if len(c.Rows) > 0 && c.Incomplete() {
		notes = append(notes, "An example that one row has no score for is left out of all that judge's rows. "+
			"hone resume tries the missing calls again.")
	}
	for _, row := range where(c.Rows, func(row strategies.Row) bool { return row.Withheld != "" }) {
		notes = append(notes,
			fmt.Sprintf("Not ranked by %s: %s, since %s.", row.Judge, c.name(row.Entrant), row.Withheld))
	}
	if at := slices.IndexFunc(c.Rows, func(row strategies.Row) bool { return row.Calibrated != nil }); at >= 0 {
		s := c.Rows[at].Calibrated
		notes = append(notes, fmt.Sprintf("Calibrated to the experts' %s, on the criteria that the audit covers: "+
			"%s of the points.", s.Endpoint, phrase.Percent(s.Covered)))
	}
	return slices.Concat(notes, sentences(c.Provenance.Related), modelNotes(c.Provenance))
}
