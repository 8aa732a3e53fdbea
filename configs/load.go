package configs

import (
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"hone/internal/fault"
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
