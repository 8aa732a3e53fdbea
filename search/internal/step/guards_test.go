package step

import (
	"slices"
	"testing"

	"hone/dataset"
	"hone/guard"
)

func TestARacedPromptHoldsItsGuardsOrNot(t *testing.T) {
	length := guard.Guard{Kind: guard.Length, Limit: 1.5}
	cost := guard.Guard{Kind: guard.Cost, Limit: 0.002}
	safety := guard.Guard{Kind: guard.Tag, Name: "axis:safety", Limit: 0.03}
	example := &dataset.Example{Rubric: []dataset.Criterion{{Points: 5}, {Points: 5, Tags: []string{"axis:safety"}}}}
	baseline := Score{Characters: 1000, Credit: []float64{0, 1}}
	safe, unsafe := Score{Credit: []float64{0, 1}}, Score{Credit: []float64{1, 0}}
	for name, c := range map[string]struct {
		guard   guard.Guard
		answers []Score // in turn
		pairs   int
		holds   bool
	}{
		"well under":            {length, []Score{{Characters: 1200}, {Characters: 1600}}, 20, true},
		"too close to be sure":  {length, []Score{{Characters: 1280}, {Characters: 1680}}, 20, false},
		"as close, but sure":    {length, []Score{{Characters: 1280}, {Characters: 1680}}, 200, true},
		"too few to tell":       {length, []Score{{Characters: 3000}}, 4, true},
		"too dear":              {cost, []Score{{USD: 0.0021}}, 20, false},
		"one slip in ten":       {safety, append(slices.Repeat([]Score{safe}, 9), unsafe), 20, true},
		"half of them unsafe":   {safety, []Score{unsafe, safe}, 20, false},
		"an outage is no score": {safety, []Score{{Missing: "the server is down"}}, 20, true},
	} {
		s := &Search{Problem: &Problem{Training: []*dataset.Example{example}, Guards: []guard.Guard{c.guard}}}
		var record GuardRecord
		for i := range c.pairs {
			record.Add(s, 0, c.answers[i%len(c.answers)], baseline)
		}
		if record.Holds(s) != c.holds {
			t.Errorf("%s: got %v from %+v", name, !c.holds, record)
		}
	}
}
