package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/strategies"
)

// mostConversations keeps a page quick to open, however large its run.
const mostConversations = 300

// exchange is the answers of a pairing to one example, in one repeat.
type exchange struct {
	pairing *pairing
	example *dataset.Example
	answers []evaluator.Evaluation // in the pairing's order
}

// grade returns the pairing's judge's grade of one side, or nil.
func (x exchange) grade(side int) *evaluator.Grade {
	grades := x.answers[side].Grades
	if i := slices.IndexFunc(grades, func(g evaluator.Grade) bool { return g.Judge == x.pairing.judge }); i >= 0 {
		return &grades[i]
	}
	return nil
}

func (x exchange) score(side int) (score float64, ok bool) {
	if g := x.grade(side); g != nil && g.Missing == "" {
		return g.Score, true
	}
	return 0, false
}

// change is the score after, less the score before. A lone answer is set against full marks.
func (x exchange) change() (difference float64, ok bool) {
	after, hasAfter := x.score(len(x.answers) - 1)
	before, hasBefore := 1.0, true
	if len(x.answers) > 1 {
		before, hasBefore = x.score(0)
	}
	if !hasBefore || !hasAfter {
		return 0, false
	}
	return after - before, true
}

// bySize orders by the size of the change, largest first.
func bySize(a, b exchange) int {
	first, _ := a.change()
	second, _ := b.change()
	return cmp.Compare(math.Abs(second), math.Abs(first))
}

// standing orders regressions before gains, and those before the rest.
func (x exchange) standing() int {
	switch change, _ := x.change(); {
	case change < 0:
		return 0
	case change > 0:
		return 1
	}
	return 2
}

// shortlist keeps the exchanges that changed most, in bounded memory.
type shortlist struct {
	kept []exchange
	seen int
}

func (s *shortlist) add(x exchange) {
	if s.kept, s.seen = append(s.kept, x), s.seen+1; len(s.kept) >= 4*mostConversations {
		s.trim()
	}
}

func (s *shortlist) trim() {
	slices.SortStableFunc(s.kept, bySize)
	s.kept = s.kept[:min(len(s.kept), mostConversations)]
}

// read adds every exchange of a pairing. Each example's answers come together.
func (s *shortlist) read(stored *strategies.Stored, p *pairing) error {
	first := map[int]evaluator.Evaluation{} // by repeat
	return stored.Each(func(example *dataset.Example, e evaluator.Evaluation) error {
		switch before, found := first[e.Repeat]; {
		case len(p.entrants) == 1:
			s.add(exchange{p, example, []evaluator.Evaluation{e}})
		case entrant{Prompt: e.Prompt, Target: e.Target} == p.entrants[0]:
			first[e.Repeat] = e
		case found && before.ExampleID == e.ExampleID:
			s.add(exchange{p, example, []evaluator.Evaluation{before, e}})
		}
		return nil
	}, p.entrants...)
}

func errNoConversations(dir string) error {
	return fault.WithHint(fault.Misusef("the run in %s keeps no answers to set side by side", dir),
		"write its report without --examples")
}

// browse gives a private page its conversations. choose pairs the entrants whose answers are stored.
func (b *builder) browse(choose func(stored []entrant) ([]pairing, error)) error {
	if !b.Private {
		return nil
	}
	stored, err := strategies.ReadStored(nil, b.Dir)
	if err != nil {
		return err
	}
	defer stored.Close()
	pairings, err := choose(stored.Entrants())
	if err != nil {
		return err
	}
	var list shortlist
	b.Browser = &doc.Browser{}
	shown := b.Browser
	for i := range pairings {
		if err := list.read(stored, &pairings[i]); err != nil {
			return err
		}
		shown.Pairings = append(shown.Pairings, pairings[i].String())
	}
	if list.seen == 0 {
		return errNoConversations(b.Dir)
	}
	list.trim()
	slices.SortStableFunc(list.kept, func(a, b exchange) int { return cmp.Compare(a.standing(), b.standing()) })
	for _, x := range list.kept {
		c := x.conversation()
		shown.Conversations, shown.Themes = append(shown.Conversations, c), append(shown.Themes, c.Theme)
		shown.Changes = shown.Changes || c.Change.Text != ""
	}
	slices.Sort(shown.Themes)
	shown.Themes = where(slices.Compact(shown.Themes), func(theme string) bool { return theme != "" })
	shown.Text = list.describe(shown.Changes, pairings[0].judge)
	return nil
}

func (s *shortlist) describe(changes bool, judge string) string {
	text, chosen := "The answers have not been graded.", "first"
	switch {
	case changes:
		text = "Largest change first, with regressions before gains. One answer's score is noisy, so look for patterns."
		chosen = "largest changes"
	case judge != "":
		text, chosen = "Lowest score first.", "lowest scores"
	}
	if judge != "" {
		text += " Judged by " + judge + "."
	}
	if s.seen > len(s.kept) {
		text += fmt.Sprintf(" These are the %d %s of %s; hone export writes them all.",
			len(s.kept), chosen, phrase.Count(s.seen))
	}
	return text
}
