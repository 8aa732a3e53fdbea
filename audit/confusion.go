package audit

import (
	"math"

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

// skillOf takes one table for each conversation, in which a record counts once, shared among its labels.
func skillOf(conversations []confusion) Skill {
	var all confusion
	for _, c := range conversations {
		all = all.plus(c)
	}
	// Two imagined records on each side (Agresti and Caffo) keep a few that agree from looking certain.
	met, notMet := all.bothMet+all.onlyLabel+2, all.onlyVerdict+all.neither+2
	hits, falseAlarms := (all.bothMet+1)/met, (all.onlyVerdict+1)/notMet
	independent := hits*(1-hits)/met + falseAlarms*(1-falseAlarms)/notMet
	clustered := 0.0
	for _, c := range conversations {
		influence := (c.bothMet-hits*(c.bothMet+c.onlyLabel))/met -
			(c.onlyVerdict-falseAlarms*(c.onlyVerdict+c.neither))/notMet
		clustered += influence * influence
	}
	j, half := hits-falseAlarms, stats.Z*math.Sqrt(max(independent, clustered))
	skill := Skill{Interval{Low: max(j-half, -1), High: min(j+half, 1)}, Undecided}
	if met > 2 && notMet > 2 {
		skill.Value = all.bothMet/(met-2) - all.onlyVerdict/(notMet-2)
	}
	skill.Low, skill.High = min(skill.Low, skill.Value), max(skill.High, skill.Value)
	switch {
	case min(met, notMet) < fewestOfEachKind+2:
	case skill.Low > 0:
		skill.Finding = AboveChance
	case skill.High < usefulSkill:
		skill.Finding = AtChance
	}
	return skill
}
