package run

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"hone/budget"
	"hone/llm"
)

const (
	statusInterval = 500 * time.Millisecond
	rateSamples    = 10 // the call rate is measured over this many intervals
)

// Activity is what an engine is doing.
type Activity struct {
	Stage string `json:"stage"`
	Best  string `json:"best,omitempty"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// Status is the state of a run at one moment.
type Status struct {
	Summary
	Live    bool      `json:"live"`             // a process has the run open
	Killed  bool      `json:"killed,omitempty"` // the last one died without closing it
	PID     int       `json:"pid"`
	Updated time.Time `json:"updated"`
	// Progress is the largest share spent of any cap, from 0 to 1.
	Progress       float64     `json:"progress"`
	Activity       Activity    `json:"activity"`
	Traffic        llm.Traffic `json:"traffic"`
	CallsPerSecond float64     `json:"calls_per_second"`
	Restored       *Restored   `json:"restored,omitempty"` // nil unless the run was resumed
	// Notes is what the user should know while the run goes on, in whole sentences.
	Notes []string `json:"notes,omitempty"`
}

// Restored is what a resume found in the folder.
type Restored struct {
	Calls int64         `json:"calls"` // finished calls, none of which is paid for again
	Spent budget.Amount `json:"spent"`
	// Lost is the part of Spent charged for calls that were in flight when the last process died.
	Lost budget.Amount `json:"lost,omitzero"`
}

// reporter keeps status.json current.
type reporter struct {
	restored *Restored
	notes    []string // the run's own
	previous Status   // as the last process left it
	quit     chan struct{}
	ticking  sync.WaitGroup
	writing  sync.Mutex // keeps an older status from replacing a newer one
	finished bool       // guarded by writing

	mu        sync.Mutex
	kind      string
	stopped   Stop
	published bool
	activity  Activity
	samples   []sample
}

type sample struct {
	at       time.Time
	answered int64
}

func (p *reporter) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// Announce says what the engine is doing, for the status and the live view.
func (r *Run) Announce(a Activity) { r.reporter.update(func() { r.reporter.activity = a }) }

// Status returns the state of the run now.
func (r *Run) Status() Status {
	p := &r.reporter
	status := Status{
		Summary: r.Summarize(Running), Live: true, PID: os.Getpid(), Updated: time.Now(),
		Traffic: r.client.Traffic(), Restored: p.restored, Notes: slices.Concat(p.notes, r.client.Notes()),
	}
	status.Progress = min(status.Spent.Share(r.caps), 1)
	p.update(func() {
		status.Stopped, status.Activity = p.stopped, p.activity
		if elapsed := status.Updated.Sub(p.samples[0].at); elapsed > 0 {
			status.CallsPerSecond = float64(status.Traffic.Answered-p.samples[0].answered) / elapsed.Seconds()
		}
	})
	return status
}

// ReadStatus returns the state of the run in dir without opening it, so it works while the run is live.
func ReadStatus(dir string) (Status, error) {
	if err := checkFormat(dir); err != nil {
		return Status{}, err
	}
	// The lock is tested on both sides of the read, lest a process that starts or ends just then look killed.
	live := inUse(dir)
	var status Status
	if err := readJSON(dir, statusFile, &status); errors.Is(err, fs.ErrNotExist) {
		status.Live = true // the run is being created, or its process died doing that
	} else if err != nil {
		return Status{}, withRepairHint(err, dir)
	}
	if status.Live && !live && !inUse(dir) {
		status.Killed = status.Stopped == Running
		status.end()
	}
	return status, nil
}

// end makes s the status of a run that no process has open.
func (s *Status) end() {
	s.Live, s.Stopped, s.CallsPerSecond = false, cmp.Or(s.Stopped, Interrupted), 0
	s.Traffic.InFlight, s.Traffic.Waiting, s.Traffic.Down = 0, 0, nil
}

func (r *Run) startReporting(resumed bool) error {
	p := &r.reporter
	p.samples, p.quit = []sample{{at: time.Now()}}, make(chan struct{})
	if resumed {
		spent := r.spending(r.client.Accounts())
		p.restored = &Restored{Calls: spent.Calls - spent.Wasted.Calls, Spent: spent.Amount, Lost: r.client.Lost()}
	}
	if err := r.report(true); err != nil {
		return err
	}
	p.ticking.Go(func() {
		ticker := time.NewTicker(statusInterval)
		defer ticker.Stop()
		for {
			select {
			case <-p.quit:
				return
			case now := <-ticker.C:
				latest := sample{now, r.client.Traffic().Answered}
				p.update(func() { p.samples = append(p.samples[max(len(p.samples)-rateSamples+1, 0):], latest) })
				_ = r.report(true) // the next tick tries again, and a failed store stops the calls itself
			}
		}
	})
	return nil
}

func (r *Run) stopReporting() error {
	close(r.reporter.quit)
	r.reporter.ticking.Wait()
	return r.report(false)
}

// report stores the time used so far, and then rewrites status.json.
func (r *Run) report(live bool) error {
	p := &r.reporter
	p.writing.Lock()
	defer p.writing.Unlock()
	if p.finished {
		return nil
	}
	status := r.Status()
	if p.finished = !live; p.finished {
		p.update(func() {
			if !p.published && status.Traffic.Answered+status.Traffic.Errors == 0 && p.previous.Stopped != Running {
				// This process changed nothing.
				status.Stopped, status.Activity = p.previous.Stopped, p.previous.Activity
			}
		})
		status.end()
	}
	if err := r.put(elapsedKey, status.Spent.Time); err != nil {
		return err
	}
	return r.writeJSON(statusFile, status)
}
