package evaluator

import "time"

// PairSD is the usual standard deviation of the difference between two answers' scores on one HealthBench example.
// docs/statistics.md says where it comes from.
const PairSD = 0.23

// Grading the same answer twice changes about 6% of verdicts. Grading by rubric is given up only
// when it changes more than tolerableChanges, by more than chance explains. Both are guesses.
const (
	tolerableChanges = 0.2
	checkLevel       = 0.025
)

// A judge's output caps, in tokens: guesses, and tight because they set what a crash costs.
// The client raises one that proves too small. They are part of each call's key in the journal.
const (
	reasonedVerdictCap = 640
	bareVerdictCap     = 12
	framingCap         = 48
)

// The lengths that estimates assume, in tokens. They are guesses.
const (
	typicalAnswerTokens  = 550
	typicalReasonTokens  = 90
	typicalVerdictTokens = 4
)

// How scoring commands are run. All are guesses.
const (
	commandWorkers     = 4
	commandTimeout     = time.Minute
	maxCommandFailures = 5 // in a row, which stop a run
)
