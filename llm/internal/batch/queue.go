package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"hone/budget"
	"hone/llm/internal/worstcase"
)

// batchKeys holds each [Batch] in the journal, by its token. The value is empty once nothing is left of it.
const batchKeys = "batch/"

// ErrAlone tells a call to go as an ordinary one.
var ErrAlone = errors.New("the call is not to wait for a batch")

// Options is what a [Queue] needs of its client.
type Options struct {
	Journal interface {
		List(prefix string) (map[string][]byte, error)
		Put(entries map[string][]byte) (wait func() error)
	}
	Ledger *budget.Ledger
	// Running ends when no further batch may be sent.
	Running context.Context
	// Active counts the calls that are on their way to a result, in the queue or not.
	Active func() int
	// Stop is told why a batch cannot go on. The error has a hint if the user can mend it.
	Stop func(error)
}

// Model is a model that has a batch service.
type Model struct {
	Name    string
	Rate    float64 // the part of its price that a new batch costs
	Service Service
	// Book settles a batch's reservation, and journals its results and their cost in one write with also.
	Book func(b *Batch, results []Result, also map[string][]byte) error
	// Unavailable is told when the service turns out not to take the model.
	Unavailable func(error)
}

// Request is a call that waits to be sent.
type Request struct {
	Key, Model, Role string
	// Order puts the calls that are of use only together in one place, should money run out.
	Order uint64
	Retry bool // it was in a batch that gave it no result

	Costs  func() Costs
	Encode func() ([]byte, error)
}

// Costs is what a [Request] may take from the budget.
type Costs struct {
	Line
	Likely, Alone budget.Amount // in a batch, and as an ordinary call
}

// Batch is what the journal knows of one batch. It holds no request. Its JSON is part of the run format.
type Batch struct {
	Job
	Model  string        `json:"model"`
	Role   string        `json:"role"`
	Rate   float64       `json:"rate"`
	Bytes  int           `json:"bytes"`
	Worst  budget.Amount `json:"worst"` // held against the caps until it is booked
	Lines  []Line        `json:"lines,omitempty"`
	Booked bool          `json:"booked,omitempty"`
}

// Line is one request of a [Batch].
type Line struct {
	Key    []byte          `json:"key"`
	Input  int64           `json:"input"` // the tokens that it allows
	Output int64           `json:"output"`
	Worst  worstcase.Bound `json:"worst"`
}

// Queue holds a run's calls that wait for a batch, and its batches. It is safe for concurrent use.
type Queue struct {
	Options
	open       context.Context // ends when the queue is closed
	close      context.CancelFunc
	cancelling context.Context // ends when every batch is to be cancelled
	cancelAll  context.CancelFunc
	changed    chan struct{} // has the waiting calls looked at again
	gathering  sync.Once
	workers    sync.WaitGroup

	mu      sync.Mutex
	used    bool // the run has had a batch
	models  map[string]*Model
	lanes   map[[2]string]*lane // by model and role
	flights map[*flight]bool
	byKey   map[string]*flight
	blocked int // calls that wait, in a lane or for a flight
	depth   int // the longest chain of batches that have ended, each sent after the one before had
}

// lane holds the waiting calls of one model in one role.
type lane struct {
	model   *Model
	role    string
	waiting map[string]*waiter

	worked, unavailable bool
	returned            int // the lines of the batches that have ended since calls were last sent

	bytes, mostBytes int // in flight, and what the provider's queue is thought to take; zero for no limit
	refusals         int // in a row
	refusedSince     time.Time
	notBefore        time.Time
}

type waiter struct {
	Request // zero if the call found its batch under way
	done    chan error
	left    bool
}

// flight is a batch that this process has yet to finish with.
type flight struct {
	Batch                // belongs to the goroutine that sends or follows it
	lane   *lane         // nil until its model is attached
	held   budget.Amount // Worst, until it is booked
	follow func()        // for one that an earlier process sent: makes the ledger wait for it
	depth  int

	waiters []*waiter
	ended   chan struct{}
	err     error // why it could not be seen through
}

// Open returns a queue that holds the worst case of every batch that an earlier process left running.
func Open(options Options) (*Queue, error) {
	stored, err := options.Journal.List(batchKeys)
	if err != nil {
		return nil, err
	}
	q := &Queue{
		Options: options, changed: make(chan struct{}, 1), used: len(stored) > 0,
		models: map[string]*Model{}, lanes: map[[2]string]*lane{},
		flights: map[*flight]bool{}, byKey: map[string]*flight{},
	}
	q.open, q.close = context.WithCancel(context.Background())
	q.cancelling, q.cancelAll = context.WithCancel(context.Background())
	for _, data := range stored {
		if len(data) == 0 {
			continue
		}
		f := &flight{follow: func() {}}
		if err := json.Unmarshal(data, &f.Batch); err != nil {
			return nil, fmt.Errorf("the journal is damaged: %w", err)
		}
		if !f.Booked {
			f.follow = options.Ledger.Hold(f.Worst)
		}
		q.add(f)
	}
	return q, nil
}

func (q *Queue) add(f *flight) {
	f.ended, f.depth, q.flights[f], q.used = make(chan struct{}), q.depth+1, true, true
	if !f.Booked {
		f.held = f.Worst
	}
	for _, line := range f.Lines {
		q.byKey[string(line.Key)] = f
	}
}

// Close waits for the creates and deletions under way, and leaves the batches running.
func (q *Queue) Close() {
	q.mu.Lock()
	q.close()
	q.mu.Unlock()
	q.workers.Wait()
}

// Used reports whether the run has ever had a batch.
func (q *Queue) Used() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.used
}

// Attach makes a model known, and takes up its batches where an earlier process left them. Only the first call for
// a name counts, and none for nil.
func (q *Queue) Attach(m *Model) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if m == nil || q.models[m.Name] != nil {
		return
	}
	q.models[m.Name] = m
	for f := range q.flights {
		if f.lane == nil && f.Model == m.Name && q.open.Err() == nil {
			f.lane = q.laneOf(m.Name, f.Role)
			f.lane.bytes += f.Bytes
			f.follow()
			q.workers.Go(func() { q.follow(f, nil) })
		}
	}
}

func (q *Queue) laneOf(model, role string) *lane {
	key := [2]string{model, role}
	if q.lanes[key] == nil {
		q.lanes[key] = &lane{model: q.models[model], role: role, waiting: map[string]*waiter{}}
	}
	return q.lanes[key]
}

// Send returns once a batch with the request has ended and is booked, or with [ErrAlone]. Its model must be
// attached, and no other goroutine may have its key.
func (q *Queue) Send(ctx context.Context, req Request) error {
	w := &waiter{Request: req, done: make(chan error, 1)}
	q.mu.Lock()
	if q.open.Err() == nil {
		q.gathering.Do(func() { q.workers.Go(q.gather) })
	}
	l := q.laneOf(req.Model, req.Role)
	l.waiting[req.Key] = w
	q.blocked++
	q.mu.Unlock()
	q.wake()
	return q.wait(ctx, w, l)
}

// Await returns once the key is in no batch that has yet to be booked.
func (q *Queue) Await(ctx context.Context, key string) error {
	q.mu.Lock()
	f := q.byKey[key]
	if f == nil {
		q.mu.Unlock()
		return nil
	}
	w := &waiter{done: make(chan error, 1)}
	f.waiters = append(f.waiters, w)
	if q.blocked++; f.err != nil {
		q.release(w, f.err)
	}
	q.mu.Unlock()
	return q.wait(ctx, w, f.lane)
}

func (q *Queue) wait(ctx context.Context, w *waiter, l *lane) error {
	select {
	case <-ctx.Done():
		q.mu.Lock()
		delete(l.waiting, w.Key)
		q.release(w, ctx.Err())
		q.mu.Unlock()
		return <-w.done
	case err := <-w.done:
		return err
	}
}

// release lets a call go on, unless it has already.
func (q *Queue) release(w *waiter, err error) {
	if !w.left {
		w.left, q.blocked = true, q.blocked-1
		w.done <- err
	}
}

func (q *Queue) wake() {
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

// Cancel stops the batches of these models and of those attached, and returns once what they had finished is booked.
// Options.Running must have ended.
func (q *Queue) Cancel(ctx context.Context, models ...*Model) (err error) {
	q.cancelAll()
	for _, m := range models {
		q.Attach(m)
	}
	q.mu.Lock()
	flights := slices.DeleteFunc(slices.Collect(maps.Keys(q.flights)), func(f *flight) bool { return f.lane == nil })
	q.mu.Unlock()
	for _, f := range flights {
		select {
		case <-f.ended:
			err = errors.Join(err, f.err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

// Status is what a [Queue] holds at one moment.
type Status struct {
	Running, Calls int           // batches, and the calls in them
	Held           budget.Amount // their worst case
	Undeleted      int           // batches that have ended, and that the provider still keeps
	Models         []string      // of both kinds, sorted
	Turnarounds    int           // that this process has waited for, one after another
	Blocked        int           // calls that wait in the queue
}

// Status returns what the queue holds now.
func (q *Queue) Status() Status {
	q.mu.Lock()
	defer q.mu.Unlock()
	s := Status{Turnarounds: q.depth, Blocked: q.blocked}
	for f := range q.flights {
		if s.Models = append(s.Models, f.Model); f.held == (budget.Amount{}) {
			s.Undeleted++
		} else {
			s.Running, s.Calls, s.Held = s.Running+1, s.Calls+f.Size, s.Held.Add(f.held)
		}
	}
	slices.Sort(s.Models)
	s.Models = slices.Compact(s.Models)
	return s
}
