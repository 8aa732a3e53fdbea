package terminal

import (
	"fmt"
	"slices"

	"hone/evaluator"
	"hone/forecast"
	"hone/internal/phrase"
)

// forecasts says where the forecasts of the run in dir lost their score. For another task it writes nothing.
func (p *Printer) forecasts(provenance evaluator.Provenance, dir string) {
	if provenance.Task != forecast.Name {
		return
	}
	summaries, err := forecast.Summarize(evaluator.ReadEvaluations(dir))
	if err != nil {
		p.Say(Caution, "The lost score cannot be shown: %v", err)
	}
	if len(summaries) == 0 {
		return
	}
	judge := summaries[0].Judge
	summaries, label := phrase.Forecasts(summaries)

	var losses, repeats [][]string
	for _, s := range summaries {
		losses = append(losses, slices.Concat([]string{label(s), phrase.Count(s.Answers), phrase.Points(s.Score)}, lossCells(s.Lost), []string{phrase.Count(s.Refused), phrase.Count(s.Unreadable)}))
		if c := s.Consistency; c != nil {
			repeats = append(repeats, []string{label(s), phrase.Count(c.Cases), phrase.Percent(c.Overlap), phrase.Points(c.ScoreSD)})
		}
	}
	p.Heading("Where the score was lost (judged by %s)", judge)
	p.Table([]string{"prompt", "answers", "score", "incorrect", "missing", "extra", "refused", "unreadable"}, losses)
	p.Say(Faint, "The score and the three losses add up to 100. A refused or unreadable answer scores 0.")
	p.lossByCategory(summaries[0], label(summaries[0]))
	if len(repeats) > 0 {
		p.Heading("Consistency over repeats")
		p.Table([]string{"prompt", "cases", "keywords shared", "SD of score"}, repeats)
	}
	p.toolUse(summaries, label)
	p.Blank()
	p.Say(Faint, "%s", forecast.Caveat)
}

func lossCells(lost forecast.Loss) []string {
	return []string{phrase.Points(lost.Incorrect), phrase.Points(lost.Missing), phrase.Points(lost.Extra)}
}

func (p *Printer) lossByCategory(s forecast.Summary, name string) {
	var rows [][]string
	for _, c := range s.Categories {
		if c.Total() > 0 {
			rows = append(rows, slices.Concat([]string{string(c.Category)}, lossCells(c.Loss), []string{phrase.Points(c.Total())}))
		}
	}
	if len(rows) > 0 {
		p.Heading("Points lost by category (%s)", name)
		p.Table([]string{"category", "incorrect", "missing", "extra", "all"}, rows)
	}
}

func (p *Printer) toolUse(summaries []forecast.Summary, label func(forecast.Summary) string) {
	var rows [][]string
	calls, failed := 0, 0
	for _, s := range summaries {
		if s.Tools == nil {
			continue
		}
		calls, failed = calls+s.Tools.Calls, failed+s.Tools.Errors
		name, correlation := label(s), maybe(phrase.Coefficient, s.Tools.Correlation)
		for _, band := range s.Tools.Bands {
			made := fmt.Sprintf("%d-%d", band.Least, band.Most)
			if band.Least == band.Most {
				made = phrase.Count(band.Least)
			}
			rows = append(rows, []string{name, made, phrase.Count(band.Answers), phrase.Points(band.Score), correlation})
			name, correlation = "", ""
		}
	}
	if len(rows) == 0 {
		return
	}
	p.Heading("Tool calls against score")
	p.Table([]string{"prompt", "tool calls", "answers", "score", "Spearman"}, rows)
	if failed > 0 {
		p.Say(Caution, "%s of %s failed, through bad arguments or a server that did not answer.", phrase.Count(failed), phrase.Counted(calls, "tool call"))
	}
}
