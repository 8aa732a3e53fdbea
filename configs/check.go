package configs

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Which settings a check takes from where, by their top-level keys. A flag or a variable may set any.
var (
	// notFromRun are about the run itself, and say nothing of a check on it.
	notFromRun = []string{"budget", "prompts", "examples", "reuse", "batch", "reference", "against"}
	// fromFile say how things are today. The file's others describe some run to come, and not the one that is checked.
	fromFile = []string{
		"budget", "models", "variables", "guards", "concurrency", "reuse", "batch", "reference", "against",
	}
	// fromFileIfUnset are for a run that had none, or that kept no settings.
	fromFileIfUnset = []string{"targets", "judges", "task", "data"}
)

// ForCheck returns the settings of a check on the run in dir: that run's own, with the changes that a file,
// variables and flags make to them.
func ForCheck(dir, file string, flags *pflag.FlagSet) (*Config, error) {
	c, err := inheritedFrom(dir)
	if err != nil {
		return nil, err
	}
	inherited, err := inheritedFrom(dir) // a second copy, which shares no list with the first
	if err != nil {
		return nil, err
	}
	if err := c.Load(file, flags); err != nil {
		return nil, err
	}
	for _, s := range allSettings {
		top, _, _ := strings.Cut(s.key, ".")
		unset := slices.Contains(fromFileIfUnset, top) && s.in(inherited).IsZero()
		if !c.Overridden(s.key) && !slices.Contains(fromFile, top) && !unset {
			s.in(c).Set(s.in(inherited))
		}
	}
	if !c.Overridden("rubric") {
		c.Rubric = "" // the run's examples hold it, as it was then
	}
	return c, nil
}

func inheritedFrom(dir string) (*Config, error) {
	saved, err := ReadSaved(dir)
	if errors.Is(err, fs.ErrNotExist) { // a program made the run
		return new(Config), nil
	} else if err != nil {
		return nil, err
	}
	c := &saved.Settings
	c.overridden = nil
	for _, s := range topSettings {
		if slices.Contains(notFromRun, s.key) {
			s.in(c).SetZero()
		}
	}
	return c, nil
}
