package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"hone/budget"
	"hone/evaluator"
	"hone/internal/phrase"
	"hone/llm"
	"hone/report/internal/doc"
	"hone/run"
	"hone/strategies"
)

var simulatedBanner = doc.Banner{Label: "Simulated", Text: phrase.Simulated}

// describe says what holds for a run of any kind.
func (b *builder) describe() {
	s := b.status
	b.Kind = cmp.Or(s.Kind, "run")
	if !s.Updated.IsZero() {
		b.Date = s.Updated.UTC().Format("2 January 2006, 15:04 UTC")
	}
	banner := func(label, text string) { b.Banners = append(b.Banners, doc.Banner{Label: label, Text: text}) }
	if s.Simulated {
		b.Banners = append(b.Banners, simulatedBanner)
	}
	switch {
	case s.Stopped.Finished():
	case s.Live:
		banner("Still running", "This is a snapshot, with "+s.Spent.Of(s.Budget)+" spent. "+
			"hone report takes a later one.")
	default:
		banner(phrase.Capital(string(s.Stopped)),
			"The run stopped early, and this is what it had by then. hone resume continues it.")
	}
	if b.Private {
		banner("Not for sharing", "This page holds conversations, answers and rubrics. "+File+" holds none.")
	}
}

// pending is the report of a run that has published nothing.
func (b *builder) pending() {
	b.Findings = []doc.Finding{{
		Headline: "There is no result yet", Text: phrase.Sentence(b.status.Activity.Stage),
		Figures: []doc.Fact{b.cost()},
	}}
	b.add(spending(b.status.Summary))
}

// cost is for the top of a page. A terminal has the table of [spending] in view.
func (b *builder) cost() doc.Fact {
	s := b.status
	f := doc.Fact{Label: "Cost", Value: budget.Dollars(s.Spent.USD), Only: doc.Page}
	f.Detail = when(s.Budget.USD > 0, "of "+budget.Dollars(s.Budget.USD)+", in ") +
		phrase.Counted(s.Spent.Calls, "call")
	if s.Simulated {
		f.Label = "Simulated cost"
	}
	return f
}

func spending(s run.Summary) doc.Block {
	block := doc.Block{
		Title: "Spent" + when(s.Simulated, " (simulated)") + ": " + s.Spent.Of(s.Budget),
		Help:  when(s.Budget.Time == 0 && s.Spent.Time >= time.Second, "Over "+phrase.Clock(s.Spent.Time)+"."),
	}
	ticks, size := budget.Dollars, func(c run.RoleCost) float64 { return c.USD }
	if s.Spent.USD == 0 { // the models are free
		ticks = phrase.Percent
		size = func(c run.RoleCost) float64 { return float64(c.Tokens) / float64(max(s.Spent.Tokens, 1)) }
	}
	costs := highestFirst(s.ByRole, size)
	if len(costs) > 0 {
		costs = append(costs, run.RoleCost{Role: "all", Calls: s.Spent.Calls, Tokens: s.Spent.Tokens, USD: s.Spent.USD})
	}
	for i, c := range costs {
		block.Table.Add(
			doc.Label("Role", string(c.Role)), doc.Label("Model", c.Model),
			doc.PlotFromZero(ticks, doc.Bar(doc.Series(0), 0, size(c), "")).If(i < len(s.ByRole)),
			doc.Count("Calls", c.Calls), doc.Count("Tokens", c.Tokens), doc.Figure("Cost", budget.Dollars, c.USD))
	}
	for _, reused := range s.Reused {
		block.Notes = append(block.Notes, fmt.Sprintf("Reused from %s, at no charge: %s, which cost %s there.",
			reused.Run, phrase.Counted(reused.Saved.Calls, "call"), budget.Dollars(reused.Saved.USD)))
	}
	if unbilled := s.Spent.Unconfirmed; unbilled.Calls > 0 {
		block.Notes = append(block.Notes, fmt.Sprintf("No bill arrived for %s, so the worst case is counted: %s.",
			phrase.Counted(unbilled.Calls, "call"), unbilled.Of(budget.Amount{})))
	}
	return block
}

// method says what it takes to reproduce the scores.
// It names settings one by one: a model's options and a task's servers may be private.
func (b *builder) method(from evaluator.Provenance, ids []string, more doc.Fact) doc.Block {
	method := doc.Block{Title: "Method", Only: doc.Page, Facts: []doc.Fact{
		{Label: "Task", Value: from.Task},
		{Label: "Data", Value: phrase.Counted(from.Examples, "example"), Detail: "SHA-256 " + from.DataHash},
		more,
	}}
	for _, target := range from.Targets {
		f := doc.Fact{Label: "Target", Value: target.Name}
		// Answers made elsewhere do not say how they were sampled.
		if b.Kind != strategies.KindGrade || target.ID != "" {
			f.Detail = joined(" · ", askedFor(target), temperature(cmp.Or(target.Temperature, &from.Temperature)),
				"up to "+phrase.Counted(cmp.Or(target.MaxTokens, from.AnswerTokens), "token"))
		}
		method.Facts = append(method.Facts, f)
	}
	for _, judge := range from.Judges {
		method.Facts = append(method.Facts, judgeFact(judge))
	}
	for _, t := range from.Traits {
		method.Facts = append(method.Facts, doc.Fact{
			Label: "Replied as", Value: strings.Join(t.Served, ", "),
			Detail: joined(" · ", "for "+t.Model, when(t.Thinks, "thinks"),
				when(t.NoTemperature, "takes no temperature")),
		})
	}
	if len(ids) > 0 {
		method.Blocks = []doc.Block{{
			Title: "The ids of the " + phrase.Counted(len(ids), "example") + " scored", Folded: true,
			Prompt: &doc.Prompt{Title: "Example ids", Text: strings.Join(ids, " ")},
		}}
	}
	return method
}

func judgeFact(judge evaluator.Judge) doc.Fact {
	f := doc.Fact{Label: "Judge", Value: judge.Name()}
	if judge.Model != nil {
		grading := cmp.Or(when(judge.Model.Decides, "a probability for each criterion, in one call"),
			gradings[judge.Grading])
		f.Detail = joined(" · ", askedFor(judge.Model), temperature(judge.Model.Temperature), grading)
	}
	return f
}

var gradings = map[evaluator.Grading]string{
	evaluator.ByCriterion: "criterion grading: a call for each",
	evaluator.ByRubric:    "rubric grading: one call for all criteria",
}

// modelNotes says what the run learned of its models that bears on the result.
func modelNotes(from evaluator.Provenance) (notes []string) {
	for _, traits := range from.Traits {
		notes = append(notes, traits.Notes()...)
	}
	return notes
}

func askedFor(m *llm.Model) string { return when(m.ID != "" && m.ID != m.Name, "asked for as "+m.ID) }

func temperature(t *float64) string {
	if t == nil {
		return ""
	}
	return fmt.Sprintf("temperature %g", *t)
}
