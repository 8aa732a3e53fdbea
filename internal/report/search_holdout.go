package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hone/internal/phrase"
	"hone/search"
)

// heldOut gives the detail of a confirmation.
func heldOut(t search.TargetResult) []part {
	h := t.Holdout
	if h == nil || h.N == 0 || t.Prompt == t.BaselinePrompt {
		return nil
	}
	judges := part{
		Text:  "The " + h.Objective + " of both prompts on the same examples, in points out of 100, with 95% intervals.",
		Table: newTable(words("Judge"), fromZero(phrase.Gain), numbers("Gain"), numbers("Seed"), numbers("New"), numbers("Pairs"), words("Verdict")),
	}
	for _, h := range append([]search.Holdout{*h}, t.OtherJudges...) {
		judges.Table.add(text(h.Judge), drawn(gainMarks(h)...), gainCell(h), figure(phrase.Points, h.BaselineScore), figure(phrase.Points, h.Score),
			count(h.N), text("", verdictBadges(h)...))
		if h.Withheld != "" {
			judges.Notes = append(judges.Notes, fmt.Sprintf("The verdict of %s is withheld: %s.", h.Judge, h.Withheld))
		}
		if m := h.Missing; m != (search.MissingPairs{}) {
			judges.Notes = append(judges.Notes, fmt.Sprintf("Left out under %s: %s without a score (%d the new prompt's, %d the seed's, %d both).",
				h.Judge, phrase.Counted(m.Winner+m.Baseline+m.Both, "pair"), m.Winner, m.Baseline, m.Both))
		}
	}
	judges.Notes = append(judges.Notes, fmt.Sprintf("The mean answer has %s characters under the new prompt, and %s under the seed.",
		phrase.Count(int(math.Round(h.Characters.Winner))), phrase.Count(int(math.Round(h.Characters.Baseline)))))
	if h.Refusals != (search.Sides{}) {
		judges.Notes = append(judges.Notes, fmt.Sprintf("Refusals count as answers: %.0f under the new prompt, and %.0f under the seed.",
			h.Refusals.Winner, h.Refusals.Baseline))
	}
	return []part{judges, {
		Title: "By theme and axis", Text: "These intervals are not corrected for their number, so one in twenty will miss by chance.",
		Parts: filled([]part{gainsBy("theme", h.ByTag), gainsBy("axis", h.ByTag)}),
	}}
}

// gainsBy shows the gains on the tags of one kind, largest first.
func gainsBy(kind string, gains []search.TagGain) part {
	t := newTable(words(capital(kind)), fromZero(phrase.Gain), numbers("Gain"), numbers("Pairs"))
	for _, g := range slices.SortedStableFunc(slices.Values(gains), func(a, b search.TagGain) int { return cmp.Compare(b.Gain.Mean, a.Gain.Mean) }) {
		if name, ofKind := strings.CutPrefix(g.Tag, kind+":"); ofKind {
			t.add(text(spaced(name)), drawn(change(g.Gain.Mean, g.Gain.Low, g.Gain.High)...), span(phrase.Gain, g.Gain), count(g.N))
		}
	}
	return part{Table: t}
}

func span(form func(float64) string, i search.Interval) cell {
	return bounded(form, i.Mean, i.Low, i.High)
}

// across compares the targets of a search.
func (p *page) across(a *search.Across) {
	if len(a.Leaderboard) == 0 {
		return
	}
	common := a.Leaderboard[0].BaselineName
	board := newTable(words("Target"), scaled(phrase.Points), numbers("Own prompt"), numbers("Rank"), numbers(common), numbers("Rank"))
	for _, s := range a.Leaderboard {
		marks := append(interval(plain, s.Own.Mean, s.Own.Low, s.Own.High), tick("series-1", s.Baseline.Mean, common))
		board.add(text(s.Target), drawn(marks...), span(phrase.Points, s.Own), count(s.OwnRank), span(phrase.Points, s.Baseline), count(s.BaselineRank))
	}
	converged := newTable(words("Directive"), words("Kept for"))
	for _, c := range a.Converged {
		converged.add(text(p.showPiece(c.Text)), text(strings.Join(c.Targets, ", ")))
	}
	p.add(section{
		Title: "Leaderboard", Text: "On " + phrase.Counted(a.N, "shared held-out example") + phrase.WithGrading(a.Grading) + ".",
		Parts: []part{
			{Legend: []legendKey{{"", "under its own prompt"}, {"series-1 upright", "under " + common}}, Table: board},
			{Title: "Transfer", Text: "Each target's prompt, used on each target: the gain over " + common + ", with its 95% interval.", Table: transfer(a)},
			{Title: "Directives that several searches kept", Table: converged},
		},
	})
}

func transfer(a *search.Across) *table {
	t, widest := newTable(words("Prompt of")), 0.0
	for _, s := range a.Leaderboard {
		t.addColumns("on " + s.Target)
	}
	for _, used := range a.Transfer {
		widest = max(widest, math.Abs(used.Gain.Mean))
	}
	for _, from := range a.Leaderboard {
		row := []cell{text(from.Target)}
		for _, to := range a.Leaderboard {
			c := text(phrase.Absent)
			if i := slices.IndexFunc(a.Transfer, func(t search.Transfer) bool { return t.From == from.Target && t.To == to.Target }); i >= 0 {
				c = span(phrase.Gain, a.Transfer[i].Gain).shaded(a.Transfer[i].Gain.Mean / widest)
			}
			row = append(row, c)
		}
		t.add(row...)
	}
	return t
}
