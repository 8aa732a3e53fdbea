package report

import (
	"fmt"
	"slices"

	"hone/internal/phrase"
	"hone/report/internal/browse"
	"hone/report/internal/doc"
	"hone/search"
	"hone/strategies"
)

var checkBadges = map[string]doc.Badge{
	strategies.Passed:       doc.Good.Says(strategies.Passed),
	strategies.Failed:       doc.Bad.Says(strategies.Failed),
	strategies.Inconclusive: doc.Unsure.Says(strategies.Inconclusive),
}

func fullName(e entrant) string { return e.Prompt + " on " + e.Target + inRun(e) }

func inRun(e entrant) string { return when(e.Run != "", " in "+e.Run) }

func (b *builder) check(c comparison) error {
	verdict := c.Check.Verdict
	f := doc.Finding{
		Badges: []doc.Badge{checkBadges[verdict]}, Figures: []doc.Fact{b.cost()}, Blocks: []doc.Block{c.faults()},
	}
	switch verdict {
	case strategies.Passed:
		f.Headline = "The check passed: nothing was shown to be worse"
	case strategies.Failed:
		f.Headline = "The check failed: today's answers are worse"
		f.Action = "Do not release this. hone report --examples sets today's answers beside the stored ones."
	default:
		f.Headline = "The check reached no verdict, which is no pass"
		f.Action = "Mend the cause, and finish it with hone resume."
	}
	scores := doc.Block{
		Title: "Scores",
		Text:  "Points out of 100. The judge has graded both the stored answers and today's for this check.",
		Help:  "The interval is wider than the usual one, since stored answers that won a test are partly lucky.",
	}
	var guardBlocks []doc.Block
	var pairings []browse.Pairing
	var unsettled []string
	for _, test := range c.Check.Tests {
		subject := when(len(c.Check.Tests) > 1, fullName(test.Entrant)+": ")
		f.Text = joined(" ", f.Text, retestSentences(test))
		scores.Table.Add(retestCells(test)...)

		// The guards are shown as a search's are.
		t := search.TargetResult{Candidate: test.Prompt, Holdout: &search.Holdout{Guards: slices.Clone(test.Guards)}}
		hideCriteria(&t)
		broken, open := guardPauses(*t.Holdout)
		for _, note := range broken {
			f.Notes = append(f.Notes, subject+note)
		}
		if open != "" {
			unsettled = append(unsettled, subject+open)
		}
		block := guards(t)
		block.Text = fmt.Sprintf("%s against %s, with 95%% intervals.", fullName(test.Entrant), fullName(test.Stored))
		guardBlocks = append(guardBlocks, block)
		pairings = append(pairings, browse.Pairing{
			Entrants: []entrant{test.Stored, test.Entrant}, Judge: test.Judge,
			Names: []string{fullName(test.Stored), fullName(test.Entrant)},
		})
	}
	f.Notes = slices.Concat(f.Notes, unsettled, leftOut(c.Sample), sentences(c.Provenance.Related),
		modelNotes(c.Provenance))
	b.Findings = []doc.Finding{f}
	b.add(scores)
	b.add(guardBlocks...)
	b.task(c.traits)
	b.add(spending(b.status.Summary), b.method(c.Provenance, c.Sample.IDs, doc.Fact{}))
	return b.browse(func([]entrant) ([]browse.Pairing, error) { return pairings, nil })
}

func retestSentences(test strategies.RetestResult) string {
	name := fullName(test.Entrant)
	if test.Verdict == strategies.Inconclusive {
		return fmt.Sprintf("There is no verdict on %s: %s.", name, test.Withheld)
	}
	text := fmt.Sprintf("On %s, %s scores %s, against %s for the stored answers of %s.",
		phrase.Counted(test.N, "example"),
		name, phrase.Points(test.Score), phrase.Points(test.StoredScore), fullName(test.Stored))
	if test.Worse {
		return text + " That fall of " + phrase.Points(-test.Mean) + " points is more than chance explains."
	}
	return text + " This check sees a fall of " + phrase.Points(test.Detectable) +
		" points 4 times in 5, and may miss a smaller one."
}

func retestCells(test strategies.RetestResult) []doc.Cell {
	badge, scored := checkBadges[test.Verdict], test.N > 0
	return []doc.Cell{
		doc.Label("Answers of", fullName(test.Entrant)), doc.Count("n", test.N),
		doc.Figure("Stored", phrase.Points, test.StoredScore).If(scored),
		doc.Figure("Today", phrase.Points, test.Score).If(scored),
		doc.PlotFromZero(phrase.Gain, doc.Interval(badge.Tone, test.Mean, test.Low, test.High)...).If(scored),
		estimate("Change", phrase.Gain, test.Estimate).If(scored),
		doc.Figure("Level", exactPercent, test.Confidence),
		doc.Label("Verdict", "", badge).Deciding(),
	}
}

// spreads gives the mean and spread of each prompt and target that several runs have.
func (c comparison) spreads() doc.Block {
	block := doc.Block{
		Title: "Over runs",
		Text:  "On the examples that all runs share. The 95% interval allows for the choice of runs.",
	}
	for _, s := range c.Spreads {
		block.Table.Add(
			doc.Label("Answers of", fullName(s.Entrant)), doc.Label("Judge", when(len(c.Judges) > 1, s.Judge)),
			doc.Count("Runs", len(s.Runs)), doc.Estimate("Mean", phrase.Points, s.Mean, s.Low, s.High),
			doc.Figure("SD", phrase.Points, s.SD).If(s.Withheld == ""),
			doc.Figure("Lowest", phrase.Points, s.Min), doc.Figure("Highest", phrase.Points, s.Max))
		if s.Withheld != "" {
			block.Notes = append(block.Notes, fullName(s.Entrant)+" has no SD, since "+s.Withheld+".")
		}
	}
	return block
}
