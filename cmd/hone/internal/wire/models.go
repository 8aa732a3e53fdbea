package wire

import (
	"cmp"
	"slices"
	"strings"

	"hone/internal/fault"
	"hone/internal/suggested"
	"hone/llm"
	"hone/llm/provider"
)

// simulatedPrefix marks a simulated model's name, so that no simulated figure stands beside a real model's.
const simulatedPrefix = "simulated-"

// madeModel is a model that a command uses, with the entry that describes it.
type madeModel struct {
	spec  provider.Spec
	model *llm.Model
}

// loadTargets returns the targets, of which there must be one.
func (b *Builder) loadTargets() ([]*llm.Model, error) {
	return b.required(b.Targets, "target", "name the model that answers, as in --target "+suggested.Target)
}

// loadJudges returns the judges, of which there must be one.
func (b *Builder) loadJudges() ([]*llm.Model, error) {
	return b.required(b.Judges, "judge", "name another model to grade the answers, as in --judge "+suggested.Judge)
}

func (b *Builder) required(names []string, role, hint string) ([]*llm.Model, error) {
	if len(names) == 0 {
		return nil, fault.WithHint(fault.Misusef("there is no %s", role),
			hint+", or start from the file that hone init writes")
	}
	models := make([]*llm.Model, len(names))
	for i, name := range names {
		model, err := b.model(name)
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
func (b *Builder) model(name string) (*llm.Model, error) {
	if b.world != nil {
		return b.world.Model(simulatedPrefix + strings.TrimPrefix(name, simulatedPrefix)), nil
	}
	spec, err := b.Model(name)
	if err != nil {
		return nil, err
	}
	for _, made := range b.made {
		if made.spec.Name == spec.Name && made.spec.Model == spec.Model {
			return made.model, nil
		}
	}
	spec.Report, spec.Batch = b.Report, cmp.Or(spec.Batch, new(b.Batch))
	model, err := provider.New(spec)
	if err != nil {
		return nil, err
	}
	b.made = append(b.made, madeModel{spec, model})
	if model.Application != nil {
		return model, b.addApplication(spec, model)
	}
	return model, nil
}

// CheckKeys reports the first missing key of the models that were asked for. A plan needs none.
func (b *Builder) CheckKeys() error {
	for _, made := range b.made {
		if err := made.spec.CheckKey(); err != nil {
			return err
		}
	}
	return nil
}
