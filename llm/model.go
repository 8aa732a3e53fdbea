// Package llm is the one path to a model. Every call goes through a [Client]:
// journal look-up, reservation of its worst-case cost, rate limit, provider, and one synced
// write that settles the cost and keeps the reply.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"
	"time"

	"hone/budget"
	"hone/internal/fault"
	"hone/internal/modelid"
)

// Provider makes exactly one attempt at a request. It neither retries nor keeps accounts.
// The request's MaxTokens and Temperature are final. A failure is an [*Error].
type Provider interface {
	Complete(ctx context.Context, req Request) (Reply, error)
}

// Model is a Provider with what a run must know about it. Its JSON form is what a run freezes,
// and never holds a key.
type Model struct {
	Name  string        `json:"name"`            // what results call it
	ID    string        `json:"id"`              // what its server calls it; default: Name
	Price *budget.Price `json:"price,omitempty"` // nil when unknown

	Temperature *float64 `json:"temperature,omitempty"` // replaces the request's
	MaxTokens   int      `json:"max_tokens,omitempty"`  // replaces the request's
	// ReasoningTokens is added to a request's cap, for a model that thinks before it writes.
	// A model that has none gets some once it is seen to think, unless NoReasoningRoom is set.
	ReasoningTokens int  `json:"reasoning_tokens,omitempty"`
	NoReasoningRoom bool `json:"-"`
	// Options is whatever else can change a reply, such as the kind of provider and extra body fields.
	Options json.RawMessage `json:"options,omitempty"`
	// Application is set when this is no model, but a user's own program or endpoint in front of one.
	Application *Application `json:"-"`
	// Decides marks a model that writes nothing, and takes only requests with [Request.Questions].
	Decides bool `json:"decides,omitempty"`

	// The rest may change when a run resumes.
	Provider Provider      `json:"-"`
	Endpoint string        `json:"-"` // models at one endpoint share a rate limiter
	RPM, TPM int           `json:"-"` // requests and tokens per minute; zero finds the rate from the server
	Timeout  time.Duration `json:"-"` // of one attempt; default: ten minutes
	// Concurrency is the most attempts that it takes at once; default: as many as the run has in flight.
	Concurrency int `json:"-"`
	// Terms is what its requests are billed as, if known. A reply that states other terms is priced by those.
	Terms budget.Terms `json:"-"`
	// BatchRate, unless zero, has its calls wait for batches, which cost this part of the Price. See [Model.Batched].
	BatchRate float64 `json:"-"`
	// MinCachedTokens is the shortest prefix that the server caches; default: about 1,024.
	MinCachedTokens int `json:"-"`

	// probeThinking is the tokens that it thought for in its probe, for estimates. It is used atomically.
	probeThinking int32 //nolint:modernize // an atomic.Int32 would forbid copying a Model
	// noBatches is 1 once its server has turned out to take none. It is used atomically.
	noBatches int32 //nolint:modernize // likewise
}

// CheckWrites refuses a model that only decides, for work that needs text.
func CheckWrites(m *Model, work string) error {
	if m == nil || !m.Decides {
		return nil
	}
	return fault.WithHint(fault.Misusef("%s only answers yes-or-no questions, so it cannot %s", m.Name, work),
		"it can judge by a rubric; name another model for the rest")
}

func (m *Model) checkTakes(req Request) error {
	if len(req.Questions) == 0 {
		return CheckWrites(m, "write text")
	} else if !m.Decides {
		return fault.Misusef("%s takes no list of questions", m.Name)
	}
	return nil
}

// Close ends what the model's provider has started, such as a command's workers, if it has a method Close().
func (m *Model) Close() {
	if provider, closes := m.Provider.(interface{ Close() }); closes {
		provider.Close()
	}
}

// Application is what a run must know of a target that is a user's own. It is sent each example's variables, and may
// fill a prompt's placeholders itself. Its code can change while its name and settings stay the same.
type Application struct {
	Needs         []string // the variables that every request must have
	IgnoresPrompt bool     // it is never sent the system prompt

	samples atomic.Pointer[[]map[string]string]
	probes  atomic.Uint32
}

// ProbeWith gives the variables of a few examples, which probes take in turn: an application may fail without any,
// or on one example's.
func (a *Application) ProbeWith(samples ...map[string]string) { a.samples.Store(&samples) }

func (a *Application) probeVariables() map[string]string {
	samples := a.samples.Load()
	if samples == nil || len(*samples) == 0 {
		return nil
	}
	return (*samples)[int((a.probes.Add(1)-1)%uint32(len(*samples)))]
}

// Same reports whether a and b are one model, under any alias, provider prefix, dated snapshot or quantization.
func Same(a, b *Model) bool {
	return modelid.Same(a.identity(), b.identity()) || cmp.Or(a.ID, a.Name) == cmp.Or(b.ID, b.Name)
}

// Same is [Same] that also goes by the models that a's and b's replies have named. A private name that two
// servers both give, such as "default", says nothing.
func (c *Client) Same(a, b *Model) bool {
	names := func(m *Model) []string { return append(slices.Clip(c.Traits(m).Served), m.identity()) }
	for _, x := range names(a) {
		for _, y := range names(b) {
			if modelid.Same(x, y) && (a.Endpoint == b.Endpoint || modelid.Family(x) != "") {
				return true
			}
		}
	}
	return Same(a, b)
}

// Family returns the line of models that m belongs to, such as "gpt", "claude" or "llama", or "" when it is unknown.
func Family(m *Model) string { return modelid.Family(m.identity()) }

// identity is the model's id, unless only its name says what it is, as with a private deployment.
func (m *Model) identity() string {
	if m.ID == "" || modelid.Family(m.ID) == "" && modelid.Family(m.Name) != "" {
		return m.Name
	}
	return m.ID
}
