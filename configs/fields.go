package configs

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hone/dataset"
	"hone/internal/fault"
	"hone/internal/input"
)

// Fields says where a file of examples keeps each part. Its names are those of [dataset.Fields].
type Fields map[string]string

var fieldSettings = settingsOf(reflect.TypeFor[dataset.Fields]())

func (*Fields) split(text string) []string { return []string{text} } // a column's name may hold commas

func (f *Fields) merge(pairs []pair, from origin, key string) error {
	names := keysOf(fieldSettings)
	for _, p := range pairs {
		path := strings.TrimSpace(p.value)
		i := slices.IndexFunc(names, func(name string) bool { return input.HasName([]string{name}, p.name) })
		switch {
		case p.bare || p.listed || path == "":
			return fault.WithHint(from.at(p.line, key, fmt.Errorf("%q needs the name of one field", p.name)),
				"write prompt: NAME in a file, and prompt=NAME elsewhere")
		case i < 0:
			return fault.WithHint(from.at(p.line, key, fmt.Errorf("an example has no part %q", p.name)),
				"hone's name comes first, and is one of: "+strings.Join(names, ", "))
		}
		merged := Fields{}
		maps.Copy(merged, *f)
		merged[names[i]], *f = path, merged
	}
	return nil
}

// Paths returns the setting as the library takes it.
func (f Fields) Paths() (paths dataset.Fields) {
	for _, s := range fieldSettings {
		reflect.ValueOf(&paths).Elem().FieldByIndex(s.field.Index).SetString(f[s.key])
	}
	return paths
}
