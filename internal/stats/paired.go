package stats

import (
	"cmp"
	"fmt"
	"math"
)

// None stands for the value of a side that has none.
var None = math.NaN()

// ValueOrNone returns the value if ok, and otherwise [None].
func ValueOrNone(value float64, ok bool) float64 {
	if !ok {
		return None
	}
	return value
}

// Sides counts the pairs in which something befell only A, only B, or both.
type Sides struct{ A, B, Both int }

// Add takes how many of an example's repeats it befell on each side.
func (s *Sides) Add(a, b int) {
	both := min(a, b)
	s.A, s.B, s.Both = s.A+a-both, s.B+b-both, s.Both+both
}

// Total returns the number of pairs counted.
func (s Sides) Total() int { return s.A + s.B + s.Both }

// Lopsided reports whether one side has more than the other, both beyond chance and by enough of the pairs to matter.
func (s Sides) Lopsided(pairs int) bool {
	return math.Abs(float64(s.A-s.B)) > mostLopsided*float64(pairs) && signTest(s.A, s.B) < Alpha
}

// Paired accumulates the differences A - B between two sides on the same examples. The zero value is empty.
type Paired struct {
	Sample  // of the differences
	Missing Sides
	CutOff  Sides

	complete           int // pairs with both sides, counting repeats
	weight, sumA, sumB float64
}

// Add records an example of the named cluster, and reports whether it has both sides. Either may be [None].
func (p *Paired) Add(cluster string, a, b float64) bool {
	return p.AddWeighted(cluster, a, b, 1)
}

// AddWeighted is [Paired.Add] with a weight, as in [Sample.AddWeighted].
func (p *Paired) AddWeighted(cluster string, a, b, weight float64) bool {
	return p.AddRepeats(cluster, []float64{a}, []float64{b}, weight)
}

// AddRepeats is [Paired.AddWeighted] for an example with repeats, whose mean on each side is its value. Missing counts
// every repeat, since an example whose worst repeats are lost still has a value, and too high a one.
func (p *Paired) AddRepeats(cluster string, a, b []float64, weight float64) bool {
	meanA, lostA := MeanPresent(a)
	meanB, lostB := MeanPresent(b)
	p.Missing.Add(lostA, lostB)
	p.complete += max(len(a), len(b)) - max(lostA, lostB)
	if math.IsNaN(meanA - meanB) {
		return false
	}
	p.Sample.AddWeighted(cluster, meanA-meanB, weight)
	p.weight, p.sumA, p.sumB = p.weight+weight, p.sumA+weight*meanA, p.sumB+weight*meanB
	return true
}

// MeanPresent returns the mean of the values other than [None], or None when there is no other, and counts the Nones.
func MeanPresent(values []float64) (mean float64, missing int) {
	for _, v := range values {
		if math.IsNaN(v) {
			missing++
		} else {
			mean += v
		}
	}
	return ValueOrNone(mean/float64(len(values)-missing), missing < len(values)), missing
}

// AddCutOff records how many of an example's answers on each side were cut off at the cap on tokens.
func (p *Paired) AddCutOff(a, b int) { p.CutOff.Add(a, b) }

// Withheld says why no verdict may be given, or returns "".
func (p *Paired) Withheld() string {
	// Results seldom go missing at random: dropping the hard cases of one side would flatter it.
	missing := p.Missing
	switch pairs := p.complete + missing.Total(); {
	case float64(missing.Total()) > mostMissing*float64(pairs):
		return fmt.Sprintf("%d of %d pairs are missing", missing.Total(), pairs)
	case missing.Lopsided(pairs):
		return fmt.Sprintf("missing results fall mostly on one side (%d against %d)",
			max(missing.A, missing.B), min(missing.A, missing.B))
	}
	// A side that leads although it is cut off more often would only lead further under a higher cap.
	cut := p.CutOff
	if e := p.Estimate(); cut.Lopsided(p.complete) && (e.P >= Alpha || (e.Mean > 0) != (cut.A > cut.B)) {
		return fmt.Sprintf("answers were cut off at max_tokens mostly on one side (%d against %d)",
			max(cut.A, cut.B)+cut.Both, min(cut.A, cut.B)+cut.Both)
	}
	return ""
}

// Test is the conclusion on a paired difference.
type Test struct {
	Estimate         // of A - B, with the interval at the test's alpha
	A, B     float64 // the mean of each side, over the complete pairs
	Verdict  string  // on A
	Withheld string  // the reason, if that is the verdict
}

// Test concludes at the level alpha, which is [Alpha] for data that cannot grow and [LookAlpha] for data that can.
func (p *Paired) Test(alpha float64) Test {
	t := Test{Estimate: p.Estimate().At(alpha), Verdict: Withheld, Withheld: p.Withheld()}
	t.A, t.B = p.sumA/cmp.Or(p.weight, 1), p.sumB/cmp.Or(p.weight, 1)
	if t.Withheld == "" {
		t.Verdict = DecideAt(alpha, t.Mean, t.P)
	}
	return t
}
