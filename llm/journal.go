package llm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strconv"

	"hone/budget"
	"hone/llm/internal/worstcase"
)

// Journal is where a [Client] keeps replies and accounts. A run supplies one.
type Journal interface {
	// Get and List see every Put that has been waited for.
	Get(key string) (value []byte, found bool, err error)
	List(prefix string) (map[string][]byte, error)
	// Put writes all the entries or none, after every earlier Put. It does not block:
	// wait returns once they are durable.
	Put(entries map[string][]byte) (wait func() error)
}

// The journal's keys. They and the JSON stored under them are part of the run format.
const (
	callKeys       = "call/"       // a record
	arrivalKeys    = "arrival/"    // by a call's key: an arrival, or nothing once the call has taken it
	onceKeys       = "once/"       // the result given to Once
	evaluationKeys = "evaluation/" // nothing: the key marks it as counted
	accountKeys    = "account/"    // an account
	overrunKeys    = "overrun/"    // a worstcase.Overrun
	priceKeys      = "price/"      // a pricing
	evaluationsKey = "evaluations" // how many were counted
)

// record is what the journal knows of one request. It does not hold the request itself.
type record struct {
	Reply *Reply `json:"reply,omitempty"`
	// Lost holds the charges for attempts whose cost is unknown, among them the one in flight.
	Lost []worstcase.Bound `json:"lost,omitempty"`
	// Failed says that an attempt has failed before, so that another failure is no news.
	Failed bool `json:"failed,omitempty"`
}

// entries collects the values of one write, as JSON.
type entries struct {
	encoded map[string][]byte
	err     error
}

func (e *entries) add(key string, value any) {
	if e.encoded == nil {
		e.encoded = map[string][]byte{}
	}
	var err error
	e.encoded[key], err = json.Marshal(value)
	e.err = errors.Join(e.err, err)
}

func (e *entries) putIn(journal Journal) (wait func() error) {
	if e.err != nil {
		return func() error { return fmt.Errorf("write to the journal: %w", e.err) }
	}
	return journal.Put(e.encoded)
}

// load decodes the value of key into a T, which is zero if there is none.
func load[T any](journal Journal, key string) (value T, err error) {
	data, found, err := journal.Get(key)
	if err != nil || !found {
		return value, err
	}
	return decode[T](data)
}

func decode[T any](data []byte) (value T, err error) {
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("the journal is damaged: %w", err)
	}
	return value, nil
}

// Journaled reports whether the journal holds a reply to req, so that [Client.Call] need not buy one.
func (c *Client) Journaled(m *Model, req Request) (bool, error) {
	key, _ := identify(m, req)
	stored, err := load[record](c.journal, key)
	return stored.Reply != nil, err
}

// CountEvaluation takes one evaluation from the budget, once for each key, also across crashes.
func (c *Client) CountEvaluation(ctx context.Context, key string) error {
	key = keyOf(evaluationKeys, key)
	err := c.keys.With(ctx, key, func() error {
		if _, counted, err := c.journal.Get(key); err != nil || counted {
			return err
		}
		if err := c.stopped(ctx); err != nil {
			return err
		}
		return c.accounts.countEvaluation(key)
	})
	if err == nil {
		addToMeters(ctx, key, budget.Amount{Evaluations: 1})
	}
	return err
}

// Once returns the journaled result for key, calling do if there is none. It is for results that
// are no model's reply, such as a tool's. A failure is not journaled.
func (c *Client) Once(
	ctx context.Context, key string, do func(context.Context) ([]byte, error),
) (result []byte, err error) {
	key = keyOf(onceKeys, key)
	err = c.keys.With(ctx, key, func() (err error) {
		var found bool
		if result, found, err = c.journal.Get(key); err != nil || found {
			return err
		}
		if err := c.stopped(ctx); err != nil {
			return err
		}
		if c.reuse.only {
			return budget.ErrExhausted
		}
		if result, err = do(ctx); err != nil {
			return err
		}
		return c.journal.Put(map[string][]byte{key: result})()
	})
	return result, err
}

// identify returns the journal key of a request, and the keys of its marked prefixes that are long
// enough to be cached, shortest first. The key covers all that can change the reply. The model's
// name is part of that, as two servers may know different models by one ID.
//
// What is hashed is part of the run format: change it, and every stored call is paid for again.
func identify(m *Model, req Request) (key string, prefixes []string) {
	req = m.finalize(req)
	d := digest{hash: sha256.New()}
	d.text(m.Name, cmp.Or(m.ID, m.Name), string(m.Options))
	d.bytes = 0 // the above is not sent as input

	d.number(len(req.Tools))
	for _, tool := range req.Tools {
		d.text(tool.Name, tool.Description, string(tool.Parameters))
	}
	schema := cmp.Or(req.Schema, &Schema{})
	d.text(schema.Name, string(schema.Definition), req.System)
	for _, message := range req.Messages {
		d.number(1)
		d.text(message.Role, message.Text, message.ToolCallID, string(message.ProviderState))
		d.number(len(message.Images))
		d.text(message.Images...)
		d.number(len(message.ToolCalls))
		for _, call := range message.ToolCalls {
			d.text(call.ID, call.Name, call.Arguments)
		}
		if message.EndsPrefix && d.bytes >= m.cacheableBytes() {
			prefixes = append(prefixes, d.sum())
		}
	}
	d.number(0)

	temperature := ""
	if req.Temperature != nil {
		temperature = strconv.FormatFloat(*req.Temperature, 'g', -1, 64)
	}
	d.text(string(req.Role), temperature)
	d.number(req.MaxTokens)
	d.number(req.Repeat)
	for _, name := range slices.Sorted(maps.Keys(req.Variables)) {
		d.text(name, req.Variables[name])
	}
	d.text(req.Questions...)
	return callKeys + d.sum(), prefixes
}

// digest hashes a series of fields so that no two series give the same bytes.
type digest struct {
	hash    hash.Hash
	bytes   int
	scratch [512]byte
}

func (d *digest) number(n int) {
	d.hash.Write(binary.BigEndian.AppendUint64(d.scratch[:0], uint64(n)))
}

func (d *digest) text(fields ...string) {
	for _, field := range fields {
		d.number(len(field))
		d.bytes += len(field)
		for field != "" { // in pieces, to spare a copy of the whole
			n := copy(d.scratch[:], field)
			d.hash.Write(d.scratch[:n])
			field = field[n:]
		}
	}
}

func (d *digest) sum() string { return string(d.hash.Sum(nil)) }

// keyOf returns the journal key for a caller's own key, which may be long or private.
func keyOf(space, key string) string {
	sum := sha256.Sum256([]byte(key))
	return space + string(sum[:])
}
