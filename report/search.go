package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/search"
)

func (b *builder) search() error {
	r, err := search.ReadResult(b.Dir)
	if err != nil {
		return err
	}
	// A live search has published nothing for a target whose turn has not come.
	targets := where(r.Results, func(t search.TargetResult) bool { return t.Target != "" })
	for _, t := range targets {
		b.noteShots(t.Candidate)
		b.noteShots(t.BaselinePrompt)
		for _, c := range t.Search.Candidates {
			b.noteShots(c.Prompt)
		}
	}
	several, traits := len(r.Results) > 1, evaluator.TraitsNamed(r.Provenance.Task)
	if several || len(targets) == 0 {
		b.Findings = append(b.Findings, b.overview(r.Results))
		b.add(b.across(orZero(r.Across)))
	}
	var ids []string
	for _, t := range targets {
		f := b.targetFinding(t, r.Stopped.Finished())
		if !several {
			f.Figures = append(f.Figures, b.cost())
		}
		b.Findings, ids = append(b.Findings, f), append(ids, orZero(t.Holdout).ExampleIDs...)
		for _, section := range []doc.Block{b.changes(t), heldOut(t, traits), b.estimates(t)} {
			section.Title += when(several, ": "+t.Target)
			b.add(section)
		}
	}
	b.Findings[0].Notes = append(b.Findings[0].Notes, modelNotes(r.Provenance)...)
	b.task(traits)
	slices.Sort(ids)
	algorithm := doc.Fact{Label: "Algorithm", Value: string(r.Algorithm)}
	b.add(spending(b.status.Summary), b.method(r.Provenance, slices.Compact(ids), algorithm))
	return b.browse(func(stored []entrant) ([]pairing, error) { return searchPairings(targets, stored), nil })
}

// overview is the main finding of a search for several targets.
func (b *builder) overview(targets []search.TargetResult) doc.Finding {
	f := doc.Finding{Figures: []doc.Fact{b.cost()}, Blocks: []doc.Block{{}}}
	confirmed, better := 0, 0
	for _, t := range where(targets, func(t search.TargetResult) bool { return t.Holdout != nil }) {
		h := *t.Holdout
		if confirmed++; h.Verdict == search.Better && t.Recommendation.Use == search.UseCandidate {
			better++
		}
		f.Figures = []doc.Fact{
			{
				Label: "Models", Value: phrase.Count(len(targets)), Detail: "each with an equal part of the budget",
				Only: doc.Page,
			},
			judgeOf(h), b.cost(),
		}
		row := []doc.Cell{doc.Label("Target", t.Target), doc.Label("Against", t.Baseline)}
		weakest, chars := orZero(h.Weakest), h.Characters
		f.Blocks[0].Table.Add(slices.Concat(row, gainCells(h, t.Candidate != ""), []doc.Cell{
			weakestCell(weakest).If(h.Weakest != nil),
			doc.Figure("Length", growth, chars.Winner/chars.Baseline).If(t.Candidate != "" && chars.Baseline > 0),
		})...)
	}
	f.Text = "Each model had a search of its own. A gain is in points out of 100, on examples that no search saw."
	switch all := phrase.Counted(len(targets), "model"); {
	case confirmed == 0:
		f.Headline, f.Text = "No prompt has been confirmed for the "+all, "Only held-out examples can show a gain."
	case better == 0:
		f.Headline = "No evidence of a better prompt for any of the " + all
	default:
		f.Headline = fmt.Sprintf("The search found a better prompt for %d of %s", better, all)
	}
	return f
}

func (b *builder) targetFinding(t search.TargetResult, finished bool) doc.Finding {
	f := doc.Finding{
		Subject: "Result for " + t.Target, Notes: t.Notes, Prompts: b.offered(t, finished),
		Text:   joined(" ", t.Recommendation.Reason, t.Recommendation.Settle),
		Badges: []doc.Badge{doc.Unsure.Says("not confirmed")},
		Blocks: []doc.Block{b.edits(t), b.suggestions(t)},
	}
	h := t.Holdout
	if h != nil {
		f.Badges = holdoutBadges(*h, true)
	}
	switch {
	case h == nil && !finished:
		f.Headline = "None yet: no prompt has been confirmed on held-out examples"
	case t.Candidate == "":
		f.Headline = "The search found nothing better than " + t.Baseline
		f.Badges = holdoutBadges(orZero(h), false)
	case h == nil:
		f.Headline = "Not confirmed: there is no held-out score"
		f.Text = cmp.Or(f.Text, "It is not known whether the new prompt beats "+t.Baseline+".")
	case h.FailsMore:
		f.Headline = "The new prompt fails to answer more often than " + t.Baseline
		f.Badges[0] = doc.Bad.Says("fails more")
	case h.Withheld != "":
		f.Headline = "No evidence: the verdict is withheld"
		if !strings.Contains(f.Text, h.Withheld) {
			f.Text = joined(" ", phrase.Sentence(h.Withheld), f.Text)
		}
	default:
		f.Headline, f.Text = verdictHeadline(t), joined(" ", f.Text, untested(*h), otherJudges(t))
	}
	if h != nil {
		f.Figures, f.Facts = holdoutFigures(t), append(besideVerdict(t), unanswered(t)...)
	}
	if h != nil && len(t.Rounds) == 0 { // only format 1 has a confirmation and no round
		f.Notes = append(f.Notes, "An earlier release made this result. "+
			"It left out the themes and axes with few pairs, and counted no answers that were cut off.")
	}
	if t.Stopped != "" {
		f.Facts = append(f.Facts, doc.Fact{Label: "Stopped", Value: phrase.Sentence(t.Stopped)})
	}
	return f
}

// offered returns the recommended prompt, and the other one folded.
func (b *builder) offered(t search.TargetResult, finished bool) []doc.Prompt {
	title := "Recommended prompt for "
	if !finished && t.Holdout == nil {
		title = "Best prompt so far for "
	}
	prompts := []doc.Prompt{b.prompt(title+t.Target, t.Prompt, t.PromptFile)}
	other := b.prompt("The baseline, "+t.Baseline, t.BaselinePrompt, t.BaselineFile)
	if t.Prompt == t.BaselinePrompt {
		other = b.prompt("The new prompt, which is not recommended", t.Candidate, t.CandidateFile)
	}
	if other.Folded = true; other.Whole != "" {
		prompts = append(prompts, other)
	}
	return prompts
}

// verdictHeadline claims only what the confirmation showed.
func verdictHeadline(t search.TargetResult) string {
	h := t.Holdout
	points := phrase.Gain(h.Gain) + " points"
	switch {
	case h.Verdict == search.Worse:
		return "Worse than " + t.Baseline + ": " + points
	case h.Verdict != search.Better:
		return "No evidence that the new prompt beats " + t.Baseline
	case len(h.Seeds) < 2:
		return "Better than " + t.Baseline + ": " + points
	case len(h.Untested) > 0:
		return fmt.Sprintf("Better than the %d seeds that it faced: %s over %s", len(h.Seeds), points, t.Baseline)
	}
	return fmt.Sprintf("Better than all %d seeds: %s over the closest, %s", len(h.Seeds), points, t.Baseline)
}

func untested(h search.Holdout) string {
	return when(len(h.Untested) > 0, "It was not tested against "+strings.Join(h.Untested, ", ")+".")
}

func otherJudges(t search.TargetResult) string {
	findsGain := func(h search.Holdout) bool { return h.Verdict == search.Better }
	switch {
	case t.HoldsUnderAll == nil:
		return ""
	case *t.HoldsUnderAll:
		return "The gain holds under every judge."
	case findsGain(*t.Holdout) || slices.ContainsFunc(t.OtherJudges, findsGain):
		return "Not every judge finds a gain."
	}
	return "No judge finds a gain."
}

func judgeOf(h search.Holdout) doc.Fact {
	return doc.Fact{
		Label: "Judge", Value: h.Judge, Name: true,
		Detail: joined(", ", grading(h.Grading), when(h.SelfJudge, "judging itself")),
	}
}

func holdoutFigures(t search.TargetResult) []doc.Fact {
	h := *t.Holdout
	score := doc.Fact{Label: "Held-out " + h.Objective, Value: phrase.Points(h.Score)}
	switch examples := phrase.Counted(h.N, "held-out example"); {
	case h.N == 0:
		return nil
	case t.Candidate == "":
		score.Detail = "of 100, on " + examples
		return []doc.Fact{score, judgeOf(h)}
	case h.Withheld != "": // its figures would be quoted without the reason
		return []doc.Fact{judgeOf(h)}
	default:
		score.Detail = "of 100 for the new prompt; " + t.Baseline + " scored " + phrase.Points(h.BaselineScore)
		return []doc.Fact{{
			Label: "Held-out gain", Value: phrase.Gain(h.Gain), Tone: verdictBadge(h.Verdict).Tone,
			Detail: joined(", ", interval(confidence(h), phrase.Gain, h.Low, h.High), "on "+examples),
		}, score, judgeOf(h)}
	}
}

func confidence(h search.Holdout) float64 { return cmp.Or(h.Confidence, usualConfidence) }

// besideVerdict gives what a verdict hides. It says nothing of what a result does not record.
func besideVerdict(t search.TargetResult) (facts []doc.Fact) {
	h := *t.Holdout
	if t.Candidate == "" {
		return nil
	}
	if g := h.Weakest; g != nil {
		facts = append(facts, weakestFact(*g), alsoLower(h.ByTag, g.Tag))
	}
	facts = append(facts,
		changeFact("Answer length", phrase.Whole, h.Characters.Baseline, h.Characters.Winner, " characters"),
		changeFact("Cost per answer", finePrice, h.AnswerUSD.Baseline, h.AnswerUSD.Winner, ""))
	if g := h.LengthAdjusted; g != nil && h.Withheld == "" {
		facts = append(facts, gainFact("Length-adjusted gain", g.Mean, g.Low, g.High, confidence(h)))
	}
	return facts
}

// unanswered counts the held-out answers that are not whole, and the grades that are missing.
func unanswered(t search.TargetResult) []doc.Fact {
	h := *t.Holdout
	count := func(label string, s search.Sides, detail string) doc.Fact {
		value := when(t.Candidate != "", phrase.Whole(s.Winner)+" under the new prompt, ") +
			phrase.Whole(s.Baseline) + " under " + t.Baseline
		return doc.Fact{Label: label, Value: when(s != search.Sides{}, value), Detail: detail, Tone: doc.Unsure}
	}
	categories := when(t.Candidate != "", tally(h.RefusalCategories)) // a lone prompt's are counted as both sides'
	return []doc.Fact{
		count("Cut off", h.CutOff, "at the cap on tokens"),
		count("Refusals", h.Refusals, joined("; ", "graded as answers", categories)),
		count("Failed to answer", h.Failed, "counted against the prompt"),
		{Label: "Left out", Value: when(t.Candidate != "", missingPairs(h.Missing)), Tone: doc.Unsure},
		{Label: "Missing by cause", Value: tally(h.Causes), Tone: doc.Unsure},
	}
}

func (b *builder) edits(t search.TargetResult) doc.Block {
	block := doc.Block{Title: "What the new prompt drops or rewords"}
	for _, e := range t.Edits {
		after := doc.Sentence("Now", b.showPiece(e.After))
		if e.After == "" {
			after = after.Badged(doc.Bad.Says("dropped"))
		}
		block.Table.Add(doc.Sentence("Yours", b.showPiece(e.Before)), after)
	}
	return block
}

func (b *builder) suggestions(t search.TargetResult) doc.Block {
	block := doc.Block{
		Title: "Sentences of yours that seem to hurt",
		Text:  "They were kept. Each effect is a search estimate, in points, and was not confirmed.",
	}
	for _, s := range t.Suggestions {
		block.Table.Add(doc.Sentence("Sentence", b.showPiece(s.Text)), span("Effect", phrase.Gain, s.Effect))
	}
	return block
}

func (b *builder) changes(t search.TargetResult) doc.Block {
	if t.Candidate == "" {
		return doc.Block{}
	}
	block := doc.Block{
		Title: "What changed", Only: doc.Page, Diff: b.diff(t.BaselinePrompt, t.Candidate),
		Text: "From " + t.Baseline + " to the new prompt, sentence by sentence.",
	}
	if len(t.Pinned) > 0 {
		block.Notes = []string{"Pinned, and so kept word for word: " + phrase.Counted(len(t.Pinned), "passage") + "."}
	}
	return block
}
