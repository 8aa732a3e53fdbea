package forecast

// The lengths that estimates assume, in tokens, and an agent's turns of reading. They are guesses.
const (
	typicalExplanationTokens = 80
	typicalActionTokens      = 28
	typicalRatingTokens      = 16 // for each prediction
	typicalToolCallTokens    = 30
	typicalToolTurns         = 2
)

// The judge's output cap is framingCap tokens, and ratingCap for each prediction.
// They are guesses, and part of each call's key in the journal.
const (
	framingCap = 48
	ratingCap  = 56
)

// Limits, all guesses.
const (
	maxTurns = 100
	// maxCallsPerTurn bounds, with the size of a result, how fast a conversation can grow.
	maxCallsPerTurn = 8
	// maxPredictions is far beyond what fits in a reply. It bounds the judge's work on an answer from a file.
	maxPredictions = 200
	// maxWindowDays keeps a mistyped window from turning a whole life into one forecast.
	maxWindowDays = 3660
)
