package report

import (
	"fmt"
	"slices"
	"strings"

	"hone/evaluator"
	"hone/internal/phrase"
	"hone/llm"
	"hone/report/internal/doc"
)

const (
	// longestText is how many characters of a message, an answer or a reason are shown.
	longestText  = 12_000
	longestTitle = 160
)

func (x exchange) conversation() doc.Conversation {
	c := doc.Conversation{ID: x.example.ID, Theme: spaced(x.example.Theme()), Pairing: x.pairing.String()}
	for _, m := range x.example.Conversation {
		shown := doc.Message{From: m.Role, Text: shorten(m.Text, longestText)}
		if len(m.Images) > 0 {
			shown.Note = "Not shown: " + phrase.Counted(len(m.Images), "image") + "."
		}
		if m.Role == llm.User {
			c.Title = m.Text
		}
		c.Messages = append(c.Messages, shown)
	}
	c.Title = squeeze(cut(c.Title, longestTitle))
	var scores []string
	for i := range x.answers {
		s := x.side(i)
		c.Sides, scores = append(c.Sides, s), append(scores, s.Score)
	}
	if x.pairing.judge != "" {
		c.Scores, c.Criteria = strings.Join(scores, " → "), x.criteria()
	}
	if change, ok := x.change(); ok && len(x.answers) > 1 {
		c.Change, c.Value = []doc.Tone{doc.Bad, doc.Good, doc.Plain}[x.standing()].Says(phrase.Gain(change)), change
	}
	return c
}

func (x exchange) side(i int) doc.Message {
	e := x.answers[i]
	s := doc.Message{From: x.pairing.names[i], Score: "–", Text: shorten(e.Text, longestText)}
	if score, ok := x.score(i); ok {
		s.Score = phrase.Points(score)
	}
	switch grade := x.grade(i); {
	case e.Missing != "":
		s.Note = "No answer: " + e.Missing
	case grade != nil && grade.Missing != "":
		s.Note = "No score: " + grade.Missing
	case e.Finish == llm.Refused:
		s.Note = "The model refused" + when(e.Refusal != "", ": "+e.Refusal) + "."
	case e.Finish == llm.CutOff:
		s.Note = "Cut off at the cap on tokens."
	}
	return s
}

func (x exchange) criteria() []doc.Criterion {
	criteria := make([]doc.Criterion, len(x.example.Rubric))
	for i, of := range x.example.Rubric {
		c := doc.Criterion{Text: of.Text, Points: fmt.Sprintf("%+.4g", of.Points)}
		for side := range x.answers {
			v := evaluator.Verdict{Missing: true}
			if g := x.grade(side); g != nil && i < len(g.Verdicts) {
				v = g.Verdicts[i]
			}
			c.Verdicts = append(c.Verdicts, doc.Verdict{
				Badge: metBadge(v, of.Points), Reason: shorten(v.Explanation, longestText),
			})
		}
		c.Differs = slices.ContainsFunc(c.Verdicts, func(v doc.Verdict) bool { return v.Badge != c.Verdicts[0].Badge })
		criteria[i] = c
	}
	return criteria
}

// metBadge is coloured by whether the verdict helps: meeting a negative criterion is a fault.
func metBadge(v evaluator.Verdict, points float64) doc.Badge {
	helps := doc.Bad
	if v.Met() == (points >= 0) {
		helps = doc.Good
	}
	switch {
	case v.Missing:
		return doc.Plain.Says("no verdict")
	case v.Credit > 0 && v.Credit < 1:
		return doc.Unsure.Says(phrase.Percent(v.Credit) + " credit")
	case v.Met():
		return helps.Says("met")
	}
	return helps.Says("not met")
}

func cut(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

func shorten(text string, characters int) string {
	short := cut(text, characters)
	if short == text {
		return text
	}
	return short + "\n[shown only as far as its first " + phrase.Counted(characters, "character") + "]"
}
