package llm

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"strconv"
)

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
