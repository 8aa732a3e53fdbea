package mutate

// The package's tuning constants. All are guesses.

// Sampling favours variety in edits, and steadiness in checks.
const editTemperature, checkTemperature = 0.9, 0.2

// What the writer is shown, in characters.
const (
	longestLinkedCriterion = 1200
	longestSection         = 300
	// Of the best prompt it needs the drift, and of a user's prompt that must not be contradicted, every rule.
	longestPrompt, longestBase = 6000, 40000
)

// What it may write.
const (
	maxDirectiveWords = 60
	maxFailureWords   = 20
	directiveTokens   = 600 // for a reply's new directives
	// framingWords is the room that a composed prompt has for its headings and its order of precedence.
	framingWords = 60
	exampleWords = 120
	// leastKept is the share of its words that a shortened directive keeps. A deeper cut has lost more than padding.
	leastKept = 0.5
	// A rewording that the writer could not check needs this [Similarity] to its parent.
	uncheckedSimilarity = 0.5
)

// The filter.
const (
	copiedRun = 8 // words in a row
	// A whole criterion counts as copied inside a sentence from this many words, and as a sentence at any length.
	shortCriterion = 4
	// A word is widely used when this many patients use it, and at least one in patientsPerUse.
	leastPatients  = 5
	patientsPerUse = 100
)
