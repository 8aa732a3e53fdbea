package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"hone/budget"
	"hone/internal/fault"
)

// create journals the intent, and buys the batch. Stopping the run does not cut it short.
func (q *Queue) create(f *flight, requests [][]byte) error {
	ctx, cancel := context.WithTimeout(context.Background(), transferTimeout)
	defer cancel()
	if err := q.save(f); err != nil {
		return err
	}
	if err := cmp.Or(f.lane.model.Service.Upload(ctx, &f.Job, requests), q.Running.Err()); err != nil {
		return err
	}
	f.Sent = time.Now()
	if err := q.save(f); err != nil {
		f.Sent = time.Time{}
		return err
	}
	return f.lane.model.Service.Create(ctx, &f.Job, requests)
}

func (q *Queue) save(f *flight) error {
	entry, err := f.entry()
	if err != nil {
		return err
	}
	return q.Journal.Put(entry)()
}

func (b Batch) entry() (map[string][]byte, error) {
	data, err := json.Marshal(b)
	return map[string][]byte{batchKeys + b.Token: data}, err
}

// follow sees a batch through from wherever it stands. Its create failed with refusal, if that is known.
func (q *Queue) follow(f *flight, refusal error) {
	defer close(f.ended)
	if !f.Booked {
		var results []Result
		var err error
		if results, refusal, err = q.collect(f, refusal); err == nil {
			err = q.book(f, results)
		}
		if err != nil {
			q.abandon(f, err)
			return
		}
	}
	// A failure leaves the batch in the journal, for the next process to delete.
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	err := f.lane.model.Service.Delete(ctx, &f.Job)
	for tries := 1; err != nil && tries < finalTries && sleep(q.open, backoff(tries)) == nil; tries++ {
		err = f.lane.model.Service.Delete(ctx, &f.Job)
	}
	if err == nil {
		err = q.Journal.Put(map[string][]byte{batchKeys + f.Token: nil})()
	}
	q.end(f, refusal, err == nil)
}

// collect returns the result of each line, and why the batch did not run if it was turned down.
func (q *Queue) collect(f *flight, refusal error) (results []Result, _, err error) {
	results = make([]Result, f.Size)
	if f.ID == "" && !f.Sent.IsZero() && reasonOf(refusal) == Unknown {
		if err = q.find(f); err == nil && f.ID == "" && time.Since(f.Sent) > retention {
			f.markLost(results, f.Size)
		}
	}
	if err == nil && f.ID != "" {
		refusal = nil
		var progress Progress
		if progress, err = q.awaitEnd(f); err == nil {
			err = q.read(f, results)
		}
		f.markLost(results, progress.Succeeded)
		if progress.Failure != nil && !slices.ContainsFunc(results, func(r Result) bool { return r.Status != 0 }) {
			refusal = progress.Failure
		}
	}
	if IsNotFound(err) && q.cancelling.Err() != nil { // the user has given it up
		f.markLost(results, f.Size)
		refusal, err = nil, nil
	}
	return results, refusal, err
}

// find looks for a batch whose create got no answer, until it is sure that there is none.
func (q *Queue) find(f *flight) error {
	over := f.Sent.Add(createTime + createTimePerMB*time.Duration(f.Bytes>>20))
	for {
		sure := time.Now().After(over)
		err := q.insist(f, transferTimeout, func(ctx context.Context) error {
			if err := f.lane.model.Service.Find(ctx, &f.Job); !errors.Is(err, ErrUndecided) {
				return err
			}
			sure = false
			return nil
		})
		if err != nil || f.ID != "" || sure {
			return err
		}
		if err := sleep(q.open, pollInterval(f.Sent)); err != nil {
			return err
		}
	}
}

func pollInterval(since time.Time) time.Duration {
	return min(max(time.Since(since)/pollsPerAge, shortestPoll), longestPoll)
}

// awaitEnd journals the batch's ID, and polls until it has ended. It cancels the batch when that is asked for.
func (q *Queue) awaitEnd(f *flight) (progress Progress, err error) {
	if err := q.save(f); err != nil {
		return progress, err
	}
	service, since, cancelling := f.lane.model.Service, f.Sent, q.cancelling.Done()
	for {
		err = q.insist(f, transferTimeout, func(ctx context.Context) (err error) {
			progress, err = service.Poll(ctx, &f.Job)
			return err
		})
		if err != nil || progress.Ended {
			return progress, err
		}
		select {
		case <-time.After(pollInterval(since)):
		case <-q.open.Done():
			return progress, q.open.Err()
		case <-cancelling:
			cancelling, since = nil, time.Now()
			// A server refuses to cancel a batch that is ending anyway, which the next poll shows.
			err = q.insist(f, requestTimeout, func(ctx context.Context) error { return service.Cancel(ctx, &f.Job) })
			if err != nil && !IsFinal(err) {
				return progress, err
			}
		}
	}
}

func (q *Queue) read(f *flight, results []Result) error {
	return q.insist(f, transferTimeout, func(ctx context.Context) error {
		return f.lane.model.Service.Results(ctx, &f.Job, func(id string, result Result) {
			if i, ours := f.LineNumber(id); ours && results[i].Status != http.StatusOK {
				results[i] = result
			}
		})
	})
}

// markLost accounts for the successes that the provider counts and has not returned. It takes the dearest lines.
func (b *Batch) markLost(results []Result, succeeded int) {
	var unknown []int
	for i, result := range results {
		switch result.Status {
		case 0:
			unknown = append(unknown, i)
		case http.StatusOK:
			succeeded--
		}
	}
	slices.SortFunc(unknown, func(i, j int) int {
		return cmp.Compare(b.Lines[j].Worst.Cost.Share(b.Worst), b.Lines[i].Worst.Cost.Share(b.Worst))
	})
	for _, i := range unknown[:min(max(succeeded, 0), len(unknown))] {
		results[i].Lost = true
	}
}

// insist repeats a request that buys nothing until it succeeds, or it is clear that the user must act.
func (q *Queue) insist(f *flight, timeout time.Duration, request func(context.Context) error) error {
	began := time.Now()
	for tries := 1; ; tries++ {
		ctx, cancel := context.WithTimeout(q.open, timeout)
		err := request(ctx)
		cancel()
		if err == nil {
			return nil
		}
		if IsFinal(err) && tries >= finalTries || tries >= finalTries && time.Since(began) > patience {
			return fault.WithHint(fmt.Errorf("batch %s of %s: %w", cmp.Or(f.ID, f.Token), f.Model, err),
				"check the provider's status, and that the key and the address are those that sent the batch; "+
					"if the provider no longer has it, hone cancel gives it up at its worst case")
		}
		if err := sleep(q.open, retryAfter(err)+backoff(tries)); err != nil {
			return err
		}
	}
}

func (q *Queue) book(f *flight, results []Result) error {
	booked := f.Batch
	booked.Lines, booked.Booked = nil, true
	entry, err := booked.entry()
	if err != nil {
		return err
	}
	return f.lane.model.Book(&f.Batch, results, entry)
}

// abandon leaves a batch to a later process, with its worst case still held.
func (q *Queue) abandon(f *flight, err error) {
	if q.open.Err() == nil {
		q.Stop(err)
		err = cmp.Or(context.Cause(q.Running), err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	f.err = err
	for _, w := range f.waiters {
		q.release(w, err)
	}
}

// end lets the calls of a booked batch go on. Those of one that was turned down wait for another.
func (q *Queue) end(f *flight, refusal error, deleted bool) {
	defer q.wake()
	q.mu.Lock()
	defer q.mu.Unlock()
	l := f.lane
	if l.bytes, f.held = l.bytes-f.Bytes, (budget.Amount{}); deleted {
		delete(q.flights, f)
	}
	for _, line := range f.Lines {
		delete(q.byKey, string(line.Key))
	}
	if refusal != nil {
		q.turnedDown(f, refusal)
	} else if f.ID != "" && !f.Booked {
		l.worked, l.refusals, l.returned, l.mostBytes = true, 0, l.returned+f.Size, l.mostBytes+l.mostBytes/8
		q.depth = max(q.depth, f.depth)
	}
	for _, w := range f.waiters {
		if refusal != nil && w.Key != "" && !w.left && q.Running.Err() == nil {
			l.waiting[w.Key] = w
		} else {
			q.release(w, nil)
		}
	}
	f.Lines, f.waiters = nil, nil
}

// turnedDown decides how a lane goes on after a batch that did not run.
func (q *Queue) turnedDown(f *flight, refusal error) {
	l := f.lane
	if l.refusals++; l.refusals == 1 || l.bytes > 0 { // a queue that is full of the run's own batches will clear
		l.refusedSince = time.Now()
	}
	switch {
	case IsFinal(refusal) && !l.worked:
		l.unavailable = true
		l.model.Unavailable(refusal)
		return
	case IsFinal(refusal), time.Since(l.refusedSince) > patience:
		q.Stop(fault.WithHint(fmt.Errorf("the provider takes no batch for %s: %w", f.Model, refusal),
			"check the account's credit, and its limits on batches"))
		return
	case reasonOf(refusal) == QueueFull:
		l.mostBytes = max(l.bytes, (l.bytes+f.Bytes)/2, 1)
	}
	q.holdOff(l, retryAfter(refusal)+backoff(l.refusals))
}

// holdOff has a lane send nothing for a while.
func (q *Queue) holdOff(l *lane, wait time.Duration) {
	l.notBefore = time.Now().Add(wait)
	time.AfterFunc(wait, q.wake)
}

func retryAfter(err error) time.Duration {
	if stated, is := errors.AsType[*Error](err); is {
		return stated.RetryAfter
	}
	return 0
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
