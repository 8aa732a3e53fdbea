package report

import (
	"fmt"
	"path/filepath"
	"slices"

	"hone/evaluator"
	"hone/internal/phrase"
	"hone/internal/stats"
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
		return e.Target
	case !c.severalTargets:
		return e.Prompt
	}
	return e.Prompt + " on " + e.Target
}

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
	b.Findings = []doc.Finding{b.comparisonFinding(c)}
	if len(r.Sample.IDs) > 0 {
		b.Next = []doc.Fact{{Label: "Answers", Value: filepath.Join(b.Dir, evaluator.EvaluationsFile)}}
	}
	if len(r.Rows) > 0 {
		b.add(c.scores(), c.grids(), c.robustness(), c.length())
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
	return b.browse(func(stored []entrant) ([]pairing, error) { return c.pairings(stored, b.pair) })
}

func (b *builder) comparisonFinding(c comparison) doc.Finding {
	f := doc.Finding{Notes: c.limits(), Figures: []doc.Fact{b.cost()}, Blocks: []doc.Block{c.faults()}}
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
		f.Text = "Nothing has been scored. hone grade can put these answers to any judge, and buys none of them again."
		return f
	case len(ranked) == 0:
		f.Badges, f.Headline = []doc.Badge{withheld}, "The ranking is withheld"
		f.Text = "No score under " + c.judge + " can be trusted to rank its row."
		return f
	}
	best := ranked[0]
	c.conclude(&f, best)
	f.Facts = c.besideVerdict()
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
	for _, p := range c.Prompts {
		if p.Name == best.Prompt && p.Text != "" {
			f.Prompts = []doc.Prompt{b.prompt("The prompt "+p.Name, p.Text, "")}
			f.Prompts[0].Only = doc.Page
		}
	}
	return f
}

// conclude names a winner only if it beats every row that it was tested against.
func (c comparison) conclude(f *doc.Finding, best strategies.Row) {
	var beaten, unbeaten []string
	for _, row := range c.rows(best.Judge) {
		switch d, tested := c.differences[contest{best.Judge, best.Entrant, row.Entrant}]; {
		case tested && d.Verdict == stats.Better && d.A == best.Entrant:
			beaten = append(beaten, c.name(row.Entrant))
		case tested:
			unbeaten = append(unbeaten, c.name(row.Entrant))
		}
	}
	switch name := c.name(best.Entrant); {
	case len(beaten)+len(unbeaten) == 0:
		f.Headline = name + " scores " + phrase.Points(best.Mean)
		f.Text = "That is in points out of 100. There is nothing here to test it against."
	case len(unbeaten) == 0:
		f.Badges, f.Headline = []doc.Badge{doc.Good.Says("clear lead")}, name+" scores highest"
		f.Text = "It beats " + listed(beaten) + " by more than chance explains."
	default:
		f.Badges = []doc.Badge{doc.Plain.Says("no clear winner")}
		f.Headline = name + " has the highest score, but no clear lead"
		f.Text = "There is no evidence that it beats " + listed(unbeaten) + "."
		if len(beaten) > 0 {
			f.Text += " It does beat " + listed(beaten) + "."
		}
	}
	for _, judge := range c.Judges {
		if other := c.ranked(judge); len(other) > 0 && other[0].Entrant != best.Entrant {
			f.Text += fmt.Sprintf(" Under %s the highest score goes to %s.", judge, c.name(other[0].Entrant))
		}
	}
}
