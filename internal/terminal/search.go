package terminal

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"hone/internal/phrase"
	"hone/search"
)

// mostDirectives is how many directives are listed. The result's JSON has them all.
const mostDirectives = 6

// SearchResult writes what the search in dir found. Only held-out figures are given as results.
func (p *Printer) SearchResult(result *search.Result, dir string) {
	for _, target := range result.Results {
		p.searchTarget(target, result.Stopped.Finished(), dir)
	}
	if result.Across != nil {
		p.across(result.Across)
	}
	p.forecasts(result.Provenance, dir)
}

func (p *Printer) searchTarget(t search.TargetResult, finished bool, dir string) {
	if finished {
		p.Heading("Best prompt for %s", t.Target)
	} else {
		p.Heading("Best prompt so far for %s", t.Target)
	}
	p.Block(t.Prompt)
	p.Verbatim("Saved in", filepath.Join(dir, t.PromptFile))
	p.directives(t.Search.Directives)

	p.Heading("Result for %s", t.Target)
	switch {
	case t.Holdout != nil:
		p.holdout(t)
	case finished:
		p.Say(Caution, "Not confirmed: there is no held-out score, so it is not known whether this prompt beats %s.", t.Baseline)
	default:
		p.Say(Caution, "None yet: the run stopped before the prompt was confirmed on held-out examples.")
	}
	if t.Stopped != "" {
		p.Say(Faint, "%s", phrase.Sentence(t.Stopped))
	}
	p.Notes(t.Notes...)
}

func (p *Printer) holdout(t search.TargetResult) {
	h := t.Holdout
	change := fmt.Sprintf("%s points (95%% interval %s to %s) on %s", phrase.Gain(h.Gain), phrase.Gain(h.Low), phrase.Gain(h.High), phrase.Counted(h.N, "held-out example"))
	switch {
	case h.Withheld != "":
		p.Say(Caution, "No evidence: the verdict is withheld. %s", phrase.Sentence(h.Withheld))
	case h.Verdict == search.Better:
		p.Say(Good, "Better than the best seed, %s: %s.", t.Baseline, change)
	case h.Verdict == search.Worse:
		p.Say(Bad, "Worse than the best seed, %s: %s. Keep the seed.", t.Baseline, change)
	default:
		p.Say(Caution, "No evidence that it beats the best seed, %s: %s. The difference may be noise.", t.Baseline, change)
	}
	if h.N == 0 {
		return
	}
	var rows [][]string
	for _, h := range append([]search.Holdout{*h}, t.OtherJudges...) {
		rows = append(rows, []string{
			judgeName(h), phrase.Count(h.N), phrase.Points(h.BaselineScore), phrase.Points(h.Score), phrase.Interval(phrase.Gain, h.Gain, h.Low, h.High), verdict(h),
		})
	}
	p.Table([]string{"judge", "n", "seed", "winner", "gain [95%]", "verdict"}, rows)
	p.Say(Faint, "Figures: the %s%s, out of 100.%s", h.Objective, phrase.WithGrading(h.Grading), missingPairs(h.Missing))
	if t.HoldsUnderAll != nil && *t.HoldsUnderAll {
		p.Line("The gain holds under every judge.")
	} else if t.HoldsUnderAll != nil {
		p.Say(Caution, "Not every judge finds a gain.")
	}
}

func judgeName(h search.Holdout) string {
	if h.SelfJudge {
		return h.Judge + " (judging itself)"
	}
	return h.Judge
}

func verdict(h search.Holdout) string {
	if h.Withheld != "" {
		return "withheld"
	}
	return string(h.Verdict)
}

func missingPairs(m search.MissingPairs) string {
	total := m.Winner + m.Baseline + m.Both
	if total == 0 {
		return ""
	}
	return fmt.Sprintf(" Left out: %s without a score (%d the winner's, %d the seed's, %d both).", phrase.Counted(total, "pair"), m.Winner, m.Baseline, m.Both)
}

// directives lists the kept directives that earn most, and the dropped ones that clearly harm.
func (p *Printer) directives(all []search.DirectiveEstimate) {
	matter := slices.DeleteFunc(slices.Clone(all), func(d search.DirectiveEstimate) bool { return !d.Kept && d.Effect.High >= 0 })
	if len(matter) == 0 {
		return
	}
	slices.SortStableFunc(matter, func(a, b search.DirectiveEstimate) int {
		return cmp.Compare(math.Abs(b.Effect.Mean), math.Abs(a.Effect.Mean))
	})
	var rows [][]string
	for _, d := range matter[:min(len(matter), mostDirectives)] {
		fate := "dropped"
		if d.Kept {
			fate = "kept"
		}
		rows = append(rows, []string{d.Text, fate, span(phrase.Gain, d.Effect)})
	}
	p.Heading("Directives that matter most")
	p.Say(Faint, "Search estimates, biased upward: a guide to the prompt, not its result.")
	p.Table([]string{"directive", "fate", "effect [95%]"}, rows)
}

func (p *Printer) across(a *search.Across) {
	p.Heading("Leaderboard")
	p.Say(Faint, "On %s%s.", phrase.Counted(a.N, "shared held-out example"), phrase.WithGrading(a.Grading))
	var rows [][]string
	for _, s := range a.Leaderboard {
		rows = append(rows, []string{s.Target, phrase.Count(s.OwnRank), span(phrase.Points, s.Own), phrase.Count(s.BaselineRank), span(phrase.Points, s.Baseline)})
	}
	if len(rows) > 0 {
		p.Table([]string{"target", "rank", "own prompt [95%]", "rank", a.Leaderboard[0].BaselineName + " [95%]"}, rows)
	}

	rows = nil
	for _, t := range a.Transfer {
		rows = append(rows, []string{t.From, t.To, phrase.Points(t.Score), span(phrase.Gain, t.Gain)})
	}
	if len(rows) > 0 {
		p.Heading("Transfer")
		p.Table([]string{"prompt of", "used on", "score", "gain [95%]"}, rows)
	}

	rows = nil
	for _, c := range a.Converged {
		rows = append(rows, []string{c.Text, strings.Join(c.Targets, ", ")})
	}
	if len(rows) > 0 {
		p.Heading("Directives that several searches kept")
		p.Table([]string{"directive", "targets"}, rows)
	}
}

func span(form func(float64) string, i search.Interval) string {
	return phrase.Interval(form, i.Mean, i.Low, i.High)
}
