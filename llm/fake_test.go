package llm

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"hone/budget"
)

// memory is a Journal in which every write is durable at once.
type memory struct {
	mu      sync.Mutex
	entries map[string][]byte
}

func newMemory() *memory { return &memory{entries: map[string][]byte{}} }

func (m *memory) Get(key string) ([]byte, bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, found := m.entries[key]
	return value, found, nil
}

func (m *memory) List(prefix string) (map[string][]byte, error) {
	entries := m.snapshot().entries
	maps.DeleteFunc(entries, func(key string, _ []byte) bool { return !strings.HasPrefix(key, prefix) })
	return entries, nil
}

func (m *memory) Put(entries map[string][]byte) func() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.Copy(m.entries, entries)
	return func() error { return nil }
}

// snapshot returns what a crash would leave now.
func (m *memory) snapshot() *memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	return &memory{entries: maps.Clone(m.entries)}
}

var (
	testPrice = budget.Price{Input: 2, CachedInput: 0.5, CacheWrite: 2.5, Output: 8}
	testUsage = budget.Usage{Input: 20, Output: 10}
	ample     = budget.Amount{USD: 1000}
)

// server is a Provider that takes a second to answer, and keeps its own bill.
type server struct {
	// answer gets the number of the request, from 1. The default is a reply that names it.
	answer func(n int, req Request) (Reply, error)

	mu             sync.Mutex
	requests       []Request
	bill           budget.Amount
	inFlight, peak int
}

func (s *server) Complete(ctx context.Context, req Request) (Reply, error) {
	s.mu.Lock()
	s.requests = append(s.requests, req)
	n, answer := len(s.requests), s.answer
	s.inFlight++
	s.peak = max(s.peak, s.inFlight)
	s.mu.Unlock()

	reply, err := saying(fmt.Sprint("reply ", n)), sleep(ctx, time.Second)
	if err != nil {
		reply = Reply{}
	} else if answer != nil {
		reply, err = answer(n, req)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight--
	if err == nil {
		s.charge(reply.Usage)
	}
	return reply, err
}

func (s *server) charge(usage budget.Usage) { s.bill = s.bill.Add(testPrice.Cost(usage)) }

func (s *server) model() *Model { return &Model{Name: "m", Provider: s, Price: &testPrice} }

func (s *server) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.requests)
}

func always(reply Reply, err error) *server {
	return &server{answer: func(int, Request) (Reply, error) { return reply, err }}
}

func failing(class Class) *server { return always(Reply{}, &Error{Class: class, Message: "no"}) }

func saying(text string) Reply {
	return Reply{Message: Message{Text: text}, Finish: Complete, Usage: testUsage}
}

func asking(text any) Request {
	return Request{Role: Judge, Messages: []Message{{Role: User, Text: fmt.Sprint(text)}}, MaxTokens: 100}
}

func newTestClient(t *testing.T, journal Journal, options Options) *Client {
	t.Helper()
	if options.Caps == (budget.Amount{}) {
		options.Caps = ample
	}
	client, err := NewClient(journal, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func mustCall(t *testing.T, c *Client, m *Model, req Request) Reply {
	t.Helper()
	reply, err := c.Call(t.Context(), m, req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// callAll makes n calls together, and returns their errors.
func callAll(ctx context.Context, c *Client, m *Model, n int, request func(i any) Request) []error {
	errs := make([]error, n)
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { _, errs[i] = c.Call(ctx, m, request(i)) })
	}
	calls.Wait()
	return errs
}

// spent returns what c has spent, without the time.
func spent(c *Client) budget.Amount {
	total := c.Spent()
	total.Time = 0
	return total
}
