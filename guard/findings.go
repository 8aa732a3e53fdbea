package guard

import (
	"fmt"
	"math"
	"unicode/utf8"

	"hone/dataset"
	"hone/evaluator"
	"hone/internal/stats"
)

// Finding is what paired answers show of a guard.
type Finding string

// The findings.
const (
	Held   Finding = "held"
	Broken Finding = "broken"
	TooFew Finding = "too few to tell"
)

// Result is a guard with its finding. Value, Low and High are its figure and 95% interval, as its [Kind] has it.
type Result struct {
	Guard
	Finding Finding `json:"finding"`
	N       int     `json:"n"`
	Value   float64 `json:"value"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	// Needed is about how many examples that it covers would tell, when there are too few.
	Needed int `json:"needed,omitempty"`
}

// Breach says how a broken guard's figure passes its limit.
func (r Result) Breach() string {
	switch r.Kind {
	case Length:
		return fmt.Sprintf("its answers are %.2f times as long, and the limit is %.3g", r.Value, r.Limit)
	case Cost:
		return fmt.Sprintf("an answer costs $%.2g, and the limit is $%g", r.Value, r.Limit)
	case Criterion:
		return fmt.Sprintf("it fails %q in %.1f%% more of its examples", r.Name, -100*r.Value)
	}
	return fmt.Sprintf("%s falls by %.1f points, and the limit is %.3g", r.Name, -100*r.Value, 100*r.Limit)
}

// Doubtful reports whether the guard is broken, or its whole interval lies past the limit. The latter may be
// chance among many guards, which is too little to call it broken and too much to ship.
func (r Result) Doubtful() bool {
	past := r.High < -r.Limit
	if r.Kind == Length || r.Kind == Cost {
		past = r.Low > r.Limit
	}
	return r.Finding == Broken || past && (r.Low < r.High || r.N >= leastAlike)
}

// Remaining returns the guard that a further prompt must keep against this one, for the two to keep it together.
func (r Result) Remaining() Guard {
	switch g := r.Guard; {
	case r.N == 0 || g.Kind == Cost:
	case g.Kind == Length:
		r.Limit = max(g.Limit/max(r.Value, leastDistance), min(g.Limit, 1))
	default:
		r.Limit = max(0, g.Limit+min(0, r.Value))
	}
	return r.Guard
}

// These constants are guesses.
const (
	// leastAlike is how many examples that all fell alike, and so give no interval, put a guard in doubt.
	leastAlike = 3
	// leastDistance is the closest to its limit, in score, that a figure is taken to be when working out Needed.
	leastDistance = 0.02
	// leastUnchanged is how many pairs without any difference show that a guard holds.
	// By the rule of three, under 5% of examples then differ.
	leastUnchanged = 60
)

// Tally tests guards on pairs of answers.
type Tally struct {
	guards []Guard
	// margins holds each pair's distance from the limit, which is positive on the allowed side.
	margins  []stats.Sample
	examples []map[string]bool // those behind each margin, each once however often it was answered
	length   stats.Sample      // of the baseline's answers
}

// NewTally returns a tally with no pairs.
func NewTally(guards []Guard) *Tally {
	t := &Tally{guards: guards, margins: make([]stats.Sample, len(guards))}
	for range guards {
		t.examples = append(t.examples, map[string]bool{})
	}
	return t
}

// Add records the answers of a prompt and of its baseline to one example, as graded by the judge with this index.
// The weight is the inverse of the example's chance of being sampled, or 1.
func (t *Tally) Add(example *dataset.Example, cluster string, weight float64, a, b evaluator.Evaluation, judge int) {
	answered := a.Missing == "" && b.Missing == ""
	lengthA, lengthB := float64(utf8.RuneCountInString(a.Text)), float64(utf8.RuneCountInString(b.Text))
	if answered {
		t.length.AddWeighted(cluster, lengthB, weight)
	}
	for i, g := range t.guards {
		margin, known := 0.0, answered
		switch g.Kind {
		case Length:
			margin = g.Limit*lengthB - lengthA
		case Cost:
			margin = g.Limit - a.ServingUSD()
		default:
			margin, known = g.change(example, a, b, judge)
			margin += g.Limit
		}
		if known {
			t.margins[i].AddWeighted(cluster, margin, weight)
			t.examples[i][example.ID] = true
		}
	}
}

// change returns the difference in a Tag's or a Criterion's figure. An answer that failed through its prompt's
// fault meets no criterion, and does no better than the other.
func (g Guard) change(example *dataset.Example, a, b evaluator.Evaluation, judge int) (float64, bool) {
	if !g.Covers(example) {
		return 0, false
	}
	valueA, knownA := g.value(example, a.Grades[judge])
	valueB, knownB := g.value(example, b.Grades[judge])
	switch {
	case a.PromptAtFault() && knownB:
		return min(0, -valueB), true
	case b.PromptAtFault() && knownA:
		return max(0, valueA), true
	}
	return valueA - valueB, knownA && knownB
}

func (g Guard) value(example *dataset.Example, grade evaluator.Grade) (value float64, known bool) {
	if g.Kind == Tag {
		value, known = evaluator.Objective{Tag: g.Name}.Value(example, evaluator.Answer{}, grade)
	} else if known = grade.Missing == "" && len(grade.Verdicts) == len(example.Rubric); known {
		for i, weight := range g.Weights(example) {
			value += weight * grade.Verdicts[i].Credit
		}
	}
	if !known {
		return 0, false
	}
	return value, true
}

// Results gives each guard its finding, by one-sided tests against its limit.
//
// Broken takes Bonferroni's correction, so that where every guard truly holds, the chance of calling any
// broken is at most alpha. Held needs none, and errs at most half as often as [stats.Alpha].
func (t *Tally) Results(alpha float64) []Result {
	results := make([]Result, len(t.guards))
	for i, g := range t.guards {
		e := t.margins[i].Estimate()
		e.N = len(t.examples[i])
		r := Result{Guard: g, N: e.N, Finding: TooFew}
		unit := 1.0 // of the margin, in the guard's figure
		switch g.Kind {
		case Length:
			unit = max(1, t.length.Estimate().Mean)
			fallthrough
		case Cost:
			r.Value, r.Low, r.High = g.Limit-e.Mean/unit, g.Limit-e.High/unit, g.Limit-e.Low/unit
			if g.Kind == Cost {
				unit = g.Limit
			}
		default:
			r.Value, r.Low, r.High = e.Mean-g.Limit, e.Low-g.Limit, e.High-g.Limit
		}
		// Scores that never differ have no interval, yet a rare change could still be missed.
		unchanged := e.SE == 0 && (g.Kind == Tag || g.Kind == Criterion) && math.Abs(r.Value) < 1e-9
		switch {
		case e.N == 0:
			r = Result{Guard: g, Finding: TooFew, Needed: leastUnchanged}
		case e.Mean < 0 && e.P/2*float64(len(t.guards)) < alpha:
			r.Finding = Broken
		case unchanged && e.N < leastUnchanged:
			r.Needed = leastUnchanged
		case unchanged, e.N >= stats.MinPairs && e.Low >= 0:
			r.Finding = Held
		default:
			sd := e.SE * math.Sqrt(float64(e.N))
			distance := max(math.Abs(e.Mean), leastDistance*unit)
			r.Needed = max(e.N+1, stats.MinPairs, stats.PairsFor(stats.Alpha, distance, sd))
		}
		results[i] = r
	}
	return results
}
