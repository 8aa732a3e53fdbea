package directives

import (
	"fmt"

	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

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
	leader, space := a.bestDraft(p)
	r.Seeds, r.Required, r.Evaluations = a.rankSeeds(p.mean), space.Required, s.Evaluations

	parents := []string{r.Leader}
	if s.Candidate(r.Leader).Operator == step.SeedOperator {
		parents = a.sourcesOf(leader)
	}
	if prompt := a.Pool.render(s, leader.Base, leader.Choice); s.MayLead(prompt) {
		r.Leader = s.Identify(prompt, recombination, parents...)
	} else {
		leader = a.seedDraft(a.seedsToBeat()[0])
		r.Leader = s.Seeds[leader.Base].Name
	}
	a.explain(p, leader)
	a.queueEdits(p.mean, space, leader.Choice)
	a.queueShortening()
	s.NoteProgress(p.mean.Score(space, leader.Choice) - p.mean.Score(space, a.Pool.Seeds[a.seedsToBeat()[0]].Choice))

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
		s.Evaluations-a.Earlier.Evaluations >= leastEvidence && s.Used() < 1-2*finalShare
}

// valueOfPerfectInformation is the expected value of perfect information: how much better than the leader
// the best prompt would be, on average over the posterior. No further search of this pool can gain more.
func valueOfPerfectInformation(p posterior, space effects.Space, leader effects.Choice) (mean float64) {
	for _, draw := range p.draws {
		mean += max(0, draw.Merit(space, draw.Best(space))-draw.Merit(space, leader)) / float64(len(p.draws))
	}
	return mean
}
