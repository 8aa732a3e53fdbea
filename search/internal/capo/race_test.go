package capo

import (
	"fmt"
	"slices"
	"testing"

	"hone/dataset"
	"hone/guard"
	"hone/search/internal/step"
)

// scoring returns a member whose scores on one block are mean ± swing, in turn.
func scoring(id string, mean, swing float64) *member {
	m := &member{ID: id, Words: 10}
	for i := range blockSize {
		m.Scores = append(m.Scores, step.Score{Value: mean + swing*float64(1-i%2*2)})
	}
	return m
}

// raceOf returns a race, one block old, of a child and some members that always score 0.5.
func raceOf(child *member, others int) *algorithm {
	a := &algorithm{Members: []*member{child}, Length: blockSize, Examples: make([]int, 2*blockSize), Longest: 10}
	for i := range others {
		a.Members = append(a.Members, scoring(fmt.Sprint(i), 0.5, 0))
	}
	return a
}

func ids(members []*member) (ids []string) {
	for _, m := range members {
		ids = append(ids, m.ID)
	}
	return ids
}

// With a swing of 0.2 the standard error is 0.0371. The one-sided t quantile at 0.2 is 0.854, so the line is at 0.0317.
func TestElimination(t *testing.T) {
	for _, c := range []struct {
		name   string
		mean   float64
		others int
		change func(*algorithm, *member)
		leaves bool
	}{
		{name: "just past the line", mean: 0.467, others: 10, leaves: true},
		{name: "just short of it", mean: 0.470, others: 10},
		{name: "better than all", mean: 0.9, others: 10},
		{name: "beaten by one too few", mean: 0.1, others: 9},
		{name: "before a block is done", mean: 0.1, others: 10, change: func(a *algorithm, _ *member) { a.Length-- }},
		{name: "few examples in all", mean: 0.1, others: 10, leaves: true, change: func(a *algorithm, _ *member) {
			a.Length, a.Examples = 12, a.Examples[:12]
		}},
		{name: "as good, and longer", mean: 0.5, others: 10, leaves: true, change: func(_ *algorithm, m *member) {
			m.Words = 20
		}},
		{name: "worse, and far shorter", mean: 0.46, others: 10, change: func(_ *algorithm, m *member) { m.Words = 1 }},
		{name: "bad only past the race's end", mean: 0.5, others: 10, change: func(a *algorithm, m *member) {
			for _, other := range a.Members {
				other.Scores = append(other.Scores, other.Scores...)
			}
			clear(m.Scores[blockSize:])
		}},
		{name: "the low scores are an outage's", mean: 0.4, others: 10, change: func(_ *algorithm, m *member) {
			for i := 1; i < blockSize; i += 2 {
				m.Scores[i].Missing = "the server is down"
			}
		}},
		{name: "always a little worse", mean: 0.5, others: 10, leaves: true, change: func(a *algorithm, _ *member) {
			for _, other := range a.Members[1:] {
				other.Scores = scoring("", 0.51, 0.2).Scores
			}
		}},
	} {
		child := scoring("child", c.mean, 0.2)
		a := raceOf(child, c.others)
		if c.change != nil {
			c.change(a, child)
		}
		want := ids(a.Members)
		if c.leaves {
			want = want[1:]
		}
		if a.eliminate(); !slices.Equal(ids(a.Members), want) {
			t.Errorf("%s: %v are left, want %v", c.name, ids(a.Members), want)
		}
	}
}

func TestARaceEndsWithTheFittest(t *testing.T) {
	problem := &step.Problem{Seeds: []step.Seed{{Name: "seed", Text: "Help."}}}
	a := raceOf(scoring("seed", 0.45, 0.1), 0)
	a.search, a.Seeds = step.NewSearch(problem, 1, 1), slices.Clone(a.Members)
	for i := range 12 {
		id := a.search.Enrol(fmt.Sprint("Prompt ", i), "child")
		a.Members = append(a.Members, scoring(id, 0.5+float64(i)/100, 0.1))
	}
	a.Members[12].Words = 15                         // costs 0.025
	a.Members[11].Scores = a.Members[11].Scores[:10] // the money ran out

	a.endRace()
	want := []string{"#10", "#12", "#9", "#8", "#7", "#6", "#5", "#4", "#3", "#2"}
	if got := ids(a.Members); !slices.Equal(got, want) || a.Leader != "#10" {
		t.Errorf("%s leads %v, want #10 to lead %v", a.Leader, got, want)
	}
}

func TestAMemberThatBreaksAGuardNeitherLeadsNorBreeds(t *testing.T) {
	problem := &step.Problem{
		Seeds: []step.Seed{{Name: "seed", Text: "Help."}}, Training: []*dataset.Example{{}},
		Guards: []guard.Guard{{Kind: guard.Length, Limit: 1.5}},
	}
	a := raceOf(scoring("seed", 0.4, 0.1), 0)
	a.search, a.Seeds = step.NewSearch(problem, 1, 1), slices.Clone(a.Members)
	for i, mean := range []float64{0.5, 0.6} {
		a.Members = append(a.Members, scoring(a.search.Enrol(fmt.Sprint("Prompt ", i), "child"), mean, 0.1))
	}
	for m, characters := range []int{1000, 1400, 1600} {
		for i := range blockSize {
			a.Members[m].Scores[i].Characters = characters + 10*(i%3)
		}
	}
	a.chooseLeader()
	if a.dropUnguarded(); a.Leader != "#1" || !slices.Equal(ids(a.Members), []string{"seed", "#1"}) {
		t.Errorf("%s leads %v", a.Leader, ids(a.Members))
	}
}
