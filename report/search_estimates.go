package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hone/budget"
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/search"
)

const (
	// mostAncestors is how many prompts of a lineage are shown.
	mostAncestors = 24
	// mostProgress is about how many points a chart of progress has.
	mostProgress = 400
	// mostDirectives is how many a terminal lists.
	mostDirectives = 6
)

// estimates shows what the search believed, apart from what it showed.
func (b *builder) estimates(t search.TargetResult) doc.Block {
	e := t.Search
	return doc.Block{
		Title: "Inside the search", Estimates: true,
		Text: "Search estimates, biased upward: a guide to the prompt, not its result.",
		Help: "They come from the examples that the search learned on, and it keeps whatever looks best on them.",
		Blocks: slices.Concat(
			b.trade(e), []doc.Block{forms(e), progress(t)}, b.directives(e),
			[]doc.Block{b.lineage(e), candidates(e), work(e)}),
	}
}

// formNames says what each form of a prompt is.
var formNames = map[string]string{
	"list": "a list of instructions", "outline": "an outline of the answer", "sections": "labelled sections",
	"branches": "branches by urgency and audience", "example": "a list with a model-written example",
	"composed": "prose that the writer composed",
}

func formName(form string) string { return cmp.Or(formNames[form], form) }

// forms shows how the ways of setting out the directives did against each other.
func forms(e search.Estimates) doc.Block {
	block := doc.Block{
		Title: "The prompt's form",
		Text: "The best prompt in each form, and its gain over the best list. " +
			"With few answers, a figure is mostly what the search expected.",
	}
	if f := e.Followed; f != nil {
		block.Notes = []string{"In a plain list, a directive changes how often its criteria are met by " +
			joined(", ", phrase.Gain(f.Mean)+" in 100", interval(usualConfidence, phrase.Gain, f.Low, f.High)) + "."}
	}
	for _, f := range e.Forms {
		name := doc.Label("Form", formName(f.Form))
		if f.Chosen {
			name = name.Badged(doc.Guessed.Says("chosen"))
		}
		block.Table.Add(name, doc.Count("Directives", f.Directives), doc.Count("Answers", f.N),
			gainPlot(doc.Guessed, f.Gain), span("Gain", phrase.Gain, f.Gain))
	}
	return block
}

func progress(t search.TargetResult) doc.Block {
	steps := t.Search.Progress
	if len(steps) < 2 {
		return doc.Block{}
	}
	c := doc.Chart{
		Title: "The leading prompt's estimated gain as the search went on",
		X:     doc.Axis{Label: "Spent on the search", Unit: doc.InDollars, Zero: true},
		Y:     doc.Axis{Label: "Gain over the leading seed, in points", Unit: doc.InGain, Zero: true},
	}
	free := steps[len(steps)-1].USD == 0
	if free {
		c.X = doc.Axis{Label: "Answers graded", Unit: doc.InNumbers, Zero: true}
	}
	line := doc.Curve{Name: "search estimate for the leading prompt", Colour: doc.Guessed, Join: doc.Stepped}
	for i, s := range steps {
		if i%(len(steps)/mostProgress+1) != 0 && i != len(steps)-1 {
			continue
		}
		at := doc.Point{X: s.USD, Y: s.Gain, Tip: fmt.Sprintf("search estimate: %s\n%s, %s",
			phrase.Gain(s.Gain), budget.Dollars(s.USD), phrase.Counted(s.Evaluations, "graded answer"))}
		if free {
			at.X = float64(s.Evaluations)
		}
		line.Points = append(line.Points, at)
	}
	c.Curves = []doc.Curve{line}
	if h := t.Holdout; h != nil && h.Withheld == "" && t.Candidate != "" {
		c.Levels = []doc.Level{{
			Label:  "held-out gain over " + t.Baseline + ": " + phrase.Gain(h.Gain),
			Colour: verdictBadge(h.Verdict).Tone, Y: h.Gain, Low: h.Low, High: h.High,
		}}
	}
	return doc.Block{Title: "Progress", Charts: []doc.Chart{c}}
}

func (b *builder) directives(e search.Estimates) []doc.Block {
	type directive = search.DirectiveEstimate
	table := func(directives []directive) (t doc.Table) {
		for _, d := range directives {
			text, fate := doc.Sentence("Directive", b.showPiece(d.Text)), "dropped"
			wordings := when(len(d.OtherWordings) > 0, fmt.Sprintf("best of %d wordings", len(d.OtherWordings)+1))
			if text.Aside = joined(" · ", "from "+d.Origin, wordings); d.Kept {
				fate = "kept"
			}
			t.Add(text, doc.Label("Fate", fate).Only(doc.Terminal),
				gainPlot(doc.Guessed, d.Effect),
				span("Effect", phrase.Gain, d.Effect), doc.Figure("Reach", phrase.Percent, d.Reach).Only(doc.Page))
		}
		return t
	}
	all := highestFirst(e.Directives, func(d directive) float64 { return d.Effect.Mean })
	dropped := where(all, func(d directive) bool { return !d.Kept })
	// A terminal lists the kept directives that earn most, and the dropped ones that clearly harm.
	matter := highestFirst(where(all, func(d directive) bool { return d.Kept || d.Effect.High < 0 }),
		func(d directive) float64 { return math.Abs(d.Effect.Mean) })
	clashes := doc.Block{
		Title: "Directives that clash", Only: doc.Page, Folded: true,
		Text: "One costs points on the criteria that the other serves.",
	}
	for _, c := range e.Clashes {
		clashes.Table.Add(doc.Label("Directive", b.showPiece(c.Directive)),
			doc.Label("Hinders", b.showPiece(c.Hinders)),
			span("Effect", phrase.Gain, c.Effect))
	}
	return []doc.Block{
		{Only: doc.Terminal, Table: table(matter[:min(len(matter), mostDirectives)])},
		{
			Title: "What each directive earns", Only: doc.Page,
			Table: table(where(all, func(d directive) bool { return d.Kept })),
			Text: "The estimated effect of having it in the prompt, in points with a 95% interval. " +
				"Its reach is the share of rubric points that it bears on.",
		},
		{
			Title: phrase.Counted(len(dropped), "directive") + " tried and dropped",
			Only:  doc.Page, Folded: true, Table: table(dropped),
		},
		clashes,
	}
}

// lineage shows the winner's ancestors, each as a change from its first parent.
func (b *builder) lineage(e search.Estimates) doc.Block {
	byID := map[string]search.Candidate{}
	for _, c := range e.Candidates {
		byID[c.ID] = c
	}
	related := map[string]bool{e.Winner: true}
	var steps []doc.Block
	for _, c := range slices.Backward(e.Candidates) {
		if !related[c.ID] {
			continue
		}
		for _, parent := range c.Parents {
			related[parent] = true
		}
		if len(steps) == mostAncestors {
			continue
		}
		step, before := doc.Block{Title: joined(" · ", c.ID, descent(c)), Folded: true}, c.Prompt
		if len(c.Parents) > 0 {
			step.Text, before = "Changes from "+c.Parents[0]+".", byID[c.Parents[0]].Prompt
		}
		step.Diff = b.diff(before, c.Prompt, e)
		steps = append(steps, step)
	}
	if len(steps) < 2 {
		return doc.Block{}
	}
	slices.Reverse(steps)
	block := doc.Block{
		Title: "Lineage", Text: "The prompts that led to the winner, oldest first.", Only: doc.Page, Blocks: steps,
	}
	if older := len(related) - len(steps); older > 0 {
		block.Notes = append(block.Notes, "The result's JSON has "+phrase.Counted(older, "older ancestor")+".")
	}
	if !b.Private && len(b.shots) > 0 {
		block.Notes = append(block.Notes, "Few-shot examples are conversations, so they are left out here too.")
	}
	return block
}

func descent(c search.Candidate) string {
	return c.Operator + when(len(c.Parents) > 0, " from "+strings.Join(c.Parents, " and "))
}

func candidates(e search.Estimates) doc.Block {
	block := doc.Block{
		Title: "All " + phrase.Counted(len(e.Candidates), "candidate"), Only: doc.Page, Folded: true,
		Text: "Each was tried on examples of its own, so these means do not rank them.",
	}
	for _, c := range e.Candidates {
		name := doc.Label("Prompt", c.ID)
		if c.ID == e.Winner {
			name = name.Badged(doc.Guessed.Says("chosen"))
		}
		block.Table.Add(name, doc.Label("Origin", descent(c)), doc.Count("Words", len(strings.Fields(c.Prompt))),
			doc.Count("Answers", c.N), doc.Figure("Mean score", phrase.Points, c.Score).If(c.N > 0))
	}
	return block
}

// work says what the search did.
func work(e search.Estimates) doc.Block {
	check := orZero(e.GradingCheck)
	changed := phrase.Count(check.Changed) + " of " + phrase.Counted(check.Verdicts, "verdict") + " changed"
	return doc.Block{Title: "What it did", Only: doc.Page, Facts: []doc.Fact{
		{
			Label: "Graded", Value: when(e.Evaluations > 0, phrase.Counted(e.Evaluations, "answer")),
			Detail: joined(" · ", gradings[e.Grading], when(e.Missing > 0, phrase.Count(e.Missing)+" without a score")),
		},
		{
			Label:  "Grading check",
			Value:  when(check.Verdicts > 0, changed),
			Detail: "between criterion and rubric grading, on " + phrase.Counted(check.Answers, "answer"),
		},
		{Label: "Edits rejected", Value: tally(e.Rejected)},
	}}
}
