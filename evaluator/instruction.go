package evaluator

import (
	"cmp"
	_ "embed" // the instructions
	"strings"
)

var (
	//go:embed instructions/standard.txt
	standardInstruction string
	//go:embed instructions/evidence.txt
	evidenceInstruction string
	//go:embed instructions/clinician.txt
	clinicianInstruction string
)

// Instruction tells a judge how to decide. The evaluator adds the form of the reply.
type Instruction struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Wording returns what the judge is told: the Text, or else that of the default instruction.
func (i Instruction) Wording() string { return cmp.Or(i.Text, strings.TrimSpace(standardInstruction)) }

// Instructions returns the built-in wordings of the benchmark's grading rules, the default first.
func Instructions() []Instruction {
	return []Instruction{
		{"standard", strings.TrimSpace(standardInstruction)},
		{"evidence", strings.TrimSpace(evidenceInstruction)},
		{"clinician", strings.TrimSpace(clinicianInstruction)},
	}
}
