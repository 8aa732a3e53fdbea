// Package guard holds the limits on what a prompt may cost in return for its gain, and tests whether they hold.
package guard

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/fault"
)

// The default limits.
const (
	DefaultLength = 1.5
	DefaultFall   = 3.0
)

// Limits are what a prompt may cost against its baseline. The zero Limits are the defaults.
type Limits struct {
	// None lifts every guard.
	None bool `json:"none,omitempty"`
	// Length is how many times as long as the baseline's its answers may be, on average.
	Length float64 `json:"length,omitempty"`
	// Fall is the points that any theme or axis may lose, and Tags gives any tag a limit of its own.
	Fall *float64           `json:"fall,omitempty"`
	Tags map[string]float64 `json:"tags,omitempty"`
	// USDPerAnswer is what an answer may cost, on average.
	USDPerAnswer float64 `json:"usd_per_answer,omitempty"`
	// Criteria must never be failed more often. Each is a criterion's text or one of its tags.
	Criteria []string `json:"criteria,omitempty"`
}

// Kind is what a guard measures.
type Kind string

// The kinds of guard.
const (
	Length    Kind = "length"    // the answers' length, as a multiple of the baseline's
	Cost      Kind = "cost"      // dollars an answer
	Tag       Kind = "tag"       // the change in the score on a tag, from -1 to 1
	Criterion Kind = "criterion" // the change in the share of these criteria that are passed
)

// Guard is one limit. For a Length or a Cost it is the most allowed, and otherwise the largest fall.
type Guard struct {
	Kind  Kind    `json:"kind"`
	Name  string  `json:"name"` // the tag, the criterion, or the kind
	Limit float64 `json:"limit"`
}

// For returns the guards that these limits set on a task's examples.
// It refuses a limit that is out of range, or that names a tag or a criterion which no example has.
func (l Limits) For(task evaluator.Task, examples []*dataset.Example) ([]Guard, error) {
	if l.None {
		return nil, nil
	}
	fall := *cmp.Or(l.Fall, new(DefaultFall))
	for _, limit := range append(slices.Collect(maps.Values(l.Tags)), fall, l.Length, l.USDPerAnswer) {
		if !(limit >= 0) || math.IsInf(limit, 0) {
			return nil, fault.Misusef("a guard's limit must be 0 or more, not %v", limit)
		}
	}
	var guards []Guard
	if l.Length > 0 || !evaluator.TraitsOf(task).Structured {
		guards = append(guards, Guard{Length, string(Length), cmp.Or(l.Length, DefaultLength)})
	}
	if l.USDPerAnswer > 0 {
		guards = append(guards, Guard{Cost, string(Cost), l.USDPerAnswer})
	}
	tags := tagsOf(examples)
	for _, tag := range slices.Sorted(maps.Keys(l.Tags)) {
		if !slices.Contains(tags, tag) {
			return nil, fault.WithHint(fault.Misusef("no example or criterion has the guarded tag %q", tag),
				"the tags are "+strings.Join(tags[:min(len(tags), 30)], ", "))
		}
	}
	for _, tag := range tags {
		if points, own := l.Tags[tag]; own {
			guards = append(guards, Guard{Tag, tag, points / 100})
		} else if evaluator.IsThemeOrAxis(tag) {
			guards = append(guards, Guard{Tag, tag, fall / 100})
		}
	}
	for _, name := range l.Criteria {
		g := Guard{Kind: Criterion, Name: name}
		if !slices.ContainsFunc(examples, g.Covers) {
			return nil, fault.Misusef("no criterion has the guarded text or tag %q", name)
		}
		guards = append(guards, g)
	}
	return guards, nil
}

func tagsOf(examples []*dataset.Example) []string {
	found := map[string]bool{}
	add := func(tags []string) {
		for _, tag := range tags {
			found[tag] = true
		}
	}
	for _, example := range examples {
		add(example.Tags)
		for _, c := range example.Rubric {
			add(c.Tags)
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// Covers reports whether answers to an example say anything about the guard.
func (g Guard) Covers(example *dataset.Example) bool {
	switch g.Kind {
	case Tag:
		_, counts := evaluator.Objective{Tag: g.Name}.Weights(example)
		return counts
	case Criterion:
		return slices.ContainsFunc(example.Rubric, g.names)
	}
	return true
}

// Weights returns what meeting each criterion adds to a Tag's or a Criterion's figure on an example.
func (g Guard) Weights(example *dataset.Example) []float64 {
	if g.Kind == Tag {
		weights, _ := evaluator.Objective{Tag: g.Name}.Weights(example)
		return weights
	}
	weights, named := make([]float64, len(example.Rubric)), 0.0
	for i, c := range example.Rubric {
		if g.Kind == Criterion && g.names(c) {
			weights[i], named = math.Copysign(1, c.Points), named+1
		}
	}
	for i := range weights {
		weights[i] /= max(named, 1)
	}
	return weights
}

func (g Guard) names(c dataset.Criterion) bool {
	return c.Text == g.Name || slices.Contains(c.Tags, g.Name)
}

// String says what the guard demands.
func (g Guard) String() string {
	switch g.Kind {
	case Length:
		return fmt.Sprintf("answers at most %.3g times as long", g.Limit)
	case Cost:
		return fmt.Sprintf("at most $%g an answer", g.Limit)
	case Criterion:
		return fmt.Sprintf("%q failed no more often", g.Name)
	}
	return fmt.Sprintf("%s down by at most %.3g points", g.Name, 100*g.Limit)
}
