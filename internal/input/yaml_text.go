package input

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"hone/internal/fault"
)

const noBreakSpace = "\u00a0"

var (
	indent      = regexp.MustCompile(`(?m)^[ \t]+`)
	spaceIndent = regexp.MustCompile(`(?m)^ +[^\s#]`)
	lineStart   = regexp.MustCompile(`(?m)^(-?[ \x{a0}])+`)
)

// ParseYAML returns the one document in the text of the named file, or nil when it holds none.
//
// Text copied from a web page has no-break spaces where YAML needs plain ones, so the structure is read with plain
// ones throughout. A second reading, with tabs in their place, shows which of them lie inside values and are put back.
func ParseYAML(name, text string) (*yaml.Node, error) {
	plain := strings.NewReplacer(noBreakSpace, " ").Replace
	spacesIndent := spaceIndent.MatchString(plain(text))
	root, err := oneDocument(name, plain(text), spacesIndent)
	if root == nil {
		return nil, err
	}
	if strings.Contains(text, noBreakSpace) {
		tabbed := strings.ReplaceAll(lineStart.ReplaceAllStringFunc(text, plain), noBreakSpace, "\t")
		if marked, _ := oneDocument(name, tabbed, spacesIndent); marked != nil {
			restoreNoBreakSpaces(root, marked)
		}
	}
	keepAsText(root)
	return root, nil
}

// oneDocument takes tabs for indentation, unless other lines use spaces: their width is then unknown.
func oneDocument(name, text string, spacesIndent bool) (root *yaml.Node, err error) {
	if !spacesIndent {
		text = indent.ReplaceAllStringFunc(text, strings.NewReplacer("\t", "  ").Replace)
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, InvalidYAML(name, err)
		}
		switch content := document.Content[0]; {
		case content.ShortTag() == "!!null":
		case root != nil:
			return nil, fault.WithHint(fault.Misusef("%s:%d: a second document starts here", name, content.Line),
				"remove the --- line above it")
		default:
			root = content
		}
	}
}

// InvalidYAML explains an error of the YAML library about the named file.
func InvalidYAML(name string, err error) error {
	reason := strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "").Replace(err.Error())
	return fault.WithHint(fault.Misusef("%s is not valid YAML: %s", name, reason),
		`give each key once, indent with spaces and not tabs, and put 'single quotes' around a value that holds : or \`)
}

func restoreNoBreakSpaces(node, marked *yaml.Node) {
	if len(node.Value) != len(marked.Value) || len(node.Content) != len(marked.Content) {
		return
	}
	var value strings.Builder
	for i, char := range node.Value {
		if char == ' ' && marked.Value[i] == '\t' {
			value.WriteString(noBreakSpace)
		} else {
			value.WriteRune(char)
		}
	}
	node.Value = value.String()
	for i, child := range node.Content {
		restoreNoBreakSpaces(child, marked.Content[i])
	}
}

// keepAsText stops YAML from making dates of values and numbers of keys, which JSON could not hold as written.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey, tag := node.Kind == yaml.MappingNode && i%2 == 0, child.ShortTag()
		if child.Kind == yaml.ScalarNode && (tag == "!!timestamp" || isKey && tag != "!!merge") {
			child.Tag = "!!str"
		}
		keepAsText(child)
	}
}
