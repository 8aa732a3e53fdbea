package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/search"
)

func span(column string, format doc.Format, i search.Interval) doc.Cell {
	return doc.Estimate(column, format, i.Mean, i.Low, i.High)
}

func gainPlot(colour doc.Tone, i search.Interval) doc.Cell {
	return doc.PlotFromZero(phrase.Gain, doc.Interval(colour, i.Mean, i.Low, i.High)...)
}

func holdoutBadges(h search.Holdout, compared bool) []doc.Badge {
	badges := []doc.Badge{verdictBadge(h.Verdict)}
	switch {
	case !compared:
		badges[0] = doc.Plain.Says("no new prompt")
	case h.Withheld != "":
		badges[0] = withheld
	case breaksGuard(h):
		badges = []doc.Badge{doc.Bad.Says("breaks a guard"), doc.Plain.Says(string(h.Verdict))}
	}
	if h.SelfJudge {
		badges = append(badges, selfJudged)
	}
	return badges
}

// gainCells end a row with a confirmation's gain and verdict. Without a new prompt there is no gain.
func gainCells(h search.Holdout, compared bool) []doc.Cell {
	known := compared && h.N > 0
	return []doc.Cell{
		doc.PlotFromZero(phrase.Gain, doc.Interval(verdictBadge(h.Verdict).Tone, h.Gain, h.Low, h.High)...).If(known),
		doc.Estimate("Gain", phrase.Gain, h.Gain, h.Low, h.High).If(known),
		doc.Label("Verdict", "", holdoutBadges(h, compared)...).Deciding(),
	}
}

// heldOut gives the detail of a confirmation.
func heldOut(t search.TargetResult, traits evaluator.Traits) doc.Block {
	block, h := doc.Block{Title: "Held-out result", Blocks: []doc.Block{rounds(t)}}, orZero(t.Holdout)
	if h.N == 0 || t.Candidate == "" {
		return block
	}
	block.Text = fmt.Sprintf("The %s of both prompts on the same examples%s, out of 100, with %s intervals.",
		h.Objective, withGrading(h.Grading), exactPercent(confidence(h)))
	block.Help = joined(" ",
		when(h.Repeats > 1, fmt.Sprintf("Each example was answered %d times, and counts as one pair.", h.Repeats)),
		when(h.Weighted, "Examples that are cheap, telling or rare and guarded were chosen more often, "+
			"and count for less in return, so the figures stand for all examples."))
	for i, h := range append([]search.Holdout{h}, t.OtherJudges...) {
		block.Table.Add(append([]doc.Cell{
			doc.Label("Judge", h.Judge), doc.Count("Pairs", h.N),
			doc.Figure(t.Baseline, phrase.Points, h.BaselineScore).If(h.N > 0),
			doc.Figure("New", phrase.Points, h.Score).If(h.N > 0),
		}, gainCells(h, true)...)...)
		if h.Withheld != "" {
			block.Notes = append(block.Notes, "The verdict of "+h.Judge+" is withheld: "+h.Withheld+".")
		}
		if m := h.Missing; i > 0 && m != (search.MissingPairs{}) { // the first judge's stand beside the verdict
			block.Notes = append(block.Notes,
				"Left out under "+h.Judge+": "+joined("; ", missingPairs(m), tally(h.Causes))+".")
		}
	}
	measures := doc.Block{Title: "In the mean answer"}
	if traits.Breakdown != nil { // the task has tables for them
		h.Measures = nil
	}
	for _, name := range slices.Sorted(maps.Keys(h.Measures)) {
		measures.Table.Add(doc.Label("Measure", name),
			doc.Figure(t.Baseline, phrase.Decimal, h.Measures[name].Baseline),
			doc.Figure("New", phrase.Decimal, h.Measures[name].Winner))
	}
	block.Blocks = append([]doc.Block{gainsBySeed(h.Seeds), gainsByTag(h.ByTag), measures}, block.Blocks...)
	return block
}

func missingPairs(m search.MissingPairs) string {
	return when(m != search.MissingPairs{},
		fmt.Sprintf("%s without a score: %d the new prompt's, %d the baseline's, %d both",
			phrase.Counted(m.Winner+m.Baseline+m.Both, "pair"), m.Winner, m.Baseline, m.Both))
}

func gainsBySeed(gains []search.SeedGain) doc.Block {
	block := doc.Block{
		Title: "Against each seed",
		Text:  "A seed that trails leaves early, to save money. Nothing is then claimed, unless it was far behind.",
	}
	for _, s := range gains {
		beaten := doc.Plain.Says("not shown")
		if s.Beaten {
			beaten = doc.Good.Says("beaten")
		}
		block.Table.Add(doc.Label("Seed", s.Name), doc.Count("Pairs", s.N),
			gainPlot(beaten.Tone, s.Gain).If(s.N > 0), span("Gain", phrase.Gain, s.Gain).If(s.N > 0),
			doc.Label("Verdict", "", beaten).Deciding())
	}
	return block
}

func rounds(t search.TargetResult) doc.Block {
	block := doc.Block{Title: "Rounds", Text: "Each was confirmed on examples of its own. The folder keeps them all."}
	if len(t.Rounds) < 2 {
		return block
	}
	for _, r := range t.Rounds {
		onlyScored := slices.ContainsFunc(t.Search.Candidates, func(seed search.Candidate) bool {
			return seed.ID == r.Baseline && phrase.Squeeze(seed.Prompt) == phrase.Squeeze(r.Candidate)
		})
		block.Table.Add(append([]doc.Cell{
			doc.Label("Round", fmt.Sprint(r.Number)).With(when(r.Current, "this result")),
			doc.Label("Prompt", r.CandidateFile).Only(doc.Page), doc.Label("Against", r.Baseline),
			doc.Count("Pairs", r.Holdout.N),
		}, gainCells(r.Holdout, !onlyScored)...)...)
	}
	return block
}

// across compares the targets of a search.
func (b *builder) across(a search.Across) doc.Block {
	board := doc.Block{Title: "Leaderboard", Text: "On " + phrase.Counted(a.N, "shared held-out example") +
		withGrading(a.Grading) + ", with 95% intervals. Targets that cannot be told apart share a rank."}
	if a.Withheld != "" {
		board.Notes = append(board.Notes, "The targets are not ranked: "+a.Withheld+".")
	}
	if a.Look > 1 {
		board.Notes = append(board.Notes, laterLook(a.Look))
	}
	if len(a.Missing) > 0 {
		board.Notes = append(board.Notes, "Examples left out for lack of a grade, by cause: "+tally(a.Missing)+".")
	}
	if len(a.Leaderboard) == 0 {
		return board
	}
	common := a.Leaderboard[0].BaselineName
	board.Legend = []doc.LegendKey{
		{Name: "under its own prompt"}, {Name: "under " + common, Colour: doc.Series(1), Tick: true},
	}
	for _, s := range a.Leaderboard {
		shapes := doc.Interval(doc.Plain, s.Own.Mean, s.Own.Low, s.Own.High)
		board.Table.Add(
			doc.Label("Target", s.Target),
			doc.Plot(phrase.Points, append(shapes, doc.Tick(doc.Series(1), s.Baseline.Mean, common))...),
			span("Own prompt", phrase.Points, s.Own), doc.Count("Rank", s.OwnRank).If(s.OwnRank > 0),
			span(common, phrase.Points, s.Baseline), doc.Count("Rank", s.BaselineRank).If(s.BaselineRank > 0))
	}
	converged := doc.Block{Title: "Directives that several searches kept"}
	for _, c := range a.Converged {
		converged.Table.Add(doc.Sentence("Directive", b.showPiece(c.Text)),
			doc.Label("Kept for", strings.Join(c.Targets, ", ")))
	}
	board.Blocks = []doc.Block{transfer(a.Transfer, common), converged}
	return board
}

func transfer(all []search.Transfer, common string) doc.Block {
	block := doc.Block{
		Title: "Transfer", Text: "Each target's prompt, used on each target, and its gain over " + common + ".",
	}
	widest := 0.0
	for _, t := range all {
		widest = max(widest, math.Abs(t.Gain.Mean))
	}
	for _, t := range all {
		block.Table.Add(doc.Label("Prompt of", t.From), doc.Label("Used on", t.To),
			doc.Figure("Score", phrase.Points, t.Score), span("Gain", phrase.Gain, t.Gain).Shaded(t.Gain.Mean/widest))
	}
	return block
}
