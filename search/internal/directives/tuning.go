package directives

// The algorithm's tuning constants. The priors of its model are in effects/tuning.go.
// None is from a paper. A simulator has laws that someone wrote, so those fitted on one are only informed guesses.

// Fitted on a simulator.
const (
	// trialSize is how many prompts answer each example. They share the cost of its links and of its cached prefix.
	trialSize = 4
	// A directive is varied in a trial with this many times the chance that the decision on it is wrong,
	// and more so when it is linked to the example. Even a settled one is varied with the chance leastVaried.
	exploration       = 3
	linkedExploration = 10
	leastVaried       = 0.08
	// Reflection ends when edits have taken editShare of it, and the cheaper edits at twice that.
	editShare = 0.04
)

// Guesses about the pool.
const (
	// The model's memory grows with the cube of the pool's size.
	poolSize  = 96
	seedsRoom = 64 // the most places that the seeds' sentences take
	// A seed of more sentences than this is not dissolved into the pool.
	fewSentences = 16
	// wordPrice is the score that a word must earn.
	wordPrice = 0.00001
)

// Guesses about the schedule. Shares are of a round's allowance.
const (
	openingShare = 0.12
	reviewShare  = 0.08 // between two reviews
	// No edit is made after this share, since it could not be tested.
	lastEdit = 0.7
	// The pool is taken to have settled by this share.
	settledBy = 0.15
	// The steps pending are a round's steps over lagsPerRound, within these bounds.
	leastLag, mostLag, lagsPerRound = 6, 400, 10

	// Through a batch service, the first wave of trials takes firstWave and each later one waveShare.
	// None is begun for less than leastWave.
	firstWave, waveShare, leastWave = 0.07, 0.21, 0.04

	// The search stops when the expected value of perfect information is under leastGain,
	// but not on fewer evaluations than leastEvidence.
	leastGain     = 0.004
	leastEvidence = 400
)

// Guesses about sampling and trials.
const (
	// A round draws from the posterior about this often, however many trials it has.
	drawsPerRound = 600
	reviewDraws   = 40
	finalDraws    = 300
	// chanceWindow is about how many draws the chance of being in the best prompt is taken over.
	chanceWindow = 40

	// examplesCompared is how many examples are looked at to choose one.
	examplesCompared = 24
	// Every criterion is worth baseInterest, and one linked to a directive in doubt up to openInterest more.
	baseInterest, openInterest = 0.1, 0.3

	// A prompt in a trial changes at most this many of the user's sentences.
	maxChanged = 2
	// One that is not linked to the example is changed this share as often as one that is.
	unlinkedChange = 0.3
	// A directive is barred when the answers that failed put it this many standard errors from chance.
	barringScore = 3.4
)

// Guesses about guards.
const (
	// fallUnit is the fall in a score that counts as much as answers longer by their usual length.
	fallUnit = 0.1
	// leastFall is the fall that steering allows however strict the guard: the estimate of a figure that does not
	// move is below zero half the time. The confirmation tests the limit itself.
	leastFall = 0.01
	// leastHarm is the smallest fall that is laid to one directive, however strict the guard.
	leastHarm = 0.03
	// Guards that each cover less than rareShare of the examples get the share rareTrials of the trials between them,
	// until each of their examples has had mostRareVisits.
	rareShare, rareTrials, mostRareVisits = 0.07, 0.25, 4
	// A finalist chosen at a limit may be past it by this much under a later sample, by chance alone.
	chanceExcess = 0.04
	// One trial in anchorEvery holds the baseline and the leader, and every trial after the last edit.
	anchorEvery = 6
	// From the share shortlistFrom of a round, a leader within shortlistSlack of a limit on an amount is chosen
	// among the directives of the best prompt under a limit that is so much looser.
	shortlistFrom, shortlistSlack = 0.7, 0.3
	// The trade shows prompts whose answers are shorter and longer than the leader's by this factor,
	// and guards that cost at least leastGuardCost.
	tradeStep, leastGuardCost = 1.3, 0.001
)

// Guesses about races. Shares are of a round's allowance.
const (
	// The final race takes finalShare, or more when a form has beaten the list. It begins within finalSlack of that.
	finalShare, extendedFinalShare, finalSlack = 0.05, 0.2, 0.04
	// It breeds this many times, but not after the share lastBreeding of it.
	generations, lastBreeding = 2, 0.8
	// compositions is how many times the writer is asked to write the leader out, in about writingTokens each.
	compositions, writingTokens = 2, 400
	// How far a score may be from what is expected of it: a seed's, and a variant's for its directives,
	// for their number or order, and for its form.
	seedSD, variantSD, layoutSD, formSD = 0.025, 0.005, 0.005, 0.012
	// The leaner and the fuller finalist are the best under a price per word higher and lower by priceStep,
	// or, where directives are limited, have countStep fewer and more.
	priceStep, countStep = 0.0001, 2
	// The prior variances of one answer's score, and of one verdict.
	answerVariance, verdictVariance = 0.0225, 0.1

	// One prompt is ahead of another by this many standard deviations, and clearly ahead by clearly.
	// It has hope while it is less than hopeful behind.
	ahead, hopeful, clearly = 0.5, 1.3, 2.0
	// A form takes over from the list when it is this far ahead, which allows for several forms and many looks.
	decisive = 2.5
	// A directive has no evidence for it when fewer trials have varied it, or when its effect is under
	// leastEffect and not ahead of zero.
	leastTrials, leastEffect = 2, 0.0005
)

// Guesses about forms.
const (
	// A list is ignored when it mends less than the share leastFollowing of the misses on linked criteria.
	// That is measured on between so many criteria.
	leastFollowing, leastContrasts, mostContrasts = 0.12, 24, 200
	// The race of forms begins at the share formsDue. If lists are ignored, it begins once the pool has settled
	// or has had settledTrials, and first has up to mostLinkedAhead examples linked.
	formsDue, settledTrials, mostLinkedAhead = 0.25, 40, 150
	// It takes formsShare, twice that if lists are ignored, and more while they are behind, up to mostFormHeats.
	formsShare, extendedFormsShare, mostFormHeats = 0.06, 0.2, 60
	// It needs a round of leastForForms evaluations, and its first wave has leastHeats.
	leastForForms, leastHeats = 150, 6
	// fewDirectives is how many a short prompt has, and how many parts a template.
	fewDirectives = 6
	// How far a form may change the chance of meeting a linked criterion, where lists are followed and where not.
	followedSD, ignoredSD = 0.1, 0.25
	// usualWorth stands in for the worth of a few directives' criteria where there are no links.
	usualWorth = 0.2
	// A form races only while it may add this much to the chance of meeting a linked criterion.
	leastFormGain = 0.1
)

// Guesses about the writer's work.
const (
	// A reflection is shown this many cases or this many failures, of the latest casesKept.
	casesShown, failuresShown, casesKept = 8, 24, 48
	missesPerCase                        = 6
	// The lengths of excerpts, in characters, and of a reflection's reply, in tokens.
	failureLength, conversationLength = 600, 400
	reflectionTokens                  = 200
	// A sharpening is shown between these many cases.
	leastCasesSharpened, casesSharpened = 3, 5
	// criteriaReported is how many of its failed criteria a directive's estimate names.
	criteriaReported = 12
	// Reflection pauses after this many calls in a row that add nothing.
	maxEmptyReflections = 2
	// A writer that has made nothing usable is asked again at once, this many times at most.
	maxRetriedReflections = 16
	// A directive is worth rewording when it adds more than this over the square root of the evaluations planned,
	// since only then can its wordings be told apart.
	worthRewording = 0.2
	// It contends for the best prompt when its chance of being in it is above this,
	// and is then worth shortening if its words are above that.
	contenderChance, shortEnough          = 0.25, 8
	rewordingAttempts, sharpeningAttempts = 6, 2
	// A child is taken for a sharper wording from this similarity, and two directives overlap from that.
	childSimilarity, overlapSimilarity = 0.25, 0.4

	// The pool is checked for repeats and opposites when it has gained this many directives,
	// unless the writer has failed that check's test poolCheckAttempts times in a row, or twice that if it has
	// passed before. The contenders are checked again from the share vetFrom of a round.
	poolCheckEvery    = 3
	poolCheckAttempts = 2
	vetFrom           = 0.5
)

// Guesses about links.
const (
	// A criterion that this many examples share is linked once, for all of them.
	sharedBy  = 5
	maxShared = 120
	// linkBatch is about how many criteria one call links: enough to share the cost of listing the pool.
	linkBatch = 40
	// linkAhead is how many examples are linked for each that is tried, so that there is a choice.
	linkAhead = 1.5
	// Links are made again once the pool has grown by this factor.
	relinkGrowth = 1.15
	// A directive's reach shrinks towards usualReach, which counts for this many rubric points.
	usualReach, usualReachPoints = 0.012, 600
)
