package run

import (
	"math"
	"slices"
	"sync"
	"time"

	"hone/budget"
	"hone/llm"
)

// The tuning constants of [Schedule]. All are guesses.
const (
	// costMargin is allowed on top of an item's likely dollars and tokens. One item can be far dearer than
	// its estimate, as when its answers leave the judge's prefix just too short to be cached.
	costMargin = 0.5
	// earlyMargin is the further margin on work in flight for a model that has yet to be billed.
	// It shrinks with the square root of the jobs billed.
	earlyMargin = 3
	// minBacklog is how many answers may wait in memory behind an item that is slow to finish.
	minBacklog = 2048
	// backlogPerSlot raises that for a run with many slots.
	backlogPerSlot = 8
	// batchBacklog is how many times as many may wait for batches, each of which takes hours.
	batchBacklog = 4
	// callsPerAnswer is how many waiting calls take the place of one of those answers.
	callsPerAnswer = 4
	// minOpenItems is how many items may be open however many answers they hold.
	minOpenItems = 4
)

// Fits reports whether [Schedule] would start an item of these jobs, after spent and with nothing else in flight.
// A plan uses it to say how many items a budget buys.
func Fits(caps, spent budget.Amount, jobs []*Job) bool {
	return len(jobs) == 0 || Needs(spent, jobs).Share(caps) <= 1
}

// Needs returns the least caps under which [Fits] holds.
func Needs(spent budget.Amount, jobs []*Job) budget.Amount {
	return newAdmission(budget.Amount{}, func() (all, wasted budget.Amount) { return spent, wasted }, 0).needs(jobs)
}

// admission starts an item only when there are slots to keep busy, and the budget can pay for all of it
// beside what is still owed for those in flight. It corrects the estimates by what jobs really cost.
type admission struct {
	caps   budget.Amount
	spent  func() (all, wasted budget.Amount)
	window int // the jobs that it takes to keep every slot busy

	mu      sync.Mutex
	changed sync.Cond
	open    int // jobs admitted and not finished
	waiting int // of those, the jobs that wait for an earlier batch of their item
	costs   map[jobKind]*jobCosts
	longest time.Duration // that one of the latest items took
	closed  bool

	models   []*llm.Model
	headroom float64 // the share of the dollars that their batches need
}

type jobKind struct {
	model *llm.Model
	use   string
}

// jobCosts compares what the finished jobs of one kind were estimated at with what they cost.
type jobCosts struct {
	jobs              int
	estimated, billed budget.Amount
	owed              budget.Amount // the estimates of the open jobs
}

// likely corrects an estimate, and adds a margin to the units that are not counted exactly.
func (c *jobCosts) likely(estimate budget.Amount, margin float64) budget.Amount {
	estimate.USD = (1 + margin) * corrected(estimate.USD, c.billed.USD, c.estimated.USD)
	estimate.Tokens = int64((1 + margin) * corrected(estimate.Tokens, c.billed.Tokens, c.estimated.Tokens))
	estimate.Calls = int64(math.Ceil(corrected(estimate.Calls, c.billed.Calls, c.estimated.Calls)))
	return estimate
}

func corrected[N int64 | float64](value, billed, estimated N) float64 {
	if estimated == 0 {
		return float64(value)
	}
	return float64(value) * float64(billed) / float64(estimated)
}

func newAdmission(caps budget.Amount, spent func() (all, wasted budget.Amount), slots int) *admission {
	a := &admission{caps: caps, spent: spent, window: slots + slots/2 + 1, costs: map[jobKind]*jobCosts{}}
	a.changed.L = &a.mu
	return a
}

func (a *admission) costsOf(job *Job) *jobCosts {
	kind := jobKind{job.Model, job.Use}
	if a.costs[kind] == nil {
		a.costs[kind] = new(jobCosts)
		if !slices.Contains(a.models, job.Model) {
			a.models = append(a.models, job.Model)
			a.headroom = llm.BatchHeadroom(a.models...)
		}
	}
	return a.costs[kind]
}

// admit waits until an item's jobs may start, and reports whether they ever may.
// Only the fresh ones must fit in the budget: the others were admitted before the run was resumed.
func (a *admission) admit(jobs, fresh []*Job) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for !a.closed && (a.open-a.waiting >= a.window && !batched(jobs) || !a.fits(fresh)) {
		if a.open == 0 {
			return false
		}
		a.changed.Wait()
	}
	if a.closed {
		return false
	}
	a.open += len(jobs)
	for _, job := range jobs {
		c := a.costsOf(job)
		c.owed = c.owed.Add(job.Estimate)
	}
	return true
}

// batched reports whether any of the jobs waits for a batch, and so needs no slot.
func batched(jobs []*Job) bool {
	return slices.ContainsFunc(jobs, func(job *Job) bool { return job.Model.Batched() })
}

func (a *admission) fits(jobs []*Job) bool { return len(jobs) == 0 || a.needs(jobs).Share(a.caps) <= 1 }

// needs returns what the run may have spent by the time that these jobs and those in flight are done.
func (a *admission) needs(jobs []*Job) budget.Amount {
	need := budget.Amount{Time: a.longest}
	for _, c := range a.costs {
		need = need.Add(c.likely(c.owed, costMargin+earlyMargin/math.Sqrt(float64(1+c.jobs))))
	}
	estimates := map[*jobCosts]budget.Amount{}
	var reserve budget.Amount // the last call is made only if its worst case still fits
	for _, job := range jobs {
		c := a.costsOf(job)
		estimates[c] = estimates[c].Add(job.Estimate)
		if job.Model != nil {
			input := c.likely(job.Estimate, 0).Scale(llm.BytesPerToken / float64(max(job.Estimate.Calls, 1)))
			worst := input.Add(job.Model.WorstCase(llm.Request{}))
			reserve.USD, reserve.Tokens = max(reserve.USD, worst.USD), max(reserve.Tokens, worst.Tokens)
		}
	}
	for c, estimate := range estimates {
		need = need.Add(c.likely(estimate, costMargin))
	}
	// Failed attempts will go on taking their share.
	// Counting the need on both sides keeps an early one from looming large.
	spent, wasted := a.spent()
	failures := jobCosts{billed: spent.Add(need), estimated: spent.Add(need).Sub(wasted)}
	need = spent.Add(failures.likely(need, 0)).Add(reserve)
	need.USD /= 1 - a.headroom
	return need
}

// finish releases what was set aside for a job, and learns from its cost unless that is nil.
func (a *admission) finish(job *Job, cost *budget.Amount) {
	a.update(func() {
		c := a.costsOf(job)
		a.open, c.owed = a.open-1, c.owed.Sub(job.Estimate)
		if cost != nil {
			c.jobs, c.estimated, c.billed = c.jobs+1, c.estimated.Add(job.Estimate), c.billed.Add(*cost)
		}
	})
}

// whileWaiting runs do, during which so many admitted jobs cannot use a slot.
func (a *admission) whileWaiting(jobs int, do func() error) error {
	a.update(func() { a.waiting += jobs })
	defer a.update(func() { a.waiting -= jobs })
	return do()
}

// took records how long an item took, which a cap on time must leave room for.
func (a *admission) took(d time.Duration) {
	a.update(func() { a.longest = max(d, a.longest-a.longest/8) })
}

// close admits nothing more.
func (a *admission) close() { a.update(func() { a.closed = true }) }

func (a *admission) update(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	a.changed.Broadcast()
}
