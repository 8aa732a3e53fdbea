package strategies

import (
	"math"
	"sync"
	"time"

	"hone/budget"
	"hone/llm"
)

const (
	// margin is allowed on top of an example's likely dollars and tokens. One example can be far dearer than
	// its estimate, as when its answers leave the judge's prefix just too short to be cached.
	margin = 0.5
	// doubt is the further margin on work in flight for a model that has yet to be billed. It fades with each job.
	doubt = 3
)

// gate starts an example only when there are slots to keep busy, and the budget can pay for all of it
// beside what is still owed for those in flight. It corrects the estimates by what jobs really cost.
type gate struct {
	caps   budget.Amount
	spent  func() (all, wasted budget.Amount)
	window int // the jobs that it takes to keep every slot busy

	mu       sync.Mutex
	changed  sync.Cond
	open     int // jobs admitted and not finished
	waiting  int // of those, the grades whose answers are not all in
	accounts map[payee]*account
	longest  time.Duration // that one of the latest examples took
	closed   bool
}

type payee struct {
	model *llm.Model
	judge int
}

// account compares what a payee's finished jobs were estimated at with what they cost.
type account struct {
	jobs              int
	estimated, billed budget.Amount
	owed              budget.Amount // the estimates of its open jobs
}

// likely corrects an estimate, and adds a margin to the units that are not counted exactly.
func (a *account) likely(estimate budget.Amount, margin float64) budget.Amount {
	correct := func(value, billed, estimated float64) float64 {
		if estimated == 0 {
			return value
		}
		return value * billed / estimated
	}
	estimate.USD = (1 + margin) * correct(estimate.USD, a.billed.USD, a.estimated.USD)
	estimate.Tokens = int64((1 + margin) * correct(float64(estimate.Tokens), float64(a.billed.Tokens), float64(a.estimated.Tokens)))
	estimate.Calls = int64(math.Ceil(correct(float64(estimate.Calls), float64(a.billed.Calls), float64(a.estimated.Calls))))
	return estimate
}

func newGate(caps budget.Amount, spent func() (all, wasted budget.Amount), slots int) *gate {
	g := &gate{caps: caps, spent: spent, window: slots + slots/2 + 1, accounts: map[payee]*account{}}
	g.changed.L = &g.mu
	return g
}

func (g *gate) account(j job) *account {
	key := payee{j.model, j.judge}
	if g.accounts[key] == nil {
		g.accounts[key] = new(account)
	}
	return g.accounts[key]
}

// admit waits until an example's jobs may start, and reports whether they ever may.
// Only the fresh ones must fit in the budget: the others were admitted before the run was resumed.
func (g *gate) admit(jobs, fresh []job) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for !g.closed && (g.open-g.waiting >= g.window || !g.fits(fresh)) {
		if g.open == 0 {
			return false
		}
		g.changed.Wait()
	}
	if g.closed {
		return false
	}
	g.open += len(jobs)
	for _, j := range jobs {
		a := g.account(j)
		a.owed = a.owed.Add(j.estimate)
	}
	return true
}

func (g *gate) fits(jobs []job) bool {
	if len(jobs) == 0 {
		return true
	}
	need := budget.Amount{Time: g.longest}
	for _, a := range g.accounts {
		need = need.Add(a.likely(a.owed, margin+doubt/math.Sqrt(float64(1+a.jobs))))
	}
	estimates := map[*account]budget.Amount{}
	var reserve budget.Amount // the last call is made only if its worst case still fits
	for _, j := range jobs {
		a := g.account(j)
		estimates[a] = estimates[a].Add(j.estimate)
		if j.model != nil {
			worst := a.likely(j.estimate, 0).Scale(llm.BytesPerToken / float64(max(j.estimate.Calls, 1))).Add(j.model.WorstCase(llm.Request{}))
			reserve.USD, reserve.Tokens = max(reserve.USD, worst.USD), max(reserve.Tokens, worst.Tokens)
		}
	}
	for a, estimate := range estimates {
		need = need.Add(a.likely(estimate, margin))
	}
	// Failed attempts will go on taking their share. Counting the need on both sides keeps an early one from looming large.
	spent, wasted := g.spent()
	faults := account{billed: spent.Add(need), estimated: spent.Add(need).Sub(wasted)}
	return spent.Add(faults.likely(need, 0)).Add(reserve).Share(g.caps) <= 1
}

// finish takes a job off the books. Its cost is nil when it says nothing of what such jobs cost.
func (g *gate) finish(j job, cost *budget.Amount) {
	g.update(func() {
		a := g.account(j)
		g.open, a.owed = g.open-1, a.owed.Sub(j.estimate)
		if cost != nil {
			a.jobs, a.estimated, a.billed = a.jobs+1, a.estimated.Add(j.estimate), a.billed.Add(*cost)
		}
	})
}

// whileWaiting runs do, during which some admitted jobs cannot use a slot.
func (g *gate) whileWaiting(jobs int, do func()) {
	g.update(func() { g.waiting += jobs })
	defer g.update(func() { g.waiting -= jobs })
	do()
}

// took records how long an example took, which a cap on time must leave room for.
func (g *gate) took(d time.Duration) {
	g.update(func() { g.longest = max(d, g.longest-g.longest/8) })
}

// close admits nothing more.
func (g *gate) close() { g.update(func() { g.closed = true }) }

func (g *gate) update(change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	change()
	g.changed.Broadcast()
}
