package directives

import (
	"math"
	"slices"

	"hone/search/internal/directives/effects"
)

// draft is a prompt as a choice of directives, set into a seed.
type draft struct {
	Base   int            `json:"base"`
	Choice effects.Choice `json:"choice"`
}

// bestDraft returns the best prompt under the posterior mean, and the space of those like it.
// With several of the user's prompts to build on, it takes the one that leads to the best.
func (a *algorithm) bestDraft(p posterior) (best draft, space effects.Space) {
	if a.Pool.Bases == nil {
		space = a.currentSpace()
		return draft{a.Pool.Frame, p.mean.Best(space)}, space
	}
	highest := math.Inf(-1)
	for _, base := range a.Pool.Bases {
		on := a.spaceOn(base)
		choice := p.mean.Best(on)
		if a.search.EditAny {
			on.Required = a.provenEdits(p, on, choice)
			choice = p.mean.Best(on)
		}
		if merit := p.mean.Merit(on, choice) - p.mean.Excess(choice); merit > highest {
			best, space, highest = draft{base, choice}, on, merit
		}
	}
	return best, space
}

// spaceOn returns the space of the prompts that keep a seed whole.
func (a *algorithm) spaceOn(base int) effects.Space {
	space := a.currentSpace()
	space.Required, space.Room = a.Pool.Seeds[base].Choice, a.Pool.room(a.search, space, base)
	space.Directives = slices.Clone(space.Directives)
	for j, d := range a.Pool.Directives {
		space.Directives[j].Barred = space.Directives[j].Barred || d.Role
	}
	return space
}

// provenEdits returns what a space requires, but for the edits whose gain has its whole interval above zero.
func (a *algorithm) provenEdits(p posterior, space effects.Space, choice effects.Choice) effects.Choice {
	required := slices.Clone(space.Required)
	for j, own := range space.Required {
		if own == 0 || a.Pool.Directives[j].Role {
			continue
		}
		other := p.mean.BestWording(space, j)
		rewording := p.interval(func(draw effects.Belief) float64 {
			return draw.Effect(space, choice, j, other) - draw.Effect(space, choice, j, own)
		})
		switch {
		case p.effect(space, choice, j, own).High < 0:
			required[j] = 0
		case rewording.Low > 0:
			required[j] = other
		}
	}
	return required
}

// trialSpace returns the space that trials explore. Several short prompts of the user's are explored
// as freely as built-in ones, since that is what tells which of them to keep.
func (a *algorithm) trialSpace() effects.Space {
	if !a.Pool.keepsFrame() {
		return a.currentSpace()
	}
	space := a.spaceOn(a.Pool.Frame)
	if a.search.EditAny && a.Review.Required != nil {
		space.Required = a.Review.Required
	}
	return space
}
