package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/guard"
	"hone/internal/phrase"
	"hone/report/internal/browse"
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
	b.noteShots(r)
	if !b.Private {
		for i := range targets {
			hideCriteria(&targets[i])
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
		} else if len(f.Notes) > 0 {
			more := when(len(f.Notes) > 1, fmt.Sprintf(" Its own result has %d more.", len(f.Notes)-1))
			b.Findings[0].Notes = append(b.Findings[0].Notes, "For "+t.Target+": "+f.Notes[0]+more)
		}
		b.Findings, ids = append(b.Findings, f), append(ids, orZero(t.Holdout).ExampleIDs...)
		for _, section := range []doc.Block{b.changes(t), guards(t), heldOut(t, traits), b.estimates(t)} {
			section.Title += when(several, ": "+t.Target)
			b.add(section)
		}
	}
	b.Findings[0].Notes = append(b.Findings[0].Notes, modelNotes(r.Provenance)...)
	b.task(traits)
	slices.Sort(ids)
	algorithm := doc.Fact{Label: "Algorithm", Value: string(r.Algorithm)}
	b.add(spending(b.status.Summary), b.method(r.Provenance, slices.Compact(ids), algorithm))
	return b.browse(func(stored []entrant) ([]browse.Pairing, error) { return searchPairings(targets, stored), nil })
}

// overview is the main finding of a search for several targets.
func (b *builder) overview(targets []search.TargetResult) doc.Finding {
	f := doc.Finding{Figures: []doc.Fact{b.cost()}, Blocks: []doc.Block{{}}}
	confirmed, better := 0, 0
	var adopt, keep []string
	for _, t := range targets {
		if t.Recommendation.Use == search.UseCandidate {
			adopt = append(adopt, t.Target)
		} else if t.Target != "" {
			keep = append(keep, t.Baseline+" for "+t.Target)
		}
	}
	f.Action = joined(" ", when(adopt != nil, "Use the new prompt for "+strings.Join(adopt, ", ")+"."),
		when(keep != nil, "Use "+strings.Join(keep, ", ")+"."))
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
			doc.Label("Guards", "", guardsFigure(h).Tone.Says(guardsFigure(h).Value)).If(len(h.Guards) > 0),
			weakestCell(weakest).If(h.Weakest != nil),
			doc.Figure("Length", growth, chars.Winner/chars.Baseline).If(t.Candidate != "" && chars.Baseline > 0),
		})...)
	}
	f.Text = "Each model had a search of its own. A gain is in points out of 100, on examples that no search saw."
	switch all := phrase.Counted(len(targets), "model"); {
	case confirmed == 0:
		f.Headline, f.Text = "No prompt has been confirmed for the "+all, "Only held-out examples can show a gain."
	case adopt == nil:
		f.Headline = "No new prompt is recommended for any of the " + all
	case better == 0:
		f.Headline = "No evidence of a better prompt for any of the " + all
	default:
		f.Headline = fmt.Sprintf("The search found a better prompt for %d of %s", better, all)
	}
	return f
}

func (b *builder) targetFinding(t search.TargetResult, finished bool) doc.Finding {
	f := doc.Finding{
		Subject: "Result for " + t.Target, Prompts: b.offered(t, finished),
		Action: joined(" ", t.Recommendation.Reason, t.Recommendation.Settle),
		Badges: []doc.Badge{doc.Unsure.Says("not confirmed")},
		Blocks: []doc.Block{b.edits(t), b.suggestions(t)},
	}
	h := t.Holdout
	if h != nil {
		f.Badges, f.Figures, f.Facts = holdoutBadges(*h, true), holdoutFigures(t), besideVerdict(t)
	}
	switch {
	case h == nil && !finished:
		f.Headline = "None yet: no prompt has been confirmed on held-out examples"
	case t.Candidate == "":
		f.Headline = "The search found nothing better than " + t.Baseline
		f.Badges = holdoutBadges(orZero(h), false)
	case h == nil:
		f.Headline = "Not confirmed: there is no held-out score"
		f.Text = "It is not known whether the new prompt beats " + t.Baseline + "."
	case h.FailsMore:
		f.Headline = "The new prompt fails to answer more often than " + t.Baseline
		f.Badges[0] = doc.Bad.Says("fails more")
	case h.Withheld != "":
		f.Headline = "No evidence: the verdict is withheld"
		f.Text = when(!strings.Contains(f.Action, h.Withheld), phrase.Sentence(h.Withheld))
	case breaksGuard(*h):
		f.Headline = "The new prompt breaks a guard"
		f.Text = verdictHeadline(t) + "."
	case h.Verdict == search.Better && t.Recommendation.Use == search.UseBaseline:
		f.Headline, f.Text = "The new prompt scores higher, but is not recommended", verdictHeadline(t)+"."
		f.Badges[0] = doc.Unsure.Says("not recommended")
	default:
		f.Headline = verdictHeadline(t)
		f.Text = when(orZero(t.HoldsUnderAll), "The gain holds under every judge.")
	}
	f.Notes = b.searchPauses(t)
	if h != nil && t.Recommendation.Use == search.UseCandidate {
		f.Action += " Before it ships, have someone read what changed, and the answers that got worse" +
			when(!b.Private, " (hone report --examples)") + "."
	}
	if orZero(h).StoppedEarly {
		f.Facts = append(f.Facts, doc.Fact{
			Label: "Confirmation", Value: "Stopped early, as the answer was clear.",
			Detail: "the interval allows for that",
		})
	}
	f.Facts = append(f.Facts, doc.Fact{Label: "Search ended", Value: phrase.Sentence(t.Stopped)})
	return f
}

func breaksGuard(h search.Holdout) bool { return len(found(h.Guards, guard.Broken)) > 0 }

// searchPauses lists what should give pause in a result, the gravest first.
func (b *builder) searchPauses(t search.TargetResult) []string {
	h, pauses := orZero(t.Holdout), []string{b.edited(t)}
	if t.Holdout != nil && t.Candidate != "" {
		// A tag whose guard is broken is named for that.
		tags := where(h.ByTag, func(g search.TagGain) bool {
			return !slices.ContainsFunc(h.Guards, func(r guard.Result) bool {
				return r.Name == g.Tag && r.Finding == guard.Broken
			})
		})
		broken, unsettled := guardPauses(h)
		lower, perhapsLower := lowerOn("The new prompt", tags, t.Baseline)
		longer := lengthPause(h.Characters.Baseline, h.Characters.Winner, h.Verdict == search.Better, h.LengthAdjusted)
		pauses = slices.Concat(broken, []string{lower}, pauses,
			[]string{otherJudges(t), longer, perhapsLower, unsettled, otherSeeds(h)})
	}
	pauses = slices.Concat(pauses, unanswered(t), t.Notes, []string{
		when(t.Holdout != nil && len(t.Rounds) == 0, // only format 1 has a confirmation and no round
			"An earlier release made this result. It tested no guards, left out the themes and axes with few pairs, "+
				"and counted no answers that were cut off."),
	})
	return nonEmpty(pauses...)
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
	case len(h.Seeds) < 2 || unbeatenSeeds(*h) != nil:
		return "Better than " + t.Baseline + ": " + points
	case len(h.Untested) > 0:
		return fmt.Sprintf("Better than the %d seeds that it faced: %s over %s", len(h.Seeds), points, t.Baseline)
	}
	return fmt.Sprintf("Better than all %d seeds: %s over the closest, %s", len(h.Seeds), points, t.Baseline)
}

func unbeatenSeeds(h search.Holdout) (names []string) {
	for _, s := range where(h.Seeds, func(s search.SeedGain) bool { return !s.Beaten }) {
		names = append(names, s.Name)
	}
	return names
}

// otherSeeds names the seeds of which a better verdict claims nothing.
func otherSeeds(h search.Holdout) string {
	unbeaten := strings.Join(unbeatenSeeds(h), ", ")
	limits := joined(", and ", when(h.Verdict == search.Better && unbeaten != "", "not shown to beat "+unbeaten),
		when(len(h.Untested) > 0, "not tested against "+strings.Join(h.Untested, ", ")))
	return when(limits != "", "The new prompt was "+limits+".")
}

func otherJudges(t search.TargetResult) string {
	findsGain := func(h search.Holdout) bool { return h.Verdict == search.Better }
	switch {
	case t.HoldsUnderAll == nil || *t.HoldsUnderAll:
		return ""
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
		}, score, guardsFigure(h), judgeOf(h)}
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
		facts = append(facts, weakestFact(*g))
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
func unanswered(t search.TargetResult) []string {
	h, paired := orZero(t.Holdout), t.Candidate != ""
	count := func(what string, s search.Sides, detail string) string {
		return when(s != search.Sides{}, what+": "+when(paired, phrase.Whole(s.Winner)+" under the new prompt, ")+
			phrase.Whole(s.Baseline)+" under "+t.Baseline+when(detail != "", " ("+detail+")")+".")
	}
	return []string{
		count("Answers cut off at the cap on tokens", h.CutOff, ""),
		count("Refusals, which are graded as answers", h.Refusals, when(paired, tally(h.RefusalCategories))),
		count("Failures to answer, which count against the prompt", h.Failed, ""),
		when(paired && h.Missing != search.MissingPairs{}, "Left out: "+missingPairs(h.Missing)+"."),
		when(len(h.Causes) > 0, "Results that are missing or failed, by cause: "+tally(h.Causes)+"."),
	}
}
