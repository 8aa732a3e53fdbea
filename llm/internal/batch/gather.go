package batch

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"time"

	"hone/budget"
)

// gather sends the waiting calls each time that nothing more is about to join them.
func (q *Queue) gather() {
	for {
		select {
		case <-q.changed:
		case <-q.Running.Done():
			return
		}
		if !q.awaitQuiet() {
			return
		}
		q.mu.Lock()
		lanes := slices.Collect(maps.Values(q.lanes))
		q.mu.Unlock()
		if q.releaseStragglers(lanes) {
			q.wake() // the calls that follow from theirs can then join the others
			continue
		}
		for _, l := range lanes {
			q.dispatch(l)
		}
	}
}

func (q *Queue) awaitQuiet() (running bool) {
	for began := time.Now(); time.Since(began) < longestGather; {
		if sleep(q.Running, quietTime) != nil {
			return false
		}
		select {
		case <-q.changed:
		default:
			if q.Active() <= q.Status().Blocked {
				return true
			}
		}
	}
	return true
}

// releaseStragglers lets the few calls that a batch has failed go alone, and reports whether there were any.
func (q *Queue) releaseStragglers(lanes []*lane) (released bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, l := range lanes {
		alone := slices.Collect(maps.Values(l.waiting))
		if !l.unavailable {
			if alone = slices.DeleteFunc(alone, func(w *waiter) bool { return !w.Retry }); l.manyRetries(len(alone)) {
				continue
			}
		}
		q.sendAlone(l, alone)
		released = released || len(alone) > 0
	}
	return released
}

func (l *lane) manyRetries(n int) bool { return (n-1)*fewRetries >= max(l.returned, 1) }

func (q *Queue) sendAlone(l *lane, waiters []*waiter) {
	for _, w := range waiters {
		if l.waiting[w.Key] == w {
			delete(l.waiting, w.Key)
			q.release(w, ErrAlone)
		}
	}
}

// A candidate is a waiting call with what it would take of a batch.
type candidate struct {
	*waiter
	costs   Costs
	request []byte
}

// dispatch sends as many of a lane's calls as the budget and the provider allow.
func (q *Queue) dispatch(l *lane) {
	q.mu.Lock()
	waiting := slices.Collect(maps.Values(l.waiting))
	q.mu.Unlock()
	slices.SortFunc(waiting, func(a, b *waiter) int { return cmp.Compare(a.Order, b.Order) })
	all := make([]candidate, len(waiting))
	for i, w := range waiting {
		all[i] = candidate{waiter: w, costs: w.Costs()}
	}

	n, likely := q.affordable(all, func(c Costs) budget.Amount { return c.Worst.Cost })
	if n < len(all) && likely.Share(q.Ledger.Caps()) < LeastShare {
		if q.Status().Running == 0 {
			q.finishAlone(l, all, waiting)
		}
		return
	}
	for rest := all[:n]; len(rest) > 0 && q.Running.Err() == nil; {
		taken := q.encode(l, rest)
		if taken == 0 {
			return
		}
		q.launch(l, rest[:taken])
		clear(rest[:taken]) // lest every batch's requests stay in memory
		rest = rest[taken:]
	}
}

// affordable returns how many of the first calls fit in the budget at this cost, and what they are likely to take.
func (q *Queue) affordable(all []candidate, cost func(Costs) budget.Amount) (n int, likely budget.Amount) {
	var sum budget.Amount
	for _, c := range all {
		if sum = sum.Add(cost(c.costs)); !q.Ledger.Fits(sum) {
			break
		}
		n, likely = n+1, likely.Add(c.costs.Likely)
	}
	return n, likely
}

// finishAlone spends the last of the budget on ordinary calls, each of which holds its worst case only for a
// moment. They go half of the money at a time, so that it buys whole pieces of work and not a part of each.
func (q *Queue) finishAlone(l *lane, all []candidate, waiting []*waiter) {
	n, _ := q.affordable(all, func(c Costs) budget.Amount { return c.Alone.Scale(2) })
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sendAlone(l, waiting[:cmp.Or(n, len(waiting))])
	q.wake()
}

// encode fills in the requests of as many of the first calls as make one batch now, and returns their number.
func (q *Queue) encode(l *lane, calls []candidate) (taken int) {
	q.mu.Lock()
	room, idle, wait := mostBytes, l.bytes == 0, l.unavailable || time.Now().Before(l.notBefore)
	if l.mostBytes > 0 {
		room = min(room, l.mostBytes-l.bytes)
	}
	q.mu.Unlock()
	if wait {
		return 0
	}
	for i := range calls[:min(len(calls), mostLines)] {
		request, err := calls[i].Encode()
		if err != nil || len(request) > mostBytes { // an ordinary call will show what is wrong
			q.mu.Lock()
			q.sendAlone(l, []*waiter{calls[i].waiter})
			q.mu.Unlock()
			continue
		}
		if room -= len(request); room < 0 && (i > 0 || !idle) {
			return i
		}
		calls[i].request = request
	}
	return min(len(calls), mostLines)
}

// launch makes a batch of those of the calls that still wait, and returns once it is created or has failed to be.
func (q *Queue) launch(l *lane, calls []candidate) {
	f := &flight{lane: l}
	f.Token, f.Model, f.Role, f.Rate = "hone-"+strings.ToLower(rand.Text()), l.model.Name, l.role, l.model.Rate
	var requests [][]byte
	q.mu.Lock()
	for _, c := range calls {
		if l.waiting[c.Key] == c.waiter {
			c.costs.Key = []byte(c.Key)
			f.Lines, f.waiters = append(f.Lines, c.costs.Line), append(f.waiters, c.waiter)
			f.Worst, f.Bytes = f.Worst.Add(c.costs.Worst.Cost), f.Bytes+len(c.request)
			requests = append(requests, c.request)
		}
	}
	if f.Size = len(requests); f.Size == 0 || !q.Ledger.TryReserve(f.Worst) { // an ordinary call may have come first
		q.mu.Unlock()
		q.wake()
		return
	}
	for _, w := range f.waiters {
		delete(l.waiting, w.Key)
	}
	l.bytes, l.returned = l.bytes+f.Bytes, 0
	q.add(f)
	q.mu.Unlock()

	err := q.create(f, requests)
	if err != nil {
		q.mu.Lock()
		q.holdOff(l, createTime) // by when it is known what to make of that
		q.mu.Unlock()
	}
	q.workers.Go(func() { q.follow(f, err) })
}
