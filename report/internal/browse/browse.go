// Package browse chooses the conversations of a page that is not for sharing, and sets their answers side by side.
package browse

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/phrase"
	"hone/report/internal/doc"
	"hone/strategies"
)

const (
	// mostConversations keeps a page quick to open, however large its run.
	mostConversations = 300
	// leastGains is how many gains are added when regressions leave no room for them.
	leastGains = 50
)

// Pairing is the entrants whose answers are set side by side: one alone, or one before and one after.
type Pairing struct {
	Entrants []strategies.Entrant
	Names    []string
	Judge    string
}

func (p Pairing) String() string { return strings.Join(p.Names, " → ") }

// Read returns a browser of the pairings' stored answers, or nil if there are none.
func Read(stored *strategies.Stored, pairings []Pairing) (*doc.Browser, error) {
	var list shortlist
	b := &doc.Browser{}
	for i, p := range pairings {
		if err := list.read(stored, &pairings[i]); err != nil {
			return nil, err
		}
		b.Pairings, b.Judge = append(b.Pairings, p.String()), p.Judge
	}
	if list.trim(); len(list.kept) == 0 {
		return nil, nil
	}
	for _, x := range list.kept {
		c := x.conversation()
		b.Conversations, b.Compares = append(b.Conversations, c), b.Compares || len(c.Shifts) > 0
		if c.Theme != "" {
			b.Themes = append(b.Themes, c.Theme)
		}
		for _, criterion := range c.Criteria {
			b.Axes = append(b.Axes, criterion.Axes...)
		}
	}
	b.Themes, b.Axes, b.Text = distinct(b.Themes), distinct(b.Axes), list.describe(b)
	return b, nil
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// exchange is the answers of a pairing to one example, in one repeat.
type exchange struct {
	pairing *Pairing
	example *dataset.Example
	answers []evaluator.Evaluation // in the pairing's order
}

// grade returns the pairing's judge's grade of one side, or nil.
func (x exchange) grade(side int) *evaluator.Grade {
	grades := x.answers[side].Grades
	if i := slices.IndexFunc(grades, func(g evaluator.Grade) bool { return g.Judge == x.pairing.Judge }); i >= 0 {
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

// standing is what a change did. The page keeps and lists conversations in this order.
type standing int

const (
	regression standing = iota
	unanswered          // the later side alone has no answer, so there is no change to rank it by
	gain
	other
	standings
)

func (x exchange) standing() standing {
	switch change, _ := x.change(); {
	case change < 0:
		return regression
	case change > 0:
		return gain
	case len(x.answers) > 1 && x.answers[1].Missing != "" && x.answers[0].Missing == "":
		return unanswered
	}
	return other
}

// inOrder sorts by standing, and then by the size of the change, largest first.
func inOrder(a, b exchange) int {
	first, _ := a.change()
	second, _ := b.change()
	return cmp.Or(cmp.Compare(a.standing(), b.standing()), cmp.Compare(math.Abs(second), math.Abs(first)))
}

// shortlist keeps the exchanges that come first in order, in bounded memory.
type shortlist struct {
	kept        []exchange
	seen, shown [standings]int
}

func (s *shortlist) add(x exchange) {
	s.seen[x.standing()]++
	if s.kept = append(s.kept, x); len(s.kept) >= 4*mostConversations {
		s.trim()
	}
}

func (s *shortlist) trim() {
	slices.SortStableFunc(s.kept, inOrder)
	all := s.kept
	s.kept, s.shown = nil, [standings]int{}
	for i, x := range all {
		if i < mostConversations || x.standing() == gain && s.shown[gain] < leastGains {
			s.kept = append(s.kept, x)
			s.shown[x.standing()]++
		}
	}
}

// read adds every exchange of a pairing. Each example's answers come together.
func (s *shortlist) read(stored *strategies.Stored, p *Pairing) error {
	first := map[int]evaluator.Evaluation{} // by repeat
	return stored.Each(func(example *dataset.Example, e evaluator.Evaluation) error {
		switch before, found := first[e.Repeat]; {
		case len(p.Entrants) == 1:
			s.add(exchange{p, example, []evaluator.Evaluation{e}})
		case strategies.EntrantOf(e.Answer) == p.Entrants[0]:
			first[e.Repeat] = e
		case found && before.ExampleID == e.ExampleID:
			s.add(exchange{p, example, []evaluator.Evaluation{before, e}})
		}
		return nil
	}, p.Entrants...)
}

func (s *shortlist) describe(b *doc.Browser) string {
	share := func(shown, seen int, noun string) string {
		if shown < seen {
			return phrase.Count(shown) + " of " + phrase.Counted(seen, noun)
		}
		return phrase.Counted(seen, noun)
	}
	seen := 0
	for _, n := range s.seen {
		seen += n
	}
	text := share(len(s.kept), seen, "conversation")
	switch {
	case b.Compares:
		text += ": " + share(s.shown[regression], s.seen[regression], "regression") + ", "
		if n := s.seen[unanswered]; n > 0 {
			text += share(s.shown[unanswered], n, "lost answer") + ", "
		}
		text += "then " + share(s.shown[gain], s.seen[gain], "gain") + ", the largest first. " +
			"One answer's score is noisy, so look for patterns."
	case b.Judge != "":
		text += ", the lowest score first."
	default:
		text += ". The answers have not been graded."
	}
	if len(s.kept) < seen {
		text += " hone export writes them all."
	}
	return text
}
