package configs

import (
	"fmt"
	"maps"

	"hone/internal/fault"
)

// Variables are the values of placeholders, for the examples that have none of their own.
type Variables map[string]string

func (*Variables) split(text string) []string { return []string{text} } // a value may hold commas

func (v *Variables) merge(pairs []pair, from origin, key string) error {
	for _, p := range pairs {
		if p.bare || p.listed || p.name == "" {
			return fault.WithHint(from.at(p.line, key, fmt.Errorf("%q needs a name and a single value", p.name)),
				"write name: value in a file, and NAME=VALUE elsewhere")
		}
		merged := Variables{}
		maps.Copy(merged, *v)
		merged[p.name], *v = p.value, merged
	}
	return nil
}
