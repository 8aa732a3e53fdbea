package llm

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"hone/budget"
)

// reusedKey is the journal's key for the totals of [Client.Reused].
const reusedKey = "reused"

// Source is the journal of another run, whose finished calls a [Client] may take.
type Source struct {
	Run string // its name, which each reply from it keeps as [Reply.Origin]
	Get func(key string) (value []byte, found bool, err error)
}

// Reused is what a run has taken from the run that bought it.
type Reused struct {
	Run   string        `json:"run"`
	Saved budget.Amount `json:"saved"` // what the calls cost there
}

type reuse struct {
	mu      sync.Mutex // also orders the writes, so that the newest total is written last
	sources []Source
	saved   map[string]budget.Amount // by origin
	only    bool                     // a call that no source has fails
}

// Reuse has the client look for each new call in the sources, in order, before it buys one.
//
// A call is taken only for the very same request to the same model, with the same [Request.Repeat], so one reply never
// serves as two repeats. No reply of an application is taken, nor one that names another model than the client's own
// replies do.
func (c *Client) Reuse(sources []Source) {
	c.reuse.mu.Lock()
	defer c.reuse.mu.Unlock()
	c.reuse.sources = sources
}

// Reused returns what the run has taken from other runs, over all resumes, sorted by their names.
func (c *Client) Reused() (all []Reused) {
	c.reuse.mu.Lock()
	defer c.reuse.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(c.reuse.saved)) {
		all = append(all, Reused{name, c.reuse.saved[name]})
	}
	return all
}

// NewPreview returns a client that shows which calls would be reused. It keeps nothing and buys nothing: any other call
// fails with [budget.ErrExhausted]. It knows what like, which may be nil, has learned about the models.
func NewPreview(sources []Source, like *Client) (*Client, error) {
	c, err := NewClient(emptyJournal{}, Options{Caps: budget.Amount{Evaluations: math.MaxInt32}})
	if err != nil {
		return nil, err
	}
	if c.reuse.sources, c.reuse.only = sources, true; like != nil {
		c.traits, c.format1 = like.traits, like.format1
	}
	return c, nil
}

type emptyJournal struct{}

func (emptyJournal) Get(string) ([]byte, bool, error)       { return nil, false, nil }
func (emptyJournal) List(string) (map[string][]byte, error) { return nil, nil }
func (emptyJournal) Put(map[string][]byte) func() error     { return func() error { return nil } }

type reuseFilterKey struct{}

// LimitReuse returns a context whose calls take from other runs only the replies that allow accepts. Nil accepts none.
func LimitReuse(ctx context.Context, allow func(Role, Reply) bool) context.Context {
	return context.WithValue(ctx, reuseFilterKey{}, allow)
}

// reuseOr returns a source's reply, or else the one that fetch gets.
func (c *call) reuseOr(ctx context.Context, fetch func(context.Context) (Reply, error)) (Reply, error) {
	r := &c.client.reuse
	reply, found, err := c.findInSources(ctx)
	switch {
	case err != nil:
		return Reply{}, err
	case !found && r.only:
		return Reply{}, budget.ErrExhausted
	case !found:
		return c.untilHalted(ctx, fetch)
	}
	// The reply is copied, so that the run stays whole without its sources.
	var write entries
	write.add(c.key, record{Reply: &reply})
	r.mu.Lock()
	if r.saved == nil {
		r.saved = map[string]budget.Amount{}
	}
	r.saved[reply.Origin] = r.saved[reply.Origin].Add(reply.Cost)
	write.add(reusedKey, r.saved)
	wait := write.putIn(c.client.journal)
	r.mu.Unlock()
	return reply, wait()
}

func (c *call) findInSources(ctx context.Context) (_ Reply, found bool, err error) {
	c.client.reuse.mu.Lock()
	sources := c.client.reuse.sources
	c.client.reuse.mu.Unlock()
	allow, limited := ctx.Value(reuseFilterKey{}).(func(Role, Reply) bool)
	// A probe must show today's model, an application can change unseen,
	// and a call that was sent has an account to settle.
	if c.purpose != forResult || c.model.Application != nil || len(c.record.Lost) > 0 || limited && allow == nil {
		return Reply{}, false, nil
	}
	for _, source := range sources {
		data, found, err := source.Get(c.key)
		var stored record
		if found && err == nil {
			stored, err = decode[record](data)
		}
		if err != nil {
			return Reply{}, false, err
		} else if stored.Reply == nil {
			continue
		}
		reply := c.withoutThinking(*stored.Reply) // format 1 left some in the text
		reply.Origin = cmp.Or(reply.Origin, source.Run)
		served := c.traits().Served
		sameModel := reply.Served == "" || len(served) == 0 || slices.Contains(served, reply.Served)
		if sameModel && c.inspect(c.request, reply) == nil && (!limited || allow(c.request.Role, reply)) {
			return reply, true, nil
		}
	}
	return Reply{}, false, nil
}
