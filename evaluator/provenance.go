package evaluator

import (
	"fmt"
	"slices"

	"hone/dataset"
	"hone/internal/fault"
	"hone/llm"
)

// Provenance is what it takes to reproduce a score. It holds no example's text.
type Provenance struct {
	Task         string `json:"task"`
	TaskSettings any    `json:"task_settings"`
	DataHash     string `json:"data_hash"`
	Examples     int    `json:"examples"`
	// Seed decided the run's random choices. It is nil in the results of format 1.
	Seed    *uint64      `json:"seed,omitempty"`
	Targets []*llm.Model `json:"targets"`
	Judges  []Judge      `json:"judges"`
	// Temperature and AnswerTokens hold for each model that names none.
	Temperature  float64 `json:"temperature"`
	AnswerTokens int     `json:"answer_tokens"`
	// Related lists the judges that may favour a target.
	Related []Relation `json:"related,omitempty"`
	// Traits is what the run has learned about each model. Only [Provenance.Observed] sets it.
	Traits []llm.Traits `json:"traits,omitempty"`
}

// Relation is a judge that is its target, or of its family.
type Relation struct {
	Target    string `json:"target"`
	Judge     string `json:"judge"`
	SelfJudge bool   `json:"self_judge"`
	Family    string `json:"family,omitempty"`
}

func (r Relation) String() string {
	if r.SelfJudge {
		return fmt.Sprintf("%s judges its own answers (as %s), and models tend to favour their own.", r.Target, r.Judge)
	}
	return fmt.Sprintf("The judge %s and the target %s are both of the %s family, which may raise its scores.",
		r.Judge, r.Target, r.Family)
}

// Describe returns the provenance of scores from these parts.
func Describe(task Task, examples []*dataset.Example, targets []*llm.Model, judges []Judge) Provenance {
	task = OrDefault(task)
	if !TraitsOf(task).ChoiceOfGrading {
		judges = slices.Clone(judges)
		for i := range judges {
			judges[i].Grading = ""
		}
	}
	return Provenance{
		Task: task.Name(), TaskSettings: task, DataHash: dataset.Hash(examples), Examples: len(examples),
		Targets: targets, Judges: judges, Temperature: Temperature, AnswerTokens: AnswerTokens,
		Related: Relations(targets, Models(judges)),
	}
}

// Relations returns every pair of a target and a judge that are one model or of one family.
func Relations(targets, judges []*llm.Model) []Relation { return relations(targets, judges, llm.Same) }

func relations(targets, judges []*llm.Model, same func(a, b *llm.Model) bool) []Relation {
	var related []Relation
	for _, target := range targets {
		for _, judge := range judges {
			relation := Relation{Target: target.Name, Judge: judge.Name, SelfJudge: same(target, judge)}
			if family := llm.Family(target); family == llm.Family(judge) {
				relation.Family = family
			}
			if relation.SelfJudge || relation.Family != "" {
				related = append(related, relation)
			}
		}
	}
	return related
}

// CheckJudges refuses a target that is its own judge, under any name, unless that is allowed, and one that
// can only judge.
func CheckJudges(targets, judges []*llm.Model, allowSelf bool) error {
	for _, target := range targets {
		if err := llm.CheckWrites(target, "be a target"); err != nil {
			return err
		}
	}
	return refuseSelfJudge(Relations(targets, judges), allowSelf)
}

func refuseSelfJudge(related []Relation, allowSelf bool) error {
	for _, relation := range related {
		if relation.SelfJudge && !allowSelf {
			return fault.WithHint(
				fault.Misusef("the target %s and the judge %s are the same model, which would grade its own answers",
					relation.Target, relation.Judge),
				"choose another judge, or pass --allow-self-judge to have every result marked")
		}
	}
	return nil
}
