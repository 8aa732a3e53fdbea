package configs

import (
	"cmp"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/llm"
	"hone/llm/provider"
)

// madeModel is a model that a command uses, with the entry that describes it.
type madeModel struct {
	spec  provider.Spec
	model *llm.Model
}

// loadTargets returns the targets, of which there must be one.
func (c *Config) loadTargets() ([]*llm.Model, error) {
	return c.required(c.Targets, "target", "name the model that answers, as in --target openai/gpt-4.1-mini")
}

// loadJudges returns the judges, of which there must be one.
func (c *Config) loadJudges() ([]*llm.Model, error) {
	return c.required(c.Judges, "judge", "name another model to grade the answers, as in --judge anthropic/claude-haiku-4-5")
}

func (c *Config) required(names []string, role, hint string) ([]*llm.Model, error) {
	if len(names) == 0 {
		return nil, fault.WithHint(fault.Misusef("there is no %s", role), hint+", or start from the file that hone init writes")
	}
	models := make([]*llm.Model, len(names))
	for i, name := range names {
		model, err := c.model(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(models[:i], model) {
			return nil, fault.WithHint(fault.Misusef("the %s %s is named twice", role, name), "name each one once")
		}
		models[i] = model
	}
	return models, nil
}

// model returns the model that a name stands for: an entry of models, or else provider/model.
func (c *Config) model(name string) (*llm.Model, error) {
	if c.Simulation != nil {
		return c.Simulation.Model(name), nil
	}
	spec, err := c.spec(name)
	if err != nil {
		return nil, err
	}
	for _, made := range c.made {
		if nameOf(made.spec) == nameOf(spec) {
			return made.model, nil
		}
	}
	model, err := provider.New(spec)
	if err != nil {
		return nil, err
	}
	c.made = append(c.made, madeModel{spec, model})
	return model, nil
}

func (c *Config) spec(name string) (provider.Spec, error) {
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

// CheckKeys reports the first missing key of the models that were asked for. A plan needs none.
func (c *Config) CheckKeys() error {
	for _, made := range c.made {
		if err := made.spec.CheckKey(); err != nil {
			return err
		}
	}
	return nil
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
			return fault.WithHint(fault.Misusef("%s: two models are called %s", from.name, nameOf(spec)), "give each entry a name of its own")
		}
		names = append(names, name)
	}
	return nil
}

func (c *Config) modelNames() []string {
	names := make([]string, len(c.Models))
	for i, spec := range c.Models {
		names[i] = nameOf(spec)
	}
	return names
}

func nameOf(spec provider.Spec) string { return cmp.Or(spec.Name, spec.Model) }
