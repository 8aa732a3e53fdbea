package directives

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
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
		if list := a.Design.Shortlist; list != nil && list.Base != base {
			continue
		}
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

// supported returns the best prompt of the directives that have evidence for them: trials have varied each,
// and the model or those trials themselves show it to help. Those that the space requires need none.
func (a *algorithm) supported(p posterior, space effects.Space) effects.Choice {
	space = a.shortlisted(space)
	space.Directives = slices.Clone(space.Directives)
	for j, d := range a.Pool.Directives {
		space.Directives[j].Barred = space.Directives[j].Barred || d.Trials < leastTrials
	}
	for {
		choice, doubted := p.mean.Best(space), false
		for j, w := range choice {
			if w == 0 || space.Required.Has(j) || a.Pool.Directives[j].Failures.clearlyHelps() {
				continue
			}
			effect := p.effect(space, choice, j, w)
			if sd := (effect.High - effect.Mean) / p.width; effect.Mean < min(leastEffect, ahead*sd) {
				space.Directives[j].Barred, doubted = true, true
			}
		}
		if !doubted {
			return choice
		}
	}
}

// mayLead is [step.Problem.MayLead], for a prompt that has the task's safety rule if it must.
func (a *algorithm) mayLead(prompt string) bool {
	return a.search.MayLead(prompt) && !slices.ContainsFunc(a.Pool.Directives, func(d directive) bool {
		return d.Fixed && !strings.Contains(prompt, d.Wordings[0].Text)
	})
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
	space := a.currentSpace()
	if a.Pool.keepsFrame() {
		space = a.spaceOn(a.Pool.Frame)
		if a.search.EditAny && a.Review.Required != nil {
			space.Required = a.Review.Required
		}
	}
	if space.Most > 0 {
		space.Most++ // a place to try another in
	}
	return space
}

const recombination = "recombination"

// review is the search's reading of its model at one moment.
type review struct {
	step.Standing
	// Required is what the leader had to keep of the user's prompt.
	Required    effects.Choice `json:"required"`
	Evaluations int            `json:"evaluations"` // when it was made
	Due         float64        `json:"due"`         // how much of the allowance is used when the next is
}

// review names a leader, queues edits of its directives, and stops the search if little is left to gain.
// It returns the leader and the space of the prompts like it.
func (a *algorithm) review(p posterior) (draft, effects.Space) {
	s, r := a.search, &a.Review
	a.Pool.Layout.Order = byReach(a.currentSpace())
	leader, space := a.bestDraft(p)
	leader.Choice = a.supported(p, space)
	r.Seeds, r.Required, r.Evaluations = a.rankSeeds(p.mean), space.Required, s.Evaluations
	a.closeChoice(p, leader, space)

	parents := []string{r.Leader}
	if s.Candidate(r.Leader).Operator == step.SeedOperator {
		parents = a.sourcesOf(leader)
	}
	if prompt := a.Pool.render(s, leader.Base, leader.Choice); a.mayLead(prompt) {
		r.Leader = s.Identify(prompt, recombination, parents...)
	} else {
		leader = a.seedDraft(a.seedsToBeat()[0])
		r.Leader = s.Seeds[leader.Base].Name
	}
	a.explain(p, leader)
	a.explainForms(a.Pool.Layout.Form)
	a.queueEdits(p.mean, space, leader.Choice)
	a.queueShortening()
	s.NoteProgress(p.mean.Merit(space, leader.Choice) - a.expect(p, a.seedMember(a.seedsToBeat()[0])))

	if a.mayStop() {
		if left := valueOfPerfectInformation(p, space, leader.Choice); left < leastGain {
			s.Round.Converged = fmt.Sprintf(
				"more search was unlikely to pay: it could add about %.1f points at most", 100*left)
		}
	}
	return leader, space
}

func (a *algorithm) seedDraft(i int) draft {
	return draft{i, a.Pool.Seeds[i].Choice.Padded(len(a.Pool.Directives))}
}

// seedsToBeat returns the seeds that the model can score and that may lead, the strongest first.
func (a *algorithm) seedsToBeat() []int {
	if !a.Pool.Dissolved {
		return []int{a.Pool.Frame}
	}
	return a.search.LeadingSeeds(a.Review.Seeds)
}

// mayStop reports whether the pool has stopped growing, and there is evidence enough to stop and money to save.
func (a *algorithm) mayStop() bool {
	s, e := a.search, a.Editor
	growing := e.Reflecting > 0 || e.EmptyReflections < maxEmptyReflections && a.poolHasRoom() && len(e.Failures) > 0
	return a.Stage == exploring && s.Round.Converged == "" && !s.SpendAll && !growing &&
		s.Evaluations-a.Earlier.Evaluations >= leastEvidence && s.Used() < 1-a.finalShare()-finalSlack &&
		a.Forms.Stage == decided
}

// valueOfPerfectInformation is the expected value of perfect information: how much better than the leader
// the best prompt would be, on average over the posterior. No further search of this pool can gain more.
func valueOfPerfectInformation(p posterior, space effects.Space, leader effects.Choice) (mean float64) {
	for _, draw := range p.draws {
		mean += max(0, draw.Merit(space, draw.Best(space))-draw.Merit(space, leader)) / float64(len(p.draws))
	}
	return mean
}
