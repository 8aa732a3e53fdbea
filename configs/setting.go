package configs

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// setting is one field of a struct of settings. See [Config] for its tags.
type setting struct {
	key   string // with a dot after each section: budget.usd
	field reflect.StructField
}

// settingsOf returns the settings directly in a struct, with those of the structs that it inlines.
func settingsOf(section reflect.Type) []setting {
	var found []setting
	for field := range section.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case options == "inline":
			// A long-input price inlines a price, but has no long-input price of its own.
			recurs := func(s setting) bool { return s.field.Type == reflect.PointerTo(section) }
			found = append(found, slices.DeleteFunc(nested("", field), recurs)...)
		case key != "" && key != "-":
			found = append(found, setting{key, field})
		}
	}
	return found
}

// nested returns the settings in a field as settings of the struct that holds it.
func nested(prefix string, outer reflect.StructField) []setting {
	inner := settingsOf(outer.Type)
	for i := range inner {
		inner[i].key = prefix + inner[i].key
		inner[i].field.Index = slices.Concat(outer.Index, inner[i].field.Index)
	}
	return inner
}

func isSection(t reflect.Type) bool { return t.Kind() == reflect.Struct && !holdsPairs(t) }

// leaves replaces each section with the settings in it.
func leaves(settings []setting) []setting {
	var found []setting
	for _, s := range settings {
		if isSection(s.field.Type) {
			found = append(found, leaves(nested(s.key+".", s.field))...)
		} else {
			found = append(found, s)
		}
	}
	return found
}

var (
	topSettings = settingsOf(reflect.TypeFor[Config]())
	allSettings = leaves(topSettings)
	taskNames   = settingNamed("task").choices()
)

// settingNamed returns the setting or the section with a key that is known to exist.
func settingNamed(key string) setting {
	known := slices.Concat(topSettings, allSettings)
	return known[slices.IndexFunc(known, func(s setting) bool { return s.key == key })]
}

// Keys returns the key of every setting, with a dot after each section or list: budget.usd, models.price.input.
func Keys() []string { return keysUnder("", reflect.TypeFor[Config]()) }

func keysUnder(prefix string, section reflect.Type) []string {
	var keys []string
	for _, s := range settingsOf(section) {
		keys = append(keys, prefix+s.key)
		inner := s.field.Type
		for inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if isSection(inner) {
			keys = append(keys, keysUnder(prefix+s.key+".", inner)...)
		}
	}
	return keys
}

func (s setting) in(c *Config) reflect.Value {
	return reflect.ValueOf(c).Elem().FieldByIndex(s.field.Index)
}

func keysOf(settings []setting) []string {
	keys := make([]string, len(settings))
	for i, s := range settings {
		keys[i] = s.key
	}
	return keys
}

func (s setting) hasFlag() bool { return flagHelp[s.key] != "" }

func (s setting) flag() string {
	return cmp.Or(s.field.Tag.Get("flag"), strings.NewReplacer("_", "-", ".", "-").Replace(s.key))
}

// variables returns the names under which the environment may hold the setting: its key's, then its flag's.
func (s setting) variables() []string {
	name := strings.NewReplacer("-", "_", ".", "_").Replace
	return slices.Compact([]string{"HONE_" + strings.ToUpper(name(s.key)), "HONE_" + strings.ToUpper(name(s.flag()))})
}

func (s setting) choices() []string {
	return strings.FieldsFunc(s.field.Tag.Get("oneof"), func(r rune) bool { return r == ',' })
}
