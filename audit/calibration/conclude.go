package calibration

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"hone/internal/stats"
)

// conclude gives a policy its estimate, or the reason why it has none.
func (f *fit) conclude(policy *Policy, precisions []float64) {
	p := f.table.policyIndex[policy.Policy]
	policy.Withheld = f.objection(p)
	if probe := policy.Probe; probe != nil && probe.Failed {
		policy.Withheld = fmt.Sprintf("the calibration does not carry over: "+
			"its %d probe labels average %.3f, where the map predicts %.3f",
			probe.N, probe.Mean, probe.Mean+probe.Gap)
	}
	if policy.Withheld != "" {
		return
	}
	estimate, low, high := f.interval(p)
	policy.Estimate, policy.Low, policy.High = &estimate, &low, &high
	policy.Needed = f.needs(p, precisions)
	switch {
	case f.figures[p].ownLabels():
		policy.Basis = OwnLabels
	case policy.Probe != nil && policy.Probe.N >= MinLabels:
		policy.Basis = Probed
	default:
		policy.Basis = Unchecked
	}
}

// objection says why the labels cannot speak for a policy, or returns "".
func (f *fit) objection(policy int) string {
	figure := f.figures[policy]
	if figure.conversations < MinLabels {
		return fmt.Sprintf("it has only %d conversations, and %d are needed", figure.conversations, MinLabels)
	}
	// A random sample leaves some scores outside its range too, and its mean is none the worse for that.
	n, outside := float64(figure.labelledConversations), float64(figure.outside)/float64(figure.rows)
	byChance := figure.ownLabels() && math.Pow(1-outside, n-1)*(1+(n-1)*outside) > implausible
	if outside > maxOutside && !byChance {
		return fmt.Sprintf("%.0f%% of its scores lie outside the labelled range, %g to %g",
			100*outside, f.lowest, f.highest)
	}
	return ""
}

// units is the number of independent observations behind an estimand's mean.
func (f *fit) units(estimand int) float64 {
	figure := f.figures[estimand]
	if figure.ownLabels() {
		return float64(figure.labelledConversations)
	}
	return float64(min(figure.conversations, f.labelled))
}

// interval returns a policy's estimate with its 95% interval.
//
// Labels near the end of their scale are skewed, and a sample that misses the rare ones looks both
// too extreme and too certain. So the interval is Wilson's, for as many yes-or-no labels as would have
// the same variance. It leans towards the middle of the scale, and with many labels is mean ± t × SE.
func (f *fit) interval(policy int) (estimate, low, high float64) {
	figure, units := f.figures[policy], f.units(policy)
	origin, span := f.table.low, f.table.high-f.table.low
	p := min(max((figure.mean-origin)/span, 0), 1)
	n := units
	if variance := figure.variance / square(span); variance > 1e-20 && p > 0 && p < 1 {
		n = p * (1 - p) / variance
	}
	t2 := square(critical(figure.df))
	if f.yesOrNo && figure.ownLabels() {
		// Their variance follows from their mean, and is no second unknown. Only uneven clusters widen the interval.
		t2 *= square(stats.Z / critical(units-1))
	}
	centre := (p + t2/(2*n)) / (1 + t2/n)
	half := math.Sqrt(t2*(p*(1-p)/n+t2/(4*n*n))) / (1 + t2/n)
	return origin + span*p, origin + span*max(0, min(p, centre-half)), origin + span*min(1, max(p, centre+half))
}

// critical returns the half-width of a t interval, in standard errors.
func critical(df float64) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: df}.Quantile(1 - stats.Alpha/2)
}

// checkProbes tests each policy's probes against the map. A policy with fewer than two has no entry.
func (f *fit) checkProbes() map[int]*Probe {
	t := f.table
	labels := make([]sum, len(f.figures))
	for _, conv := range t.conversations {
		for _, c := range conv.cells {
			labels[c.estimand].add(1, c.probe)
		}
	}
	byPolicy := map[int]*Probe{}
	var probes []*Probe
	var pValues []float64
	for policy := range t.policies() {
		estimand := t.policies() + policy
		figure, units := f.figures[estimand], f.units(estimand)
		if units < 2 {
			continue
		}
		// A few probes may agree by luck, so they are taken to scatter no less than the labels do.
		se := math.Sqrt(max(figure.variance*units/(units-1), f.residualVariance/float64(figure.rows), 1e-20))
		half := se * critical(figure.df)
		probe := &Probe{
			N: figure.rows, Mean: labels[estimand].mean(), Gap: figure.mean, Low: figure.mean - half,
			High: figure.mean + half,
		}
		byPolicy[policy] = probe
		probes = append(probes, probe)
		pValues = append(pValues, 2*distuv.StudentsT{Sigma: se, Nu: figure.df}.Survival(math.Abs(figure.mean)))
	}
	for i, p := range stats.Holm(pValues) {
		probes[i].Failed = p < stats.Alpha
	}
	return byPolicy
}

// needs counts the labels for each precision. The variance above the floor falls as one over their number.
func (f *fit) needs(policy int, precisions []float64) []Need {
	if len(precisions) == 0 {
		span := f.table.high - f.table.low
		precisions = []float64{0.05 * span, 0.02 * span, 0.01 * span}
	}
	available := 0 // rows of the policies that are being labelled
	for _, figure := range f.figures[:f.table.policies()] {
		if figure.labels > 0 {
			available += figure.rows
		}
	}
	figure, labels := f.figures[policy], float64(f.labels)
	fewest := MinLabels * labels / f.units(policy)
	needs := make([]Need, len(precisions))
	for i, precision := range precisions {
		needs[i].Precision = precision
		room := square(precision/stats.Z) - figure.floor
		// Labels that all agree so far show no variance, which does not mean that they have none.
		if figure.variance < 1e-20 || room <= 0 {
			continue
		}
		if n := math.Ceil(max(fewest, labels*(figure.variance-figure.floor)/room)); n <= float64(available) {
			needs[i].Labels = new(int(n))
		}
	}
	return needs
}
