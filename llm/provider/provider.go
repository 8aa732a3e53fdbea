// Package provider connects hone to the servers that run models: OpenAI, Azure OpenAI, Anthropic, Gemini,
// OpenRouter, Ollama, vLLM, llama.cpp and any other that speaks OpenAI's chat protocol. It also connects it to a
// user's own application, which may be a program or an HTTP endpoint.
//
// [New] turns a [Spec] into an [llm.Model]. Its provider makes one attempt per request and classes
// each failure; retries, rate limits and accounts belong to the llm package. Keys are read from the
// environment, sent only to the model's own address, and removed from every error.
package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"hone/budget"
	"hone/internal/fault"
	"hone/internal/modelid"
	"hone/llm"
)

// queuedTimeout is the default limit on an attempt that waits in a queue first: a flex call, or one to a local server.
const queuedTimeout = 30 * time.Minute

// New returns the model that spec describes. It uses no network and needs no key: see [Spec.CheckKey].
func New(spec Spec) (*llm.Model, error) {
	spec, address, err := spec.resolve()
	if err != nil {
		return nil, err
	}
	if spec.kind().application != nil {
		return newApplication(spec)
	}
	// What can change a reply. The address and the key cannot, so a run may resume on another.
	options, err := json.Marshal(struct {
		Provider        string         `json:"provider"`
		Deployment      string         `json:"deployment,omitempty"`
		ReasoningEffort string         `json:"reasoning_effort,omitempty"`
		ExtraBody       map[string]any `json:"extra_body,omitempty"`
	}{spec.Provider, spec.Deployment, spec.ReasoningEffort, spec.ExtraBody})
	if err != nil {
		return nil, fault.Misusef("model %s: extra_body cannot be sent as JSON: %w", spec.Name, err)
	}
	conn, err := connect(spec, address)
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", spec.Name, err)
	}
	timeout := spec.Timeout
	if spec.Flex || spec.kind().local {
		timeout = cmp.Or(timeout, queuedTimeout)
	}
	if spec.kind().decides {
		spec.ReasoningTokens = new(0)
	}
	terms := spec.terms(address)
	listing, _ := budget.Lookup(terms)
	return &llm.Model{
		Name: spec.Name, ID: spec.Model, Price: conn.price, Terms: terms, MinCachedTokens: int(listing.CacheMinimum),
		Temperature: spec.Temperature, MaxTokens: spec.MaxTokens,
		ReasoningTokens: spec.reasoningTokens(), NoReasoningRoom: spec.ReasoningTokens != nil,
		Options: options, Decides: spec.kind().decides, BatchRate: spec.batchRate(),
		Provider: conn, Endpoint: address.String(),
		RPM: spec.RPM, TPM: spec.TPM, Timeout: timeout,
	}, nil
}

// resolve fills in a Spec's defaults, checks it, and finds its address. An application has none.
func (s Spec) resolve() (Spec, *url.URL, error) {
	s.Provider = strings.ToLower(strings.TrimSpace(s.Provider))
	s.ReasoningEffort = strings.ToLower(s.ReasoningEffort)
	s.Name, s.Model = cmp.Or(s.Name, s.Model), cmp.Or(s.Model, s.Name)
	if s.kind().name == "" {
		return s, nil, fault.Misusef("model %s: provider %q is not one of: %s",
			s.Name, s.Provider, strings.Join(Names(), ", "))
	}
	var address *url.URL
	var err error
	if s.kind().application != nil {
		err = s.checkNoModelSettings()
	} else {
		address, err = s.address()
	}
	if err = cmp.Or(s.check(), err); err != nil {
		return s, nil, fault.Misusef("model %s: %w", s.Name, err)
	}
	return s, address, nil
}

// cacheWritePremium is what the models that take cache markers charge for a write, against plain input.
const cacheWritePremium = 1.25

// terms returns what the model's calls are billed as.
func (s Spec) terms(address *url.URL) budget.Terms {
	k := s.kind()
	terms := budget.Terms{Maker: k.priceList, Model: strings.TrimPrefix(s.Model, "models/"), Region: k.region(address)}
	if s.Flex {
		terms.Tier = "flex"
	}
	terms.InputOnly = k.decides
	if k.resells {
		terms.Maker, terms.Model, _ = strings.Cut(terms.Model, "/")
		if modelid.Family(terms.Model) == "claude" { // Anthropic spells a version without a dot
			terms.Model = strings.ReplaceAll(terms.Model, ".", "-")
		}
	}
	return terms
}

// price returns what the model's calls cost, or nil when that is unknown.
func (s Spec) price(terms budget.Terms) *budget.Price {
	if s.Price != nil {
		return new(s.withCacheWrites(*s.Price))
	}
	// Ollama passes a model tagged "cloud" on to a paid service.
	if s.kind().local && !strings.HasSuffix(s.Model, "cloud") {
		return &budget.Price{}
	}
	if listing, listed := budget.Lookup(terms); listed {
		return &listing.Price
	}
	return nil
}

// withCacheWrites fills in the rate for cache writes where the user's price leaves it out.
func (s Spec) withCacheWrites(price budget.Price) budget.Price {
	if s.cacheMarker() != unmarked {
		price.CacheWrite = cmp.Or(price.CacheWrite, price.Input*cacheWritePremium)
	}
	if price.Long != nil {
		price.Long = &budget.LongPrice{Above: price.Long.Above, Price: s.withCacheWrites(price.Long.Price)}
	}
	return price
}
