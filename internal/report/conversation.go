package report

import (
	"slices"
	"strings"

	"hone/evaluator"
	"hone/internal/phrase"
	"hone/llm"
)

const (
	// longestText is how many characters of a message, an answer or a reason are shown.
	longestText  = 12_000
	longestTitle = 160
)

// conversation is an exchange as a page shows it.
type conversation struct {
	ID, Title, Theme, Pairing string

	Scores string
	Change string // "" without two scores
	Key    float64
	Tone   tone

	Messages []message
	Sides    []side
	Criteria []criterion
}

type message struct{ Role, Text, Note string }

type side struct{ Name, Score, Text, Note string }

type criterion struct {
	Text, Points string
	Verdicts     []verdict // one for each side
	Differs      bool
}

type verdict struct {
	badge
	Reason string
}

func (x exchange) conversation() conversation {
	c := conversation{ID: x.example.ID, Theme: spaced(x.example.Theme()), Pairing: x.pairing.String()}
	for _, m := range x.example.Conversation {
		shown := message{Role: m.Role, Text: shorten(m.Text, longestText)}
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
		c.Change, c.Key, c.Tone = minus(phrase.Gain(change)), change, []tone{bad, good, plain}[x.standing()]
	}
	return c
}

func (x exchange) side(i int) side {
	e := x.answers[i]
	s := side{Name: x.pairing.names[i], Score: phrase.Absent, Text: shorten(e.Text, longestText)}
	if score, ok := x.score(i); ok {
		s.Score = minus(phrase.Points(score))
	}
	switch grade := x.grade(i); {
	case e.Missing != "":
		s.Note = "No answer: " + e.Missing
	case grade != nil && grade.Missing != "":
		s.Note = "No score: " + grade.Missing
	case e.Finish == llm.Refused:
		s.Note = "The model refused."
	case e.Finish == llm.CutOff:
		s.Note = "Cut off at the cap on tokens."
	}
	return s
}

func (x exchange) criteria() []criterion {
	criteria := make([]criterion, len(x.example.Rubric))
	for i, of := range x.example.Rubric {
		c := criterion{Text: of.Text, Points: minus(trimZeros(phrase.SignedDecimal(of.Points)))}
		for side := range x.answers {
			v := evaluator.Verdict{Missing: true}
			if g := x.grade(side); g != nil && i < len(g.Verdicts) {
				v = g.Verdicts[i]
			}
			c.Verdicts = append(c.Verdicts, verdict{verdictBadge(v, of.Points), shorten(v.Explanation, longestText)})
		}
		c.Differs = slices.ContainsFunc(c.Verdicts, func(v verdict) bool { return v.badge != c.Verdicts[0].badge })
		criteria[i] = c
	}
	return criteria
}

// verdictBadge is coloured by whether the verdict helps: meeting a negative criterion is a fault.
func verdictBadge(v evaluator.Verdict, points float64) badge {
	helps := bad
	if v.Met() == (points >= 0) {
		helps = good
	}
	switch {
	case v.Missing:
		return badge{plain, "no verdict"}
	case v.Credit > 0 && v.Credit < 1:
		return badge{unsure, phrase.Percent(v.Credit) + " credit"}
	case v.Met():
		return badge{helps, "met"}
	}
	return badge{helps, "not met"}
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
