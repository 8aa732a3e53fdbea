// Package run keeps a run in a folder, so that it can be stopped at any moment and resumed.
//
// The folder holds a store, which one process at a time may open, with the frozen settings, the
// ledger and every reply. Beside it are plain files that any process can read: the status, the
// result and whatever an engine writes.
package run

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"hone/budget"
	"hone/internal/fault"
	"hone/internal/store"
	"hone/llm"
)

// The run's keys in the store, beside those of the client's journal.
const (
	formatKey   = "run/format" // written once, so a store that has lost its oldest files lacks it
	capsKey     = "run/caps"
	elapsedKey  = "run/elapsed"
	settingsKey = "run/settings"
	stateKeys   = "state/"
)

// What a run is assumed to keep open. Both are guesses.
const (
	reservedFiles = 48 // for the store, the plain files and the process itself
	filesPerSlot  = 3  // a connection to each role's server
)

// Options is what may change each time a run is opened.
type Options struct {
	// Budget holds the caps. On a resume, the units that are set replace the stored ones, as new
	// totals and not as additions, and the others stay.
	Budget      budget.Amount
	Concurrency int // the most calls in flight; default [llm.DefaultConcurrency]
	// NoCalls opens a run that calls no model, and so needs no budget.
	NoCalls bool
	// ReadOnly opens an existing run to plan on it. The folder stays as it is, its budget too: what is
	// written is dropped, and the client makes no call.
	ReadOnly bool
}

// Run is an open run folder. It is safe for concurrent use.
type Run struct {
	dir     string
	lock    *flock.Flock
	store   *store.Store
	client  *llm.Client
	caps    budget.Amount
	sources *Sources

	readOnly bool

	freezing sync.Mutex
	reporter reporter
	close    func() error
}

// Open creates a run in dir, which must be new or empty, or reopens the run that is there.
func Open(dir string, options Options) (_ *Run, err error) {
	if err := options.check(!Exists(dir)); err != nil {
		return nil, err
	}
	r := &Run{dir: filepath.Clean(dir), readOnly: options.ReadOnly, sources: new(Sources)}
	r.reporter.notes = options.fitOpenFiles(openFileLimit())
	if r.readOnly && !Exists(dir) {
		return nil, checkFormat(dir)
	}
	if r.lock, err = claimFolder(r.dir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = r.release() // it would only repeat err
		}
	}()
	resumed := Exists(r.dir)
	if path := filepath.Join(r.dir, storeDir); r.readOnly {
		r.store, err = store.OpenReadOnly(path)
	} else {
		r.store, err = store.Open(path, !resumed)
	}
	if err != nil {
		return nil, err
	}
	if err := r.restore(options, resumed); err != nil {
		return nil, err
	}
	if r.readOnly {
		r.client.Close()
	}
	if err := r.stampFormat(); err != nil { // last, so that a folder with this file has a whole store
		return nil, err
	}
	if resumed && !r.readOnly {
		r.setAsideDamagedResult()
	}
	if err := r.startReporting(resumed); err != nil {
		return nil, err
	}
	r.close = sync.OnceValue(func() error {
		r.client.Close()
		if err := r.stopReporting(); err != nil {
			_ = r.release() // it would only repeat err
			return err
		}
		return r.release()
	})
	return r, nil
}

func (o Options) check(isNew bool) error {
	if o.Concurrency < 0 {
		return fault.Misusef("concurrency must be at least 1, got %d", o.Concurrency)
	}
	if o.Budget == (budget.Amount{}) && (o.NoCalls || !isNew) {
		return nil
	}
	return o.Budget.Check()
}

// fitOpenFiles lowers the concurrency to what the limit on open files allows, and returns a note if it does.
// Were the connections to take every file, the store could not keep the replies that are being paid for.
func (o *Options) fitOpenFiles(limit int) (notes []string) {
	most := max((limit-reservedFiles)/filesPerSlot, 1)
	if o.NoCalls || cmp.Or(o.Concurrency, llm.DefaultConcurrency) <= most {
		return nil
	}
	o.Concurrency = most
	return []string{fmt.Sprintf("The concurrency is lowered to %d, to fit the limit of %d open files (ulimit -n).",
		most, limit)}
}

// restore reads the ledger and the caps, and stores the caps as options change them.
func (r *Run) restore(options Options, resumed bool) (err error) {
	var (
		stored   budget.Amount
		elapsed  time.Duration
		settings frozen
	)
	for key, into := range map[string]any{capsKey: &stored, elapsedKey: &elapsed, settingsKey: &settings} {
		if _, err := r.get(key, into); err != nil {
			return err
		}
	}
	r.reporter.kind = settings.Kind
	r.caps = stored.Sub(stored.In(options.Budget)).Add(options.Budget)
	client := llm.Options{Elapsed: elapsed, Concurrency: options.Concurrency, Format1: FirstFormat(r.dir) == 1}
	if !options.NoCalls {
		client.Caps = r.caps
	}
	if r.client, err = llm.NewClient(r.store, client); err != nil {
		return err
	}
	if resumed {
		err = r.checkWhole(elapsed)
	} else {
		err = r.put(formatKey, Format)
	}
	if err != nil {
		return err
	}
	return r.put(capsKey, r.caps)
}

// checkWhole finds the damage that Pebble cannot tell from a crash: a store that has lost its
// beginning or its end, and with it the record of money spent. A status is written only once the
// store holds all that it reports, so it must not be ahead of the store.
func (r *Run) checkWhole(elapsed time.Duration) error {
	if found, err := r.get(formatKey, new(int)); err != nil || !found {
		return cmp.Or(err, store.Damaged(r.dir, errors.New("its oldest records are gone")))
	}
	previous := &r.reporter.previous
	if readJSON(r.dir, statusFile, previous) != nil {
		*previous = Status{} // the store is what counts
	}
	if previous.Spent.Time <= elapsed && previous.Spent.Calls <= r.Spent().Calls {
		return nil
	}
	cause := fmt.Errorf("it ends before the run did, which had spent %v", previous.Spent.Amount)
	return fault.WithHint(store.Damaged(r.dir, cause), "restore the folder from a copy; or delete "+
		filepath.Join(r.dir, statusFile)+" to go on from what is left, "+
		"and pay for the lost calls again, outside the budget")
}

// Close waits for the calls in flight, makes everything durable and releases the folder.
func (r *Run) Close() error { return r.close() }

func (r *Run) release() (err error) {
	if r.client != nil {
		r.client.Close()
	}
	if r.store != nil {
		err = r.store.Close()
	}
	return errors.Join(err, r.sources.Close(), r.lock.Close())
}

// Dir returns the run's folder.
func (r *Run) Dir() string { return r.dir }

// Client returns the one path for the run's calls.
func (r *Run) Client() *llm.Client { return r.client }

// Concurrency returns the most calls that are in flight at once.
func (r *Run) Concurrency() int { return r.client.Concurrency() }

// Caps returns the run's budget.
func (r *Run) Caps() budget.Amount { return r.caps }

// Spent returns what the run has used of its budget, and the time it has been open, over all resumes.
func (r *Run) Spent() budget.Amount { return r.client.Spent() }

// Wasted returns the part of [Run.Spent] that bought no journaled result: failed attempts, and
// reservations lost to a crash.
func (r *Run) Wasted() budget.Amount { return r.spending(r.client.Accounts()).Wasted }

// Save keeps an engine's state. It does not wait for the disk: the value is durable before any
// call that starts after it is sent, and when the run closes.
func (r *Run) Save(key string, value []byte) error {
	r.store.Put(map[string][]byte{stateKeys + key: value})
	return r.store.Err()
}

// Load returns what was last saved under key.
func (r *Run) Load(key string) (value []byte, found bool, err error) {
	if err := r.store.Sync(); err != nil {
		return nil, false, err
	}
	return r.store.Get(stateKeys + key)
}

// DeletePrefix removes what was saved under the keys that start with prefix.
func (r *Run) DeletePrefix(prefix string) error {
	r.store.DeletePrefix(stateKeys + prefix)
	return r.store.Err()
}

func (r *Run) get(key string, into any) (found bool, err error) {
	data, found, err := r.store.Get(key)
	if err != nil || !found {
		return false, err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return false, store.Damaged(r.dir, fmt.Errorf("%s: %w", key, err))
	}
	return true, nil
}

// put returns once value, and everything written before it, is durable.
func (r *Run) put(key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("store %s: %w", key, err)
	}
	return r.store.Put(map[string][]byte{key: data})()
}
