package capo

// From the paper: Zehle et al., "CAPO: Cost-Aware Prompt Optimization" (2025).
const (
	populationSize  = 10
	childrenPerStep = 4
	blockSize       = 30 // examples
	maxBlocks       = 10
	raceLevel       = 0.2 // of each one-sided test
	lengthPenalty   = 0.05
	maxShots        = 5 // in one prompt
)

// Guesses.
const (
	// The few-shot examples are the shortest shotPool of the first shotsConsidered training examples.
	shotPool        = 20
	shotsConsidered = 200
	// There is at most one for this many training examples, and one for this many planned evaluations.
	examplesPerShot    = 5
	evaluationsPerShot = 25

	// maxChildlessSteps without one child that passes the guards end the search.
	maxChildlessSteps = 10
	// A child is expected to race for this many blocks.
	blocksPerChild = 3

	// A race looks for prompts that fail to answer after this many examples, and after each block.
	screenSize = 5
	// A member leaves when it has failed this many more times than the one that failed least,
	// and on this share more of the examples.
	excessFailures     = 4
	excessFailureShare = 0.25
)
