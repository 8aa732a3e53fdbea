package effects

// The model's tuning constants. None is from a paper. Effects are in units of the chance of doing the right
// thing on one criterion. Each hyperprior is worth a few directives' evidence, so a run's own data soon outweighs it.

// Fitted on a simulator: the hyperpriors, each as a mean and a standard deviation.
var (
	ownMean     = normal{0.14, 0.08}
	generalMean = normal{0, 0.0007}
	missedShare = normal{0.35, 0.2}
	lengthCost  = normal{-0.006, 0.005} // of a hundred words
)

// Fitted on a simulator.
const (
	ownSpread     = 0.09
	generalSpread = 0.001
	// A whole outcome takes in a directive's own effect too. Its general effects start at this share of its noise.
	wholeSpread = 0.05
)

// A judge pays nothing for length or else about what HealthBench's own adjustment implies: 3 points for answers
// a quarter longer. The chances of that are guesses. Cuts lose content, so they are the likelier to count.
var verbosity = normal{0.1, 0.05}

const longerRate, shorterRate = 0.4, 0.7

// Guesses.
const (
	startingNoise = 0.1
	spreadWeight  = 4 // how many observations it and the two spreads each count for
	// This share of general effects is so many times as wide as the rest.
	wideRate, wideFactor = 0.07, 12

	wordingShare = 0.2   // of a directive's own effect that a wording adds or takes, as a standard deviation
	leastSpread  = 0.005 // keeps these two priors open where the own effect is nil
	clashShare   = 0.4   // of a directive's own effect that a clash takes

	// The share of pairs with a joint effect, and how many pairs that counts for.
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
	partSpread, partRate, partNoise       = 0.6, 2, 0.3

	leastSize           = 0.002 // of an effect on the score
	leastRate, mostRate = 0.005, 0.15
)
