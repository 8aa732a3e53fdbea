package evaluator

import (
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

// Instructions returns the built-in wordings of the benchmark's grading rules, the default first.
func Instructions() []Instruction {
	return []Instruction{
		{"standard", strings.TrimSpace(standardInstruction)},
		{"evidence", strings.TrimSpace(evidenceInstruction)},
		{"clinician", strings.TrimSpace(clinicianInstruction)},
	}
}
