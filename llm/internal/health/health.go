// Package health keeps track of how one model has been answering: whether it is down, whether its requests keep
// failing or being declined, and so how much of the budget may be staked on it.
package health

import (
	"math"
	"sync"
	"time"

	"hone/budget"
	"hone/llm/internal/gate"
)

// Tuning. All are guesses.
const (
	// OutageFailures transient failures in a row mean that a model is down. It is fewer than a call's
	// attempts, so no call runs out of them unless the model answered in between.
	OutageFailures = 5

	// TrialShare is the part of the budget that may be staked on a model that has yet to answer a real request,
	// or whose last one was lost. By the time that as much is lost after a first failure, at most three such
	// stakes are gone, which is under a tenth.
	TrialShare = 0.03

	// Nearly all requests are declined when this share of the latest ones is.
	declinedShare  = 0.9
	latestRequests = 100
)

// Model is the health of one model. It is safe for concurrent use.
type Model struct {
	// Scout is held by the one call that tests the model with canaries.
	Scout chan struct{}
	// Exposure admits attempts by their share of the budget that is left.
	Exposure gate.Exposure

	mu       sync.Mutex
	failures int           // transient ones, since the model last answered
	down     chan struct{} // set during an outage, and closed when it ends
	answered time.Time     // when it last did
	asked    time.Time     // when the latest request that it answered was sent
	roles    map[string]*history
}

// An Attempt is how one attempt ended.
type Attempt struct {
	Role string // empty for a probe or a canary
	Sent time.Time

	Failed    bool
	Transient bool // it failed as in an outage
	Answered  bool // the model did the work, though its reply need not be usable
	Declined  bool // it was refused, filtered or turned down as unsupported
	Repeated  bool // it failed, and so had an earlier attempt at its request
	Overran   bool // its bill shows that others may cost more than they have reserved

	Lost budget.Amount // what a transient failure was charged
}

// A Streak counts the requests in one role that have failed since one last had a result.
type Streak struct {
	Failed, Unusable int
	Lost             budget.Amount // by attempts that were sent after the first failure
	Proven           bool          // there has been a result
	since            time.Time
}

type history struct {
	Streak
	declined []bool // of the latest requests
}

// New returns the health of a model that has yet to be asked.
func New() *Model {
	m := &Model{Scout: make(chan struct{}, 1), roles: map[string]*history{}}
	m.Exposure.SetLimit(TrialShare)
	return m
}

// Outage returns nil unless the model is down, and else a channel that is closed when it is back.
func (m *Model) Outage() <-chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.down
}

// LastAnswer returns when the model last answered, and when the latest request that it answered was sent.
func (m *Model) LastAnswer() (answered, asked time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answered, m.asked
}

// Streak returns the failures in a role.
func (m *Model) Streak(role string) Streak {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.history(role).Streak
}

// NoteResult ends a role's streak of failures.
func (m *Model) NoteResult(role string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.history(role).Streak = Streak{Proven: true}
}

// Observe takes note of an attempt that has not yet left the Exposure. If it shows that nearly all of its role's
// latest requests are declined, and no fewer than least, Observe returns how many of how many. Else both are zero.
func (m *Model) Observe(a Attempt, least int) (declined, of int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trackOutage(a)
	if a.Role != "" {
		declined, of = m.history(a.Role).add(a)
	}
	// Declined requests come back first, so those in flight must finish before their share can be known.
	switch declining := a.Declined && declined >= least && float64(declined) >= declinedShare*float64(of); {
	case declining && m.Exposure.InFlight() == 1:
		return declined, of
	case declining, a.Overran:
		m.Exposure.SetLimit(0)
	case a.Role == "":
	case a.Lost != (budget.Amount{}):
		m.Exposure.SetLimit(TrialShare)
	case a.Answered:
		m.Exposure.SetLimit(math.Inf(1))
	}
	return 0, 0
}

func (m *Model) trackOutage(a Attempt) {
	switch {
	case a.Transient:
		if m.failures++; m.failures >= OutageFailures && m.down == nil {
			m.down = make(chan struct{})
		}
	case a.Answered:
		if m.down != nil {
			close(m.down)
		}
		m.failures, m.down, m.answered = 0, nil, time.Now()
		if a.Sent.After(m.asked) {
			m.asked = a.Sent
		}
	}
}

func (m *Model) history(role string) *history {
	if m.roles[role] == nil {
		m.roles[role] = new(history)
	}
	return m.roles[role]
}

// add counts an attempt, and returns how many of how many latest requests were declined.
func (h *history) add(a Attempt) (declined, of int) {
	if h.Failed > 0 && !a.Sent.Before(h.since) {
		h.Lost = h.Lost.Add(a.Lost)
	}
	switch {
	case !a.Failed:
		h.Streak = Streak{Proven: true}
	case !a.Repeated:
		if h.Failed++; h.Failed == 1 {
			h.since = time.Now()
		}
		if a.Answered && !a.Declined {
			h.Unusable++
		}
	}
	if !a.Failed || a.Declined && !a.Repeated {
		h.declined = append(h.declined[max(len(h.declined)-latestRequests+1, 0):], a.Declined)
	}
	for _, was := range h.declined {
		if was {
			declined++
		}
	}
	return declined, len(h.declined)
}
