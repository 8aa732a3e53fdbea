package configs

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

// SavedFile is where a run keeps the settings that resume it.
// Settings name the variables that hold keys, never the keys.
const SavedFile = "settings.yaml"

// Saved is how a run was started.
type Saved struct {
	Command string `yaml:"command"`
	// Overridden lists the settings that flags or variables gave. They go on beating the file.
	Overridden []string `yaml:"overridden,omitempty,flow"`
	Settings   Config   `yaml:"settings"`
}

// Save writes c as the [SavedFile] of the run in dir. Paths inside the run are relative, so that it can move.
func (c *Config) Save(w io.Writer, command, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	for _, path := range c.Paths() {
		if inside, err := filepath.Rel(dir, *path); err == nil && filepath.IsLocal(inside) {
			defer func(absolute string) { *path = absolute }(*path)
			*path = "./" + filepath.ToSlash(inside)
		}
	}
	saved := Saved{command, c.overridden, *c}
	for _, s := range topSettings {
		// Nothing has checked another task's section for a key in the wrong place.
		if s.field.Type.Kind() == reflect.Struct && s.key != c.Task && slices.Contains(taskNames, s.key) {
			s.in(&saved.Settings).SetZero()
		}
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(saved); err != nil {
		return err
	}
	return encoder.Close()
}

// ReadSaved returns how the run in dir was started. The error wraps [fs.ErrNotExist] when it does not say.
func ReadSaved(dir string) (*Saved, error) {
	file, err := os.Open(filepath.Join(dir, SavedFile))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var saved Saved
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	if err := decoder.Decode(&saved); err != nil {
		return nil, fmt.Errorf("%s is damaged, or from a newer hone: %w", file.Name(), err)
	}
	saved.Settings.overridden, saved.Settings.savedIn = saved.Overridden, dir
	if task := saved.Settings.Task; task != "" && !slices.Contains(taskNames, task) {
		return nil, fmt.Errorf("%s is damaged, or from a newer hone: there is no task %q", file.Name(), task)
	}
	for _, path := range saved.Settings.Paths() {
		if err := resolve(path, dir); err != nil {
			return nil, err
		}
	}
	return &saved, nil
}

// Resume returns the saved settings with the changes that a file, variables and flags make to them.
// It leaves to the engine which changes are allowed, with one exception: only --budget changes the budget,
// so that a file or a variable that a flag once overruled cannot raise it.
// The budget that they asked for is in unheeded.
func (s *Saved) Resume(file string, flags *pflag.FlagSet) (c *Config, unheeded Budget, err error) {
	c = new(s.Settings)
	c.overridden = slices.Clone(s.Overridden)
	if err := c.Load(file, flags); err != nil {
		return nil, Budget{}, err
	}
	for _, setting := range allSettings {
		stillWins := s.Settings.Overridden(setting.key) && setting.key != "concurrency"
		if stillWins && !flags.Changed(setting.flag()) {
			setting.in(c).Set(setting.in(&s.Settings))
		}
	}
	asked := c.Budget
	c.Budget = s.Settings.Budget
	if err := c.readBudgetFlag(flags); err != nil {
		return nil, Budget{}, err
	}
	if asked != c.Budget {
		unheeded = asked
	}
	return c, unheeded, nil
}
