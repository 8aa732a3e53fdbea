// Package schema builds the strict JSON Schemas that structured output needs.
// Properties keep their order, which is the order in which a model writes them.
package schema

import (
	"encoding/json"
	"strconv"
	"strings"
	"sync"
)

// The schemas of plain values.
var (
	String  = json.RawMessage(`{"type":"string"}`)
	Boolean = json.RawMessage(`{"type":"boolean"}`)
	Integer = json.RawMessage(`{"type":"integer"}`)
	Number  = json.RawMessage(`{"type":"number"}`)
)

// Property is one field of an object.
type Property struct {
	Name   string
	Schema json.RawMessage
}

// Object returns the schema of an object with exactly these properties.
func Object(properties ...Property) json.RawMessage {
	names, fields := make([]string, len(properties)), make([]string, len(properties))
	for i, p := range properties {
		names[i] = strconv.Quote(p.Name)
		fields[i] = names[i] + ":" + string(p.Schema)
	}
	return json.RawMessage(`{"type":"object","properties":{` + strings.Join(fields, ",") +
		`},"required":[` + strings.Join(names, ",") + `],"additionalProperties":false}`)
}

// Numbered returns the schema of an object with the keys "1" to "n".
// Unlike a list, it keeps a model from skipping an item and shifting the rest.
func Numbered(n int, value json.RawMessage) json.RawMessage {
	key := numbered{n, string(value)}
	if known, ok := numberedSchemas.Load(key); ok {
		return known.(json.RawMessage)
	}
	properties := make([]Property, n)
	for i := range properties {
		properties[i] = Property{strconv.Itoa(i + 1), value}
	}
	known, _ := numberedSchemas.LoadOrStore(key, Object(properties...))
	return known.(json.RawMessage)
}

type numbered struct {
	n     int
	value string
}

// numberedSchemas keeps those that were built, since every grade asks for one of a few.
var numberedSchemas sync.Map

// List returns the schema of an array.
func List(item json.RawMessage) json.RawMessage {
	return json.RawMessage(`{"type":"array","items":` + string(item) + `}`)
}
