package report

import (
	"fmt"
	"slices"
	"strings"

	"hone/internal/phrase"
	"hone/search"
)

func (p *page) search(from source, r *search.Result) error {
	// A live search has published nothing for a target whose turn has not come.
	targets := where(r.Results, func(t search.TargetResult) bool { return t.Target != "" })
	several := len(r.Results) > 1
	if several || len(targets) == 0 {
		p.Answers = append(p.Answers, overview(from, r.Results))
	}
	var ids []string
	for _, t := range targets {
		for _, c := range t.Search.Candidates {
			p.noteShots(c.Prompt)
		}
		a := p.targetAnswer(t, r.Stopped.Finished())
		if !several {
			a.Facts = append(a.Facts, costFact(from.Summary))
		}
		p.Answers = append(p.Answers, a)
		if t.Holdout != nil {
			ids = append(ids, t.Holdout.ExampleIDs...)
		}
	}
	if r.Across != nil {
		p.across(r.Across)
	}
	for _, t := range targets {
		suffix := ""
		if several {
			suffix = ": " + t.Target
		}
		p.add(section{Title: "What changed" + suffix, Parts: p.changes(t)})
		p.add(section{Title: "Held-out result" + suffix, Parts: heldOut(t)})
		p.add(p.estimates(t, suffix))
	}
	if err := p.losses(from, r.Provenance.Task); err != nil {
		return err
	}
	p.spending(from.Summary)
	slices.Sort(ids)
	p.method(r.Provenance, slices.Compact(ids), fact{Label: "Algorithm", Value: string(r.Algorithm)})
	return p.browse(from, func(stored []entrant) ([]pairing, error) { return searchPairings(targets, stored), nil })
}

// overview opens the page of a search for several targets.
func overview(from source, targets []search.TargetResult) answer {
	t := newTable(words("Target"), fromZero(phrase.Gain), numbers("Held-out gain"), words("Verdict"))
	confirmed, better := 0, 0
	var facts []fact
	for _, target := range targets {
		if h := target.Holdout; h != nil {
			confirmed++
			facts = []fact{{Label: "Models", Value: phrase.Count(len(targets)), Detail: "each with an equal part of the budget", Figure: true}, judgeOf(*h)}
			if h.Verdict == search.Better {
				better++
			}
			t.add(text(target.Target), drawn(gainMarks(*h)...), gainCell(*h), text("", verdictBadges(*h)...))
		}
	}
	a := answer{Facts: append(facts, costFact(from.Summary)), Parts: filled([]part{{Table: t}})}
	a.Text = "Each model had a search of its own. A gain is in points out of 100, over that model's best seed prompt, on examples that no search saw."
	switch all := phrase.Counted(len(targets), "model"); {
	case confirmed == 0:
		a.Headline, a.Text = "No prompt has been confirmed for the "+all, "Only held-out examples can show a gain."
	case better == 0:
		a.Headline = "No evidence of a better prompt for any of the " + all
	default:
		a.Headline = fmt.Sprintf("The search found a better prompt for %d of %s", better, all)
	}
	return a
}

func (p *page) targetAnswer(t search.TargetResult, finished bool) answer {
	title := "The prompt"
	if !finished {
		title = "The best prompt so far"
	}
	a := answer{Notes: t.Notes, Parts: []part{{Prompt: p.prompt(title, t.Prompt, t.PromptFile)}}}
	h := t.Holdout
	if h == nil {
		a.Badges = []badge{{unsure, "not confirmed"}}
		a.Headline = "The prompt for " + t.Target + " has not been confirmed"
		a.Text = fmt.Sprintf("It has no held-out score, so it is not known whether it beats the best seed prompt, %s.", t.Baseline)
		if !finished {
			a.Headline += " yet"
		}
		return a
	}
	a.Badges = verdictBadges(*h)
	a.Headline, a.Text = conclusion(t)
	if h.N > 0 {
		a.Facts = holdoutFacts(t)
	}
	if h.Verdict == search.Worse {
		a.Parts[0].Prompt.Title = "The prompt that did worse"
		a.Parts = slices.Insert(a.Parts, 0, part{Prompt: p.prompt("The seed to keep: "+t.Baseline, t.BaselinePrompt, "result.json")})
	}
	return a
}

// conclusion puts a confirmation into plain words.
func conclusion(t search.TargetResult) (headline, text string) {
	h := t.Holdout
	on := "On " + phrase.Counted(h.N, "example") + " that the search never saw"
	likely := fmt.Sprintf("the 95%% interval is %s points", between(phrase.Gain, h.Low, h.High))
	switch {
	case t.Prompt == t.BaselinePrompt:
		return "No new prompt beat the seed " + t.Baseline + " on " + t.Target,
			"The search made nothing that did better than the best of the prompts it started from, so that is the one to use."
	case h.Withheld != "":
		return "The verdict on the prompt for " + t.Target + " is withheld", phrase.Sentence(h.Withheld) + " That is no evidence of a gain."
	case h.Verdict == search.Better:
		headline = fmt.Sprintf("The new prompt scores %s\u00a0points higher on %s", phrase.Points(h.Gain), t.Target)
		text = fmt.Sprintf("%s, it beat %s, the best of the prompts it started from. Chance is an unlikely cause: %s.", on, t.Baseline, likely)
	case h.Verdict == search.Worse:
		headline = fmt.Sprintf("The new prompt scores %s\u00a0points lower on %s", phrase.Points(-h.Gain), t.Target)
		text = fmt.Sprintf("%s, it lost to %s, the best of the prompts it started from: %s. Keep the seed.", on, t.Baseline, likely)
	default:
		headline = "No evidence that the new prompt is better on " + t.Target
		text = fmt.Sprintf("%s, its difference from %s, the best of the prompts it started from, may be noise: %s.", on, t.Baseline, likely)
	}
	switch {
	case t.HoldsUnderAll == nil:
	case *t.HoldsUnderAll:
		text += " The gain holds under every judge."
	case h.Verdict == search.Better:
		text += " But not every judge finds a gain."
	}
	return headline, text
}

func judgeOf(h search.Holdout) fact {
	return fact{Label: "Judge", Value: h.Judge, Detail: phrase.Grading(h.Grading)}
}

func holdoutFacts(t search.TargetResult) []fact {
	h, judge := t.Holdout, judgeOf(*t.Holdout)
	if h.SelfJudge {
		judge.Detail = strings.TrimPrefix(judge.Detail+", of its own answers", ", ")
	}
	score := fact{Label: "Held-out " + h.Objective, Value: phrase.Points(h.Score), Figure: true, Detail: "of 100, on " + phrase.Counted(h.N, "example")}
	switch {
	case t.Prompt == t.BaselinePrompt:
		return []fact{score, judge}
	case h.Withheld != "": // its figures would be quoted without the reason
		return []fact{judge}
	}
	score.Detail = "of 100; the seed scored " + phrase.Points(h.BaselineScore)
	gain := fact{
		Label: "Held-out gain", Value: minus(phrase.Gain(h.Gain)), Figure: true, Tone: verdictTone(string(h.Verdict)),
		Detail: "95% interval " + between(phrase.Gain, h.Low, h.High),
	}
	return []fact{gain, score, judge}
}

func verdictTone(verdict string) tone {
	return map[string]tone{string(search.Better): good, string(search.Worse): bad}[verdict]
}

func verdictBadges(h search.Holdout) []badge {
	badges := []badge{{verdictTone(string(h.Verdict)), string(h.Verdict)}}
	if h.Withheld != "" {
		badges[0] = badge{unsure, "withheld"}
	}
	if h.SelfJudge {
		badges = append(badges, selfJudged)
	}
	return badges
}

func gainMarks(h search.Holdout) []mark {
	if h.N == 0 {
		return nil
	}
	return interval(verdictTone(string(h.Verdict)), h.Gain, h.Low, h.High)
}

func gainCell(h search.Holdout) cell {
	if h.N == 0 {
		return text(phrase.Absent)
	}
	return bounded(phrase.Gain, h.Gain, h.Low, h.High)
}

func (p *page) changes(t search.TargetResult) []part {
	if t.Prompt == t.BaselinePrompt {
		return nil
	}
	parts := []part{{Text: "From the best seed, " + t.Baseline + ", to the new prompt, sentence by sentence.", Diff: p.diff(t.BaselinePrompt, t.Prompt)}}
	if len(t.Pinned) > 0 {
		parts[0].Notes = []string{"Pinned, and so kept word for word: " + phrase.Counted(len(t.Pinned), "passage") + "."}
	}
	return parts
}
