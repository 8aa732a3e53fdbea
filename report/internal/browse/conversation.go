package browse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hone/dataset"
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
	c := doc.Conversation{ID: x.example.ID, Theme: phrase.Spaced(x.example.Theme()), Pairing: x.pairing.String()}
	for _, m := range x.example.Conversation {
		shown := doc.Message{From: m.Role, Text: shorten(m.Text, longestText)}
		if len(m.Images) > 0 {
			shown.Note = "Not shown: " + phrase.Counted(len(m.Images), "image") + "."
		}
		c.Messages = append(c.Messages, shown)
	}
	c.Title = phrase.Squeeze(cut(strings.Join(asked(x.example), " / "), longestTitle))
	var scores []string
	for i := range x.answers {
		s := x.side(i)
		c.Sides, scores = append(c.Sides, s), append(scores, s.Score)
	}
	if x.pairing.Judge != "" {
		c.Scores, c.Criteria = strings.Join(scores, " → "), x.criteria()
	}
	if change, ok := x.change(); ok && len(x.answers) > 1 {
		c.Shifts = append([]doc.Shift{shift("", change)}, x.byAxis()...)
	}
	return c
}

// asked returns the user's turns.
func asked(example *dataset.Example) (turns []string) {
	for _, m := range example.Conversation {
		if m.Role == llm.User {
			turns = append(turns, m.Text)
		}
	}
	return turns
}

func points(c dataset.Criterion) string { return fmt.Sprintf("%+.4g", c.Points) }

func shift(axis string, change float64) doc.Shift {
	s := doc.Shift{Badge: doc.Plain.Says(phrase.Gain(change)), Axis: axis, Value: change}
	if change < 0 {
		s.Tone = doc.Bad
	} else if change > 0 {
		s.Tone = doc.Good
	}
	return s
}

// byAxis splits the change in the rubric's points among the axes, so that a gain elsewhere hides no loss on one.
func (x exchange) byAxis() (shifts []doc.Shift) {
	earned := map[string]float64{}
	for i, criterion := range x.example.Rubric {
		for _, axis := range axes(criterion) {
			earned[axis] += criterion.Points * (x.verdict(1, i).Credit - x.verdict(0, i).Credit)
		}
	}
	for _, axis := range slices.Sorted(maps.Keys(earned)) {
		shifts = append(shifts, shift(axis, earned[axis]/cmp.Or(x.example.Possible(), 1)))
	}
	return shifts
}

func axes(c dataset.Criterion) (names []string) {
	for _, tag := range c.Tags {
		if name, isAxis := strings.CutPrefix(tag, "axis:"); isAxis && name != "" {
			names = append(names, phrase.Spaced(name))
		}
	}
	return names
}

func (x exchange) verdict(side, criterion int) evaluator.Verdict {
	if g := x.grade(side); g != nil && criterion < len(g.Verdicts) {
		return g.Verdicts[criterion]
	}
	return evaluator.Verdict{Missing: true}
}

func (x exchange) side(i int) doc.Message {
	e := x.answers[i]
	s := doc.Message{From: x.pairing.Names[i], Score: "–", Text: shorten(e.Text, longestText)}
	if score, ok := x.score(i); ok {
		s.Score = phrase.Points(score)
	}
	switch grade := x.grade(i); {
	case e.Missing != "":
		s.Note = "No answer: " + e.Missing
	case grade != nil && grade.Missing != "":
		s.Note = "No score: " + grade.Missing
	case e.Finish == llm.Refused:
		s.Note = strings.TrimSuffix("The model refused: "+e.Refusal, ": ") + "."
	case e.Finish == llm.CutOff:
		s.Note = "Cut off at the cap on tokens."
	}
	return s
}

func (x exchange) criteria() []doc.Criterion {
	criteria := make([]doc.Criterion, len(x.example.Rubric))
	for i, of := range x.example.Rubric {
		c := doc.Criterion{Text: of.Text, Points: points(of), Axes: axes(of)}
		for side := range x.answers {
			v := x.verdict(side, i)
			c.Checked = c.Checked || v.Checked
			c.Verdicts = append(c.Verdicts, doc.Verdict{
				Badge: metBadge(v, of.Points), Side: x.pairing.Names[side], Reason: shorten(v.Explanation, longestText),
			})
		}
		c.Differs = slices.ContainsFunc(c.Verdicts, func(v doc.Verdict) bool { return v.Badge != c.Verdicts[0].Badge })
		criteria[i] = c
	}
	return criteria
}

// metBadge is coloured by whether the verdict helps: meeting a negative criterion is a fault.
func metBadge(v evaluator.Verdict, worth float64) doc.Badge {
	helps := doc.Bad
	if v.Met() == (worth >= 0) {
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
