package configs

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"hone/internal/fault"
	"hone/internal/input"
)

// pairSetting is a setting whose names are the user's own: a mapping in a file, and NAME=VALUE elsewhere.
// A source replaces only the names that it gives, so a flag never drops a line of the file by leaving it out.
type pairSetting interface {
	// split returns the NAME=VALUE items in the text of a flag or a variable.
	split(text string) []string
	// merge takes one source's pairs. It replaces the map, which a run's saved settings may share.
	merge(pairs []pair, from origin, key string) error
}

// holdsPairs reports whether a setting of this type is a [pairSetting].
func holdsPairs(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[pairSetting]())
}

// pair is a name with its value. A bare word has only a name.
type pair struct {
	name, value string
	bare        bool
	listed      bool // the value is one item of a list
	line        int
}

func pairsIn(s pairSetting, texts ...string) (pairs []pair) {
	for _, text := range texts {
		for _, item := range s.split(text) {
			name, value, found := strings.Cut(item, "=")
			pairs = append(pairs, pair{name: plainText(name), value: value, bare: !found})
		}
	}
	return pairs
}

// loadPairs merges in what the file, the variable and the flag give, in that order.
func (c *Config) loadPairs(s setting, v *viper.Viper, flags *pflag.FlagSet, file origin) error {
	into, _ := reflect.TypeAssert[pairSetting](s.in(c).Addr())
	inFile, _ := v.Get(s.key).([]pair)
	if err := into.merge(inFile, file, s.key); err != nil {
		return err
	}
	override := func(name string, texts ...string) error {
		if !c.Overridden(s.key) {
			c.overridden = append(c.overridden, s.key)
		}
		return into.merge(pairsIn(into, texts...), origin{name: name}, s.key)
	}
	for _, name := range s.variables() {
		if text := os.Getenv(name); text != "" {
			if err := override(name, text); err != nil {
				return err
			}
		}
	}
	if flag := flags.Lookup(s.flag()); flag != nil && flag.Changed {
		return override("--"+flag.Name, flag.Value.(pflag.SliceValue).GetSlice()...)
	}
	return nil
}

// pairs reads a mapping whose values are single values or lists of them, or else the text of a flag.
func (f configFile) pairs(node *yaml.Node, s pairSetting, path string) (pairs []pair, err error) {
	switch node.Kind {
	case yaml.ScalarNode:
		pairs = pairsIn(s, node.Value)
		for i := range pairs {
			pairs[i].line = node.Line
		}
		return pairs, nil
	case yaml.SequenceNode:
		return nil, fault.WithHint(f.locate(path, errors.New("it takes names with values")),
			"write name: value on each line, with no dash")
	}
	var nodes map[string]yaml.Node // decoding into it follows << and refuses a repeated key
	if err := node.Decode(&nodes); err != nil {
		return nil, input.InvalidYAML(f.name, err)
	}
	for name, child := range nodes {
		items, listed := []*yaml.Node{unalias(&child)}, unalias(&child).Kind == yaml.SequenceNode
		if listed {
			items = items[0].Content
		}
		for _, item := range items {
			if item = unalias(item); item.Kind != yaml.ScalarNode {
				return nil, fault.WithHint(f.at(item.Line, path, fmt.Errorf("%s takes a single value", name)),
					"put 'single quotes' around a value that starts with { or holds a colon")
			}
			pairs = append(pairs, pair{name: plainText(name), value: item.Value, listed: listed, line: item.Line})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return strings.Compare(a.name, b.name) })
	return pairs, nil
}
