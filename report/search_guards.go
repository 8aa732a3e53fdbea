package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hone/guard"
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/search"
)

// guardFindings lists the findings, the gravest first.
var guardFindings = []doc.Badge{
	doc.Bad.Says(string(guard.Broken)), doc.Unsure.Says(string(guard.TooFew)), doc.Good.Says(string(guard.Held)),
}

func found(results []guard.Result, finding guard.Finding) []guard.Result {
	return where(results, func(r guard.Result) bool { return r.Finding == finding })
}

var tagLike = regexp.MustCompile(`^[\w:.-]+$`)

// hideCriteria renames the guards that are named by a criterion's text, which a shared page may not hold.
// They are numbered in the order of the settings.
func hideCriteria(t *search.TargetResult) {
	var texts []string
	hide := func(g *guard.Guard) {
		if g.Kind != guard.Criterion || tagLike.MatchString(g.Name) {
			return
		}
		if !slices.Contains(texts, g.Name) {
			texts = append(texts, g.Name)
		}
		name := fmt.Sprintf("guarded text %d", 1+slices.Index(texts, g.Name))
		replace := strings.NewReplacer(strconv.Quote(g.Name), name, g.Name, name).Replace
		r := &t.Recommendation
		g.Name, r.Reason, r.Settle = name, replace(r.Reason), replace(r.Settle)
	}
	for i := range orZero(t.Holdout).Guards {
		hide(&t.Holdout.Guards[i].Guard)
	}
	for i := range t.Search.GuardCosts {
		hide(&t.Search.GuardCosts[i].Guard)
	}
}

// guarded says what a guard watches, and how its figure is written.
func guarded(g guard.Guard) (name string, format doc.Format) {
	switch g.Kind {
	case guard.Length:
		return "answer length", times
	case guard.Cost:
		return "cost per answer", finePrice
	case guard.Criterion:
		return "the criterion " + g.Name, phrase.Gain
	}
	return tagName(g.Name), phrase.Gain
}

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

// limit writes the worst figure that a guard allows.
func limit(g guard.Guard) string {
	_, format := guarded(g)
	if g.Kind == guard.Length || g.Kind == guard.Cost {
		return format(g.Limit)
	}
	return format(-g.Limit)
}

func guardCells(g guard.Guard) []doc.Cell {
	name, _ := guarded(g)
	allowed := doc.Maybe("Limit", nil, nil)
	allowed.Text = limit(g)
	return []doc.Cell{doc.Label("Guard", strings.TrimPrefix(name, "the ")), allowed}
}

// plannedGuards lists guards in few words: the tags that share a limit are counted.
func plannedGuards(guards []guard.Guard) string {
	var parts []string
	for i, g := range guards {
		alike := func(other guard.Guard) bool { return other.Kind == g.Kind && other.Limit == g.Limit }
		switch n := len(where(guards, alike)); {
		case slices.IndexFunc(guards, alike) < i:
		case n == 1:
			parts = append(parts, g.String())
		case g.Kind == guard.Criterion:
			parts = append(parts, fmt.Sprintf("%d criteria failed no more often", n))
		default:
			parts = append(parts, fmt.Sprintf("each of %d tags down by at most %.3g points", n, 100*g.Limit))
		}
	}
	return strings.Join(parts, "; ")
}

// guardsFigure counts the findings.
func guardsFigure(h search.Holdout) doc.Fact {
	f := doc.Fact{Label: "Guards", Name: true}
	for _, finding := range guardFindings {
		n := len(found(h.Guards, guard.Finding(finding.Text)))
		if count := phrase.Count(n) + " " + finding.Text; n > 0 && f.Value == "" {
			f.Value, f.Tone = count, finding.Tone
		} else if n > 0 {
			f.Detail = joined(", ", f.Detail, count)
		}
	}
	return f
}

// guardPauses names each guard that is broken, and those that the examples could not settle.
func guardPauses(h search.Holdout) (broken []string, unsettled string) {
	for _, r := range found(h.Guards, guard.Broken) {
		name, format := guarded(r.Guard)
		broken = append(broken,
			fmt.Sprintf("A guard is broken: %s is at %s, past its limit of %s.", name, format(r.Value), limit(r.Guard)))
	}
	open := found(h.Guards, guard.TooFew)
	if len(open) == 0 {
		return broken, ""
	}
	slices.SortStableFunc(open, closestToLimit)
	name, format := guarded(open[0].Guard)
	unsettled = fmt.Sprintf("The examples are too few to tell whether %d of the %s hold.",
		len(open), phrase.Counted(len(h.Guards), "guard"))
	if r := open[0]; r.N > 0 {
		unsettled += fmt.Sprintf(
			" Most in doubt is %s, at %s against a limit of %s: about %s would tell, and it had %s.",
			name, format(r.Value), limit(r.Guard), phrase.Counted(r.Needed, "example"), phrase.Count(r.N))
	} else {
		unsettled += " No example bore on " + name + "."
	}
	return broken, unsettled
}

// closestToLimit orders guards by how far they are on the allowed side, as a share of the score or of their limit.
func closestToLimit(a, b guard.Result) int {
	margin := func(r guard.Result) float64 {
		if r.Kind == guard.Length || r.Kind == guard.Cost {
			return 1 - r.Value/r.Limit
		}
		return r.Value + r.Limit
	}
	return cmp.Compare(margin(a), margin(b))
}

// guards gives each guard's finding.
func guards(t search.TargetResult) doc.Block {
	h := orZero(t.Holdout)
	block := doc.Block{
		Title: "Guards",
		Text: "The new prompt against " + cmp.Or(h.GuardedAgainst, t.Baseline) + " on held-out examples, with 95% " +
			"intervals. Broken allows for the number of guards, so it takes more than an interval past the limit.",
		Help: "A theme's or an axis's figure is its change in points, and a criterion's the change in the " +
			"percentage of answers that pass it.",
	}
	for _, finding := range where(guardFindings, func(doc.Badge) bool { return t.Candidate != "" }) {
		for _, r := range slices.SortedStableFunc(
			slices.Values(found(h.Guards, guard.Finding(finding.Text))), closestToLimit) {
			_, format := guarded(r.Guard)
			needed := when(r.Needed > 0, "needs about "+phrase.Count(r.Needed))
			block.Table.Add(append(guardCells(r.Guard),
				doc.Estimate("Measured", format, r.Value, r.Low, r.High).If(r.N > 0), doc.Count("Pairs", r.N),
				doc.Label("Finding", "", finding).With(needed).Deciding())...)
		}
	}
	return block
}

// trade shows what other prompts would gain and cost, and what the guards cost.
func (b *builder) trade(e search.Estimates) []doc.Block {
	options := doc.Block{
		Title: "Shorter or longer",
		Text:  "What each prompt would gain over the baseline, and how long and dear its answers would be.",
	}
	for _, o := range where(e.Trade, func(search.Option) bool { return len(e.Trade) > 1 }) {
		options.Table.Add(doc.Label("Prompt", o.Name), doc.Count("Words", o.Words).Only(doc.Page),
			gainPlot(doc.Guessed, o.Gain), span("Gain", phrase.Gain, o.Gain), span("Answer length", times, o.Length),
			doc.Figure("Per answer", finePrice, o.USDPerAnswer).If(o.USDPerAnswer > 0))
		title := "The " + o.Name + " prompt"
		options.Blocks = append(options.Blocks,
			doc.Block{Title: title, Folded: true, Only: doc.Page, Prompt: new(b.prompt(title, o.Prompt, ""))})
	}
	costs := doc.Block{
		Title: "What the guards cost",
		Text: "The points that lifting one guard would add, and where its figure would then stand. " +
			"The search keeps a margin, so a guard can bind short of its limit.",
	}
	for _, c := range e.GuardCosts {
		_, format := guarded(c.Guard)
		costs.Table.Add(append(guardCells(c.Guard), doc.Figure("Without it", format, c.Value),
			gainPlot(doc.Guessed, c.Gain), span("Would add", phrase.Gain, c.Gain))...)
	}
	return []doc.Block{options, costs}
}
