package llm

import (
	"context"
	"sync"

	"hone/budget"
)

// Tab sums the cost of the successful calls and counted evaluations made under a context, fresh or
// replayed from the journal alike, and each once however often it is asked for. Unlike the ledger's,
// its total does not depend on retries or crashes, so a decision based on it comes out the same
// when a run resumes.
type Tab struct {
	outer *Tab
	mu    sync.Mutex
	total budget.Amount
	seen  map[keyTail]struct{}
}

// keyTail is the end of a journal key's hash: enough to tell keys apart, and small.
type keyTail [12]byte

type tabKey struct{}

// WithTab opens a tab. What is put on it also goes on the tabs that ctx already has.
func WithTab(ctx context.Context) (context.Context, *Tab) {
	tab := &Tab{outer: tabOf(ctx), seen: map[keyTail]struct{}{}}
	return context.WithValue(ctx, tabKey{}, tab), tab
}

// Total returns the cost so far.
func (t *Tab) Total() budget.Amount {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.total
}

func tabOf(ctx context.Context) *Tab {
	tab, _ := ctx.Value(tabKey{}).(*Tab)
	return tab
}

func addToTabs(ctx context.Context, key string, cost budget.Amount) {
	tail := keyTail([]byte(key[len(key)-len(keyTail{}):]))
	for tab := tabOf(ctx); tab != nil; tab = tab.outer {
		tab.mu.Lock()
		if _, seen := tab.seen[tail]; !seen {
			tab.seen[tail], tab.total = struct{}{}, tab.total.Add(cost)
		}
		tab.mu.Unlock()
	}
}
