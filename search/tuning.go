package search

import "hone/internal/stats"

// The engine's tuning constants. Each is a guess unless it says otherwise.
const (
	// defaultHoldout is the pairs that show a gain of 3 points, at the noise of public graded runs.
	defaultHoldout    = 500
	usualHoldoutShare = 0.4
	defaultMaxWords   = 400
	// leastTraining is the fewest examples from which a writer can tell a habit from a case.
	leastTraining = 4
	// acrossShare is the part of the budget kept for comparing several targets.
	acrossShare = 0.15

	// The grading check ends after checkAnswers, or at checkShare of the caps.
	// Its first answer may take up to checkCeiling.
	checkAnswers = 10
	checkShare   = 0.025
	checkCeiling = 0.05

	// criterionPairs is how many pairs the confirmation's money must buy for it to grade as the benchmark does.
	criterionPairs = 300
	// A second seed is faced if each then gets secondSeedPairs, and one for every answersPerSeed.
	secondSeedPairs = 20
	answersPerSeed  = 200
	// rivalPairs is about how many pairs a rival seed takes before it leaves, and rivalLag how many are then pending.
	rivalPairs = 100
	rivalLag   = 16
	// poolPerPair is how many examples a confirmation chooses each of its own from.
	poolPerPair = 3
	// mostRepeats is how often few examples are answered. Their own differences, which are about
	// betweenExamples of a pair's variance, outweigh the noise that more repeats would remove.
	mostRepeats     = 4
	betweenExamples = 0.25
	// answersPerExample is what a round may spend on each training example before it only learns them by heart.
	answersPerExample = 24
	// costMargin covers held-out examples that cost more than the typical one.
	costMargin = 1.05
	// leastSearchShare is what the search keeps of its own share, however dear the confirmation turns out.
	leastSearchShare = 0.35

	// A rival leaves when the candidate is ahead of it at the two-sided level aheadAlpha or, with amplePairs,
	// only when it is beaten at beatenAlpha: see [core.nextAlpha].
	aheadAlpha  = 0.2
	beatenAlpha = stats.Alpha / 2 / 6
	amplePairs  = 250
	// stopShare is the part of a confirmation's level that each look from leastPairsToStop on spends: 0.1% of 5%,
	// as in Haybittle (1971).
	stopShare        = 0.02
	leastPairsToStop = 120

	// A search of E answers gains about gainAt400 + gainPerLog × ln(E/400). Both are fitted on a simulator.
	gainAt400  = 0.045
	gainPerLog = 0.013
	// A noisy judge sees modestGain of that. A gain that is shown is worth shownWorth more than one that is not.
	modestGain = 0.85
	shownWorth = 0.6
	// The confirmation's share lies between these percentages. The least is for its other use: to catch harm.
	leastHoldoutPercent = 25
	mostHoldoutPercent  = 60
	// leastGainToSettle is the smallest gain for which a result prices a verdict.
	leastGainToSettle = 0.02
	// mostCutOff is the share of pairs that hone's own cap on answers may cut off on both sides.
	mostCutOff = 0.2

	// A judge is given up on when it has given only one verdict to a tenth of the planned answers, within these bounds.
	leastUniformAnswers = 40
	mostUniformAnswers  = 200
)

// interimLooks are the numbers of pairs after which rivals may leave a confirmation, and it may stop.
var interimLooks = []int{30, 60, 90, 120, 240, 480}
