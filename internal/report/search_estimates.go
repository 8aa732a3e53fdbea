package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hone/budget"
	"hone/internal/phrase"
	"hone/search"
)

const (
	// mostAncestors is how many prompts of a lineage are shown.
	mostAncestors = 24
	// mostProgress is about how many points a chart of progress has.
	mostProgress = 400
)

// estimates shows what the search believed, apart from what it showed.
func (p *page) estimates(t search.TargetResult, suffix string) section {
	e := t.Search
	return section{
		Title: "Inside the search" + suffix, Estimates: true,
		Text: "These figures come from the examples that the search learned on. It keeps whatever looks best on them, " +
			"so they are biased upward: a guide to the prompt, never its result.",
		Parts: slices.Concat([]part{progress(t)}, p.directives(e), []part{p.lineage(e), candidates(e), work(t)}),
	}
}

func progress(t search.TargetResult) part {
	steps := t.Search.Progress
	if len(steps) < 2 {
		return part{}
	}
	c := &chart{
		Title: "The leading prompt's estimated gain as the search went on",
		X:     axis{Label: "Spent on the search", Unit: inDollars, Zero: true},
		Y:     axis{Label: "Gain over the best seed, in points", Unit: inGain, Zero: true},
	}
	free := steps[len(steps)-1].USD == 0
	if free {
		c.X = axis{Label: "Answers graded", Unit: inNumbers, Zero: true}
	}
	line := curve{Name: "search estimate for the leading prompt", Class: string(guessed), Join: stepped}
	for i, s := range steps {
		if i%(len(steps)/mostProgress+1) != 0 && i != len(steps)-1 {
			continue
		}
		at := point{X: s.USD, Y: s.Gain, Tip: fmt.Sprintf("search estimate: %s\n%s, %s",
			phrase.Gain(s.Gain), budget.Dollars(s.USD), phrase.Counted(s.Evaluations, "graded answer"))}
		if free {
			at.X = float64(s.Evaluations)
		}
		line.Points = append(line.Points, at)
	}
	c.Curves = []curve{line}
	if h := t.Holdout; h != nil && h.Withheld == "" && t.Prompt != t.BaselinePrompt {
		c.Levels = []level{{"held-out result: " + minus(phrase.Gain(h.Gain)), string(verdictTone(string(h.Verdict))), h.Gain, h.Low, h.High}}
	}
	return part{Title: "Progress", Charts: []*chart{c}}
}

func (p *page) directives(e search.Estimates) []part {
	columns := []column{prose("Directive"), fromZero(phrase.Gain), numbers("Effect"), numbers("Reach")}
	kept, dropped := newTable(columns...), newTable(columns...)
	for _, d := range slices.SortedStableFunc(slices.Values(e.Directives), func(a, b search.DirectiveEstimate) int {
		return cmp.Compare(b.Effect.Mean, a.Effect.Mean)
	}) {
		t, origin := dropped, "from "+d.Origin
		if d.Kept {
			t = kept
		}
		if n := len(d.OtherWordings); n > 0 {
			origin = joined(origin, fmt.Sprintf("best of %d wordings", n+1))
		}
		t.add(text(p.showPiece(d.Text)).detailed(origin), drawn(interval(guessed, d.Effect.Mean, d.Effect.Low, d.Effect.High)...),
			span(phrase.Gain, d.Effect), figure(phrase.Percent, d.Reach))
	}
	clashes := newTable(words("Directive"), words("Hinders"), numbers("Effect"))
	for _, c := range e.Clashes {
		clashes.add(text(p.showPiece(c.Directive)), text(p.showPiece(c.Hinders)), span(phrase.Gain, c.Effect))
	}
	return []part{
		{Title: "What each directive earns", Table: kept,
			Text: "The estimated effect of having it in the prompt, in points with a 95% interval. Its reach is the share of rubric points that it bears on."},
		{Title: phrase.Counted(len(dropped.rows), "directive") + " tried and dropped", Folded: true, Table: dropped},
		{Title: "Directives that clash", Folded: true, Text: "One costs points on the criteria that the other serves.", Table: clashes},
	}
}

// lineage shows the winner's ancestors, each as a change from its first parent.
func (p *page) lineage(e search.Estimates) part {
	byID := map[string]search.Candidate{}
	for _, c := range e.Candidates {
		byID[c.ID] = c
	}
	related := map[string]bool{e.Winner: true}
	var steps []part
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
		step := part{Title: joined(c.ID, descent(c)), Folded: true, Diff: p.diff(c.Prompt, c.Prompt)}
		if len(c.Parents) > 0 {
			step.Text, step.Diff = "Changes from "+c.Parents[0]+".", p.diff(byID[c.Parents[0]].Prompt, c.Prompt)
		}
		steps = append(steps, step)
	}
	if len(steps) < 2 {
		return part{}
	}
	slices.Reverse(steps)
	lineage := part{Title: "Lineage", Text: "The prompts that led to the winner, oldest first.", Parts: steps}
	if older := len(related) - len(steps); older > 0 {
		lineage.Notes = append(lineage.Notes, "The result's JSON has "+phrase.Counted(older, "older ancestor")+".")
	}
	if !p.Private && len(p.shots) > 0 {
		lineage.Notes = append(lineage.Notes, "Few-shot examples are conversations, so they are left out here too.")
	}
	return lineage
}

func descent(c search.Candidate) string {
	if len(c.Parents) == 0 {
		return c.Operator
	}
	return c.Operator + " from " + strings.Join(c.Parents, " and ")
}

func candidates(e search.Estimates) part {
	t := newTable(words("Prompt"), words("Origin"), numbers("Words"), numbers("Answers"), numbers("Mean score"))
	for _, c := range e.Candidates {
		name, score := text(c.ID), text(phrase.Absent)
		if c.ID == e.Winner {
			name.Badges = []badge{{guessed, "chosen"}}
		}
		if c.N > 0 {
			score = figure(phrase.Points, c.Score)
		}
		t.add(name, text(descent(c)), count(len(strings.Fields(c.Prompt))), count(c.N), score)
	}
	return part{
		Title: "All " + phrase.Counted(len(e.Candidates), "candidate"), Folded: true, Table: t,
		Text: "Each was tried on examples of its own, so these means do not rank them.",
	}
}

// work says what the search did, and why it stopped.
func work(t search.TargetResult) part {
	e := t.Search
	if e.Evaluations == 0 {
		return part{}
	}
	graded := fact{Label: "Graded", Value: phrase.Counted(e.Evaluations, "answer"), Detail: grading(e.Grading)}
	if e.Missing > 0 {
		graded.Detail = joined(graded.Detail, phrase.Count(e.Missing)+" without a score")
	}
	facts := []fact{graded}
	if c := e.GradingCheck; c != nil && c.Verdicts > 0 {
		facts = append(facts, fact{Label: "Grading check", Value: fmt.Sprintf("%s of %s changed", phrase.Count(c.Changed), phrase.Counted(c.Verdicts, "verdict")),
			Detail: "between criterion and rubric grading, on " + phrase.Counted(c.Answers, "answer")})
	}
	var rejected []string
	for _, reason := range slices.Sorted(maps.Keys(e.Rejected)) {
		rejected = append(rejected, reason+": "+phrase.Count(e.Rejected[reason]))
	}
	if rejected != nil {
		facts = append(facts, fact{Label: "Edits rejected", Value: joined(rejected...)})
	}
	if t.Stopped != "" {
		facts = append(facts, fact{Label: "Why it stopped", Value: phrase.Sentence(t.Stopped)})
	}
	return part{Title: "What it did", Facts: facts}
}
