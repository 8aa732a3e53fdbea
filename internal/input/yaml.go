package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"hone/internal/fault"
)

// Document returns all of a small file of YAML or JSON as one record, which is absent when the file is empty.
func Document(path string) (Record, error) {
	text, err := ReadText(path)
	if err != nil {
		return Record{}, err
	}
	data := embeddedJSON(text)
	if data == "" {
		if data, err = yamlToJSON(Name(path), text); err != nil {
			return Record{}, err
		}
	}
	return newRecord(Whole(path).at, "", valueOf(gjson.Parse(data))), nil
}

func (l Layout) readYAML(name string, from io.Reader, emit emitter) error {
	text, err := readAll(name, from)
	if err == nil {
		text, err = yamlToJSON(name, text)
	}
	if err != nil {
		return err
	}
	return l.readJSON(name, bufio.NewReaderSize(strings.NewReader(text), bufferSize), emit)
}

// yamlToJSON keeps every value on its line, and every number as it is spelled.
func yamlToJSON(name, text string) (string, error) {
	root, err := ParseYAML(name, text)
	if err != nil || root == nil {
		return "", err
	}
	w := jsonWriter{line: 1}
	if err := w.write(root, 0); err != nil {
		return "", fault.Misusef("%s %w", name, err)
	}
	return w.String(), nil
}

type jsonWriter struct {
	bytes.Buffer
	line int
}

// write checks the limits as it goes, since aliases can make a small text large or endless.
func (w *jsonWriter) write(node *yaml.Node, depth int) (err error) {
	for ; w.line < node.Line; w.line++ {
		w.WriteByte('\n')
	}
	switch tag := node.ShortTag(); {
	case depth > maxDepth:
		return errTooDeep
	case w.Len() > maxRecordBytes:
		return errTooLarge
	case node.Kind == yaml.AliasNode:
		return w.write(node.Alias, depth+1)
	case node.Kind == yaml.SequenceNode:
		return w.writeAll("[]", ",,", node.Content, depth)
	case node.Kind == yaml.MappingNode:
		pairs, err := pairsOf(node)
		if err != nil {
			return err
		}
		return w.writeAll("{}", ",:", pairs, depth)
	case tag == "!!null":
		w.WriteString("null")
	case slices.Contains([]string{"!!int", "!!float", "!!bool"}, tag) && json.Valid([]byte(node.Value)):
		w.WriteString(node.Value)
	default:
		w.Write(gjson.AppendJSONString(nil, node.Value))
	}
	return nil
}

// writeAll puts the first separator before each even node but the first, and the second before each odd one.
func (w *jsonWriter) writeAll(brackets, separators string, nodes []*yaml.Node, depth int) error {
	w.WriteByte(brackets[0])
	for i, node := range nodes {
		if i > 0 {
			w.WriteByte(separators[i%2])
		}
		if err := w.write(node, depth+1); err != nil {
			return err
		}
	}
	return w.WriteByte(brackets[1])
}

// pairsOf returns a mapping's keys and values in turn, followed by those that it takes from another with <<.
func pairsOf(mapping *yaml.Node) ([]*yaml.Node, error) {
	var pairs, taken []*yaml.Node
	own := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if other := pair[1].Alias; pair[0].ShortTag() == "!!merge" && other != nil && other.Kind == yaml.MappingNode {
			taken = other.Content
		} else {
			pairs, own[pair[0].Value] = append(pairs, pair...), true
		}
	}
	for pair := range slices.Chunk(taken, 2) {
		if !own[pair[0].Value] {
			pairs = append(pairs, pair...)
		}
	}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[0].Kind != yaml.ScalarNode || pair[0].ShortTag() != "!!str" {
			return nil, errors.New("has a key that is not text: put 'single quotes' around a value that starts with {{")
		}
	}
	return pairs, nil
}
