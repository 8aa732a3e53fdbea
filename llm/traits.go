package llm

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"hone/internal/modelid"
)

// Traits is what a model's probe and later replies have shown about it. A [Client] journals it and fits every
// request to it. It has no part in a request's journal key, so learning more never buys a call again.
type Traits struct {
	Model string `json:"model"` // its name in the run
	// Served lists the models that its replies have named, in order of first appearance.
	Served []string `json:"served,omitempty"`
	// Rerouted says that one of those is another model than was asked for, and not just a snapshot of it.
	Rerouted bool `json:"rerouted,omitempty"`

	Thinks bool `json:"thinks,omitempty"`
	// StartsThinking says that its text starts with reasoning of which only the end is marked.
	StartsThinking bool `json:"starts_thinking,omitempty"`

	NoSystemRole  bool `json:"no_system_role,omitempty"` // system text goes in the user's turn
	NoTemperature bool `json:"no_temperature,omitempty"`
	NoUsage       bool `json:"no_usage,omitempty"` // the probe's reply had no token counts
	// Schemas says by name whether the server takes a schema, since it may take one and reject another.
	Schemas map[string]bool `json:"schemas,omitempty"`

	// The limits that the server has stated, or zero.
	ContextTokens int `json:"context_tokens,omitempty"`
	OutputTokens  int `json:"output_tokens,omitempty"`

	// Probed is false for a model whose probe is older than the journaling of traits.
	Probed bool `json:"probed,omitempty"`
}

const (
	traitKeys = "traits/" // the journal's keys for Traits, by model
	maxServed = 8         // a router may name any number of models
)

// Notes returns a sentence for each trait that a reader of the run's results should know of.
func (t Traits) Notes() []string {
	var notes []string
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, t.Model+" "+fmt.Sprintf(format, args...))
		}
	}
	note(t.Rerouted, "was answered by %s.", strings.Join(t.Served, " and "))
	note(t.NoSystemRole, "takes no system role, so the prompt went in the first user turn.")
	note(t.ContextTokens > 0, "has a context of %d tokens, so its output cap was lowered to fit.", t.ContextTokens)
	note(t.OutputTokens > 0, "writes at most %d tokens, so its output cap was lowered to that.", t.OutputTokens)
	note(t.NoUsage, "reports no usage, so each call is charged its worst case and the budget buys fewer calls.")
	return notes
}

// takesSchema reports whether a schema is still worth sending. A server that rejects the probe's takes none.
func (t Traits) takesSchema(name string) bool {
	if takes, known := t.Schemas[name]; known {
		return takes
	}
	takes, known := t.Schemas[probeSchema.Name]
	return takes || !known
}

// with returns t and what else is known. It changes neither, so both may be shared.
func (t Traits) with(more Traits) Traits {
	for _, name := range more.Served {
		if !slices.Contains(t.Served, name) && len(t.Served) < maxServed {
			t.Served = append(slices.Clip(t.Served), name)
		}
	}
	for name, takes := range more.Schemas {
		if had, known := t.Schemas[name]; !known || had && !takes {
			schemas := map[string]bool{}
			maps.Copy(schemas, t.Schemas)
			schemas[name], t.Schemas = takes, schemas
		}
	}
	t.Thinks = t.Thinks || more.Thinks
	t.StartsThinking = t.StartsThinking || more.StartsThinking
	t.NoSystemRole = t.NoSystemRole || more.NoSystemRole
	t.NoTemperature = t.NoTemperature || more.NoTemperature
	t.NoUsage = t.NoUsage || more.NoUsage
	t.Probed = t.Probed || more.Probed
	t.ContextTokens = lowerLimit(t.ContextTokens, more.ContextTokens)
	t.OutputTokens = lowerLimit(t.OutputTokens, more.OutputTokens)
	return t
}

// lowerLimit returns the lower of two limits, where zero is none.
func lowerLimit(a, b int) int {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// isOther reports whether served names a well-known model other than m. A private name says nothing.
func isOther(m *Model, served string) bool {
	return modelid.Family(served) != "" && !Same(m, &Model{ID: served})
}

// traitStore holds every model's Traits, in step with the journal.
type traitStore struct {
	journal    Journal
	afterProbe atomic.Pointer[func()]

	mu      sync.Mutex
	byModel map[string]Traits
}

func openTraits(journal Journal) (*traitStore, error) {
	stored, err := journal.List(traitKeys)
	if err != nil {
		return nil, err
	}
	s := &traitStore{journal: journal, byModel: map[string]Traits{}}
	for _, data := range stored {
		traits, err := decode[Traits](data)
		if err != nil {
			return nil, err
		}
		s.byModel[traits.Model] = traits
	}
	return s, nil
}

// add journals what is new in seen. It does not wait: the attempt's own write comes later, and is waited for.
func (s *traitStore) add(m *Model, seen Traits) {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.byModel[m.Name]
	next := known.with(seen)
	if reflect.DeepEqual(next, known) {
		return
	}
	next.Model = m.Name
	next.Rerouted = slices.ContainsFunc(next.Served, func(served string) bool { return isOther(m, served) })
	s.byModel[m.Name] = next
	var write entries
	write.add(traitKeys+m.Name, next)
	write.putIn(s.journal)
}

// Traits returns what the run has learned about a model, over all resumes.
func (c *Client) Traits(m *Model) Traits {
	c.traits.mu.Lock()
	defer c.traits.mu.Unlock()
	traits := c.traits.byModel[m.Name]
	traits.Model = m.Name
	return traits
}

// Notes returns the [Traits.Notes] of every model that has answered, in order of name.
func (c *Client) Notes() []string {
	c.traits.mu.Lock()
	defer c.traits.mu.Unlock()
	var notes []string
	for _, name := range slices.Sorted(maps.Keys(c.traits.byModel)) {
		notes = append(notes, c.traits.byModel[name].Notes()...)
	}
	return notes
}
