package report

import (
	"cmp"
	"fmt"
	"slices"

	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/run"
	"hone/strategies"
)

// besideVerdict gives what the best row's leads hide: how it differs from its closest rival,
// and the tag on which it does worst against any.
func (c comparison) besideVerdict(leads []strategies.Difference) []doc.Fact {
	if len(leads) == 0 {
		return nil
	}
	d := slices.MinFunc(leads, func(a, b strategies.Difference) int { return cmp.Compare(a.Mean, b.Mean) })
	confidence := cmp.Or(d.Confidence, usualConfidence)
	lead := gainFact("Lead", d.Mean, d.Low, d.High, confidence)
	lead.Value += " over " + when(len(leads) > 1, "the closest, ") + c.name(d.B)
	facts := []doc.Fact{lead}
	if tagged := where(leads, func(d strategies.Difference) bool { return d.Weakest != nil }); len(tagged) > 0 {
		worst := highestFirst(tagged, func(d strategies.Difference) float64 { return -d.Weakest.Mean })[0]
		on := worst.Weakest
		weakest := weakestFact(on.Tag, on.N, on.TooFew, on.Mean, on.Low, on.High)
		weakest.Value += when(len(leads) > 1, ", against "+c.name(worst.B))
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

// withheldVerdicts gives the reasons for the first few.
func (c comparison) withheldVerdicts() (notes []string) {
	const most = 3
	all := where(c.Differences, func(d strategies.Difference) bool { return d.Withheld != "" })
	for _, d := range all[:min(len(all), most)] {
		notes = append(notes, fmt.Sprintf("No verdict%s on %s against %s: %s.",
			when(len(c.Judges) > 1, " from "+d.Judge), c.name(d.A), c.name(d.B), d.Withheld))
	}
	if len(all) > most {
		notes = append(notes, fmt.Sprintf("The page's paired tests have the reasons for %d more.", len(all)-most))
	}
	return notes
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
	if c.Stopped == run.Budget {
		notes = append(notes, fmt.Sprintf("The budget bought %s of %s. To go on, raise it with hone resume --budget.",
			phrase.Count(len(c.Sample.IDs)+c.Sample.TooLong), phrase.Counted(c.Sample.Planned, "example")))
	}
	for _, changed := range c.Changed {
		notes = append(notes, phrase.Capital(changed.String())+". No verdict spans that change.")
	}
	notes = append(notes, c.withheldVerdicts()...)
	if c.Look > 1 {
		notes = append(notes, fmt.Sprintf("This is look %d at a run that has grown. Each look asks for more evidence "+
			"than the last, so that at most 5%% of runs get a false verdict over all of them.", c.Look))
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
