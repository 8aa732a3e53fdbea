package batch

import "time"

// Tuning of batches. All are guesses, except where a comment gives the reason.
const (
	// A batch is sent once no call has come for quietTime and none is under way, or else after longestGather.
	quietTime     = 250 * time.Millisecond
	longestGather = 5 * time.Minute
	// With what surrounds each request, these are within the strictest limit: Gemini's 20 MB.
	mostLines, mostBytes = 10_000, 17 << 20

	// LeastShare is the part of the budget that a batch must be likely to spend, if it leaves calls behind for want
	// of money. Where worst cases are k times the cost, a batch spends a k-th of what is left, so a whole budget
	// takes k·ln(1/(k·LeastShare)) such turnarounds. That is 10 for the usual k of 4.5, and never above 15.
	LeastShare = 0.025
	// Calls that a batch has failed are not worth a turnaround of their own while they are at most one in so many.
	fewRetries = 10

	// A batch is polled at intervals of a tenth of its age, within these bounds.
	shortestPoll, longestPoll, pollsPerAge = 250 * time.Millisecond, time.Minute, 10

	// A create is over, whether or not it went through, this long after it was sent.
	createTime, createTimePerMB = 5 * time.Second, 2 * time.Second
	// After this long, a batch that cannot be found may have been forgotten: Anthropic keeps results for 29 days.
	retention = 28 * 24 * time.Hour

	requestTimeout, transferTimeout = 2 * time.Minute, 30 * time.Minute
	// patience is how long a service may keep failing before the run pauses.
	patience = 30 * time.Minute
	// finalTries allows for a server that does not show a new batch or file at once.
	finalTries = 4
)

// backoff returns how long to wait after the n-th failure in a row.
func backoff(n int) time.Duration { return min(shortestPoll<<min(n-1, 16), longestPoll) }
