package llm

import (
	"context"
	"errors"
	"time"

	"hone/budget"
)

// Class says what to do about a failed attempt.
type Class string

// The classes of failure.
const (
	Transient     Class = "transient"     // try again
	RateLimited   Class = "rate limited"  // slow down and try again
	OutOfCredit   Class = "out of credit" // pause the run
	Misconfigured Class = "misconfigured" // a bad key, model or parameter: pause the run
	TooLong       Class = "too long"      // the input overflows the context: fail the example
	Rejected      Class = "rejected"      // the server will not take this one input: fail the call
	Unusable      Class = "unusable"      // a paid reply that is empty or unreadable: ask again
)

// Error is a failed attempt, or a call whose attempts all failed. Its message holds no key.
type Error struct {
	Class      Class
	Message    string
	RetryAfter time.Duration // the least wait that the server asked for
	// MaybeBilled says that the request was sent and its cost is unknown, so the worst case is charged.
	MaybeBilled bool
}

func (e *Error) Error() string { return string(e.Class) + ": " + e.Message }

// ErrPaused means that no call can succeed until the user acts. The run keeps everything and can resume.
var ErrPaused = errors.New("paused")

// Missing reports whether err costs only the one result: the work around it can go on.
// Any other error, such as a spent budget, a pause or an interrupt, stops the run.
func Missing(err error) bool {
	var failed *Error
	return errors.As(err, &failed) && !errors.Is(err, ErrPaused) &&
		!errors.Is(err, budget.ErrExhausted) && !errors.Is(err, context.Canceled)
}
