package provider

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"

	"hone/llm"
)

// attempt records how far a request got, which the SDKs' errors do not tell.
type attempt struct {
	sent      atomic.Bool // the server may have it
	answered  bool        // a successful reply was read whole
	rejection *rejection  // the server turned it down
}

type attemptKey struct{}

// beginAttempt returns the context for one request, and the record that the transport keeps of it.
func beginAttempt(ctx context.Context) (context.Context, *attempt) {
	a := new(attempt)
	return context.WithValue(ctx, attemptKey{}, a), a
}

// traced returns req's attempt, and a copy of req that tells it once anything is written.
func traced(req *http.Request) (*attempt, *http.Request) {
	a := req.Context().Value(attemptKey{}).(*attempt)
	trace := &httptrace.ClientTrace{WroteHeaders: func() { a.sent.Store(true) }}
	return a, req.Clone(httptrace.WithClientTrace(req.Context(), trace))
}

// failure classes the error that ended the attempt.
func (a *attempt) failure(err error) *llm.Error {
	var classed *llm.Error
	var badCertificate *tls.CertificateVerificationError
	var notTLS tls.RecordHeaderError
	switch {
	case errors.As(err, &classed):
		return classed
	case a.rejection != nil:
		return a.rejection.failure()
	case errors.Is(err, errNoReply):
		if request, wraps := errors.AsType[*url.Error](err); wraps {
			err = request.Err
		}
		return &llm.Error{Class: llm.Transient, Message: err.Error()}
	case a.answered && !errors.Is(err, context.DeadlineExceeded):
		return &llm.Error{Class: llm.Unusable, Message: "unreadable reply: " + err.Error(), MaybeBilled: true}
	case errors.As(err, &badCertificate), errors.As(err, &notTLS), errors.Is(err, http.ErrSchemeMismatch):
		return &llm.Error{Class: llm.Misconfigured, Message: err.Error()}
	}
	return &llm.Error{Class: llm.Transient, Message: err.Error(), MaybeBilled: a.sent.Load()}
}

// errNoReply is for a whole response that holds no part of a model's reply, such as a maintenance page.
// Something in front of the model sent it, so it is an outage, and not billed.
var errNoReply = errors.New("the server sent something other than a model's reply")

// abandoned is the failure of a reply that the server began and did not finish.
func abandoned() *llm.Error {
	return &llm.Error{Class: llm.Transient, Message: "the server gave up during its reply", MaybeBilled: true}
}
