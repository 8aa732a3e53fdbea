// Package batch gathers waiting calls into a provider's batches, and sees each batch through to its results, also
// across crashes. It knows a call only by its journal key, its costs and its bytes.
//
// No provider's create is idempotent, so each step is journaled before the next can have an effect: the intent, the
// time of the create, the provider's id, the results together with their cost, and the deletion.
package batch

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"
)

// Service is a provider's batch API for one model. Each method makes one try. A failure that the server states is
// an [*Error], and any other may pass.
type Service interface {
	// Check fails if the server has no batch API.
	Check(context.Context) error
	// Upload does what must precede Create, and buys nothing.
	Upload(ctx context.Context, job *Job, requests [][]byte) error
	// Create buys the batch, and sets its ID.
	Create(ctx context.Context, job *Job, requests [][]byte) error
	// Find sets the ID if a Create went through whose answer was lost. It may fail with [ErrUndecided].
	Find(context.Context, *Job) error
	Poll(context.Context, *Job) (Progress, error)
	// Results yields what a batch that has ended holds, in any order.
	Results(ctx context.Context, job *Job, yield func(lineID string, result Result)) error
	Cancel(context.Context, *Job) error
	// Delete removes all that the provider keeps of a job, however far that has come.
	Delete(context.Context, *Job) error
}

// Job is what a [Service] needs to know of a batch. Its JSON is part of the run format.
type Job struct {
	Token   string    `json:"token"` // hone's name for it, which no other batch has
	Size    int       `json:"size"`
	Sent    time.Time `json:"sent,omitzero"` // just before Create
	ID      string    `json:"id,omitempty"`  // the provider's name for it
	Input   string    `json:"input,omitempty"`
	Outputs []string  `json:"outputs,omitempty"` // files, like Input
}

// LineID names the i-th request of the batch. It shows whose batch a result belongs to.
func (j *Job) LineID(i int) string { return j.Token + "-" + strconv.Itoa(i) }

// LineNumber is the inverse of [Job.LineID].
func (j *Job) LineNumber(id string) (i int, ours bool) {
	number, ours := strings.CutPrefix(id, j.Token+"-")
	i, err := strconv.Atoi(number)
	return i, ours && err == nil && i >= 0 && i < j.Size
}

// Progress is how far a batch has come.
type Progress struct {
	Ended     bool
	Succeeded int    // requests, which are billed
	Failure   *Error // why the batch as a whole was turned down, if it was
}

// Result is the response to one request, as an ordinary call would have got it. The zero Result is that of a
// request which was never run.
type Result struct {
	Status int
	Body   []byte
	Lost   bool // it may have been billed, and its response cannot be had
}

// ErrUndecided means that a batch which may be the one sought must end before it can be told from another's.
var ErrUndecided = errors.New("a batch that may be this run's has yet to end")

// Error is a failure that a server states.
type Error struct {
	Reason     Reason
	Message    string // it holds no key
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// Reason says what to do about an [Error].
type Reason int

// The reasons for an [Error].
const (
	Unknown   Reason = iota // it may pass, and the server may have done what it was asked
	QueueFull               // ask again later, or for less
	Refused                 // asking again will not help
	NotFound                // nor will it here: the server knows no such thing
)

func reasonOf(err error) Reason {
	if stated, is := errors.AsType[*Error](err); is {
		return stated.Reason
	}
	return Unknown
}

// IsFinal reports whether asking again cannot help.
func IsFinal(err error) bool { return reasonOf(err) == Refused || IsNotFound(err) }

// IsNotFound reports whether the server knows no such batch, file or method.
func IsNotFound(err error) bool { return reasonOf(err) == NotFound }
