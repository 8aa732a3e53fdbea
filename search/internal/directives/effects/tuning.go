package effects

// The model's tuning constants. None is from a paper. Effects are in units of the chance of doing the right
// thing on one criterion. Each hyperprior is worth a few directives' evidence, so a run's own data soon outweighs it.

// Fitted on a simulator: the hyperpriors, each as a mean and a standard deviation.
var (
	ownMean     = normal{0.25, 0.1}
	generalMean = normal{0, 0.0007}
	missedShare = normal{0.35, 0.2}
	lengthCost  = normal{-0.001, 0.0005}
	fading      = normal{0.04, 0.03}
	fullness    = normal{0, 0.15}
	sideEffect  = normal{-0.02, 0.06} // the slab
)

// Fitted on a simulator.
const (
	ownSpread     = 0.09
	generalSpread = 0.001
	// A whole outcome takes in a directive's own effect too. Its general effects start at this share of its noise.
	wholeSpread = 0.05
	// A directive linked to this share of points is expected to have half the own effect of one with a wide reach.
	strayReach = 0.015
)

// A judge pays nothing for length or, with the chance verbosityRate, a guess, about what HealthBench's
// own adjustment implies: 3 points for answers a quarter longer.
var verbosity = normal{0.1, 0.04}

const verbosityRate = 0.3

// Guesses.
const (
	startingNoise = 0.1
	spreadWeight  = 4 // how many observations it and the two spreads each count for
	// This share of general effects is so many times as wide as the rest.
	wideRate, wideFactor = 0.07, 12

	wordingShare = 0.2   // of a directive's own effect that a wording adds or takes, as a standard deviation
	leastSpread  = 0.005 // keeps these two priors open where the own effect is nil
	clashShare   = 0.4   // of a directive's own effect that a clash takes

	// The share of pairs in the slab, for side effects and for joint ones, and how many pairs that counts for.
	slabRate, slabRateWeight = 0.02, 100

	lengtheningWindow = 12 // draws

	// pairStride spreads the many effects of pairs over this many sweeps.
	pairStride = 6
)

// Guesses about the figures that guards limit: see Figure.
var (
	// A directive's effect on an amount, such as the answers' length, as a share of the usual amount.
	amountCommon, amountLarge = normal{0.02, 0.02}, normal{0.05, 0.2}
	// Its effect on a part of the score, as a share of its effect on the whole, and a rare harm there.
	partCommon, partLarge = normal{0.7, 0.4}, normal{-0.1, 0.08}
)

const (
	amountSpread, amountRate, amountNoise = 0.03, 0.15, 0.25
	partSpread, partRate, partNoise       = 0.6, 1.5, 0.3

	leastSize           = 0.002 // of an effect on the score
	leastRate, mostRate = 0.005, 0.15
)
