package configs

import (
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"hone/internal/fault"
	"hone/internal/input"
)

func (c *Config) readFile(file string) error {
	text, err := input.ReadText(file)
	if err != nil {
		return fault.WithHint(err, "--config takes a YAML file in UTF-8; hone init writes one")
	}
	from := origin{name: input.Name(file), dir: filepath.Dir(file)}
	if input.IsStream(file) {
		from.dir = "."
	}
	root, err := from.parse(text)
	if err != nil || root == nil {
		return err
	}
	before := c.Models
	if err := from.decode(root, reflect.ValueOf(c).Elem(), setting{}); err != nil {
		return err
	}
	if err := c.checkModels(from); err != nil {
		return err
	}
	// Entries are replaced one by one, so that a file for a resume need hold only those that moved.
	for _, spec := range before {
		if !slices.Contains(c.modelNames(), nameOf(spec)) {
			c.Models = append(c.Models, spec)
		}
	}
	return nil
}

// parse returns the one document in text, or nil when it holds none.
func (o origin) parse(text string) (*yaml.Node, error) {
	var root *yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(plainIndents(text)))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, o.invalid(err)
		}
		if content := document.Content[0]; content.ShortTag() != "!!null" {
			if root != nil {
				return nil, fault.WithHint(o.locate(content, "", errors.New("a second document starts here")), "remove the --- line above it")
			}
			keepAsText(content)
			root = content
		}
	}
}

var (
	indent      = regexp.MustCompile(`(?m)^[ \t]+`)
	spaceIndent = regexp.MustCompile(`(?m)^ +[^\s#]`)
)

// plainIndents mends two things that YAML does not take for indentation: the no-break spaces of text copied
// from a web page, and tabs. Tabs are left for it to refuse where other lines use spaces, since their width is then unknown.
func plainIndents(text string) string {
	text = strings.ReplaceAll(text, "\u00a0", " ")
	if spaceIndent.MatchString(text) {
		return text
	}
	return indent.ReplaceAllStringFunc(text, strings.NewReplacer("\t", "  ").Replace)
}

// keepAsText stops YAML from making dates of values and numbers of keys, which extra_body could not send as written.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if tag := child.ShortTag(); child.Kind == yaml.ScalarNode && (tag == "!!timestamp" || isKey && tag != "!!merge") {
			child.Tag = "!!str"
		}
		keepAsText(child)
	}
}
