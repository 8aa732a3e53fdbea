package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"hone/budget"
	"hone/evaluator"
	"hone/forecast"
	"hone/internal/phrase"
	"hone/llm"
	"hone/run"
	"hone/strategies"
)

const rubricCaveat = "A rubric score stands in for clinical quality. The best-scoring prompt is not thereby safe to deploy."

var simulatedBanner = banner{"Simulated", "These figures come from simulated models and fictional examples. They say nothing about any real model."}

// describe says what holds for a run of any kind.
func (p *page) describe(s run.Status) {
	p.Kind = cmp.Or(s.Kind, "run")
	if !s.Updated.IsZero() {
		p.Date = s.Updated.UTC().Format("2 January 2006, 15:04 UTC")
	}
	if s.Simulated {
		p.Banners = append(p.Banners, simulatedBanner)
	}
	switch {
	case s.Stopped.Finished():
	case s.Live:
		p.Banners = append(p.Banners, banner{"Still running", "This is a snapshot, with " + phrase.Spent(s.Summary) + " spent. hone report takes a later one."})
	default:
		p.Banners = append(p.Banners, banner{capital(string(s.Stopped)), "The run stopped early, and this is what it had by then. hone resume continues it."})
	}
	if p.Private {
		p.Banners = append(p.Banners, banner{"Not for sharing", "This page holds conversations, answers and rubrics. " + File + " holds none."})
	}
}

// pending is the page of a run that has published nothing.
func (p *page) pending(from source) {
	a := answer{Headline: "There is no result yet", Text: phrase.Sentence(from.Activity.Stage), Facts: []fact{costFact(from.Summary)}}
	p.Answers = append(p.Answers, a)
	p.spending(from.Summary)
}

func costFact(s run.Summary) fact {
	detail := phrase.Counted(s.Spent.Calls, "call")
	if s.Budget.USD > 0 {
		detail = "of " + budget.Dollars(s.Budget.USD) + ", in " + detail
	}
	label := "Cost"
	if s.Simulated {
		label = "Simulated cost"
	}
	return fact{Label: label, Value: budget.Dollars(s.Spent.USD), Detail: detail, Figure: true}
}

func (p *page) spending(s run.Summary) {
	ticks, size := budget.Dollars, func(c run.RoleCost) float64 { return c.USD }
	if s.Spent.USD == 0 { // the models are free
		ticks, size = phrase.Percent, func(c run.RoleCost) float64 { return float64(c.Tokens) / float64(max(s.Spent.Tokens, 1)) }
	}
	t := newTable(words("Role"), words("Model"), fromZero(ticks), numbers("Cost"), numbers("Calls"), numbers("Tokens"))
	for _, c := range slices.SortedStableFunc(slices.Values(s.ByRole), func(a, b run.RoleCost) int { return cmp.Compare(size(b), size(a)) }) {
		t.add(text(string(c.Role)), text(c.Model), drawn(bar(series(0), 0, size(c), "")), figure(budget.Dollars, c.USD), count(c.Calls), count(c.Tokens))
	}
	spent := phrase.Spent(s)
	if s.Budget.Time == 0 && s.Spent.Time >= time.Second {
		spent += ", over " + phrase.Clock(s.Spent.Time)
	}
	p.add(section{Title: "Spend", Text: spent + ".", Parts: []part{{Table: t, Notes: phrase.Unconfirmed(s)}}})
}

// method says what it takes to reproduce the scores, and what they do not show.
// It names settings one by one: a model's options and a task's servers may be private.
func (p *page) method(from evaluator.Provenance, ids []string, more ...fact) {
	if p.Caveat = rubricCaveat; from.Task == forecast.Name {
		p.Caveat = forecast.Caveat
	}
	facts := append([]fact{
		{Label: "Task", Value: from.Task},
		{Label: "Data", Value: phrase.Counted(from.Examples, "example"), Detail: "SHA-256 " + from.DataHash},
	}, more...)
	for _, target := range from.Targets {
		if p.Kind == strategies.KindGrade && target.ID == "" { // answers made elsewhere do not say how they were sampled
			facts = append(facts, fact{Label: "Target", Value: target.Name})
			continue
		}
		facts = append(facts, fact{Label: "Target", Value: target.Name, Detail: joined(
			served(target), fmt.Sprintf("temperature %g", *cmp.Or(target.Temperature, &from.Temperature)),
			"up to "+phrase.Counted(cmp.Or(target.MaxTokens, from.AnswerTokens), "token"))})
	}
	for _, judge := range from.Judges {
		facts = append(facts, judgeFact(judge))
	}
	parts := []part{{Facts: facts}}
	if len(ids) > 0 {
		parts = append(parts, part{Title: "The ids of the " + phrase.Counted(len(ids), "example") + " scored", Folded: true,
			Prompt: &prompt{Title: "Example ids", Text: strings.Join(ids, " ")}})
	}
	p.add(section{Title: "Method", Parts: parts})
}

func judgeFact(judge evaluator.Judge) fact {
	f := fact{Label: "Judge", Value: judge.Name()}
	if judge.Model != nil {
		f.Detail = served(judge.Model)
		if judge.Model.Temperature != nil {
			f.Detail = joined(f.Detail, fmt.Sprintf("temperature %g", *judge.Model.Temperature))
		}
		f.Detail = joined(f.Detail, grading(judge.Grading))
	}
	return f
}

func served(m *llm.Model) string {
	if m.ID == "" || m.ID == m.Name {
		return ""
	}
	return "served as " + m.ID
}

func grading(g evaluator.Grading) string {
	switch g {
	case evaluator.ByCriterion:
		return "criterion grading: a call for each"
	case evaluator.ByRubric:
		return "rubric grading: one call for all criteria"
	}
	return ""
}

// joined lists the phrases that are not empty.
func joined(phrases ...string) string {
	return strings.Join(where(phrases, func(s string) bool { return s != "" }), " · ")
}
