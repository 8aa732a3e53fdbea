package directives

import (
	"slices"

	"hone/mutate"
	"hone/search/internal/directives/effects"
	"hone/search/internal/step"
)

// design decides which example each trial puts to which prompts.
type design struct {
	// Chance is each directive's chance of being in the best prompt, over the last draws.
	Chance []float64 `json:"chance"`
	// Harm is each directive's chance of lowering that prompt's score.
	Harm []float64 `json:"harm"`
	// Suspicion holds, by figure, each directive's chance of breaking that guard by itself.
	Suspicion [][]float64 `json:"suspicion"`
	// Leader is the prompt that led at the last review.
	Leader draft `json:"leader"`
	// Shortlist is all that a leader may still be made of, once a limit on an amount has closed the choice.
	Shortlist *draft `json:"shortlist,omitempty"`
	// Wordings holds each directive's best wording under the last draw.
	Wordings effects.Choice `json:"wordings"`
	DrawsDue float64        `json:"draws_due"` // draws
	// Linked counts the examples asked for links, which go in turn, and Trials the examples tried.
	Linked int `json:"linked"`
	Trials int `json:"trials"`
	// LeastLinked is how many are to be linked however few are tried.
	LeastLinked int   `json:"least_linked"`
	Untried     []int `json:"untried"` // examples that are linked and not yet tried
	// RareTrials counts the trials whose examples were chosen for a rare guard.
	RareTrials int  `json:"rare_trials"`
	Wave       wave `json:"wave"`
}

// nextLinks returns a request for the links that the next trial and so many more need, if there are any.
func (a *algorithm) nextLinks(coming int) (linking, bool) {
	d, r, n := &a.Design, a.rubrics(), len(a.search.Training)
	request := linking{}
	// Links that a growing pool would soon outdate are made only as trials need them.
	settled := d.Linked < d.LeastLinked || a.Editor.Reflecting == 0 && a.search.Told > 3*trialSize &&
		(a.Editor.EmptyReflections > 0 || a.search.Used() > settledBy)
	ahead := 1.0
	if settled || a.search.Batched && d.Trials > 0 {
		ahead = linkAhead
	}
	behind := func() bool { return float64(d.Linked) < ahead*float64(d.Trials+coming)+1 }
	sharedDue := settled && len(r.shared) > 0 && a.search.Used() < lastEdit &&
		(a.Links.SharedNext < len(r.shared) || isStale(a.Links.SharedAsked, len(a.Pool.Directives)))
	if !sharedDue && !behind() && d.Linked >= d.LeastLinked {
		return request, false
	}
	request.Directives, request.PoolSize = a.Pool.listing(), len(a.Pool.Directives)
	if sharedDue {
		a.Links.addShared(r, &request)
	}
	for batch := 0; !sharedDue && len(request.Criteria) < linkBatch && (batch < linkBatch/4 || behind()); batch++ {
		example := d.Linked % n
		a.search.Shown[example] = true
		if d.Linked++; d.Linked <= n {
			d.Untried = append(d.Untried, example)
		}
		if isStale(a.Links.OwnAsked[example], request.PoolSize) {
			a.Links.addExample(a.search, r, &request, example)
		}
	}
	return request, len(request.Criteria) > 0 && request.PoolSize > 0
}

// nextExample returns, of some linked examples, the one that bears most on open decisions for its cost.
func (a *algorithm) nextExample() int {
	d := &a.Design
	best, isRare := a.nextRareExample()
	for i, most := 0, 0.0; i < examplesCompared && !isRare; i++ {
		example := a.search.Rand.IntN(min(d.Linked, len(a.search.Training)))
		if i%4 != 0 && len(d.Untried) > 0 {
			example = d.Untried[a.search.Rand.IntN(len(d.Untried))]
		}
		if interest := a.interest(example); interest > most {
			best, most = example, interest
		}
	}
	if best == none {
		best = a.search.UsableExample()
	}
	d.Trials++
	d.Untried = slices.DeleteFunc(d.Untried, func(example int) bool { return example == best })
	return best
}

func (a *algorithm) interest(example int) float64 {
	if a.search.Visits[example] < 0 {
		return 0
	}
	r, interest := a.rubrics(), baseInterest
	for i, weight := range r.weights[example] {
		if weight == 0 {
			continue
		}
		interest += baseInterest
		if j := a.Links.of(r, example, i); j != mutate.Unlinked && j < len(a.Design.Chance) {
			interest += min(1, linkedExploration*a.Design.risk(j)) * openInterest
		}
	}
	cost := a.search.TrialCost(example, 1)
	share := a.search.Spending.Share(cost)
	if share == 0 {
		share = float64(cost.Tokens + 1)
	}
	return interest / share / float64(1+a.search.Visits[example])
}

// risk is the chance that the decision on a directive is wrong.
func (d *design) risk(j int) float64 { return min(d.Chance[j], 1-d.Chance[j]) }

// wave is the trials that go to a batch service together. Each wave takes hours, so a round has only a few,
// and the writer, which is not batched, does all its work between them.
type wave struct {
	// Told is how many steps had been told when it began, and Until how much of the allowance is used at its end.
	Told  int     `json:"told"`
	Until float64 `json:"until"`
	// Raced is the latest race to have had its one wave.
	Raced stage `json:"raced,omitempty"`
}

func (a *algorithm) inWave() bool {
	return slices.ContainsFunc(a.search.Pending, func(s step.Step) bool { return s.Category == a.search.Trials() })
}

// mustWait reports whether pending steps must be told before another is asked for.
func (a *algorithm) mustWait() bool {
	s, w := a.search, &a.Design.Wave
	switch {
	case !s.Batched:
		return len(s.Pending) >= a.lag()
	case a.inWave():
		return s.Told != w.Told || a.Stage == exploring && s.Used() >= w.Until
	}
	w.Told = s.Told
	return len(s.Pending) >= mostLag
}

// planWave sets the end of the next wave, and returns about how many trials it will have: 0 if too little is left.
func (a *algorithm) planWave() int {
	s, w := a.search, &a.Design.Wave
	left, size := 1-a.finalShare()-s.Used(), waveShare
	switch {
	case left < leastWave:
		return 0
	case a.Design.Trials == 0:
		size = firstWave // it only gives the writer failures to work from
	case left < waveShare+2*leastWave:
		size = 1
	}
	w.Until = s.Used() + size
	return 1 + int(min(size, left)*float64(a.Planned)/trialSize)
}

// prepareWave returns a request for the links that the next wave needs, or reports that the wave may begin.
func (a *algorithm) prepareWave() (request linking, asks, begins bool) {
	s, trials := a.search, a.planWave()
	changesPool := func(pending step.Step) bool { return pending.Work.Kind() != request.Kind() }
	if trials > 0 && !slices.ContainsFunc(s.Pending, changesPool) {
		request, asks = a.nextLinks(trials)
	}
	return request, asks, !asks && trials > 0 && len(s.Pending) == 0
}
