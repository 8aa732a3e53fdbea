package llm

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"hone/budget"
)

// Meter sums the cost of the successful calls and counted evaluations made under a context, fresh or
// replayed from the journal alike, and each once however often it is asked for. Unlike the ledger's,
// its total does not depend on retries or crashes, so a decision based on it comes out the same
// when a run resumes. A reused call counts at what it first cost.
type Meter struct {
	outer   *Meter
	mu      sync.Mutex
	total   budget.Amount
	seen    map[keyTail]struct{}
	served  map[Role][]string
	origins []string
	usage   budget.Usage // of the replies
	order   uint64       // of the outermost meter, among all that have been started
}

// keyTail is the end of a journal key's hash: enough to tell keys apart, and small.
type keyTail [12]byte

type meterKey struct{}

// WithMeter starts a meter. What it counts also goes on the meters that ctx already has.
func WithMeter(ctx context.Context) (context.Context, *Meter) {
	meter := &Meter{outer: meterOf(ctx), seen: map[keyTail]struct{}{}, served: map[Role][]string{}}
	if meter.order = orderOf(ctx); meter.order == 0 {
		meter.order = metersStarted.Add(1)
	}
	return context.WithValue(ctx, meterKey{}, meter), meter
}

var metersStarted atomic.Uint64

// orderOf is the same for the calls of one piece of work, which share their outermost meter. It is zero with none.
func orderOf(ctx context.Context) uint64 {
	if meter := meterOf(ctx); meter != nil {
		return meter.order
	}
	return 0
}

// Total returns the cost so far.
func (m *Meter) Total() budget.Amount {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}

// Usage returns the tokens of the replies so far.
func (m *Meter) Usage() budget.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.usage
}

// Served returns the models that the replies in a role have named so far, sorted and each once.
func (m *Meter) Served(role Role) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(slices.Values(m.served[role]))
}

// Origins returns the other runs that replies were taken from so far, sorted and each once.
func (m *Meter) Origins() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(slices.Values(m.origins))
}

func noteReply(ctx context.Context, role Role, reply Reply) {
	with := func(names []string, name string) []string {
		if name == "" || slices.Contains(names, name) {
			return names
		}
		return append(names, name)
	}
	for meter := meterOf(ctx); meter != nil; meter = meter.outer {
		meter.mu.Lock()
		meter.served[role], meter.origins = with(meter.served[role], reply.Served), with(meter.origins, reply.Origin)
		meter.usage = meter.usage.Add(reply.Usage)
		meter.mu.Unlock()
	}
}

func meterOf(ctx context.Context) *Meter {
	meter, _ := ctx.Value(meterKey{}).(*Meter)
	return meter
}

func addToMeters(ctx context.Context, key string, cost budget.Amount) {
	tail := keyTail([]byte(key[len(key)-len(keyTail{}):]))
	for meter := meterOf(ctx); meter != nil; meter = meter.outer {
		meter.mu.Lock()
		if _, seen := meter.seen[tail]; !seen {
			meter.seen[tail], meter.total = struct{}{}, meter.total.Add(cost)
		}
		meter.mu.Unlock()
	}
}
