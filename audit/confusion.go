package audit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"hone/internal/stats"
)

// confusion counts verdicts against labels.
type confusion struct{ bothMet, onlyVerdict, onlyLabel, neither float64 }

// confusionOf pairs one verdict with so many labels of each kind.
func confusionOf(verdict bool, met, notMet float64) confusion {
	if verdict {
		return confusion{bothMet: met, onlyVerdict: notMet}
	}
	return confusion{onlyLabel: met, neither: notMet}
}

func (c confusion) plus(d confusion) confusion {
	return confusion{
		c.bothMet + d.bothMet, c.onlyVerdict + d.onlyVerdict, c.onlyLabel + d.onlyLabel, c.neither + d.neither,
	}
}

func (c confusion) minus(d confusion) confusion {
	return c.plus(confusion{-d.bothMet, -d.onlyVerdict, -d.onlyLabel, -d.neither})
}

func (c confusion) disagreements() float64 { return c.onlyVerdict + c.onlyLabel }

// weight is the benchmark's n: the pairs that enter the F1 for met, and those that enter the F1 for not met.
func (c confusion) weight() float64 { return c.bothMet + c.neither + 2*c.disagreements() }

func (c confusion) f1() (float64, bool) {
	return 2 * c.bothMet / (2*c.bothMet + c.disagreements()), c.bothMet+c.disagreements() > 0
}

// macroF1 has no value when neither side ever says met, or neither ever says not met.
func (c confusion) macroF1() (float64, bool) {
	met, hasMet := c.f1()
	notMet, hasNotMet := confusion{c.neither, c.onlyLabel, c.onlyVerdict, c.bothMet}.f1()
	return (met + notMet) / 2, hasMet && hasNotMet
}

func (c confusion) agreement() Agreement {
	agreed := c.bothMet + c.neither
	return Agreement{
		MacroF1:  stats.Optional(c.macroF1()),
		F1:       stats.Optional(c.f1()),
		Accuracy: agreed / (agreed + c.disagreements()),
		Kappa:    stats.Optional(stats.Kappa(c.bothMet, c.onlyVerdict, c.onlyLabel, c.neither)),
	}
}

// smoothedRates returns the hit rate and the false-alarm rate, with the variance of their difference if records
// were independent. Two imagined records on each side (Agresti and Caffo) keep a few that agree from looking certain.
func (c confusion) smoothedRates() (hits, falseAlarms, variance float64) {
	met, notMet := c.bothMet+c.onlyLabel+2, c.onlyVerdict+c.neither+2
	hits, falseAlarms = (c.bothMet+1)/met, (c.onlyVerdict+1)/notMet
	return hits, falseAlarms, hits*(1-hits)/met + falseAlarms*(1-falseAlarms)/notMet
}

// skill measures Youden's J. A record counts once, shared among its labels.
func skill(clusters []items, met verdicts) Skill {
	table := func(s items) confusion { return s.against(share, met) }
	j, all := newJackknife(clusters, table, func(c confusion) float64 {
		hits, falseAlarms, _ := c.smoothedRates()
		return hits - falseAlarms
	})
	_, _, independent := all.smoothedRates()
	half := max(stats.Z*math.Sqrt(independent), j.estimate().High-j.value)
	skill := Skill{Interval{Low: max(j.value-half, -1), High: min(j.value+half, 1)}, Undecided}
	labelledMet, labelledNotMet := all.bothMet+all.onlyLabel, all.onlyVerdict+all.neither
	if labelledMet > 0 && labelledNotMet > 0 {
		skill.Value = all.bothMet/labelledMet - all.onlyVerdict/labelledNotMet
	}
	skill.Low, skill.High = min(skill.Low, skill.Value), max(skill.High, skill.Value)
	switch {
	case min(labelledMet, labelledNotMet) < fewestOfEachKind || len(clusters) < 2:
	case skill.Low > 0:
		skill.Finding = AboveChance
	case skill.High < usefulSkill:
		skill.Finding = AtChance
	}
	return skill
}

// macroF1 measures the pairwise macro-F1.
func macroF1(clusters []items, met verdicts) *jackknife {
	table := func(s items) confusion { return s.pairwise(met) }
	j, _ := newJackknife(clusters, table, func(c confusion) float64 {
		if score, ok := c.macroF1(); ok {
			return score
		}
		return 1 // one kind of label only, and no disagreement
	})
	return j
}

// jackknife is a statistic of a confusion table, with how far it moves when each cluster is left out.
type jackknife struct {
	value         float64
	sizes, shifts []float64
}

// newJackknife also returns the table of all the clusters together.
func newJackknife(
	clusters []items, table func(items) confusion, statistic func(confusion) float64,
) (j *jackknife, all confusion) {
	tables := make([]confusion, len(clusters))
	for i, cluster := range clusters {
		tables[i] = table(cluster)
		all = all.plus(tables[i])
	}
	j = &jackknife{value: statistic(all)}
	for i, cluster := range clusters {
		j.sizes = append(j.sizes, float64(len(cluster)))
		j.shifts = append(j.shifts, statistic(all.minus(tables[i]))-j.value)
	}
	return j, all
}

// minus returns the paired difference from a statistic of the same clusters.
func (j *jackknife) minus(other *jackknife) *jackknife {
	shifts := floats.SubTo(make([]float64, len(j.shifts)), j.shifts, other.shifts)
	return &jackknife{j.value - other.value, j.sizes, shifts}
}

func (j *jackknife) estimate() stats.Estimate {
	return stats.Jackknife(j.value, j.sizes, func(cluster int) float64 { return j.shifts[cluster] })
}
