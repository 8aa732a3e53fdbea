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
	// A second seed is faced if each then gets secondSeedPairs, and further ones while each gets seedPairs.
	secondSeedPairs = 20
	seedPairs       = 100
	// costMargin covers held-out examples that cost more than the typical one.
	costMargin = 1.05
	// leastSearchShare is what the search keeps of its own share, however dear the confirmation turns out.
	leastSearchShare = 0.35

	// interimAlpha is the level of each of the interimLooks: see [core.nextAlpha].
	interimAlpha = stats.Alpha / 2 / 3
	// leastGainToSettle is the smallest gain for which a result prices a verdict.
	leastGainToSettle = 0.02
	// mostCutOff is the share of pairs that hone's own cap on answers may cut off on both sides.
	mostCutOff = 0.2

	// A judge is given up on when it has given only one verdict to a tenth of the planned answers, within these bounds.
	leastUniformAnswers = 40
	mostUniformAnswers  = 200
)

// interimLooks are the numbers of pairs after which seeds that are clearly beaten leave a confirmation.
var interimLooks = []int{40, 80, 160}
