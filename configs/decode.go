package configs

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hone/budget"
	"hone/internal/fault"
)

// origin is where values come from. It decodes them strictly, which yaml's own decoder does not:
// that one takes 2.9 for 2, and cannot say which key was meant.
type origin struct {
	name string // a file, a variable or a flag
	dir  string // what relative paths start from
}

// decode sets into from a node. A node without a value leaves it as it is.
func (o origin) decode(node *yaml.Node, into reflect.Value, s setting) error {
	for node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.ShortTag() == "!!null" {
		return nil
	}
	if price, isPrice := reflect.TypeAssert[*budget.Price](into.Addr()); isPrice {
		return o.decodePrice(node, price, s)
	}
	if text, isText := reflect.TypeAssert[encoding.TextUnmarshaler](into.Addr()); isText && node.Kind == yaml.ScalarNode {
		return o.locate(node, s.key, text.UnmarshalText([]byte(node.Value)))
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return o.decode(node, into.Elem(), s)
	case reflect.Struct:
		return o.decodeSection(node, into, s.key)
	case reflect.Slice:
		return o.decodeList(node, into, s)
	case reflect.Map, reflect.Interface:
		if into.Kind() == reflect.Map && node.Kind != yaml.MappingNode {
			return o.locate(node, s.key, errors.New("it takes keys with values, as in {key: value}"))
		}
		return o.locate(node, s.key, node.Decode(into.Addr().Interface()))
	}
	if node.Kind != yaml.ScalarNode {
		return o.locate(node, s.key, errors.New("it takes a single value"))
	}
	if err := setScalar(into, node.Value, s); err != nil {
		return o.locate(node, s.key, err)
	}
	for _, path := range pathsIn(into) {
		return o.locate(node, s.key, resolve(path, o.dir))
	}
	return nil
}

// decodeList also takes a lone item, and items with commas between them.
func (o origin) decodeList(node *yaml.Node, into reflect.Value, s setting) error {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	into.SetZero()
	for _, item := range items {
		for _, part := range o.splitCommas(item, into.Type().Elem(), s) {
			value := reflect.New(into.Type().Elem()).Elem()
			if err := o.decode(part, value, s); err != nil {
				return err
			}
			if part.ShortTag() != "!!null" && (value.Kind() != reflect.String || !value.IsZero()) {
				into.Set(reflect.Append(into, value))
			}
		}
	}
	return nil
}

// splitCommas splits only what a flag can also hold, and leaves whole the name of a file that exists.
func (o origin) splitCommas(item *yaml.Node, element reflect.Type, s setting) []*yaml.Node {
	if item.Kind != yaml.ScalarNode || !strings.Contains(item.Value, ",") || s.field.Tag.Get("help") == "" ||
		element.Implements(sourceType) && exists(item.Value, o.dir) {
		return []*yaml.Node{item}
	}
	var parts []*yaml.Node
	for part := range strings.SplitSeq(item.Value, ",") {
		parts = append(parts, textNode(part, item.Line))
	}
	return parts
}

var keySpelling = strings.NewReplacer("-", "_", " ", "_")

func (o origin) decodeSection(node *yaml.Node, into reflect.Value, section string) error {
	settings := settingsOf(into.Type())
	known := keysOf(settings)
	if node.Kind != yaml.MappingNode {
		return fault.WithHint(o.locate(node, section, errors.New("it takes keys with values")),
			"write key: value, with a space after the colon; the keys are "+strings.Join(known, ", "))
	}
	var values map[string]yaml.Node // decoding into it follows << and refuses a repeated key
	if err := node.Decode(&values); err != nil {
		return o.invalid(err)
	}
	seen := map[int]bool{}
	for _, written := range slices.Sorted(maps.Keys(values)) {
		value := values[written]
		key := keySpelling.Replace(strings.ToLower(strings.TrimSpace(written)))
		i := slices.Index(known, key)
		if i < 0 {
			return o.locate(keyNode(node, written), section, unknownKey(written, key, known))
		}
		if seen[i] {
			return o.locate(&value, section, fmt.Errorf("the key %s is there twice", key))
		}
		seen[i] = true
		s := setting{strings.TrimPrefix(section+"."+key, "."), settings[i].field}
		if err := o.decode(&value, into.FieldByIndex(s.field.Index), s); err != nil {
			return err
		}
	}
	return nil
}

// decodePrice takes 0 for a free model. Otherwise it needs both sides: one left out would be free, and pass the cap.
func (o origin) decodePrice(node *yaml.Node, price *budget.Price, s setting) error {
	if number, err := parseNumber(node.Value); err == nil && number == 0 {
		return nil
	}
	*price = budget.Price{Input: -1, Output: -1}
	if node.Kind == yaml.MappingNode {
		if err := o.decodeSection(node, reflect.ValueOf(price).Elem(), s.key); err != nil {
			return err
		}
	}
	if price.Input < 0 || price.Output < 0 {
		return fault.WithHint(o.locate(node, s.key, errors.New("it needs both input and output")),
			"give dollars per million tokens, as in price: {input: 0.4, output: 1.6}, or price: 0 for a free model")
	}
	return nil
}

// locate says where a fault stands. It returns nil for nil.
func (o origin) locate(node *yaml.Node, key string, err error) error {
	switch {
	case err == nil:
		return nil
	case node.Line == 0:
		return fault.Misusef("%s: %w", o.name, err)
	case key == "":
		return fault.Misusef("%s:%d: %w", o.name, node.Line, err)
	}
	return fault.Misusef("%s:%d: %s: %w", o.name, node.Line, key, err)
}

func (o origin) invalid(err error) error {
	reason := strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "").Replace(err.Error())
	return fault.WithHint(fault.Misusef("%s is not valid YAML: %s", o.name, reason),
		`give each key once, indent with spaces and not tabs, and put 'single quotes' around a value that holds : or \`)
}

func keysOf(settings []setting) []string {
	keys := make([]string, len(settings))
	for i, s := range settings {
		keys[i] = s.key
	}
	return keys
}

// keyNode returns the node of a key, or the mapping itself for a key that was merged into it.
func keyNode(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[0]
		}
	}
	return mapping
}

func textNode(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Line: line}
}
