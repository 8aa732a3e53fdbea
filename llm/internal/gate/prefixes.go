package gate

import (
	"context"
	"sync"
	"time"
)

const (
	cacheLife    = 5 * time.Minute // the shortest time for which providers keep a prefix
	warmPrefixes = 8192            // the gate remembers at least this many, and at most twice as many
)

// Prefixes lets the first request with a cacheable prefix go alone. Providers serve a prefix from
// their cache only once a reply has begun, so requests sent together would each pay in full.
type Prefixes struct {
	mu          sync.Mutex
	warming     map[string]chan struct{} // closed when the first request has finished
	warm, older map[string]time.Time     // when each was last used
}

// Enter waits until each prefix is cached or is this request's to cache. Prefixes come shortest
// first, so two requests never wait for each other. The caller calls leave when its attempt is over.
func (g *Prefixes) Enter(ctx context.Context, prefixes []string) (leave func(cached bool), err error) {
	var mine []string
	leave = func(cached bool) { g.leave(prefixes, mine, cached) }
	for _, prefix := range prefixes {
		for {
			warming, first := g.claim(prefix)
			if first {
				mine = append(mine, prefix)
			}
			if warming == nil {
				break
			}
			select {
			case <-warming:
			case <-ctx.Done():
				leave(false)
				return nil, ctx.Err()
			}
		}
	}
	return leave, nil
}

// claim returns what to wait for, if another request is first with the prefix.
func (g *Prefixes) claim(prefix string) (warming chan struct{}, first bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.warm[prefix]) < cacheLife || time.Since(g.older[prefix]) < cacheLife {
		return nil, false
	}
	if warming := g.warming[prefix]; warming != nil {
		return warming, false
	}
	if g.warming == nil {
		g.warming = map[string]chan struct{}{}
	}
	g.warming[prefix] = make(chan struct{})
	return nil, true
}

func (g *Prefixes) leave(prefixes, mine []string, cached bool) {
	if len(prefixes) == 0 {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if cached {
		if g.warm == nil || len(g.warm) >= warmPrefixes {
			g.warm, g.older = map[string]time.Time{}, g.warm
		}
		for _, prefix := range prefixes {
			g.warm[prefix] = time.Now()
		}
	}
	for _, prefix := range mine {
		close(g.warming[prefix])
		delete(g.warming, prefix)
	}
}
