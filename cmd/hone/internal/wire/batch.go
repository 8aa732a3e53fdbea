package wire

import (
	"slices"
	"strings"

	"hone/llm"
	"hone/llm/provider"
)

// Named returns the models with these names, as a run calls them.
func (b *Builder) Named(names []string) (models []*llm.Model, err error) {
	models = make([]*llm.Model, len(names))
	for i, name := range names {
		if models[i], err = b.model(name); err != nil {
			return nil, err
		}
	}
	return models, nil
}

// BatchNotes returns what a plan must say of batches, if any were asked for.
func (b *Builder) BatchNotes() (notes []string) {
	var batched, usual []string
	for _, made := range b.made {
		if name := made.model.Name; name == b.Writer && !slices.Contains(slices.Concat(b.Targets, b.Judges), name) {
			continue
		}
		if made.model.Batched() {
			batched = append(batched, made.model.Name)
		} else if asked := made.spec.Batch; asked != nil && *asked && !made.spec.Flex {
			usual = append(usual, made.model.Name)
		}
	}
	if batched != nil {
		notes = append(notes,
			"Calls to "+strings.Join(batched, ", ")+" go in batches, each of which may take a day or two. "+
				"The provider stores the conversations until hone has read the results and deleted them.",
			"The writer's calls, calls with tools, a few retries and the last of the budget are not batched, "+
				"and cost the full price.")
	}
	if usual != nil {
		notes = append(notes, "Called as usual, for want of a batch service: "+strings.Join(usual, ", ")+".")
	}
	return notes
}

// An Offer is a setting that is off, and would make some of the models cheaper.
type Offer struct {
	Setting string   `json:"setting"`
	Models  []string `json:"models"`

	now, cheaper []*llm.Model
}

// Offers returns one for batches and one for flex, where either applies to a model that has neither.
func (b *Builder) Offers() (offers []Offer) {
	batch, flex := Offer{Setting: "batch"}, Offer{Setting: "flex"}
	for _, made := range b.made {
		if price := made.model.Price; price == nil || price.Input == 0 || made.spec.Flex || made.model.Batched() {
			continue
		}
		batched, flexible := made.spec, made.spec
		batched.Batch, flexible.Flex = new(true), true
		if m, err := provider.New(batched); err == nil && m.Batched() && !b.Batch {
			batch.add(made.model, m)
		}
		if m, err := provider.New(flexible); err == nil && m.Terms.Listed() && made.spec.Price == nil {
			flex.add(made.model, m)
		}
	}
	for _, offer := range []Offer{batch, flex} {
		if offer.Models != nil {
			offers = append(offers, offer)
		}
	}
	return offers
}

func (o *Offer) add(now, cheaper *llm.Model) {
	o.Models, o.now, o.cheaper = append(o.Models, now.Name), append(o.now, now), append(o.cheaper, cheaper)
}

// Suppose calls plan while the models are priced as if the offer were taken. Nothing else may use them meanwhile.
func (o Offer) Suppose(plan func()) {
	swap := func() {
		for i, now := range o.now {
			*now, *o.cheaper[i] = *o.cheaper[i], *now
		}
	}
	swap()
	defer swap()
	plan()
}
