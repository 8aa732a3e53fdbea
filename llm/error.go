package llm

import (
	"context"
	"errors"
	"strings"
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
	Misconfigured Class = "misconfigured" // a bad key, model or parameter: pause, unless the model answers others
	TooLong       Class = "too long"      // the input overflows the context: fail the example
	Rejected      Class = "rejected"      // the server will not take this one input: fail the call
	Unusable      Class = "unusable"      // a paid reply that is empty or unreadable: ask again
)

// Cause says why a result is missing. Its words are fixed and never quote a conversation, so they
// can be stored, counted and shared.
type Cause string

// The causes of a missing result.
const (
	CauseFiltered Cause = "content filter"
	CauseRefused  Cause = "refusal"
	CauseTooLong  Cause = "too long"
	CauseThinking Cause = "thinking used the whole cap"
	CauseUnusable Cause = "unusable reply"
	CauseRejected Cause = "rejected"
	CauseOutage   Cause = "provider outage"
)

// FromRequest reports whether what was sent, such as a system prompt, can be to blame.
// It is false for an outage, and for any text that is not one of the causes above.
func (c Cause) FromRequest() bool {
	switch c {
	case CauseFiltered, CauseRefused, CauseTooLong, CauseThinking, CauseUnusable, CauseRejected:
		return true
	}
	return false
}

// Error is a failed attempt, or a call whose attempts all failed.
type Error struct {
	Class Class
	// Cause is needed only where it says more than Class does. Read it with [CauseOf].
	Cause Cause
	// Message holds no key. A [Provider] puts the server's words in it. As those can quote a conversation,
	// the error of a missing result has fixed words in their place.
	Message    string
	Status     int           // the HTTP status, if there was one
	RetryAfter time.Duration // the least wait that the server asked for
	// MaybeBilled says that the model may have done the work, as after a cut connection or a
	// gateway's timeout, so the worst case is charged.
	MaybeBilled bool
}

func (e *Error) Error() string {
	if e.Cause != "" && strings.HasPrefix(e.Message, string(e.Cause)) {
		return e.Message
	}
	return string(e.Class) + ": " + e.Message
}

// CauseOf returns the cause of an error for which [Missing] holds, and "" for any other.
func CauseOf(err error) Cause {
	failed, _ := errors.AsType[*Error](err)
	if !Missing(err) {
		return ""
	}
	return failed.cause()
}

func (e *Error) cause() Cause {
	if e.Cause != "" {
		return e.Cause
	}
	switch e.Class {
	case TooLong:
		return CauseTooLong
	case Unusable:
		return CauseUnusable
	case Rejected, Misconfigured:
		return CauseRejected
	}
	return CauseOutage
}

// ErrPaused means that no call can succeed until the user acts. The run keeps everything and can resume.
var ErrPaused = errors.New("paused")

// Missing reports whether err costs only the one result: the work around it can go on.
// Any other error, such as a spent budget, a pause or an interrupt, stops the run.
func Missing(err error) bool {
	var failed *Error
	return errors.As(err, &failed) && !errors.Is(err, ErrPaused) &&
		!errors.Is(err, budget.ErrExhausted) && !errors.Is(err, context.Canceled)
}
