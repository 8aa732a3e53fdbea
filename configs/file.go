package configs

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"hone/budget"
	"hone/internal/fault"
	"hone/internal/input"
	"hone/llm/provider"
)

const noBreakSpace = "\u00a0"

// origin is where a value comes from.
type origin struct {
	name  string         // a file, a variable or a flag
	dir   string         // what relative paths start from
	lines map[string]int // of a file's values, by paths such as models[0].price
}

var listIndex = regexp.MustCompile(`\[\d+\]`)

// locate says where the value at a path stands, as the start of a message about it.
func (o origin) locate(path string, err error) error { return o.at(o.lines[path], path, err) }

func (o origin) at(line int, path string, err error) error {
	switch {
	case err == nil:
		return nil
	case line == 0:
		return fault.Misusef("%s: %w", o.name, err)
	case path == "":
		return fault.Misusef("%s:%d: %w", o.name, line, err)
	}
	return fault.Misusef("%s:%d: %s: %w", o.name, line, listIndex.ReplaceAllString(path, ""), err)
}

// configFile is Viper's decoder for a config file. The built-in one would lose what messages and requests need:
// line numbers, unknown keys that have no value, the spelling of numbers, and the letter case under extra_body.
type configFile struct{ origin }

// verbatim is a mapping whose keys Viper leaves alone, since it does not know the type.
type verbatim map[string]any

// readFile returns a Viper that holds the file, or nothing if path is "".
func readFile(path string) (*viper.Viper, origin, error) {
	file := configFile{origin{name: input.Name(path), dir: filepath.Dir(path), lines: map[string]int{}}}
	if input.IsStream(path) {
		file.dir = "."
	}
	v := viper.NewWithOptions(viper.WithDecoderRegistry(file))
	if path == "" {
		return v, file.origin, nil
	}
	text, err := input.ReadText(path)
	if err != nil {
		return nil, origin{}, fault.WithHint(err, "--config takes a YAML file in UTF-8; hone init writes one")
	}
	v.SetConfigType("yaml")
	return v, file.origin, errors.Unwrap(v.ReadConfig(strings.NewReader(text))) // without Viper's preamble
}

// Decoder implements [viper.DecoderRegistry].
func (f configFile) Decoder(string) (viper.Decoder, error) { return f, nil }

// Decode implements [viper.Decoder].
func (f configFile) Decode(text []byte, into map[string]any) error {
	root, err := input.ParseYAML(f.name, string(text))
	if err != nil || root == nil {
		return err
	}
	values, err := f.section(root, reflect.TypeFor[Config](), "")
	maps.Copy(into, values)
	return err
}

// value checks that a node has the shape of a type, and returns it with each scalar as text. It returns nil for null.
func (f configFile) value(node *yaml.Node, t reflect.Type, path string) (any, error) {
	node = unalias(node)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	f.lines[path] = node.Line
	switch isScalar := node.Kind == yaml.ScalarNode; {
	case node.ShortTag() == "!!null":
		return nil, nil
	case t == reflect.TypeFor[Budget]() && isScalar:
		caps, err := capsByUnit(node.Value)
		return caps, f.locate(path, err)
	case t == reflect.TypeFor[budget.Price]():
		return f.price(node, path)
	case holdsPairs(t):
		return f.pairs(node, reflect.New(t).Interface().(pairSetting), path)
	case t == reflect.TypeFor[provider.Body]() && !isScalar:
		return f.asJSON(node, path)
	case t == reflect.TypeFor[map[string]string]() && node.Kind == yaml.MappingNode:
		var texts map[string]string
		if node.Decode(&texts) != nil { // its words would quote a value, which may be a secret
			return nil, fault.WithHint(f.locate(path, errors.New("it takes each key once, with a text")), quotesHint)
		}
		return texts, nil
	case t.Kind() == reflect.Struct:
		return f.section(node, t, path)
	case t.Kind() == reflect.Slice:
		return f.list(node, t.Elem(), path)
	case t.Kind() == reflect.Map && node.Kind == yaml.MappingNode:
		var fields map[string]any
		err := node.Decode(&fields)
		return verbatim(fields), f.locate(path, err)
	case t.Kind() == reflect.Map:
		return nil, f.locate(path, errors.New("it takes keys with values, as in {key: value}"))
	case !isScalar:
		return nil, f.locate(path, errors.New("it takes a single value"))
	}
	return node.Value, nil
}

func unalias(node *yaml.Node) *yaml.Node {
	for node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return node
}

const quotesHint = `put quotes around a value that starts with a brace, as in "{{input}}"`

// asJSON returns a mapping or a list as the text of its JSON.
func (f configFile) asJSON(node *yaml.Node, path string) (string, error) {
	var value any
	err := node.Decode(&value)
	text, jsonErr := json.Marshal(value, json.Deterministic(true))
	if err != nil || jsonErr != nil {
		return "", fault.WithHint(f.locate(path, errors.New("it cannot be written as JSON")), quotesHint)
	}
	return string(text), nil
}

// list also takes a lone item.
func (f configFile) list(node *yaml.Node, element reflect.Type, path string) (any, error) {
	nodes := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		nodes = node.Content
	}
	texts, sections := []string{}, []any{}
	for _, node := range nodes {
		item, err := f.value(node, element, fmt.Sprintf("%s[%d]", path, len(texts)+len(sections)))
		if err != nil {
			return nil, err
		}
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		} else if item != nil {
			sections = append(sections, item)
		}
	}
	if element.Kind() == reflect.String {
		return texts, nil
	}
	return sections, nil
}

var keySpelling = strings.NewReplacer("-", "_", " ", "_", noBreakSpace, "_")

func (f configFile) section(node *yaml.Node, t reflect.Type, path string) (map[string]any, error) {
	settings := settingsOf(t)
	known := keysOf(settings)
	if node.Kind != yaml.MappingNode {
		return nil, fault.WithHint(f.at(node.Line, path, errors.New("it takes keys with values")),
			"write key: value, with a space after the colon; the keys are "+strings.Join(known, ", "))
	}
	var nodes map[string]yaml.Node // decoding into it follows << and refuses a repeated key
	if err := node.Decode(&nodes); err != nil {
		return nil, input.InvalidYAML(f.name, err)
	}
	values := map[string]any{}
	for _, written := range slices.Sorted(maps.Keys(nodes)) {
		key, child := keySpelling.Replace(strings.ToLower(strings.TrimSpace(written))), nodes[written]
		i := slices.Index(known, key)
		if i < 0 {
			return nil, f.at(lineOfKey(node, written), path, unknownKey(written, key, known))
		}
		if _, seen := values[key]; seen {
			return nil, f.at(child.Line, path, fmt.Errorf("the key %s is there twice", key))
		}
		value, err := f.value(&child, settings[i].field.Type, strings.TrimPrefix(path+"."+key, "."))
		if err != nil {
			return nil, err
		}
		values[key] = value
	}
	maps.DeleteFunc(values, func(_ string, value any) bool { return value == nil })
	return values, nil
}

// price takes 0 for a free model, or a price for each call alone.
// Otherwise it needs both sides: one left out would be free, and pass the cap.
func (f configFile) price(node *yaml.Node, path string) (rates map[string]any, err error) {
	if number, err := parseDecimal(node.Value); err == nil && number == 0 {
		return map[string]any{}, nil
	}
	if node.Kind == yaml.MappingNode {
		if rates, err = f.section(node, reflect.TypeFor[budget.Price](), path); err != nil {
			return nil, err
		}
	}
	perCall := len(rates) == 1 && rates["call"] != nil
	if !perCall && (rates["input"] == nil || rates["output"] == nil) {
		return nil, fault.WithHint(f.locate(path, errors.New("it needs both input and output")),
			"give dollars per million tokens, as in price: {input: 0.4, output: 1.6}, or price: 0 for a free model"+
				"\nfor an application, give dollars per call, as in price: {call: 0.002}")
	}
	long, given := rates["long"].(map[string]any)
	if given && (long["above"] == nil || long["input"] == nil || long["output"] == nil) {
		return nil, fault.WithHint(f.locate(path+".long", errors.New("it needs above, input and output")),
			"give the input tokens past which it applies, as in long: {above: 200k, input: 0.8, output: 2.4}")
	}
	return rates, nil
}

// lineOfKey returns the line of a key, or that of the mapping for a key that was merged into it.
func lineOfKey(mapping *yaml.Node, key string) int {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[0].Line
		}
	}
	return mapping.Line
}
