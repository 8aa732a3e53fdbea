package configs

import (
	"cmp"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/llm/provider"
)

// Model returns the model that a name stands for: an entry of Models, or else provider/model.
func (c *Config) Model(name string) (provider.Spec, error) {
	names := c.modelNames()
	// Letter case is ignored here, lest OpenAI/x miss its entry and go to the default address.
	if i := slices.IndexFunc(names, func(entry string) bool { return strings.EqualFold(entry, name) }); i >= 0 {
		return c.Models[i], nil
	}
	spec, err := provider.Parse(name)
	if err != nil && nearest(name, names) != "" {
		err = fault.WithHint(err, Suggest(name, names))
	}
	return spec, err
}

// ModelSavedIn is [Config.SavedIn] for one entry of Models. It is "" for one that a config file gave.
func (c *Config) ModelSavedIn(spec provider.Spec) string {
	if slices.Contains(c.ownModels, nameOf(spec)) {
		return ""
	}
	return c.savedIn
}

// adoptModels takes the entries of a config file. A command runs in that file's folder, unless it names another.
func (c *Config) adoptModels(from origin) error {
	c.ownModels = slices.Concat(c.ownModels, c.modelNames())
	for i, spec := range c.Models {
		if len(spec.Command) > 0 {
			if err := resolve(&c.Models[i].Dir, from.dir); err != nil {
				return err
			}
		}
	}
	return c.checkModels(from)
}

// checkModels checks unused entries too: a run saves them all, and one could hold a key in the wrong place.
func (c *Config) checkModels(from origin) error {
	var names []string
	for _, spec := range c.Models {
		if _, err := provider.New(spec); err != nil {
			return fault.Misusef("%s: %w", from.name, err)
		}
		name := strings.ToLower(nameOf(spec))
		if slices.Contains(names, name) {
			return fault.WithHint(fault.Misusef("%s: two models are called %s", from.name, nameOf(spec)),
				"give each entry a name of its own")
		}
		names = append(names, name)
	}
	return nil
}

// keepModels adds the earlier entries that a file did not replace, so that one for a resume need hold only those
// that moved.
func (c *Config) keepModels(earlier []provider.Spec) {
	for _, spec := range earlier {
		if !slices.Contains(c.modelNames(), nameOf(spec)) {
			c.Models = append(c.Models, spec)
		}
	}
}

func (c *Config) modelNames() []string {
	names := make([]string, len(c.Models))
	for i, spec := range c.Models {
		names[i] = nameOf(spec)
	}
	return names
}

func nameOf(spec provider.Spec) string { return cmp.Or(spec.Name, spec.Model) }
