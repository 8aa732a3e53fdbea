package configs

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"hone/internal/fault"
	"hone/internal/input"
	"hone/llm/provider"
)

// DefaultFile is the config file that commands read when none is named.
const DefaultFile = "hone.yaml"

const budgetVariable = "HONE_BUDGET"

// FindFile returns the default file if the working directory has one, and otherwise "".
func FindFile() string {
	for _, name := range []string{DefaultFile, "hone.yml"} {
		if exists(name, ".") {
			return name
		}
	}
	return ""
}

// Load reads settings over those that c holds: first the file, unless that is "", then HONE_* variables,
// then the flags that [AddFlags] defined. Paths become absolute: those in the file start from its folder.
func (c *Config) Load(file string, flags *pflag.FlagSet) error {
	if file != "" {
		if err := c.readFile(file); err != nil {
			return err
		}
	}
	if err := c.checkVariables(); err != nil {
		return err
	}
	// A whole budget in one variable is weaker than a variable for one unit, and --budget is stronger.
	if caps := os.Getenv(budgetVariable); caps != "" {
		if err := c.Budget.UnmarshalText([]byte(caps)); err != nil {
			return fault.Misusef("%s: %w", budgetVariable, err)
		}
	}
	if err := c.override(flags); err != nil {
		return err
	}
	return c.Budget.readFlag(flags)
}

func (c *Config) readFile(file string) error {
	text, err := input.ReadText(file)
	if err != nil {
		return fault.WithHint(err, "--config takes a YAML file in UTF-8; hone init writes one")
	}
	from := origin{name: input.Name(file), dir: filepath.Dir(file)}
	if isStream(file) {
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
	// Text copied from a web page is often indented with no-break spaces, which YAML takes for letters.
	decoder := yaml.NewDecoder(strings.NewReader(strings.ReplaceAll(text, "\u00a0", " ")))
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

// override applies each flag or variable that is set. Viper says which wins, but never sees
// the file: it would lower the case of its keys, those of extra_body too.
func (c *Config) override(flags *pflag.FlagSet) error {
	winners := viper.NewWithOptions(viper.KeyDelimiter("::"))
	for _, s := range allSettings {
		if s.field.Type == reflect.TypeFor[[]provider.Spec]() {
			continue
		}
		winners.MustBindEnv(append([]string{s.key}, s.variables()...)...)
		from := origin{dir: "."}
		if flag := flags.Lookup(s.flag()); flag != nil && flag.Changed {
			if err := winners.BindPFlag(s.key, flag); err != nil {
				return err
			}
			from.name = "--" + flag.Name
		} else if i := slices.IndexFunc(s.variables(), func(name string) bool { return os.Getenv(name) != "" }); i >= 0 {
			from.name = s.variables()[i]
		}
		if !winners.IsSet(s.key) {
			continue
		}
		texts, isList := winners.Get(s.key).([]string)
		if !isList {
			texts = []string{winners.GetString(s.key)}
		}
		if strings.TrimSpace(strings.Join(texts, "")) == "" {
			return fault.Misusef("%s has no value", from.name)
		}
		node := textNode(texts[0], 0)
		if isList {
			node = &yaml.Node{Kind: yaml.SequenceNode}
			for _, text := range texts {
				node.Content = append(node.Content, textNode(text, 0))
			}
		}
		if err := from.decode(node, s.in(c), s); err != nil {
			return err
		}
		if !slices.Contains(c.overridden, s.key) {
			c.overridden = append(c.overridden, s.key)
		}
	}
	return nil
}

// checkVariables refuses a variable that is a slip of a setting's, since it would be ignored in silence.
// Any other HONE_* name may be the user's own.
func (c *Config) checkVariables() error {
	known := []string{budgetVariable}
	for _, s := range allSettings {
		known = append(known, s.variables()...)
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		holdsKey := slices.ContainsFunc(c.Models, func(spec provider.Spec) bool { return spec.APIKeyEnv == name })
		if !strings.HasPrefix(name, "HONE_") || slices.Contains(known, name) || holdsKey {
			continue
		}
		meant := nearest(name, known)
		if levenshtein.ComputeDistance(name, meant) <= min(2, len(meant)/5) || strings.HasPrefix(name, budgetVariable+"_") {
			return fault.WithHint(fault.Misusef("the variable %s names no setting", name), Suggest(name, known))
		}
	}
	return nil
}
