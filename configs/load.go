package configs

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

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
	v, inFile, err := readFile(file)
	if err != nil {
		return err
	}
	// A whole budget in one variable beats the file, and is weaker than a variable for one unit.
	if text := os.Getenv(budgetVariable); text != "" {
		caps, err := capsByUnit(text)
		if err := cmp.Or(err, v.MergeConfigMap(map[string]any{"budget": caps})); err != nil {
			return fault.Misusef("%s: %w", budgetVariable, err)
		}
	}
	earlier := c.Models
	for _, s := range allSettings {
		if err := c.load(s, v, flags, inFile); err != nil {
			return err
		}
	}
	if v.IsSet("models") {
		if err := c.adoptModels(inFile); err != nil {
			return err
		}
		c.keepModels(earlier)
	}
	return cmp.Or(c.checkVariables(), c.readBudgetFlag(flags))
}

// load sets one setting, if its flag, a variable or the file has it.
func (c *Config) load(s setting, v *viper.Viper, flags *pflag.FlagSet, from origin) error {
	if holdsPairs(s.field.Type) {
		return c.loadPairs(s, v, flags, from)
	}
	name, err := s.bind(v, flags)
	if err != nil || !v.IsSet(s.key) {
		return err
	}
	if name != "" {
		from = origin{name: name, dir: "."}
		if strings.TrimSpace(strings.Join(v.GetStringSlice(s.key), "")) == "" {
			return fault.Misusef("%s has no value", name)
		}
		if !c.Overridden(s.key) {
			c.overridden = append(c.overridden, s.key)
		}
	}
	return s.decode(v, c, from)
}

// bind gives Viper the setting's flag and variables, and returns the name of the one that beats the file, if any.
func (s setting) bind(v *viper.Viper, flags *pflag.FlagSet) (name string, err error) {
	if t := s.field.Type; t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Struct {
		return "", nil // only a file can hold it
	}
	if flag := flags.Lookup(s.flag()); flag != nil && flag.Changed {
		return "--" + flag.Name, v.BindPFlag(s.key, flag)
	}
	for _, name := range s.variables() {
		if os.Getenv(name) != "" {
			return name, v.BindEnv(s.key, name)
		}
	}
	return "", nil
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
		isSlip := levenshtein.ComputeDistance(name, meant) <= min(2, len(meant)/5)
		if isSlip || strings.HasPrefix(name, budgetVariable+"_") {
			return fault.WithHint(fault.Misusef("the variable %s names no setting", name), Suggest(name, known))
		}
	}
	return nil
}
