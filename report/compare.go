package report

import (
	"fmt"
	"path/filepath"
	"slices"

	"hone/evaluator"
	"hone/internal/phrase"
	"hone/internal/stats"
	"hone/report/internal/browse"
	"hone/report/internal/doc"
	"hone/strategies"
)

type entrant = strategies.Entrant

// comparison is a result, with what a report looks up in it.
type comparison struct {
	*strategies.Result
	traits evaluator.Traits
	// judge is the first one, whose findings open the report.
	judge                          string
	severalPrompts, severalTargets bool
	differences                    map[contest]strategies.Difference
}

// contest is two entrants, in either order, under a judge.
type contest struct {
	judge string
	a, b  entrant
}

func newComparison(r *strategies.Result) comparison {
	c := comparison{Result: r, traits: evaluator.TraitsNamed(r.Provenance.Task)}
	if len(r.Rows) > 0 {
		c.judge = r.Rows[0].Judge
	}
	outputs := where(r.Outputs, func(o strategies.Output) bool { return o.Entrant != strategies.Ideal })
	for _, o := range outputs {
		c.severalPrompts = c.severalPrompts || o.Prompt != outputs[0].Prompt
		c.severalTargets = c.severalTargets || o.Target != outputs[0].Target
	}
	c.differences = map[contest]strategies.Difference{}
	for _, d := range r.Differences {
		c.differences[contest{d.Judge, d.A, d.B}], c.differences[contest{d.Judge, d.B, d.A}] = d, d
	}
	return c
}

// name calls an entrant by what sets it apart.
func (c comparison) name(e entrant) string {
	switch {
	case e == strategies.Ideal, !c.severalPrompts:
		return e.Target + inRun(e)
	case !c.severalTargets:
		return promptName(e)
	}
	return fullName(e)
}

func promptName(e entrant) string { return e.Prompt + inRun(e) }

// rows returns a judge's rows, best first.
func (c comparison) rows(judge string) []strategies.Row {
	return where(c.Rows, func(row strategies.Row) bool { return row.Judge == judge })
}

// ranked returns the rows of a judge that rest on the same examples, best first.
func (c comparison) ranked(judge string) []strategies.Row {
	return where(c.rows(judge), func(row strategies.Row) bool { return row.Rank > 0 && row.N > 0 })
}

func (b *builder) comparison(r *strategies.Result) error {
	c := newComparison(r)
	if r.Check != nil {
		return b.check(c)
	}
	b.Findings = []doc.Finding{b.comparisonFinding(c)}
	if len(r.Sample.IDs) > 0 {
		b.Next = []doc.Fact{{Label: "Answers", Value: filepath.Join(b.Dir, evaluator.EvaluationsFile)}}
	}
	if len(r.Rows) > 0 {
		b.add(c.scores(), c.spreads(), c.grids(), c.robustness(), c.length())
	} else if len(r.Sample.IDs) > 0 {
		b.add(c.outputs())
	}
	b.task(c.traits)
	prompts := doc.Block{Title: "Prompts", Only: doc.Page}
	for _, p := range where(r.Prompts, func(p strategies.Prompt) bool { return p.Text != "" }) {
		prompts.Blocks = append(prompts.Blocks,
			doc.Block{Title: p.Name, Folded: true, Prompt: new(b.prompt(p.Name, p.Text, ""))})
	}
	answers := doc.Fact{
		Label: "Answers", Value: phrase.Count(r.Repeats) + " to each example, from each prompt and target",
	}
	b.add(c.detail(), prompts, spending(b.status.Summary), b.method(r.Provenance, r.Sample.IDs, answers))
	return b.browse(func(stored []entrant) ([]browse.Pairing, error) { return c.pairings(stored, b.pair) })
}

func (b *builder) comparisonFinding(c comparison) doc.Finding {
	f := doc.Finding{Notes: c.limits(), Figures: []doc.Fact{b.cost()}, Blocks: []doc.Block{c.bestPrompts(), c.faults()}}
	ranked := c.ranked(c.judge)
	switch {
	case len(c.Sample.IDs) == 0:
		f.Headline, f.Text = "There is no score yet", "No example is complete, so there is nothing to show."
		return f
	case len(c.Rows) == 0:
		answers := 0
		for _, o := range c.Outputs {
			answers += o.Answers
		}
		f.Headline = fmt.Sprintf("%s to %s, ready to grade",
			phrase.Counted(answers, "answer"), phrase.Counted(len(c.Sample.IDs), "example"))
		f.Text = "Nothing has been scored."
		f.Action = "Put these answers to any judge with hone grade, which buys none of them again."
		return f
	case len(ranked) == 0:
		f.Badges, f.Headline = []doc.Badge{withheld}, "The ranking is withheld"
		f.Text = "No score under " + c.judge + " can be trusted to rank its row."
		f.Action = "Choose nothing from this run until the causes of that are mended."
		return f
	}
	best := ranked[0]
	c.conclude(&f, best)
	f.Facts, f.Notes = c.besideVerdict(), append(c.pauses(best), f.Notes...)
	if slices.ContainsFunc(ranked, func(row strategies.Row) bool { return row.SelfJudged }) {
		f.Badges = append(f.Badges, selfJudged)
	}
	judge := doc.Fact{Label: "Judge", Value: best.Judge, Name: true, Only: doc.Page}
	for _, j := range where(c.Provenance.Judges, func(j evaluator.Judge) bool { return j.Name() == best.Judge }) {
		judge.Detail = grading(j.Grading)
	}
	f.Figures = []doc.Fact{
		{
			Label: "Score", Value: phrase.Points(best.Mean), Only: doc.Page,
			Detail: joined("; ", "of 100", interval(usualConfidence, phrase.Points, best.Low, best.High)),
		},
		{Label: "Examples", Value: phrase.Count(best.N), Detail: "the same for every row", Only: doc.Page},
		judge, b.cost(),
	}
	if text := c.PromptOf(best.Entrant); text != "" {
		f.Prompts = []doc.Prompt{b.prompt("The prompt "+promptName(best.Entrant), text, "")}
		f.Prompts[0].Only = doc.Page
	}
	return f
}

// against divides the rows that were tested against one into those that it beats and the others.
func (c comparison) against(row strategies.Row, others []strategies.Row) (beaten, unbeaten []entrant) {
	for _, other := range others {
		switch d, tested := c.differences[contest{row.Judge, row.Entrant, other.Entrant}]; {
		case tested && d.Verdict == stats.Better && d.A == row.Entrant:
			beaten = append(beaten, other.Entrant)
		case tested:
			unbeaten = append(unbeaten, other.Entrant)
		}
	}
	return beaten, unbeaten
}

var (
	clearLead   = doc.Good.Says("clear lead")
	noClearLead = doc.Plain.Says("no clear lead")
)

// conclude names a winner only if it beats every row that it was tested against.
func (c comparison) conclude(f *doc.Finding, best strategies.Row) {
	beaten, unbeaten := c.against(best, c.rows(best.Judge))
	switch name := c.name(best.Entrant); {
	case len(beaten)+len(unbeaten) == 0:
		f.Headline = name + " scores " + phrase.Points(best.Mean)
		f.Text = "That is in points out of 100. There is nothing here to test it against."
	case len(unbeaten) == 0:
		f.Badges, f.Headline = []doc.Badge{clearLead}, name+" scores highest"
		f.Text = "It beats " + listed(c.names(beaten)) + " by more than chance explains."
		f.Action = "Of these, use " + name + "."
	default:
		f.Badges, f.Headline = []doc.Badge{noClearLead}, name+" has the highest score, but no clear lead"
		f.Text = "There is no evidence that it beats " + listed(c.names(unbeaten)) + "."
		if len(beaten) > 0 {
			f.Text += " It does beat " + listed(c.names(beaten)) + "."
		}
		f.Action = "Choose among these by cost, length or safety, or test them on more examples."
	}
	if best.Entrant == strategies.Ideal {
		f.Action = "" // they are no system that can be used
	}
	var each []string
	for _, row := range f.Blocks[0].Table.Rows {
		each = append(each, row[1].Text+" on "+row[0].Text)
	}
	if each != nil {
		f.Action = joined(" ", f.Action, "The best prompt for each model, by score: "+listed(each)+".")
	}
}

func (c comparison) names(entrants []entrant) (names []string) {
	for _, e := range entrants {
		names = append(names, c.name(e))
	}
	return names
}

// bestPrompts names each target's best prompt, where there are several of both.
func (c comparison) bestPrompts() doc.Block {
	block := doc.Block{Title: "The best prompt for each model"}
	for _, target := range where(c.Targets, func(string) bool { return c.severalTargets }) {
		onTarget := func(row strategies.Row) bool { return row.Target == target }
		own := where(c.ranked(c.judge), onTarget)
		if len(own) < 2 {
			continue
		}
		verdict := noClearLead
		if beaten, unbeaten := c.against(own[0], where(c.rows(c.judge), onTarget)); unbeaten == nil && beaten != nil {
			verdict = clearLead
		}
		lead, tested := c.differences[contest{c.judge, own[0].Entrant, own[1].Entrant}]
		block.Table.Add(doc.Label("Target", target),
			doc.Label("Prompt", promptName(own[0].Entrant), rowBadges(own[0])...),
			doc.Figure("Score", phrase.Points, own[0].Mean), doc.Label("Next", promptName(own[1].Entrant)),
			estimate("Lead", phrase.Gain, lead.Estimate).If(tested && lead.Withheld == "" && lead.A == own[0].Entrant),
			doc.Label("Verdict", "", verdict).Deciding())
	}
	return block
}
